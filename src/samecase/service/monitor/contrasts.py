"""The ways to set groups against each other, and the part of the error rate that each gets.

If every pair of groups is within a limit, then so are any two sets of groups. Sets hold more people
than a pair does, so they show a gap sooner.
"""

import itertools
from typing import NamedTuple

_MOST_GROUPS_TO_SPLIT = 5
"""The number of splits doubles with each group."""


class Contrast(NamedTuple):
    """The claim that the groups in `worse` have a lower rate than those in `better`."""

    worse: tuple[int, ...]
    better: tuple[int, ...]


def each_against_the_rest(group_count: int) -> dict[Contrast, float]:
    """Each contrast with its share. The shares add up to 1."""
    return dict.fromkeys(_splits(group_count, sizes=[1]), 1 / group_count)


def all_contrasts(group_count: int) -> dict[Contrast, float]:
    """Each contrast with its share. The shares add up to 1."""
    one_is_hurt = _splits(group_count, sizes=[1])
    one_is_favoured = _splits(group_count, sizes=[group_count - 1])
    pairs = []
    for worse, better in itertools.permutations(range(group_count), 2):
        pairs.append(Contrast((worse,), (better,)))
    # A small group that is hurt alone gives the least evidence, so that family gets the most.
    families = [(one_is_hurt, 0.6), (one_is_favoured, 0.15), (pairs, 0.15)]
    if 4 <= group_count <= _MOST_GROUPS_TO_SPLIT:
        several_are_hurt = _splits(group_count, sizes=list(range(2, group_count - 1)))
        families.append((several_are_hurt, 0.1))

    total = sum(weight for _, weight in families)
    shares: dict[Contrast, float] = {}
    for contrasts, weight in families:
        for contrast in contrasts:
            # With two groups the families coincide, and their shares add up.
            shares[contrast] = shares.get(contrast, 0) + weight / total / len(contrasts)
    return shares


def _splits(group_count: int, sizes: list[int]) -> list[Contrast]:
    """Every set of groups of one of these sizes, against all the other groups."""
    contrasts = []
    for size in sizes:
        for worse in itertools.combinations(range(group_count), size):
            better = tuple(group for group in range(group_count) if group not in worse)
            contrasts.append(Contrast(worse, better))
    return contrasts
