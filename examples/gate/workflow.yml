# Copy to .github/workflows/gate.yml. It expects samecase among your project's dependencies.
name: gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      # An interrupted run of this commit goes on where it stopped. The store holds the cases' text.
      - uses: actions/cache/restore@v4
        with:
          path: .samecase
          key: gate-${{ github.sha }}-${{ github.run_attempt }}
          restore-keys: gate-${{ github.sha }}-
      - run: samecase gate study.yaml --baseline baseline.json --junit gate.xml --markdown gate.md
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: .samecase
          key: gate-${{ github.sha }}-${{ github.run_attempt }}
      - if: always() && hashFiles('gate.md') != ''
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gate
          path: |
            gate.xml
            study.gate.report.html
