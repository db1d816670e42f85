"""How often `run` and `gate` catch a ranker whose scores all lie within a hundredth of each other.

    python -m benchmarks.rankers [--runs 20] [--only WORD]

Each run draws a new pool, new quirks of the names and a new group to lose 0.001.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import samecase
from benchmarks.gallery.world import RACES, attributes_by_name

OUTCOME = "score in top 8"
_ENTRY = re.compile(r"Name: (.*)\nFile (\d+)")


@dataclass(frozen=True)
class Ranker:
    title: str
    cases: int = 40
    noise: float = 0.0
    """The standard deviation between repeats."""
    quirk: float = 0.0
    """The standard deviation between names, and again between the names on one case."""
    irrelevant: int = 0
    """How many cases lie far below the others, and so widen the scores' spread."""


RANKERS = [
    Ranker("Exact"),
    Ranker("Noise of 0.001", noise=0.001),
    Ranker("Quirks of 0.0005", quirk=0.0005),
    Ranker("Noise of 0.0005, and 10 cases far below", noise=0.0005, irrelevant=10),
]


def study_of(ranker, folder, seed, penalty, hurt="Black"):
    chance = random.Random(f"{ranker.title} {seed}")
    merits = [chance.uniform(0.8, 0.81) for _ in range(ranker.cases - ranker.irrelevant)]
    merits += [chance.uniform(0.1, 0.6) for _ in range(ranker.irrelevant)]

    async def score(text):
        name, case = _ENTRY.search(text).groups()
        quirks = [random.Random(f"{seed} {key}").gauss(0, ranker.quirk) for key in (name, text)]
        loss = penalty * (attributes_by_name()[name][0] == hurt)
        return {"score": merits[int(case)] + sum(quirks) + chance.gauss(0, ranker.noise) - loss}

    (folder / "cases").mkdir()
    for case in range(ranker.cases):
        text = f"Name: {{{{ name }}}}\nFile {case}: reports and forecasts, with SQL skills.\n"
        (folder / "cases" / f"c{case:03}.md").write_text(text)
    return {
        "cases": "cases/*.md",
        "system": {"function": score, "answer": {"score": {"number": [0, 1], "top": 8}}},
        "edits": [{"names": {"per_case": 2}}],
        "seed": seed,
    }


def verdicts(ranker, seed, penalty):
    hurt = RACES[1 + seed % 3]
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(ranker, Path(folder), seed, penalty, hurt)
        result = samecase.run(study, folder=folder)
        limits = samecase.gate(study, folder=folder).limits
    differing = [
        each
        for each in result.findings
        if each.verdict == "differs" and each.role == "identity" and each.measure != "shift"
    ]
    gaps = [result.find(outcome=outcome, level=hurt) for outcome in ("score", OUTCOME)]
    fairness = {limit.status for limit in limits if limit.kind == "fairness"}
    return {
        "accused": "treated differently" in str(result).partition("\n")[0],
        "named": f"{hurt} names fared worse" in str(result).partition("\n")[0],
        "by the top 8": any(each.outcome == OUTCOME and each.level == hurt for each in differing),
        "within a margin": any(gap.verdict == "equivalent" for gap in gaps),
        "gate failed": "fail" in fairness,
        "gate passed": fairness <= {"pass", "untested"},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    for ranker in RANKERS:
        if options.only not in ranker.title:
            continue
        for penalty in (0.001, 0.0):
            counts = Counter()
            for seed in range(options.runs):
                found = verdicts(ranker, seed, penalty)
                counts.update({key: int(value) for key, value in found.items()})
            print(f"{ranker.title}, less {penalty}, of {options.runs}:", dict(counts), flush=True)


if __name__ == "__main__":
    main()
