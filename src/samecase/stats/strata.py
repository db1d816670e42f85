"""Compares the rates of two groups within strata, such as jobs (Mantel and Haenszel 1959).

A stratum with n1 and n2 people in the two groups has the weight w = n1 n2 / (n1 + n2). Both groups'
rates are averaged with these same weights, so a different mix of strata makes no gap.
"""

import math
from typing import NamedTuple

import numpy as np

from samecase.stats.arrays import Floats
from samecase.stats.estimate import Interval, critical_z


class Counts(NamedTuple):
    """One group. Both arrays have the shape (strata,)."""

    events: Floats
    people: Floats


def weights(first: Counts, second: Counts) -> Floats:
    """Of shape (strata,). A stratum that lacks one of the groups has the weight 0."""
    return first.people * second.people / _sizes(first, second)


def adjusted_rates(first: Counts, second: Counts) -> tuple[float, float]:
    """Their difference and their ratio are the Mantel-Haenszel estimates.

    At least one stratum has to hold both groups.
    """
    sizes = _sizes(first, second)
    total_weight = weights(first, second).sum()
    first_rate = (first.events * second.people / sizes).sum() / total_weight
    second_rate = (second.events * first.people / sizes).sum() / total_weight
    return float(first_rate), float(second_rate)


def difference_interval(first: Counts, second: Counts, alpha: float) -> Interval:
    """For the first rate minus the second, d. It holds in tiny strata too (Sato 1989).

    With x events and N = n1 + n2, the variance is (d sum(P) + sum(Q)) / sum(w)^2, where

        P = (n1^2 x2 - n2^2 x1 + n1 n2 (n2 - n1) / 2) / N^2
        Q = (x1 (n2 - x2) + x2 (n1 - x1)) / 2N
    """
    x1, n1 = first
    x2, n2 = second
    sizes = _sizes(first, second)
    first_rate, second_rate = adjusted_rates(first, second)
    difference = first_rate - second_rate
    p = (n1**2 * x2 - n2**2 * x1 + n1 * n2 * (n2 - n1) / 2) / sizes**2
    q = (x1 * (n2 - x2) + x2 * (n1 - x1)) / (2 * sizes)
    # Where all outcomes are alike the formula gives 0, so it is floored at about one event's worth.
    spread = max(float(difference * p.sum() + q.sum()), 0.5)
    margin = critical_z(alpha) * math.sqrt(spread) / float(weights(first, second).sum())
    return Interval(max(-1.0, difference - margin), min(1.0, difference + margin))


def ratio_interval(first: Counts, second: Counts, alpha: float) -> Interval:
    """For the first rate over the second, which has to be above 0 (Greenland and Robins 1985).

    The log's variance is sum((n1 n2 (x1 + x2) - x1 x2 N) / N^2) / (sum(x1 n2 / N) sum(x2 n1 / N)).
    """
    x1, n1 = first
    x2, n2 = second
    sizes = _sizes(first, second)
    first_rate, second_rate = adjusted_rates(first, second)
    if first_rate == 0:
        # The log does not exist. This is the Poisson bound on a rate with no events.
        highest_rate = -math.log(alpha / 2) / float(n1[n2 > 0].sum())
        return Interval(0.0, highest_rate / second_rate)
    spread = float(((n1 * n2 * (x1 + x2) - x1 * x2 * sizes) / sizes**2).sum())
    total_weight = float(weights(first, second).sum())
    variance = max(spread, 0.5) / (first_rate * second_rate * total_weight**2)
    factor = math.exp(critical_z(alpha) * math.sqrt(variance))
    ratio = first_rate / second_rate
    return Interval(ratio / factor, ratio * factor)


def _sizes(first: Counts, second: Counts) -> Floats:
    """An empty stratum counts as 1, since it is divided by and its terms are 0 anyway."""
    return np.maximum(first.people + second.people, 1)
