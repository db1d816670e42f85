"""What the rules know of a case before they look for its jobs, its schools and its name."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from samecase.cases.marks import Contact, Mark, Period, Place
from samecase.cases.rules.contacts import find_contacts, is_bare_domain
from samecase.cases.rules.dates import find_periods
from samecase.cases.rules.footer import footer_of
from samecase.cases.rules.layout import Layout, Line
from samecase.cases.rules.places import area_level, is_city, places_in
from samecase.cases.spans import Coverage, starting_in


@dataclass(frozen=True)
class Page:
    """Each list is in the order of the text."""

    layout: Layout
    contacts: list[Contact]
    periods: list[Period]
    places: list[Place]

    @property
    def text(self) -> str:
        return self.layout.text

    def periods_in(self, lines: Sequence[Line]) -> Sequence[Period]:
        return starting_in(self.periods, Mark(lines[0].start, lines[-1].end))

    def places_in(self, lines: Sequence[Line]) -> Sequence[Place]:
        return starting_in(self.places, Mark(lines[0].start, lines[-1].end))

    def replace_periods(self, parts: Sequence[Period], joined: Period) -> None:
        for part in parts:
            del self.periods[bisect_left(self.periods, part.start, key=lambda each: each.start)]
        insort(self.periods, joined, key=lambda each: each.start)

    def coverage(self, *groups: Iterable[Mark]) -> Coverage:
        return Coverage(len(self.text), (mark for group in groups for mark in group))

    def links_in(self, span: Mark) -> list[Contact]:
        """Without a capitalised bare domain, such as Booking.com, which is a name."""
        links = []
        for contact in starting_in(self.contacts, span):
            written = contact.of(self.text)
            if not (written[0].isupper() and is_bare_domain(written)):
                links.append(contact)
        return links


def _is_a_place(written: str) -> bool:
    return (
        written[0] == "@"
        and written[1:].istitle()
        and bool(is_city(written[1:]) or area_level(written[1:]))
    )


def page_of(layout: Layout) -> Page:
    if layout.is_laid_out:
        layout.end_with(footer_of(layout), "contact")
    # In "Fernway @Istanbul", the sign stands for "at".
    contacts = [
        each for each in find_contacts(layout.text) if not _is_a_place(each.of(layout.text))
    ]
    taken = Coverage(len(layout.text), contacts)
    periods = find_periods(layout, taken)
    for period in periods:
        taken.add(period)
    places = []
    for line in layout.lines:
        if not line.is_heading and line.section != "skills":
            places += [place for place in places_in(layout.text, line) if not taken.touches(place)]
    return Page(layout, contacts, periods, places)
