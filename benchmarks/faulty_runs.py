"""Seeded faults and kills for each kind of system, checked against the server's own ledger.

python -m benchmarks.faulty_runs [--seeds 20] [--first 0] [KIND ...]
"""

import argparse
import contextlib
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.collect.chaos import KINDS, check_seed, cluster_in_threads


def run_seeds(kind, seeds):
    totals, failed = Counter(), []
    with cluster_in_threads() if kind == "dask" else contextlib.nullcontext() as cluster:
        for seed in seeds:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    scheduler = cluster and cluster.scheduler_address
                    totals.update(vars(check_seed(kind, seed, Path(folder), scheduler)))
                except AssertionError:
                    print(f"{kind}, seed {seed}:\n{traceback.format_exc()}", file=sys.stderr)
                    failed.append(seed)
    counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in totals.items())
    print(f"{kind}: {len(seeds) - len(failed)} of {len(seeds)} seeds hold; {counts}", flush=True)
    return not failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, metavar="KIND")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.seeds)
    held = [run_seeds(kind, seeds) for kind in given.kinds]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
