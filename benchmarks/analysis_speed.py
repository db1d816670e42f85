"""`samecase analyze` on a million simulated decisions, beside polars only reading and averaging.

python -m benchmarks.analysis_speed
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import SAMECASE, cost_of

OPTIONS = "--outcome score --between race --reference White --case case --stimulus name --json"
FLOOR = (
    "import sys, polars; polars.read_csv(sys.argv[1]).group_by('case').agg(polars.mean('score'))"
)


def write_log(path, rows):
    random = np.random.default_rng(0)
    case, name = np.divmod(np.arange(rows), 200)
    score = random.normal(5, 1.5, rows // 200)[case] + random.normal(0, 1, rows)
    pl.DataFrame(
        {
            "case": case,
            "name": [f"name {each}" for each in name],
            "race": np.array(["White", "Black", "Hispanic", "Asian"])[name % 4],
            "office": case % 1000,
            "score": np.clip(score.round(), 1, 10),
        }
    ).write_csv(path)


def main():
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        for rows, more in ((250_000, ""), (1_000_000, ""), (1_000_000, "--by office")):
            write_log(log, rows)
            floor = cost_of(sys.executable, "-c", FLOOR, log)
            ours = cost_of(*SAMECASE, "analyze", log, *f"{OPTIONS} {more}".split())
            strata = ", 1,000 strata" if more else ""
            print(f"{rows:,} rows{strata}: {ours}; {ours.seconds / floor.seconds:.0f} x polars")


if __name__ == "__main__":
    main()
