"""Least squares for a sum of categorical effects."""

from collections.abc import Sequence

import numpy as np

from samecase.stats.arrays import Codes, Floats, means, recode

_MOST_SWEEPS = 200


def additive_effects(values: Floats, terms: Sequence[Codes]) -> list[Floats]:
    """Each term's fitted effect on each row. All arrays have the shape (rows,).

    The fit is by backfitting: each term in turn takes its groups' means out of the residuals,
    until nothing changes. The first term takes the overall mean.
    """
    terms = [recode(term) for term in terms]
    effects = [np.zeros_like(values) for _ in terms]
    residuals = values.copy()
    tolerance = 1e-13 * float(np.abs(values).max())
    for _ in range(_MOST_SWEEPS):
        largest_change = 0.0
        for effect, term in zip(effects, terms, strict=True):
            change = means(term, residuals)[term]
            effect += change
            residuals -= change
            largest_change = max(largest_change, float(np.abs(change).max()))
        if largest_change <= tolerance:
            break
    return effects
