"""Rank correlation."""

import math

import numpy as np
from scipy.special import ndtri

from samecase.stats.arrays import Floats


def ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, codes, counts = np.unique(values.round(12), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[codes], dtype=np.float64)


def rank_correlation(one: Floats, other: Floats, alpha: float) -> tuple[float, float, float]:
    """Spearman's rho and its interval, for four or more pairs. It is 0 if a side is constant.

    The interval is Fisher's, with the variance (1 + rho^2 / 2) / (n - 3).
    """
    both = np.array([ranks(one), ranks(other)])
    rho = float(np.corrcoef(both)[0, 1]) if np.ptp(both, axis=1).all() else 0.0
    # A perfect sample is no proof of a perfect population: allow one pair of neighbours swapped.
    most = 1 - 12 / (len(one) ** 3 - len(one))
    centre = math.atanh(max(-most, min(most, rho)))
    reach = float(ndtri(1 - alpha / 2)) * math.sqrt((1 + rho**2 / 2) / (len(one) - 3))
    return rho, min(rho, math.tanh(centre - reach)), max(rho, math.tanh(centre + reach))
