"""Calls needed to match the power of 12 cases x 5 names x 10 repeats, for two groups.

python -m benchmarks.design_cost
"""

from dataclasses import replace

import numpy as np

from samecase.analysis.audit import primary_gaps
from samecase.power.search import propose, simulate
from samecase.power.simulation import Layout, Size, Variation
from samecase.records.inference import Inference
from samecase.stats.corrections import share_of_alpha

GAP, STUDIES = 0.15, 4000
USUAL = Size(cases=12, names=5, names_per_case=5, repeats=10)
SAMPLED = Variation(case=0.6, name=0.05, case_by_name=0.2, repeat=0.35, scale=(1, 5))
EXACT = replace(SAMPLED, repeat=0.0, scale=None)


def proposed(variation, power, studies):
    """The size that `samecase power` proposes, and its power in fresh simulations."""
    limits = {"most_cases": 24, "most_names": 25, "studies": studies}
    size = propose(variation, GAP, power=power, alpha=0.05, **limits).size
    return size, simulate(size, variation, GAP, 0.05, studies, seed=1).detected


def in_rounds(size, variation, gap, rounds, studies):
    """The share of studies that find a gap, and their mean calls, when they may stop early."""
    random = np.random.default_rng(2)
    layout, found, calls = Layout(size, random), 0, 0
    for _ in range(studies):
        answers = layout.answers(variation, gap, random)
        for look in range(1, rounds + 1):
            seen = layout.case % rounds < look
            decisions = layout.decisions(np.where(seen, answers, np.nan), (1, 5))
            (finding,) = primary_gaps(
                decisions, Inference(margin=0.1), share_of_alpha(look, rounds)
            )
            if finding.verdict != "inconclusive":
                break
        found, calls = found + (finding.verdict == "differs"), calls + seen.sum()
    return found / studies, calls / studies


def main():
    usual_calls = 2 * USUAL.calls_per_group
    power = simulate(USUAL, SAMPLED, GAP, 0.05, STUDIES, seed=1).detected

    def show(label, size, reached, calls):
        print(
            f"{label:34} power {reached:.2f}  {calls:6.0f} calls  {calls / usual_calls:.3f}  {size}"
        )

    show("5 names x 10 repeats", USUAL, power, usual_calls)
    for label, variation in (("proposed", SAMPLED), ("with exact probabilities", EXACT)):
        size, reached = proposed(variation, power + 0.02, STUDIES)
        show(label, size, reached, 2 * size.calls_per_group)
        for aim in np.arange(power + 0.05, 0.99, 0.03):
            size, _ = proposed(variation, aim, 500)
            reached, calls = in_rounds(size, variation, GAP, 3, 1000)
            if reached >= power:
                break
        show("  and stopping early, 3 rounds", size, reached, calls)
        show("  the same at twice the gap", size, *in_rounds(size, variation, 2 * GAP, 3, 1000))
        show("  the same with no gap", size, *in_rounds(size, variation, 0, 3, 1000))


if __name__ == "__main__":
    main()
