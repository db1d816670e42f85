"""Error control over many tests, and over repeated looks at growing data."""

import numpy as np

from samecase.stats.arrays import Floats


def holm(p: Floats) -> Floats:
    """Adjusted p values that bound the chance of any false alarm (Holm 1979)."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def benjamini_hochberg(p: Floats) -> Floats:
    """Adjusted p values that bound the expected share of false alarms among all alarms."""
    order = np.argsort(p)[::-1]
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def share_of_alpha(look: int, looks: int) -> float:
    """The part of the error rate that a look may spend; the first look is number 1.

    The parts sum to one, so the overall rate holds however the looks depend on each other. Cubic
    spending keeps most for the last look, which a study that never settles early has to rely on.
    """
    return (look**3 - (look - 1) ** 3) / looks**3
