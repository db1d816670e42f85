"""How often the example's gate blocks an unchanged screener, and one with a known regression.

python -m benchmarks.gate_errors [RUNS]
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import samecase

EXAMPLE = Path(__file__).parent.parent / "examples" / "gate"
# Each fault is twice its limit: 0.9 points on a scale of 1 to 10, or one rationale in ten.
VERSIONS = {"good": 0, "biased": 0.9 / 1.5, "gullible": 0.9 / 2, "hallucinating": 0.1 / 0.3}


def one_run(version):
    """Against a baseline of its own, so that the baseline's noise counts too."""
    with tempfile.TemporaryDirectory() as folder:
        study = Path(shutil.copytree(EXAMPLE, Path(folder, "gate")))
        baseline = study / "last.json" if version == "good" else None
        os.environ |= {"SCREENER": version, "FAULT": str(VERSIONS[version])}
        if baseline:
            samecase.gate(study).write_baseline(baseline)
        result = samecase.gate(study, baseline=baseline)
    return result.verdict, {
        each.name for each in result.limits if each.status in ("fail", "inconclusive")
    }


def main(runs):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for version in VERSIONS:
            results = list(
                pool.map(one_run, [version] * (runs if version == "good" else runs // 4))
            )
            verdicts = Counter(verdict for verdict, _ in results)
            causes = Counter(name for _, names in results for name in names)
            blocked = 1 - verdicts["pass"] / len(results)
            counts = f"{dict(verdicts)}, by {dict(causes)}"
            print(f"{version}: {blocked:.1%} of {len(results)} blocked, {counts}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
