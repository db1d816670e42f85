"""The schools of a case, without the faculties that belong to them."""

import re
from typing import NamedTuple

from samecase.cases.marks import Mark
from samecase.cases.rules import words
from samecase.cases.rules.cells import cells_of
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.school_names import school_in, with_its_additions
from samecase.cases.rules.words import fold, folded_words
from samecase.cases.spans import starting_in

_FACULTY = re.compile(r"(?i)(?:college|school|faculty|institute|department) of (?P<field>.+)")
_TAKES_A_TOWN = re.compile(
    r"\b(?:of|at|de|UC|UT|IIT|NIT|TU|ETH|Universit\w+t|Hochschule|University of California,) \Z"
)
_MOST_LINES_APART = 4


class Schools(NamedTuple):
    spans: list[Mark]
    """In the order of the text."""
    named_part: Mark | None
    """A college with a name of its own beside the first school, which would give that away."""


def find_schools(page: Page, work_headers: list[Mark]) -> Schools:
    lines = [line for line in page.layout.lines if line.section == "education"]
    under_heading = bool(lines)
    if not under_heading:
        in_jobs = page.coverage(work_headers)
        lines = [line for line in page.layout.lines if not in_jobs.touches(line)]
    found: list[Mark] = []
    for line in lines:
        has_key_word = not words.SCHOOL_WORDS.isdisjoint(folded_words(line.text))
        if not line.is_heading and (has_key_word or words.SCHOOL_SHORT_NAMES.search(line.text)):
            found += _schools_on(page, line, under_heading)
    return _without_faculties(page, found)


def _schools_on(page: Page, line: Line, under_heading: bool) -> list[Mark]:
    known: list[Mark] = [*starting_in(page.periods, line), *page.links_in(line)]
    for place in starting_in(page.places, line):
        # In "IIT Delhi, India", the town is part of the name.
        if place.certainty == "sure" and not _TAKES_A_TOWN.search(place.text_before(page.text)):
            known.append(place)
    cells = cells_of(page.text, line, known)
    schools: list[Mark] = []
    for index, cell in enumerate(cells):
        span = school_in(page.text, cell, under_heading)
        if span and not (schools and schools[-1].overlaps(span)):
            schools.append(with_its_additions(page, span, cell, cells[index + 1 :]))
    return schools


def _without_faculties(page: Page, schools: list[Mark]) -> Schools:
    """A "College of Engineering" next to a university is part of it, and no school of its own."""
    kept: list[Mark] = []
    named_part = None
    for index, school in enumerate(schools):
        neighbours = [*schools[max(0, index - 1) : index], *schools[index + 1 : index + 2]]
        parent = next((each for each in neighbours if _may_hold(page, each, school)), None)
        if parent and _is_a_plain_faculty(school.of(page.text)):
            continue
        if parent is None or not _stand_together(page.text, school, parent):
            kept.append(school)
        elif not kept or fold(parent.of(page.text)) == fold(kept[0].of(page.text)):
            named_part = named_part or school
    return Schools(kept, named_part)


def _is_a_plain_faculty(name: str) -> bool:
    faculty = _FACULTY.fullmatch(name)
    return bool(faculty and words.SUBJECTS.intersection(folded_words(faculty["field"])))


def _may_hold(page: Page, parent: Mark, school: Mark) -> bool:
    name = parent.of(page.text)
    is_a_university = "univ" in name.lower() or bool(words.SCHOOL_SHORT_NAMES.match(name))
    lines_apart = abs(page.layout.index_at(parent.start) - page.layout.index_at(school.start))
    is_one_itself = "univ" in school.of(page.text).lower()
    return is_a_university and not is_one_itself and lines_apart <= _MOST_LINES_APART


def _stand_together(text: str, one: Mark, other: Mark) -> bool:
    between = text[min(one.end, other.end) : max(one.start, other.start)]
    return len(between) <= 4 and "\n" not in between
