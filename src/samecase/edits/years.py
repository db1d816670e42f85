"""Moves marked dates by whole years."""

from collections.abc import Iterable, Iterator

from samecase.cases.marks import Marks, Period
from samecase.edits.draft import Replacement


def moved_back(periods: Iterable[Period], years: int) -> Iterator[Replacement]:
    """Both ends of a period move, so it keeps its length. A year of two digits keeps two."""
    for period in periods:
        for date in period.dates:
            digits = date.end - date.start
            yield Replacement(date, str(date.year - years)[-digits:])


def made_older(marks: Marks, years: int) -> Iterator[Replacement]:
    yield from moved_back(marks.birth, years)
    for age in marks.ages:
        yield Replacement(age, str(int(age.of(marks.text)) + years))
