"""Which of the things that head a job is its employer.

Each capitalised phrase earns points. The best is taken if it leads clearly, or if it stands where
the employer stands in the other entries of the list.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from samecase.cases.marks import Mark, Place
from samecase.cases.rules import words
from samecase.cases.rules.addresses import STREET
from samecase.cases.rules.cells import Cell
from samecase.cases.rules.entries import Entry, Row
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_town, town_of
from samecase.cases.rules.titles import may_be_a_trade
from samecase.cases.rules.words import fold, folded_words

_UNDER_A_LABEL = 8
_ALONE_WITH_A_PLACE = 6
_AFTER_AT = 5
_ORGANISATION_WORD = 4
_LEGAL_FORM = _BEFORE_A_PLACE = _CLEAR_LEAD = 2
_JOINED_TO_THE_TITLE = -1
_LIKE_A_TOWN = _AFTER_THE_DATES = -2
_IN_BRACKETS = -5

_LABELS = ("company", "employer", "organisation", "organization")
_AT = re.compile(r"@| (?:at|At|AT|bei|chez) ")
_DASH = re.compile(r" [-–—/] ")
_PART_OF_SOMETHING = re.compile(
    r"^(?:Department|Dept\.?|Faculty|Division|Lehrstuhl) | (?:&|and|of)$"
)
_PROPER = r"[A-ZÀ-Þ][\w'’&-]+"
_IN_PROSE = re.compile(
    r"\b(?:[Ww]ork(?:s|ed|ing)? (?:at|for)|[Ee]mployed (?:at|by)|[Jj]oined|Employer:|Company:"
    rf"|(?P<before>\w+) at) (?P<name>{_PROPER}(?: (?:& )?{_PROPER}){{0,3}})"
)


class _Position(NamedTuple):
    rows_below_the_dates: int
    cells_from_the_left: int


class _Candidate(NamedTuple):
    span: Mark
    points: int
    position: _Position


def employers_of(page: Page, entries: list[Entry]) -> list[Mark | None]:
    """One for each entry; None where there is none, or where the rules cannot tell."""
    ranked = [_ranked_candidates(page, entry) for entry in entries]
    winners = list(map(_clear_winner, entries, ranked))
    positions = Counter(winner.position for winner in winners if winner)
    usual = positions.most_common(1)[0][0] if positions else None
    proven = {winner.position for winner in winners if winner and winner.points > 0}
    employers = []
    for candidates, winner in zip(ranked, winners, strict=True):
        # A phrase that won only for want of a rival has to stand where the sure employers do.
        if winner and proven and winner.points <= 0 and winner.position not in proven:
            winner = None
        if winner is None and candidates:
            best = candidates[0]
            is_in_place = best.position == usual and (not proven or usual in proven)
            if is_in_place and best.points >= _JOINED_TO_THE_TITLE:
                winner = best
        employers.append(winner.span if winner else None)
    return employers


def may_be_a_part(entry: Entry, employer: Mark, text: str) -> bool:
    """Whether the name may go on beyond the span, so that an edit would leave a piece of it."""
    if _PART_OF_SOMETHING.search(employer.of(text)):
        return True
    cells = sorted(entry.cells, key=lambda cell: cell.start)
    for left, right in pairwise(cells):
        is_joined = _DASH.fullmatch(text, left.end, right.start)
        if not is_joined or not (left.overlaps(employer) or right.overlaps(employer)):
            continue
        other = right if left.overlaps(employer) else left
        if other.role == "organisation" or (other.role == "name" and len(other.text.split()) > 2):
            return True
    return False


def employer_in_doubt(page: Page, entry: Entry, employer: Mark | None) -> Mark | None:
    """What may have been passed over wrongly, or taken for the employer wrongly."""
    titles = [cell for cell in entry.cells if cell.role == "title"]
    # The "town" of "Fernway, New York" may be the employer.
    towns = [town_of(page.text, place) for place in entry.places if _may_hold_a_firm(page, place)]
    if employer is None:
        if entry.needs_no_employer or not entry.places:
            return None
        # Of two titles before a place, one is often a firm, such as the Holm Courier.
        names = [cell for cell in entry.cells if cell.role in ("name", "organisation")]
        suspects: list[Mark] = [*titles[1:], *towns, *names, *entry.towns_before_a_place]
        return suspects[0] if suspects else None
    if titles:
        return None
    has_a_rival = any(cell.role == "name" and not cell.overlaps(employer) for cell in entry.cells)
    is_the_title = may_be_a_trade(employer.of(page.text)) if has_a_rival else bool(towns)
    return employer if is_the_title else None


def _may_hold_a_firm(page: Page, place: Place) -> bool:
    town, *areas = (part.strip() for part in place.of(page.text).split(","))
    return bool(areas) and is_town(areas[0]) and not is_town(town) and not area_level(town)


def employers_in_prose(page: Page) -> list[Mark]:
    """For a case that tells its story in sentences."""
    employers = []
    for found in _IN_PROSE.finditer(page.text):
        before = fold(found["before"] or "years")
        is_school = words.SCHOOL_WORDS.intersection(folded_words(found["name"]))
        if (before in ("year", "years") or words.is_title_word(before)) and not is_school:
            employers.append(Mark(*found.span("name")))
    return employers


def _ranked_candidates(page: Page, entry: Entry) -> list[_Candidate]:
    candidates = []
    for below, row in enumerate(entry.header, start=-entry.header.index(entry.dated)):
        for index, cell in enumerate(row.cells):
            points = _points(page, row, index)
            if points is None:
                continue
            if _trails_the_dates(entry, cell):
                points += _AFTER_THE_DATES
            candidates.append(
                _Candidate(Mark(cell.start, cell.end), points, _Position(below, index))
            )
        for place in row.places:
            town = town_of(page.text, place)
            if place.certainty == "possible" and not area_level(town.of(page.text)):
                # A firm may be named like a town, and is then followed by its real place.
                is_a_firm = town.end == place.end and _is_before_a_place(place, row.places, 3)
                points = 1 if is_a_firm else _LIKE_A_TOWN
                candidates.append(_Candidate(town, points, _Position(below, len(row.cells))))
    return sorted(candidates, key=lambda candidate: -candidate.points)


def _points(page: Page, row: Row, index: int) -> int | None:
    """None for a cell that cannot be the employer."""
    cell = row.cells[index]
    previous = row.cells[index - 1] if index else None
    is_capitalised_or_a_domain = re.search(r"[^\W\d_a-z]|\.\w", cell.text)
    if cell.role not in ("organisation", "name") or not is_capitalised_or_a_domain:
        return None
    if previous and previous.role == "label":
        return _UNDER_A_LABEL if fold(previous.text) in _LABELS else None
    if page.text[cell.end : cell.line.end].strip() == ":":
        return None
    if STREET.fullmatch(cell.text.title()):
        return None
    if _AT.search(cell.before):
        return _AFTER_AT
    parts = folded_words(cell.text)
    if words.TEAM_WORDS.issuperset(parts) or words.LEGAL_FORMS.issuperset(parts):
        return None
    points = _points_for_what_precedes(cell, previous)
    if cell.role == "organisation":
        points += _ORGANISATION_WORD
    if parts[-1] in words.LEGAL_FORMS:
        points += _LEGAL_FORM
    if _is_before_a_place(cell, row.places, 6) and not page.text.startswith(")", cell.end):
        points += _ALONE_WITH_A_PLACE if cell.start == cell.line.start else _BEFORE_A_PLACE
    return points


def _points_for_what_precedes(cell: Cell, previous: Cell | None) -> int:
    """ "Buyer, Dairy" and "Buyer (Dairy)" may name a team, and "Marlow (Dairy)" a division."""
    if previous is None:
        return 0
    if previous.role == "organisation" and cell.before.strip() == ",":
        return _IN_BRACKETS  # The first of "Holm University, Robotics Lab" is the employer.
    is_in_brackets = "(" in cell.before and "\0" not in cell.before
    if previous.role == "title" and (is_in_brackets or cell.before.strip() == ","):
        return _JOINED_TO_THE_TITLE
    return _IN_BRACKETS if is_in_brackets else 0


def _is_before_a_place(span: Mark, places: list[Place], within: int) -> bool:
    return any(0 < place.start - span.end <= within for place in places)


def _trails_the_dates(entry: Entry, cell: Cell) -> bool:
    """What follows the dates, once two things have been named, is most often a list of skills."""
    named_before = sum(each.end <= entry.period.start for each in entry.cells)
    return cell.line is entry.dated.line and cell.start > entry.period.start and named_before > 1


def _clear_winner(entry: Entry, ranked: list[_Candidate]) -> _Candidate | None:
    if not ranked:
        return None
    best = ranked[0]
    if len(ranked) > 1 and not _leads_clearly(best, ranked[1]):
        return None
    # Where no title is known, a lone capitalised phrase is as likely to be the title.
    return best if entry.has("title") or best.points >= _BEFORE_A_PLACE else None


def _leads_clearly(best: _Candidate, rival: _Candidate) -> bool:
    on_another_row = best.position.rows_below_the_dates != rival.position.rows_below_the_dates
    if rival.points == _JOINED_TO_THE_TITLE and on_another_row:
        return best.points > rival.points
    return best.points - rival.points >= _CLEAR_LEAD
