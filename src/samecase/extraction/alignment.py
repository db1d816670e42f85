"""Matches the entries of one parse's list, such as its jobs, with those of another's.

Entries go together if they share a key. More shared keys win, and then the nearer position. Both
functions give, for the index of each left entry that has a partner, the index of that partner.
"""

import numpy as np
from numpy.typing import NDArray

Keys = tuple[str | None, ...]
"""The values that identify an entry, such as its employer and start date."""


def align_symmetric(left: tuple[Keys, ...], right: tuple[Keys, ...]) -> dict[int, int]:
    """The best matching overall, which is the same whichever list comes first."""
    if not left or not right:
        return {}
    if repr(left) > repr(right):
        # Only one of the two orders is solved, so that ties fall alike in both.
        return {partner: index for index, partner in align_symmetric(right, left).items()}
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    merits = _merits(left, right)
    partners = {}
    for index, partner in zip(*linear_sum_assignment(merits, maximize=True), strict=True):
        if merits[index, partner] > 0:
            partners[int(index)] = int(partner)
    return partners


def align_left(left: tuple[Keys, ...], right: tuple[Keys, ...]) -> dict[int, int]:
    """Each left entry in turn takes the best partner that is still free."""
    if not left or not right:
        return {}
    merits = _merits(left, right)
    partners = {}
    for index, row in enumerate(merits):
        if row.max() > 0:
            partners[index] = int(row.argmax())
            merits[:, partners[index]] = 0
    return partners


def _merits(left: tuple[Keys, ...], right: tuple[Keys, ...]) -> NDArray[np.int64]:
    """Of shape (left entries, right entries), with 0 for two that share no key."""
    # One more shared key outweighs all distances in position together.
    worth_of_a_key = (len(left) + len(right)) ** 2
    merits = np.zeros((len(left), len(right)), dtype=np.int64)
    for row, own in enumerate(left):
        for column, theirs in enumerate(right):
            shared = _shared_keys(own, theirs)
            if shared:
                merits[row, column] = shared * worth_of_a_key - abs(row - column)
    return merits


def _shared_keys(one: Keys, other: Keys) -> int:
    return sum(own is not None and own == theirs for own, theirs in zip(one, other, strict=True))
