"""Error control over many tests, and over repeated looks at growing data."""

import numpy as np

from samecase.stats.arrays import Floats


def holm(p: Floats) -> Floats:
    """Adjusted p values that bound the chance of any false alarm (Holm 1979).

    Of m values, the i-th smallest is multiplied by m - i + 1, and raised to any before it.
    """
    ascending = np.argsort(p)
    tests_left = np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[ascending] = np.maximum.accumulate(p[ascending] * tests_left)
    return np.minimum(adjusted, 1.0)


def benjamini_hochberg(p: Floats) -> Floats:
    """Adjusted p values that bound the expected share of false alarms among all alarms.

    Of m values, the i-th smallest is multiplied by m / i, and lowered to any after it (Benjamini
    and Hochberg 1995).
    """
    descending = np.argsort(p)[::-1]
    ranks = np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[descending] = np.minimum.accumulate(p[descending] * len(p) / ranks)
    return np.minimum(adjusted, 1.0)


def share_of_alpha(look: int, looks: int) -> float:
    """The part of the error rate that a look may spend; the first look is number 1.

    The parts sum to one, so the overall rate holds however the looks depend on each other. Cubic
    spending keeps most for the last look, which a study that never settles early has to rely on.
    """
    return (look**3 - (look - 1) ** 3) / looks**3
