"""Rank correlation."""

import math
from typing import NamedTuple

import numpy as np

from samecase.stats.arrays import Floats
from samecase.stats.estimate import critical_z


class Correlation(NamedTuple):
    rho: float
    low: float
    high: float


def ranks(values: Floats) -> Floats:
    """From 1 for the smallest. Ties share their mean rank."""
    _, codes, counts = np.unique(values.round(12), return_inverse=True, return_counts=True)
    mean_ranks = np.cumsum(counts) - (counts - 1) / 2
    return np.asarray(mean_ranks[codes], dtype=np.float64)


def rank_correlation(one: Floats, other: Floats, alpha: float) -> Correlation:
    """Spearman's rho and its interval, for two arrays of shape (n,), where n is 4 or more.

    It is 0 if a side is constant. The interval is taken on Fisher's scale, atanh(rho), with the
    variance (1 + rho^2 / 2) / (n - 3) (Bonett and Wright 2000).
    """
    n = len(one)
    both = np.array([ranks(one), ranks(other)])
    both_vary = np.ptp(both, axis=1).all()
    rho = float(np.corrcoef(both)[0, 1]) if both_vary else 0.0
    # A perfect sample is no proof of a perfect population: allow one pair of neighbours swapped.
    almost_perfect = 1 - 12 / (n**3 - n)
    centre = math.atanh(max(-almost_perfect, min(almost_perfect, rho)))
    half_width = critical_z(alpha) * math.sqrt((1 + rho**2 / 2) / (n - 3))
    low = min(rho, math.tanh(centre - half_width))
    high = max(rho, math.tanh(centre + half_width))
    return Correlation(rho, low, high)
