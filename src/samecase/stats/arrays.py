"""Grouping by integer codes."""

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
        codes = codes * (int(key.max()) + 1) + key
        if codes.max() < 8 * len(codes) + 4096:
            codes = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
        else:
            codes = np.unique(codes, return_inverse=True)[1].astype(np.int64)
    return codes


def sums(codes: Codes, values: NDArray[np.floating] | Mask) -> Floats:
    return np.asarray(np.bincount(codes, weights=values), dtype=np.float64)


def means(codes: Codes, values: Floats) -> Floats:
    return sums(codes, values) / np.bincount(codes)


def one_of_each(codes: Codes) -> Codes:
    """For each code from `recode`, the index of a row that has it."""
    rows = np.empty(int(codes.max(initial=-1)) + 1, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
