"""Each job with its title, employer, place and dates."""

import re
from collections import Counter
from dataclasses import dataclass

from samecase.cases.marks import Job, Mark, Place
from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell, role_of
from samecase.cases.rules.contacts import contact_zone
from samecase.cases.rules.entries import Entry, entries_of, rows_of
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_town
from samecase.cases.rules.words import folded_words

_TEAM_WORDS = (
    words.SUBJECTS
    | words.SMALL_WORDS
    | words.word_set("""
    backend frontend front back end full stack fullstack platform team department dept division unit
    product products infrastructure operations sales research cloud mobile web ai ml ios android
    security growth payments core support quality qa devops development customer machine learning
    rd r d hr it java python react key responsibilities duties achievements summer etc
""")
)
_PROPER = r"[A-ZÀ-Þ][\w'’&-]+"
_IN_PROSE = re.compile(
    r"\b(?:[Ww]ork(?:s|ed|ing)? (?:at|for)|[Ee]mployed (?:at|by)|[Jj]oined|Employer:|Company:"
    rf"|(?P<before>\w+) at) (?P<name>{_PROPER}(?: (?:& )?{_PROPER}){{0,3}})"
)
_CERTAIN = 4
_CLEAR_LEAD = 2


@dataclass(frozen=True)
class Work:
    jobs: list[Job]
    headers: list[Mark]
    """The lines that head the jobs."""
    places: list[Mark]
    unsure_place: Mark | None
    """Something beside an employer that may be its town, and may be not."""


@dataclass(frozen=True)
class _Candidate:
    span: Mark
    score: int
    position: tuple[int, int]
    """Lines from the dated one, and cells from the left: the same in each entry of a list."""


def find_work(page: Page) -> Work:
    entries = [entry for lines in page.layout.blocks("work") for entry in entries_of(page, lines)]
    entries = sorted([*entries, *_stray_entries(page)], key=lambda entry: entry.period.start)
    candidates = [_candidates(page, entry) for entry in entries]
    chosen = [_clear_winner(entry, own) for entry, own in zip(entries, candidates, strict=True)]
    usual = Counter(each.position for each in chosen if each).most_common(1)
    others_have_one = any(row.places for entry in entries for row in entry.header)
    jobs, places, unsure = [], [], None
    for entry, own, winner in zip(entries, candidates, chosen, strict=True):
        if (
            winner is None
            and usual
            and own
            and own[0].position == usual[0][0]
            and own[0].score >= -1
        ):
            winner = own[0]
        employer = winner.span if winner else None
        own_places = _places(page, entry, employer)
        places += own_places
        unsure = unsure or _unsure_place(page, entry, employer, own_places, others_have_one)
        jobs.append(_job(entry, employer, own_places))
    headers: list[Mark] = [row.line for entry in entries for row in entry.header]
    return Work(jobs, headers, [*places, *_undated_places(page, headers)], unsure)


def employers_in_prose(page: Page) -> list[Mark]:
    """For a case that tells its story in sentences."""
    employers = []
    for found in _IN_PROSE.finditer(page.text):
        before = words.fold(found["before"] or "years")
        is_school = words.SCHOOL_WORDS.intersection(folded_words(found["name"]))
        if (before in ("year", "years") or words.is_title_word(before)) and not is_school:
            employers.append(Mark(*found.span("name")))
    return employers


def _stray_entries(page: Page) -> list[Entry]:
    """Jobs under no heading of their own, as in a short case or a PDF in two columns."""
    strays = []
    for kind in ("top", "summary", "contact", "skills", "interests"):
        for lines in page.layout.blocks(kind):
            if any(period.is_range for period in page.periods_in(lines)):
                strays += [entry for entry in entries_of(page, lines) if _is_plainly_a_job(entry)]
    return strays


def _is_plainly_a_job(entry: Entry) -> bool:
    # With no list around it, the lines above may be the person's name and details.
    if any(cell.role == "title" for cell in entry.dated.cells) and len(entry.dated.cells) > 1:
        entry.header = [entry.dated]
    header_words = {word for cell in entry.cells for word in folded_words(cell.text)}
    is_study = header_words & words.DEGREES - {"associate"} or "student" in header_words
    return (
        entry.period.is_range
        and entry.has("title")
        and entry.has("organisation", "name")
        and not is_study
    )


def _job(entry: Entry, employer: Mark | None, places: list[Mark]) -> Job:
    titles = [Mark(cell.start, cell.end) for cell in entry.cells if cell.role == "title"]
    stands_alone = any(cell.role == "way of working" for cell in entry.cells) or any(
        word in ("freelance", "independent")
        for cell in entry.cells
        for word in folded_words(cell.text)
    )
    return Job(
        entry.header[0].line.begins,
        entry.end,
        title=titles[0] if titles else None,
        employer=employer,
        place=places[0] if places else None,
        period=entry.period,
        has_clear_start=bool(employer) or stands_alone,
    )


def _candidates(page: Page, entry: Entry) -> list[_Candidate]:
    candidates = []
    dated_at = entry.header.index(entry.dated)
    for row_number, row in enumerate(entry.header):
        for index, cell in enumerate(row.cells):
            previous = row.cells[index - 1] if index else None
            score = _score(page, cell, previous, row.places)
            if score is not None:
                score -= 2 * _trails_the_dates(entry, cell)
                span = Mark(cell.start, cell.end)
                candidates.append(_Candidate(span, score, (row_number - dated_at, index)))
        for place in row.places:
            head = _head_of(page, place)
            if place.certainty == "possible" and not area_level(head.of(page.text)):
                # A firm may be named like a town, and is then followed by its real place.
                is_before_a_place = any(0 < other.start - place.end <= 3 for other in row.places)
                score = 1 if is_before_a_place and head.end == place.end else -2
                candidates.append(_Candidate(head, score, (row_number - dated_at, len(row.cells))))
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _trails_the_dates(entry: Entry, cell: Cell) -> bool:
    """What follows the dates, once two things have been named, is most often a list of skills."""
    named_before = sum(each.end <= entry.period.start for each in entry.cells)
    return cell.line is entry.dated.line and cell.start > entry.period.start and named_before > 1


def _score(page: Page, cell: Cell, previous: Cell | None, places: list[Place]) -> int | None:
    """How much a cell looks like the employer. None if it cannot be."""
    if cell.role not in ("organisation", "name") or not re.search(r"[^\W\d_a-z]|\.\w", cell.text):
        return None
    label = words.fold(previous.text) if previous and previous.role == "label" else ""
    if label:
        return (
            2 * _CERTAIN
            if label in ("company", "employer", "organisation", "organization")
            else None
        )
    if page.text[cell.end : cell.line.end].strip() == ":":
        return None
    if re.search(r"@| (?:at|At|AT|bei|chez) ", cell.before):
        return _CERTAIN + 1
    parts = folded_words(cell.text)
    if _TEAM_WORDS.issuperset(parts) or words.LEGAL_FORMS.issuperset(parts):
        return None
    score = _CERTAIN if cell.role == "organisation" else 0
    score += 2 if parts[-1] in words.LEGAL_FORMS else 0
    if any(0 < place.start - cell.end <= 6 for place in places):
        # A line with nothing but a name and a place is the employer's, whatever lab the title names.
        score += 2 if cell.start > cell.line.start else _CERTAIN + 2
    if previous and "(" in cell.before and "\0" not in cell.before:
        score -= 1 if previous.role == "title" else _CERTAIN + 1
    elif previous and previous.role == "title" and cell.before.strip() == ",":
        score -= 1
    return score


def _clear_winner(entry: Entry, candidates: list[_Candidate]) -> _Candidate | None:
    if not candidates:
        return None
    for rival in candidates[1:2]:
        lead = candidates[0].score - rival.score
        is_a_team_of_the_title = (
            rival.score == -1 and candidates[0].position[0] != rival.position[0]
        )
        if lead < _CLEAR_LEAD and not (lead and is_a_team_of_the_title):
            return None
    # Where no title is known, a lone capitalised phrase is as likely to be the title.
    return candidates[0] if entry.has("title") or candidates[0].score >= 2 else None


def _head_of(page: Page, place: Mark) -> Mark:
    return Mark(place.start, place.start + len(place.of(page.text).split(",")[0].rstrip()))


def _places(page: Page, entry: Entry, employer: Mark | None) -> list[Mark]:
    places: list[Mark] = []
    for row in entry.header:
        for place in row.places:
            start = place.start
            if employer and employer.holds(place):
                continue
            if employer and employer.overlaps(place):
                start = place.end - len(page.text[employer.end : place.end].lstrip(", "))
            if places and page.text[places[-1].end : start].strip() in (",", "-", "–"):
                start = places.pop().start  # "Whitefield, Bengaluru" is one place.
            if start < place.end:
                places.append(Mark(start, place.end))
    return places


def _unsure_place(
    page: Page, entry: Entry, employer: Mark | None, places: list[Mark], others_have_one: bool
) -> Mark | None:
    if employer is None and not places and others_have_one:
        return next(
            (cell for cell in reversed(entry.cells) if cell.role == "name" and entry.has("title")),
            None,
        )
    if employer is None:
        for row in entry.header:
            for place in row.places:
                head = _head_of(page, place).of(page.text)
                if not is_town(head) and not area_level(head):
                    return place
        return None
    for cell in entry.cells:
        is_team = _TEAM_WORDS.intersection(folded_words(cell.text)) or cell.text.isupper()
        adjoins = any(page.text[cell.end : place.start].strip() == "," for place in places)
        is_left_over = cell.role == "name" and not cell.overlaps(employer) and entry.has("title")
        fills_the_gap = not places and others_have_one and is_left_over and "(" not in cell.before
        if not is_team and ((is_left_over and adjoins) or fills_the_gap):
            return cell
    return None


def _undated_places(page: Page, headers: list[Mark]) -> list[Mark]:
    """Those on lines that head something in the list of jobs, but belong to no dated entry."""
    taken = page.coverage(headers)
    beside_contacts = contact_zone(page.layout, page.contacts, taken)
    places: list[Mark] = []
    for lines in page.layout.blocks("work"):
        for place in page.places_in(lines):
            line = page.layout.line_at(place.start)
            if place.certainty == "sure" and not (
                taken.touches(place) or beside_contacts.touches(place)
            ):
                (row,) = rows_of(page, [line])
                is_an_item = line.has_bullet and "\t" not in line.text
                if row.is_header and not is_an_item and role_of(line.text) != "prose":
                    places.append(Mark(place.start, place.end))
    return places
