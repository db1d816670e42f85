"""How far two sets of runs would lie apart if the edit between them did nothing."""

import numpy as np
from numpy.typing import NDArray

from samecase.stats.arrays import Codes, Floats, recode

_WORK = 10_000_000
_FEWEST_SHUFFLES, _MOST_SHUFFLES = 19, 999


def shuffled_distances(
    values: Floats, first: tuple[Codes, Codes], second: tuple[Codes, Codes]
) -> NDArray[np.float32]:
    """|difference of means| for each pair (rows) under each shuffle of its runs (columns).

    `first` and `second` hold each pair's (start, length) in `values`. The shuffles are seeded,
    and fewer for a large table, where the average over pairs is precise anyway.
    """
    runs = int(first[1].sum() + second[1].sum())
    shuffles = int(np.clip(_WORK // max(runs, 1), _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    distances = np.empty((len(first[0]), shuffles), dtype=np.float32)
    random = np.random.default_rng(0)
    shapes = recode(first[1], second[1])
    for shape in range(int(shapes.max(initial=-1)) + 1):
        pairs = np.flatnonzero(shapes == shape)
        left, right = int(first[1][pairs[0]]), int(second[1][pairs[0]])
        at = [first[0][pairs, None] + np.arange(left), second[0][pairs, None] + np.arange(right)]
        pooled = values[np.hstack(at)]
        signs = np.r_[np.full(left, 1 / left), np.full(right, -1 / right)]
        for column in range(shuffles):
            distances[pairs, column] = np.abs(random.permuted(pooled, axis=1) @ signs)
    return distances
