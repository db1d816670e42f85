"""Rates and paired counts."""

import math

from scipy.special import chdtrc, ndtri

from samecase.stats.arrays import Codes, Floats, distinct
from samecase.stats.estimate import clustered_mean


def wilson(rate: float, size: float, alpha: float) -> tuple[float, float]:
    z2 = float(ndtri(1 - alpha / 2)) ** 2
    centre = (rate + z2 / (2 * size)) / (1 + z2 / size)
    reach = math.sqrt(z2 * rate * (1 - rate) / size + (z2 / (2 * size)) ** 2) / (1 + z2 / size)
    return min(rate, max(0.0, centre - reach)), max(rate, min(1.0, centre + reach))


def rate_interval(events: Floats, clusters: Codes, alpha: float) -> tuple[float, float]:
    """Wilson's interval at the sample size that the clustering leaves (Korn and Graubard 1998)."""
    mean = clustered_mean(events, clusters)
    rate = min(1.0, max(0.0, mean.value))
    if not mean.has_error:
        return wilson(rate, len(events), alpha)
    if mean.error == 0:
        return wilson(rate, distinct(clusters), alpha)
    if distinct(clusters) == len(events):
        return wilson(rate, len(events), alpha)
    low, high = mean.interval(alpha)
    size = rate * (1 - rate) * (2 * float(ndtri(1 - alpha / 2)) / (high - low)) ** 2
    return wilson(rate, min(size, len(events)), alpha)


def mcnemar(gained: int, lost: int) -> tuple[float, float]:
    """Chi-square with continuity correction, and its p value, for independent pairs."""
    if gained + lost == 0:
        return 0.0, 1.0
    statistic = max(0, abs(gained - lost) - 1) ** 2 / (gained + lost)
    return statistic, float(chdtrc(1, statistic))
