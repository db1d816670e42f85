"""A document as its differences from another, word by word."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel, Postfix, Prefix

Patch = tuple[int, int, str]
"""The start and end of a stretch of the original, and what stands in its place."""

_WORD = re.compile(r"\w+|\W")
_SPACE = re.compile(r"\s")
# Comparing takes the product of two lengths, so longer stretches are replaced whole.
_MOST_PIECES = 5_000


def patches(original: str, edited: str) -> list[Patch]:
    if original == edited:
        return []
    shared_start = Prefix.similarity(original, edited)
    start = max(original.rfind(space, 0, shared_start) for space in " \n") + 1
    shared_end = Postfix.similarity(original[start:], edited[start:])
    space = _SPACE.search(original, len(original) - shared_end)
    tail = len(original) - space.start() if space else 0
    before, after = (text[start : len(text) - tail] for text in (original, edited))
    lines = _between(before.splitlines(keepends=True), after.splitlines(keepends=True), start)
    return [
        patch
        for begin, end, text in lines
        for patch in _between(_WORD.findall(original[begin:end]), _WORD.findall(text), begin)
    ]


def _between(before: Sequence[str], after: Sequence[str], offset: int) -> Iterator[Patch]:
    places = list(accumulate(map(len, before), initial=offset))
    if max(len(before), len(after)) > _MOST_PIECES:
        yield offset, places[-1], "".join(after)
        return
    # Numbers, since the library tells pieces apart only by their hashes.
    numbers: dict[str, int] = {}
    coded = (
        [numbers.setdefault(piece, len(numbers)) for piece in side] for side in (before, after)
    )
    old = new = 0
    for kept in Indel.opcodes(*coded).as_matching_blocks():
        if kept.a > old or kept.b > new:
            yield places[old], places[kept.a], "".join(after[new : kept.b])
        old, new = kept.a + kept.size, kept.b + kept.size
