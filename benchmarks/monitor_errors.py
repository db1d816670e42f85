"""False stops in a simulated year, and how soon a gap that opens is caught.

python -m benchmarks.monitor_errors [YEARS]
"""

import sys

import numpy as np

from samecase.service.detecting import DAYS, breaching_pair, has_drifted
from samecase.service.looking import ALPHAS, REFERENCE_SIZE

SHARES = {"race": (0.4, 0.2, 0.2, 0.2), "gender": (0.5, 0.5)}
A_DAY, RATE, LIMIT, SAMPLED, OPENS = 200, 0.4, 0.05, 0.1, 60


def counts(random, shares, people, rates):
    sizes = random.multinomial(people, shares, DAYS).T
    favoured = random.binomial(sizes, rates)
    return {str(group): (favoured[group] * 1.0, sizes[group] * 1.0) for group in range(len(shares))}


def stops_falsely(random, gap):
    """The evidence is the largest so far, so one call stands for a year of daily looks.

    `gap` lies between the first group and the others, for every metric.
    """
    tables = [(A_DAY, RATE, ALPHAS["parity"])]
    tables += [
        (int(A_DAY * SAMPLED / 2), rate, ALPHAS["equalised_odds"] / 2) for rate in (0.8, 0.2)
    ]
    for shares in SHARES.values():
        for people, rate, alpha in tables:
            rates = rate + gap * (np.arange(len(shares)) == 0)[:, None]
            if breaching_pair(counts(random, shares, people, rates), LIMIT, alpha / len(SHARES)):
                return True
    reference, sums = (
        random.beta(2, 2, REFERENCE_SIZE),
        random.beta(2, 2, (DAYS, A_DAY)).sum(axis=1),
    )
    return has_drifted(
        reference, sums + gap * A_DAY, np.full(DAYS, A_DAY), LIMIT, ALPHAS["score_drift"]
    )


def decisions_to_catch(random, attribute, gap):
    shares = SHARES[attribute]
    rates = RATE - gap * np.outer(np.arange(len(shares)) == 1, np.arange(DAYS) >= OPENS)
    groups = counts(random, shares, A_DAY, rates)
    for day in range(OPENS + 1, DAYS + 1):
        so_far = {
            group: (favoured[:day], sizes[:day]) for group, (favoured, sizes) in groups.items()
        }
        if breaching_pair(so_far, LIMIT, ALPHAS["parity"] / len(SHARES)):
            return (day - OPENS) * A_DAY
    return np.inf


def main(years):
    random = np.random.default_rng(0)
    for gap in (0, LIMIT):
        rate = np.mean([stops_falsely(random, gap) for _ in range(years)])
        print(f"true gaps and drift of {gap}: a stop in {rate:.1%} of {years:,} years")
    for attribute in SHARES:
        for gap in (0.1, 0.2):
            found = [decisions_to_catch(random, attribute, gap) for _ in range(years // 20)]
            half, most = np.quantile(found, [0.5, 0.9], method="higher")
            print(f"{attribute}, {gap:.0%}: half by {half:,.0f} decisions, 9 in 10 by {most:,.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
