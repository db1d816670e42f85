"""Jobs and degrees that stand under no heading of their own kind."""

from samecase.cases.marks import Mark, SectionKind
from samecase.cases.rules import words
from samecase.cases.rules.addresses import STREET
from samecase.cases.rules.entries import Entry, Row, entries_of, name_the_firm
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.spans import starting_in

_MAY_HOLD_JOBS: tuple[SectionKind, ...] = ("top", "summary", "contact", "skills", "interests")
_SHOWS_A_STUDY = (words.DEGREES - {"associate"}) | {"student"}


def stray_jobs(page: Page) -> list[Entry]:
    """As in a short case, under a heading that no list knows, or in a PDF in two columns."""
    strays: list[Entry] = []
    for kind in _MAY_HOLD_JOBS:
        for lines in page.layout.blocks(kind):
            if any(period.is_range for period in page.periods_in(lines)):
                strays += entries_of(page, lines)
    for entry in strays:
        entry.header = _own_rows(entry)
        name_the_firm(entry)
    return [entry for entry in strays if _is_plainly_a_job(page, entry)]


def lines_of_a_degree(page: Page, entry: Entry) -> list[Line]:
    """Empty for a job. Under a heading that no list knows, degrees run on after the jobs."""
    degrees = [cell for cell in entry.cells if words.begins_with_a_degree(cell.text)]
    if not degrees or any(cell.role == "title" and cell not in degrees for cell in entry.cells):
        return []
    lines = [row.line for row in entry.header]
    if _names_a_school(entry):
        return lines
    above = page.layout.lines[max(0, page.layout.index_at(lines[0].start) - 1)]
    is_its_school = not words.SCHOOL_WORDS.isdisjoint(words.folded_words(above.text))
    if is_its_school and not above.has_bullet and not starting_in(page.periods, above):
        return [above, *lines]
    return []


def job_or_study(page: Page, entries: list[Entry]) -> Mark | None:
    """A school with neither a title nor a degree, in a case that lists no studies elsewhere."""
    if page.layout.blocks("education"):
        return None
    unsure = (entry for entry in entries if _names_a_school(entry) and not entry.has("title"))
    return next((entry.dated.line for entry in unsure), None)


def _names_a_school(entry: Entry) -> bool:
    return not words.SCHOOL_WORDS.isdisjoint(entry.words)


def _own_rows(entry: Entry) -> list[Row]:
    """With no list around it, the lines above may be the person's name and details."""
    if _is_whole(entry.dated):
        return [entry.dated]
    for index in reversed(range(entry.header.index(entry.dated) + 1)):
        rows = entry.header[index:]
        if rows[0].line.after_blank and (_has_both(rows) or _has_the_shape_of_a_job(rows)):
            return rows
    return entry.header


def _is_whole(row: Row) -> bool:
    has_more_than_a_title = "title" in row.roles and (len(row.cells) > 1 or bool(row.places))
    return has_more_than_a_title or _has_the_shape_of_a_job([row])


def _has_both(rows: list[Row]) -> bool:
    """A title, and something that may be its employer."""
    roles = {role for row in rows for role in row.roles}
    return "title" in roles and not roles.isdisjoint(("organisation", "name"))


def _has_the_shape_of_a_job(rows: list[Row]) -> bool:
    """Two things are named, whatever their words, and a place does not come first."""
    cells = [cell for row in rows for cell in row.cells]
    named = [cell for cell in cells if cell.role in ("title", "name", "organisation")]
    places = [place for row in rows for place in row.places if place.certainty != "possible"]
    return len(named) > 1 and any(place.start > named[0].start for place in places)


def _is_plainly_a_job(page: Page, entry: Entry) -> bool:
    if not entry.period.is_range or not _SHOWS_A_STUDY.isdisjoint(entry.words):
        return False
    if _has_both(entry.header):
        return True
    # With less, it may also be a club, a study, a former home or the person's details.
    lines = [row.line for row in entry.header]
    is_something_else = (
        lines[0].section in ("skills", "interests")
        or (len(lines) > 1 and not lines[0].after_blank)
        or (_names_a_school(entry) and not words.SUBJECTS.isdisjoint(entry.words))
        or any(STREET.search(cell.text) or cell.role == "prose" for cell in entry.cells)
        or any(starting_in(page.contacts, line) for line in lines)
    )
    is_a_title_with_a_place = "title" in entry.dated.roles and bool(entry.dated.places)
    has_the_shape = is_a_title_with_a_place or _has_the_shape_of_a_job(entry.header)
    return has_the_shape and not is_something_else
