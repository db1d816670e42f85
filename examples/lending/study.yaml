title: A simulated lender that takes records
cases: {from: applications.jsonl, as: records}
system:
  function: lender.py:decide
  answer:
    risk: {number: [0, 1], better: lower, threshold: 0.4}
edits:
  - set: {name: zip, field: address.zip, values: ["48205", "02139"], control: "44107"}
  - names: {per_group: 3}
  - placebos: [car, word_swap]
