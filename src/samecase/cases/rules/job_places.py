"""Where each job was."""

import re

from samecase.cases.marks import Mark
from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell, is_prose
from samecase.cases.rules.contacts import contact_zone
from samecase.cases.rules.entries import Entry, rows_of
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_town, town_of
from samecase.cases.rules.words import folded_words


def places_of(page: Page, entry: Entry, employer: Mark | None) -> list[Mark]:
    places: list[Mark] = []
    for place in entry.places:
        start = place.start
        if employer and employer.holds(place):
            continue
        if employer and employer.overlaps(place):  # "Marlow, India"
            start = place.end - len(page.text[employer.end : place.end].lstrip(", "))
        if places and page.text[places[-1].end : start].strip() in (",", "-", "–"):
            start = places.pop().start  # "Whitefield, Bengaluru" is one place.
        if start < place.end:
            places.append(_with_its_edges(page.text, Mark(start, place.end)))
    return places


def _with_its_edges(text: str, place: Mark) -> Mark:
    """A postcode may come first, and a country may have been wrapped to the next line."""
    postcode = re.search(r"(?<=[,-] )\d{5} \Z", place.text_before(text))
    start = place.start - len(postcode[0]) if postcode else place.start
    wrapped = re.match(r",\n([A-Z][\w ]+)(?=\n|\t|$)", place.text_after(text))
    end = place.end + wrapped.end() if wrapped and area_level(wrapped[1]) else place.end
    return Mark(start, end)


def unsure_place(
    page: Page, entry: Entry, employer: Mark | None, others_have_one: bool
) -> Mark | None:
    """Something that may be a town which no list knows, and may be not."""
    places = places_of(page, entry, employer)
    unexplained = [cell for cell in entry.cells if cell.role == "name" and entry.has("title")]
    lacks_a_place = others_have_one and not places
    if employer is None:
        if lacks_a_place:
            return unexplained[-1] if unexplained else None
        # With no employer found, the "town" of "Marlow, CA" may be the employer.
        unlisted = [place for place in entry.places if not _is_listed(page, place)]
        return next(iter([*unlisted, *entry.towns_before_a_place]), None)
    for cell in unexplained:
        if cell.overlaps(employer) or _is_a_team(cell):
            continue
        adjoins = any(page.text[cell.end : place.start].strip() == "," for place in places)
        if adjoins or (lacks_a_place and "(" not in cell.before):
            return cell
    return None


def undated_places(page: Page, headers: list[Mark]) -> list[Mark]:
    """Those on lines that head something in the list of jobs, but belong to no dated entry."""
    taken = page.coverage(headers)
    beside_contacts = contact_zone(page.layout, page.contacts, taken)
    places: list[Mark] = []
    for lines in page.layout.blocks("work"):
        for place in page.places_in(lines):
            if place.certainty != "sure" or taken.touches(place) or beside_contacts.touches(place):
                continue
            line = page.layout.line_at(place.start)
            is_an_item = line.has_bullet and "\t" not in line.text
            if not is_an_item and not is_prose(line.text) and rows_of(page, [line])[0].is_header:
                places.append(Mark(place.start, place.end))
    return places


def _is_listed(page: Page, place: Mark) -> bool:
    town = town_of(page.text, place).of(page.text)
    return is_town(town) or bool(area_level(town))


def _is_a_team(cell: Cell) -> bool:
    return cell.text.isupper() or not words.TEAM_WORDS.isdisjoint(folded_words(cell.text))
