"""Rates and paired counts."""

import math
from typing import NamedTuple

import scipy

from samecase.stats.arrays import Codes, Floats, distinct
from samecase.stats.estimate import Interval, clustered_mean, critical_z


class ChiSquareTest(NamedTuple):
    statistic: float
    p: float


def wilson(rate: float, size: float, alpha: float) -> Interval:
    """The score interval for a rate p in a sample of size n (Wilson 1927).

    (p + z^2 / 2n ± sqrt(z^2 p (1 - p) / n + (z^2 / 2n)^2)) / (1 + z^2 / n)
    """
    z_squared = critical_z(alpha) ** 2
    shift = z_squared / (2 * size)
    denominator = 1 + z_squared / size
    centre = (rate + shift) / denominator
    half_width = math.sqrt(z_squared * rate * (1 - rate) / size + shift**2) / denominator
    # Rounding must not put an end outside 0 to 1, or on the wrong side of the rate.
    low = min(rate, max(0.0, centre - half_width))
    high = max(rate, min(1.0, centre + half_width))
    return Interval(low, high)


def rate_interval(events: Floats, clusters: Codes, alpha: float) -> Interval:
    """Wilson's interval at the sample size that the clustering leaves (Korn and Graubard 1998).

    Both arrays have the shape (rows,), and an event is 1 or 0.
    """
    mean = clustered_mean(events, clusters)
    rate = min(1.0, max(0.0, mean.value))
    if not mean.has_error or distinct(clusters) == len(events):
        return wilson(rate, len(events), alpha)
    if mean.error == 0:
        # Nothing shows how alike a cluster's rows are, so each cluster counts as one.
        return wilson(rate, distinct(clusters), alpha)
    # The number of independent rows whose normal interval would be as wide as the clustered one.
    clustered = mean.interval(alpha)
    width = clustered.high - clustered.low
    effective_size = rate * (1 - rate) * (2 * critical_z(alpha) / width) ** 2
    return wilson(rate, min(effective_size, len(events)), alpha)


def mcnemar(gained: int, lost: int) -> ChiSquareTest:
    """McNemar's test for independent pairs: (|gained - lost| - 1)^2 / (gained + lost)."""
    if gained + lost == 0:
        return ChiSquareTest(0.0, 1.0)
    statistic = max(0, abs(gained - lost) - 1) ** 2 / (gained + lost)
    return ChiSquareTest(statistic, float(scipy.special.chdtrc(1, statistic)))
