"""Groups the lines of a list of jobs into entries, by the layout of the first one."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from samecase.cases.marks import Mark, Period, Place
from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell, Role, cells_of
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.titles import firm_among_titles
from samecase.cases.spans import starting_in

_LONGEST_HEADER = 220
_MOST_ABOVE = 3
_MOST_BELOW = 3
_MOST_NAMES = 3
_GOES_ON = re.compile(
    r"(?:[,&/]|\w-|\b(?:and|or|the|of|for|with|using|to|in|a|an|by|on|including))$"
)


@dataclass(frozen=True)
class Row:
    """A line with what has been found on it."""

    line: Line
    cells: list[Cell]
    periods: list[Period]
    places: list[Place]
    is_header: bool
    """It may help to head an entry, as against describe one."""

    @property
    def roles(self) -> set[Role]:
        return {cell.role for cell in self.cells}


@dataclass
class Entry:
    dated: Row
    header: list[Row] = field(default_factory=list)
    """In the order of the text, the dated row included."""
    end: int = 0

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.header for cell in row.cells]

    @property
    def places(self) -> list[Place]:
        return [place for row in self.header for place in row.places]

    @property
    def words(self) -> set[str]:
        return set(words.folded_words(" ".join(cell.text for cell in self.cells)))

    @property
    def period(self) -> Period:
        ranges = [period for period in self.dated.periods if period.is_range]
        return (ranges or self.dated.periods)[0]

    @property
    def needs_no_employer(self) -> bool:
        return self.has("way of working") or bool(self.words & {"freelance", "independent"})

    @property
    def towns_before_a_place(self) -> list[Place]:
        """In "Marlow, Reno, NV", the first may be a district or a firm."""
        pairs = (pair for row in self.header for pair in pairwise(row.places))
        return [
            town
            for town, place in pairs
            if town.certainty == "possible" and place.start - town.end <= len(", ")
        ]

    def has(self, *roles: Role) -> bool:
        return any(cell.role in roles for cell in self.cells)


def entries_of(page: Page, lines: list[Line]) -> list[Entry]:
    rows = rows_of(page, lines)
    dated = [index for index, row in enumerate(rows) if _dates_an_entry(row, rows[0])]
    if not dated:
        return []
    first_start = _start_above(rows, dated[0], 0, _MOST_ABOVE, across_blanks=True)
    above = dated[0] - first_start
    across_blanks = any(row.line.after_blank for row in rows[first_start + 1 : dated[0] + 1])
    starts = [first_start]
    for previous, index in pairwise(dated):
        starts.append(_start_above(rows, index, previous + 1, above, across_blanks))
    entries: list[Entry] = []
    used_up_to = 0
    for start, index, limit in zip(starts, dated, [*starts[1:], len(rows)], strict=True):
        entry = Entry(rows[index], rows[start : index + 1])
        name_the_firm(entry)  # Or the lines around it would be searched for an employer.
        taken_below = _extend_below(entry, rows[index + 1 : min(limit, index + 1 + _MOST_BELOW)])
        _extend_above(entry, rows[max(used_up_to, start - 2) : start])
        name_the_firm(entry)
        used_up_to = index + 1 + taken_below
        entries.append(entry)
    for entry, following in zip(entries, [*entries[1:], None], strict=True):
        entry.end = following.header[0].line.begins if following else lines[-1].end
    return entries


def rows_of(page: Page, lines: list[Line]) -> list[Row]:
    rows = []
    previous = ""
    for line in lines:
        periods = list(starting_in(page.periods, line))
        places = list(starting_in(page.places, line))
        cells: list[Cell] = []
        may_be_header = len(line.text) <= _LONGEST_HEADER and (periods or not _is_sentence(line))
        if may_be_header or (periods and periods[0].start == line.start):
            known: list[Mark] = [*periods, *places, *page.links_in(line)]
            cells = cells_of(page.text, line, known)
        continues = bool(_GOES_ON.search(previous)) and len(previous) > 50 and not periods
        is_header = bool(may_be_header) and not continues and _is_header(cells, places)
        rows.append(Row(line, cells, periods, places, is_header))
        previous = line.text
    return rows


def name_the_firm(entry: Entry) -> None:
    """Gives the role of an organisation to a cell that only reads like a title."""
    firm = firm_among_titles(entry.cells)
    for row in entry.header:
        if firm and firm in row.cells:
            row.cells[row.cells.index(firm)] = replace(firm, role="organisation")


def _is_sentence(line: Line) -> bool:
    if len(re.findall(r" [a-z]{4,}", line.text)) > 4:
        return True
    last_word = words.fold(line.text.rsplit(" ", 1)[-1])
    return line.text.endswith(".") and last_word not in words.LEGAL_FORMS and "," not in line.text


def _is_header(cells: list[Cell], places: list[Place]) -> bool:
    roles = [cell.role for cell in cells]
    if "title" in roles or "organisation" in roles or places:
        return roles[:1] != ["prose"] and roles.count("name") <= _MOST_NAMES + 1
    if "prose" in roles or roles.count("name") > _MOST_NAMES:
        return False
    return not cells or not cells[0].text.islower() or " " not in cells[0].text


def _dates_an_entry(row: Row, first: Row) -> bool:
    if not row.periods:
        return False
    line, period = row.line, row.periods[0]
    has_range = any(each.is_range for each in row.periods)
    if line.has_bullet and not first.line.has_bullet:
        return has_range and row.is_header and "title" in row.roles
    if has_range:
        return row.is_header or period.start == line.start
    at_an_edge = period.start == line.start or line.end - period.end <= 1 or bool(row.places)
    return row.is_header and at_an_edge and "prose" not in row.roles


def _start_above(rows: list[Row], index: int, floor: int, most: int, across_blanks: bool) -> int:
    start = index
    while start > floor and index - start < most and _joins(rows[start - 1], rows[0]):
        begins_an_item = rows[start].line.has_bullet and rows[start].roles - {"label"}
        if begins_an_item or (rows[start].line.after_blank and not across_blanks):
            break
        start -= 1
    return start


def _joins(row: Row, first: Row) -> bool:
    return row.is_header and not row.periods and (first.line.has_bullet or not row.line.has_bullet)


def _extend_below(entry: Entry, below: list[Row]) -> int:
    """Takes the lines that add what the entry still lacks. Returns how many."""
    for count, row in enumerate(below):
        is_nested = row.line.has_bullet and row.roles != {"title"} and not row.places
        if not row.is_header or row.periods or is_nested or not _adds_from_below(entry, row):
            return count
        entry.header.append(row)
    return len(below)


def _adds_from_below(entry: Entry, row: Row) -> bool:
    if not row.cells or (row.places and not entry.places):
        return True
    if "title" in row.roles and not entry.has("title"):
        return True
    if entry.has("organisation"):
        return False
    if "organisation" in row.roles and "title" not in row.roles:
        return True
    may_have_its_employer = entry.has("title") and entry.has("name")
    return "name" in row.roles and "label" not in row.roles and not may_have_its_employer


def _extend_above(entry: Entry, above: list[Row]) -> None:
    """An entry may have a line more than the first one had, such as an employer over its roles."""
    for row in reversed(above):
        if (
            not row.is_header
            or row.periods
            or row.line.has_bullet
            or not _adds_from_above(entry, row)
        ):
            return
        entry.header.insert(0, row)


def _adds_from_above(entry: Entry, row: Row) -> bool:
    if "title" in row.roles and not entry.has("title"):
        return True
    names_an_employer = "organisation" in row.roles or ("name" in row.roles and bool(row.places))
    return (names_an_employer or row.line.after_blank) and not entry.has("organisation", "name")
