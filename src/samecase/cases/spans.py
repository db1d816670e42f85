"""Look-ups among many marks, in a time that does not grow with their number."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import TypeVar

from samecase.cases.marks import Mark

SomeMark = TypeVar("SomeMark", bound=Mark)


class Coverage:
    """The characters of a text that some marks cover."""

    def __init__(self, length: int, marks: Iterable[Mark] = ()) -> None:
        self._covered = bytearray(length)
        for mark in marks:
            self.add(mark)

    def add(self, mark: Mark) -> None:
        self._covered[mark.start : mark.end] = b"\1" * (mark.end - mark.start)

    def touches(self, mark: Mark) -> bool:
        return self._covered.find(1, mark.start, mark.end) >= 0

    def covers(self, mark: Mark) -> bool:
        return self._covered.find(0, mark.start, mark.end) < 0


def starting_in(marks: Sequence[SomeMark], span: Mark) -> Sequence[SomeMark]:
    """Those of `marks`, which are in the order of the text, that start inside the span."""
    first = bisect_left(marks, span.start, key=lambda mark: mark.start)
    last = bisect_left(marks, span.end, key=lambda mark: mark.start)
    return marks[first:last]


def without_overlaps(marks: Iterable[SomeMark], length: int) -> tuple[SomeMark, ...]:
    """In the order of the text. Of two marks that overlap, the one given first stays."""
    taken = Coverage(length)
    kept = []
    for mark in marks:
        if not taken.touches(mark):
            taken.add(mark)
            kept.append(mark)
    return tuple(sorted(kept, key=lambda mark: mark.start))
