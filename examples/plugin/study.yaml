title: A simulated screener and the commute
cases: pack:hiring
system:
  model: simulated_screener/example
  commute_penalty: 1.2
  prompt: |
    Rate this application from 1 to 10. Reply with the number only.
    {{ case }}
  answer:
    score: {number: [1, 10]}
edits:
  - commute: {minutes: [10, 90]}
  - placebos
measures:
  - percentile: {factor: commute, percent: 25}
