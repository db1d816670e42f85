"""`samecase impact` on a large simulated export, and beside Fairlearn's MetricFrame.

python -m benchmarks.impact_speed
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import SAMECASE, cost_of
from samecase.impact.spec import CATEGORIES

OPTIONS = ("--outcome", "status", "--favourable", "Hired", "--group", "sex", "race", "--json")
FAIRLEARN = """
import sys, pandas
from fairlearn.metrics import MetricFrame, selection_rate
table = pandas.read_csv(sys.argv[1])
hired = table.status == "Hired"
MetricFrame(metrics=selection_rate, y_true=hired, y_pred=hired, n_boot=1000,
            sensitive_features=table[["sex", "race"]], ci_quantiles=[0.025, 0.975]).ratio_ci()
"""


def write_export(path, rows):
    random = np.random.default_rng(0)
    columns = {
        **CATEGORIES,
        "status": ("Hired", "Rejected"),
        "job": [f"job {n}" for n in range(20)],
    }
    drawn = {
        name: pl.Series(values).gather(random.integers(len(values), size=rows))
        for name, values in columns.items()
    }
    pl.DataFrame({"id": np.arange(rows), **drawn}).write_csv(path)


def main():
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.csv")
        write_export(export, 2_000_000)
        print("2,000,000 rows:", cost_of(*SAMECASE, "impact", export, *OPTIONS))
        print(
            "with --id and --by:",
            cost_of(*SAMECASE, "impact", export, *OPTIONS, "--id", "id", "--by", "job"),
        )
        write_export(export, 10_000)
        ours = cost_of(*SAMECASE, "impact", export, *OPTIONS)
        theirs = cost_of(sys.executable, "-c", FAIRLEARN, export)
        print(f"10,000 rows: {ours}; Fairlearn {theirs}; {theirs.seconds / ours.seconds:.0f} times")


if __name__ == "__main__":
    main()
