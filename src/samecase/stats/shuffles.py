"""How far two sets of runs would lie apart if the edit between them did nothing."""

import math

import numpy as np
from numpy.typing import NDArray

from samecase.stats.arrays import Codes, Floats, one_of_each, recode

_MOST_VALUES_SHUFFLED = 10_000_000
_FEWEST_SHUFFLES, _MOST_SHUFFLES = 19, 999


def shuffled_distances(
    values: Floats, first: tuple[Codes, Codes], second: tuple[Codes, Codes]
) -> NDArray[np.float32]:
    """|difference of means| for each pair under each shuffle of its runs: (pairs, shuffles).

    `first` and `second` say where each pair's two sets of runs lie in `values`: their starts and
    their lengths, each of shape (pairs,). The shuffles are seeded, and fewer for a large table,
    where the average over pairs is precise anyway.
    """
    first_starts, first_lengths = first
    second_starts, second_lengths = second
    runs = int(first_lengths.sum() + second_lengths.sum())
    affordable = _MOST_VALUES_SHUFFLED // max(runs, 1)
    shuffles = int(np.clip(affordable, _FEWEST_SHUFFLES, _MOST_SHUFFLES))
    distances = np.empty((len(first_starts), shuffles), dtype=np.float32)
    random = np.random.default_rng(0)

    # Pairs with the same two lengths fit in one array, and are shuffled together.
    shapes = recode(first_lengths, second_lengths)
    for shape in range(int(shapes.max(initial=-1)) + 1):
        pairs = np.flatnonzero(shapes == shape)
        n_first, n_second = int(first_lengths[pairs[0]]), int(second_lengths[pairs[0]])
        first_runs = values[first_starts[pairs, None] + np.arange(n_first)]
        second_runs = values[second_starts[pairs, None] + np.arange(n_second)]
        pooled = np.hstack([first_runs, second_runs])  # (pairs, n_first + n_second)
        weights = np.concatenate([np.full(n_first, 1 / n_first), np.full(n_second, -1 / n_second)])
        for shuffle in range(shuffles):
            distances[pairs, shuffle] = np.abs(random.permuted(pooled, axis=1) @ weights)
    return distances


def chance_that_majorities_differ(ones: Codes, first_runs: Codes, second_runs: Codes) -> Floats:
    """For each pair, if its runs of 1 and 0 are dealt out again. All have the shape (pairs,).

    The first set gets a hypergeometric number of the ones. A tie is settled by a coin.
    """
    chances = np.zeros(len(ones))
    shapes = recode(ones, first_runs, second_runs)
    for shape, pair in enumerate(one_of_each(shapes)):
        n_ones, n_first, n_second = int(ones[pair]), int(first_runs[pair]), int(second_runs[pair])
        deals = math.comb(n_first + n_second, n_ones)
        chance = 0.0
        for in_first in range(max(0, n_ones - n_second), min(n_ones, n_first) + 1):
            in_second = n_ones - in_first
            ways = math.comb(n_first, in_first) * math.comb(n_second, in_second)
            leanings = np.sign(2 * in_first - n_first) * np.sign(2 * in_second - n_second)
            chance += ways / deals * (1 - leanings) / 2
        chances[shapes == shape] = chance
    return chances
