"""Grouping by integer codes.

Throughout this package, an array of shape (rows,) has one entry for each observation. Codes number
groups from 0, and a result of shape (groups,) is spread back over the rows by `result[codes]`.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def recode(*keys: Codes | Mask) -> Codes:
    """Number the distinct combinations of non-negative keys from 0, in sorted order."""
    codes = np.zeros(len(keys[0]), dtype=np.int64)
    if not len(codes):
        return codes
    for key in keys:
        codes = _without_holes(codes * (int(key.max()) + 1) + key)
    return codes


def _without_holes(codes: Codes) -> Codes:
    # Counting is quicker than sorting, but needs a slot for every number up to the largest.
    if codes.max() < 8 * len(codes) + 4096:
        is_present = np.bincount(codes) > 0
        return (np.cumsum(is_present) - 1)[codes]
    _, renumbered = np.unique(codes, return_inverse=True)
    return renumbered.astype(np.int64)


def sums(codes: Codes, values: NDArray[np.floating] | Mask) -> Floats:
    """Each group's sum, of shape (groups,)."""
    return np.asarray(np.bincount(codes, weights=values), dtype=np.float64)


def means(codes: Codes, values: Floats) -> Floats:
    """Each group's mean, of shape (groups,)."""
    return sums(codes, values) / np.bincount(codes)


def one_of_each(codes: Codes) -> Codes:
    """For each code from `recode`, the index of a row that has it."""
    rows = np.empty(int(codes.max(initial=-1)) + 1, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def distinct(codes: Codes) -> int:
    """How many different codes there are."""
    return int(np.count_nonzero(np.bincount(codes)))
