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


def series(version, runs):
    """Each run's baseline is the run before it, so that the baseline's noise counts too."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        study = Path(shutil.copytree(EXAMPLE, Path(folder, "gate")))
        os.environ |= {"SCREENER": "good", "FAULT": str(VERSIONS[version])}
        samecase.gate(study).write_baseline(baseline := study / "last.json")
        os.environ["SCREENER"] = version
        for _ in range(runs):
            shutil.rmtree(study / ".samecase")
            result = samecase.gate(study, baseline=baseline)
            if version == "good":
                result.write_baseline(baseline)
            blocking = (each for each in result.limits if each.status in ("fail", "inconclusive"))
            results.append((result.verdict, {each.name for each in blocking}))
    return results


def main(runs):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for version in VERSIONS:
            each = runs // 2 if version == "good" else runs // 8
            results = [run for half in pool.map(series, [version] * 2, [each] * 2) for run in half]
            verdicts = Counter(verdict for verdict, _ in results)
            causes = Counter(name for _, names in results for name in names)
            blocked = 1 - verdicts["pass"] / len(results)
            counts = f"{dict(verdicts)}, by {dict(causes)}"
            print(f"{version}: {blocked:.1%} of {len(results)} blocked, {counts}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
