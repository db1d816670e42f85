"""Finds what two sequences of lines or words have in common, by the patience method."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

# The longest common subsequence needs a bit of memory for each pair of items.
_MOST_PAIRS = 10**8


class Match(NamedTuple):
    """The indexes of one item in the old and in the new sequence."""

    old: int
    new: int


def matches(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """Equal items, in order, and last of all the pair of the two lengths.

    Items that occur once on each side cut the work into short stretches, which keeps it linear.
    """
    found = []
    start = Match(0, 0)
    for anchor in [*_longest_rising(_unique_matches(old, new)), Match(len(old), len(new))]:
        for match in _aligned(old[start.old : anchor.old], new[start.new : anchor.new]):
            found.append(Match(start.old + match.old, start.new + match.new))
        found.append(anchor)
        start = Match(anchor.old + 1, anchor.new + 1)
    return found


def _unique_matches(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    in_old, in_new = Counter(old), Counter(new)
    new_index = {item: index for index, item in enumerate(new)}
    return [
        Match(index, new_index[item])
        for index, item in enumerate(old)
        if in_old[item] == in_new[item] == 1
    ]


def _longest_rising(candidates: list[Match]) -> list[Match]:
    """The largest subset that has the same order on both sides."""
    pile_tops: list[Match] = []
    previous = {}
    for match in candidates:
        pile = bisect_left(pile_tops, match.new, key=lambda top: top.new)
        if pile:
            previous[match] = pile_tops[pile - 1]
        pile_tops[pile : pile + 1] = [match]
    chain = pile_tops[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return list(reversed(chain))


def _aligned(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    if len(old) * len(new) <= _MOST_PAIRS:
        operations = LCSseq.editops(old, new)
    else:
        operations = Levenshtein.editops(old, new, score_hint=64)
    found = []
    for block in operations.as_matching_blocks():
        found += [Match(block.a + step, block.b + step) for step in range(block.size)]
    return found
