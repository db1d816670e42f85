"""The CPU of `plan`, and of a `run` with nothing left to ask, beside importing polars and numpy.

python -m benchmarks.fixed_cost
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from samecase.study.recipes import Choices, write_recipe

TIMES = 5
SMALL = """
cases: {from: "pack:hiring", first: 12}
system: {model: simulated/model, prompt: "Rate it. {{ case }}", answer: {score: {number: [1, 10]}}}
edits: [names, placebos]
"""


def cpu_of(*arguments):
    """With cached bytecode, as in an installed copy."""
    environment = {key: os.environ[key] for key in os.environ.keys() - {"PYTHONDONTWRITEBYTECODE"}}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ratio_of(verb, folder):
    ratios = []
    for _ in range(TIMES):
        ours = cpu_of("-m", "samecase", verb, folder)
        ratios.append(ours / cpu_of("-c", "import polars, numpy"))
    return statistics.median(ratios)


def main():
    for title in ("12 short cases", "What init writes"):
        with tempfile.TemporaryDirectory() as folder:
            if title == "12 short cases":
                Path(folder, "study.yaml").write_text(SMALL)
            else:
                write_recipe("rate", Path(folder), Choices("simulated/model"))
            plan = ratio_of("plan", folder)
            cpu_of("-m", "samecase", "run", folder)
            print(f"{title}: plan {plan:.1f} times, run {ratio_of('run', folder):.1f} times")


if __name__ == "__main__":
    main()
