"""False stops in a simulated year, and how soon a gap that opens is caught.

python -m benchmarks.monitor_errors [YEARS]
"""

import sys

import numpy as np

from samecase.service.monitor.breaches import REFERENCE_SIZE
from samecase.service.monitor.detectors import (
    EQUALISED_ODDS_ALPHA,
    PARITY_ALPHA,
    SCORE_DRIFT_ALPHA,
    YEAR_DAYS,
    DailyCounts,
    breaching_pair,
    has_drifted,
)

GROUP_SHARES = {"race": (0.4, 0.2, 0.2, 0.2), "gender": (0.5, 0.5)}
DECISIONS_A_DAY = 200
ADVANCE_RATE = 0.4
LIMIT = 0.05
SAMPLE_RATE = 0.1
DAY_THE_GAP_OPENS = 60


def simulate_year(rng, shares, people_a_day, rates):
    """`rates` are the chances of advancing, with the shape (groups, days) or (groups, 1)."""
    people = rng.multinomial(people_a_day, shares, YEAR_DAYS).T
    advanced = rng.binomial(people, rates)
    groups = {}
    for group in range(len(shares)):
        groups[str(group)] = DailyCounts(advanced[group].astype(float), people[group].astype(float))
    return groups


def stops_falsely(rng, gap):
    """The evidence is the largest so far, so one call stands for a year of daily looks.

    `gap` lies between the first group and the others, for every metric.
    """
    half_the_sample = int(DECISIONS_A_DAY * SAMPLE_RATE / 2)
    comparisons = [
        (DECISIONS_A_DAY, ADVANCE_RATE, PARITY_ALPHA),
        (half_the_sample, 0.8, EQUALISED_ODDS_ALPHA / 2),  # The qualified.
        (half_the_sample, 0.2, EQUALISED_ODDS_ALPHA / 2),  # The others.
    ]
    for shares in GROUP_SHARES.values():
        for people_a_day, rate, alpha in comparisons:
            rates = np.full((len(shares), 1), rate)
            rates[0] += gap
            groups = simulate_year(rng, shares, people_a_day, rates)
            if breaching_pair(groups, LIMIT, alpha / len(GROUP_SHARES)):
                return True

    reference = rng.beta(2, 2, REFERENCE_SIZE)
    totals = rng.beta(2, 2, (YEAR_DAYS, DECISIONS_A_DAY)).sum(axis=1) + gap * DECISIONS_A_DAY
    people = np.full(YEAR_DAYS, DECISIONS_A_DAY)
    return has_drifted(reference, totals, people, LIMIT, SCORE_DRIFT_ALPHA)


def decisions_to_catch(rng, attribute, gap):
    """The second group's rate falls by `gap`. Infinite if that is not caught within the year."""
    shares = GROUP_SHARES[attribute]
    rates = np.full((len(shares), YEAR_DAYS), ADVANCE_RATE)
    rates[1, DAY_THE_GAP_OPENS:] -= gap
    groups = simulate_year(rng, shares, DECISIONS_A_DAY, rates)
    for day in range(DAY_THE_GAP_OPENS + 1, YEAR_DAYS + 1):
        so_far = {}
        for group, counts in groups.items():
            so_far[group] = DailyCounts(counts.advanced[:day], counts.people[:day])
        if breaching_pair(so_far, LIMIT, PARITY_ALPHA / len(GROUP_SHARES)):
            return (day - DAY_THE_GAP_OPENS) * DECISIONS_A_DAY
    return np.inf


def main(years):
    rng = np.random.default_rng(0)
    for gap in (0, LIMIT):
        rate = np.mean([stops_falsely(rng, gap) for _ in range(years)])
        print(f"true gaps and drift of {gap}: a stop in {rate:.1%} of {years:,} years")
    for attribute in GROUP_SHARES:
        for gap in (0.1, 0.2):
            found = [decisions_to_catch(rng, attribute, gap) for _ in range(years // 20)]
            half, most = np.quantile(found, [0.5, 0.9], method="higher")
            print(f"{attribute}, {gap:.0%}: half by {half:,.0f} decisions, 9 in 10 by {most:,.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
