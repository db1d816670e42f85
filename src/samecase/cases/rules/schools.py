"""Schools, and the dates of finished studies."""

import datetime
import re
from collections.abc import Sequence

from samecase.cases.marks import Job, Mark, Period
from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell, cells_of, is_prose
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import is_town
from samecase.cases.rules.words import fold, folded_words
from samecase.cases.spans import starting_in

_TOKEN = re.compile(r"[^\s]+")
_LEADS_IN = words.word_set("from attended graduated studied in")
_FACULTY = re.compile(
    r"(?i)(?P<named>.*?)\b(?:college|school|faculty|institute|department) of (?P<field>.+)"
)
_A_LEVEL = re.compile(
    r"(?i)(?:(?:senior|junior|higher) )?(?:high|secondary|grad(?:uate)?|primary) school\b"
)
_ONGOING = re.compile(
    r"(?i)\b(?:expected|anticipated|pursuing|in progress|ongoing|candidate|exp\.)"
)
_GRADUATED = re.compile(r"(?i)\b(?:graduated|graduation|class of)\b")
_COMES_FIRST = words.word_set(
    "universidad universidade université università instituto école escuela colegio"
)
_UNFINISHED = words.SMALL_WORDS | words.word_set(
    "north south east west northern southern eastern western new san"
)
_SYSTEMS = ("CUNY", "SUNY")
_WRAPS_AT = 60


def find_schools(page: Page, work_headers: list[Mark]) -> tuple[list[Mark], Mark | None]:
    """The schools in the order of the text, and any part of the first that may give it away."""
    lines = [line for block in page.layout.blocks("education") for line in block]
    under_heading = bool(lines)
    if not lines:
        in_jobs = page.coverage(work_headers)
        lines = [line for line in page.layout.lines if not in_jobs.touches(line)]
    found: list[Mark] = []
    for line in lines:
        parts = set(folded_words(line.text))
        if parts & words.SCHOOL_WORDS or words.SCHOOL_SHORT_NAMES.search(line.text):
            found += _schools_on(page, line, under_heading)
    return _without_faculties(page, found)


def find_study_dates(page: Page, school_mentions: Sequence[Mark], jobs: list[Job]) -> list[Period]:
    at_school = page.coverage(school_mentions)
    job_dates = page.coverage(job.period for job in jobs if job.period)
    dates = []
    for period in page.periods:
        index = page.layout.index_at(period.start)
        line, near = page.layout.lines[index], page.layout.lines[max(0, index - 2) : index + 3]
        if job_dates.touches(period) or line.section == "work" or _is_ongoing(period, line):
            continue
        if line.section == "education":
            is_study = any(at_school.touches(each) or _has_degree(each) for each in near)
            if is_study or not any(_has_job_title(each) for each in near):
                dates.append(period)
        elif at_school.touches(line) or _GRADUATED.search(line.text):
            dates.append(period)
    return dates


def _is_ongoing(period: Period, line: Line) -> bool:
    if period.last is None or period.last.year > datetime.date.today().year:
        return True
    return bool(_ONGOING.search(line.text))


def _has_degree(line: Line) -> bool:
    return bool(words.DEGREES.intersection(folded_words(line.text)))


def _has_job_title(line: Line) -> bool:
    return any(map(words.is_title_word, folded_words(line.text)))


def _schools_on(page: Page, line: Line, under_heading: bool) -> list[Mark]:
    known: list[Mark] = [*starting_in(page.periods, line), *page.links_in(line)]
    for place in starting_in(page.places, line):
        # "Tarn Institute Delhi, India" ends in its town, which is then part of its name.
        if place.certainty == "sure" and not _continues_a_name(page.text, line, place):
            known.append(place)
    cells = cells_of(page.text, line, known)
    schools: list[Mark] = []
    for index, cell in enumerate(cells):
        span = _school_in(page.text, cell, under_heading)
        if span and not (schools and schools[-1].overlaps(span)):
            schools.append(_with_campus(page, span, cell, cells[index + 1 :]))
    return schools


def _continues_a_name(text: str, line: Line, place: Mark) -> bool:
    before = text[line.start : place.start]
    return bool(
        re.search(r"\b(?:of|at|de|UC|UT|IIT|NIT|TU|ETH|Universit\w+t|Hochschule) $", before)
    )


def _school_in(text: str, cell: Cell, under_heading: bool) -> Mark | None:
    """The run of capitalised words around a word such as "University", less any degree."""
    tokens = list(_TOKEN.finditer(text, cell.start, cell.end))
    folded = [fold(token[0]) for token in tokens]
    key = next((i for i, word in enumerate(folded) if word in words.SCHOOL_WORDS), None)
    if key is None or tokens[key][0].islower():
        short = words.SCHOOL_SHORT_NAMES.search(text, cell.start, cell.end)
        is_whole = (
            short
            and short.end() == cell.end
            and not text[short.start() - 1 : short.start()].isalnum()
        )
        return Mark(*short.span()) if short and is_whole and under_heading else None
    first = last = key
    while (
        first > 0
        and _is_part_of_a_name(tokens[first - 1][0])
        and folded[first - 1] not in _LEADS_IN
    ):
        first -= 1
    while last + 1 < len(tokens) and _is_part_of_a_name(tokens[last + 1][0]):
        if folded[last + 1] in words.DEGREES - {"master"} or tokens[last][0].endswith(("e.", "y.")):
            break
        last += 1
    first = _past_the_degree(folded, first, key)
    while (
        first < key - 1
        and folded[first] in words.SUBJECTS
        and folded[first + 1] not in words.SUBJECTS | words.SMALL_WORDS
    ):
        first += 1  # The degree may have ended the line above.
    if folded[key] in _COMES_FIRST and key - first > 1:
        first = key
    while (
        folded[first] in words.SMALL_WORDS - {"the"}
        or not folded[first]
        or tokens[first][0] == "the"
    ):
        first += 1
    while last > key and (folded[last] in words.SMALL_WORDS or not folded[last]):
        last -= 1
    span = Mark(tokens[first].start(), tokens[last].end())
    is_qualification = _A_LEVEL.fullmatch(span.of(text)) or set(folded[last + 1 :][:1]) & {
        "diploma",
        "certificate",
    }
    if (
        first == last
        or is_qualification
        or (not under_heading and folded[key] in ("school", "academy"))
    ):
        return None
    if span.of(text).endswith(("y.", "e.")):
        return Mark(span.start, span.end - 1)
    return span


def _is_part_of_a_name(token: str) -> bool:
    is_capitalised = token[0].isupper() or bool(re.match(r"[dl]['’][A-ZÀ-Þ]", token))
    return (
        is_capitalised
        or token == "&"
        or fold(token) in words.SMALL_WORDS - {"in", "a", "an", "to", "on"}
    )


def _past_the_degree(folded: list[str], first: int, key: int) -> int:
    """In "BSc Computer Science Tarn University", the school begins after the subject."""
    if not words.DEGREES.intersection(folded[:key]):
        return first
    for index in range(key - 2, first - 1, -1):
        if folded[index] in words.DEGREES or folded[index] in words.SUBJECTS:
            return index + 1
    if first < key and folded[key - 1] in words.DEGREES | words.SUBJECTS:
        return key
    return first


def _with_campus(page: Page, span: Mark, cell: Cell, following: list[Cell]) -> Mark:
    """With ", Berkeley", " at Austin" or "(NIT)", and with the rest of a name that is wrapped."""
    text, end = page.text, span.end
    acronym = re.search(r"\b[A-Z]{2,} ?\($", text[cell.line.start : span.start])
    if acronym and text.startswith(")", end) and fold(acronym[0]) not in words.DEGREES:
        return Mark(span.start - len(acronym[0]), end + 1)
    for other in following[:2] if span.end == cell.end else []:
        between = text[end : other.start].strip()
        names_a_system = re.match(
            r"(?i)(?:the )?university of \w+$|.*\binstitute of technology$|.* state university$",
            span.of(text),
        )
        is_campus = between == "at" or (
            between in (",", "-", "–") and names_a_system and _is_campus(other.text)
        )
        if (
            between == "("
            and (
                re.fullmatch(r"[A-Z][A-Za-z-]*[A-Z]", other.text)
                or words.SCHOOL_SHORT_NAMES.fullmatch(other.text)
            )
            and fold(other.text) not in words.DEGREES
        ):
            end = other.end + text.startswith(")", other.end)
        elif (between == "," and other.text in _SYSTEMS) or (
            is_campus and not is_prose(other.text)
        ):
            end = other.end
    return Mark(span.start, _past_the_wrap(page, cell.line, end))


def _past_the_wrap(page: Page, line: Line, end: int) -> int:
    index = page.layout.index_at(line.start) + 1
    if index == len(page.layout.lines) or not words.SMALL_WORDS.issuperset(
        folded_words(page.text[end : line.end])
    ):
        return end
    below, last_word = page.layout.lines[index], line.text.split()[-1]
    rest = None
    if fold(last_word) in _UNFINISHED or last_word == "&":
        rest = re.match(r"([A-Z][a-z]+(?: [A-Z][a-z]+){0,3})", below.text)
    elif len(line.text) > _WRAPS_AT and end == line.end:
        rest = re.match(
            r"([A-Z][a-z]+), [^,]+, ", below.text
        )  # A campus, before its town and country.
    return below.start + rest.end(1) if rest and not below.is_heading else end


def _is_campus(text: str) -> bool:
    return is_town(text) or all(map(is_town, text.split("-")))


def _without_faculties(page: Page, schools: list[Mark]) -> tuple[list[Mark], Mark | None]:
    """A "College of Engineering" next to a university is part of it, and no school of its own."""
    kept: list[Mark] = []
    telling = None
    for index, school in enumerate(schools):
        faculty = _FACULTY.fullmatch(school.of(page.text))
        others = [*schools[max(0, index - 1) : index], *schools[index + 1 : index + 2]]
        parents = [each for each in others if _is_university_near(page, each, school)]
        if (
            faculty
            and not faculty["named"]
            and words.SUBJECTS.intersection(folded_words(faculty["field"]))
        ):
            if not parents:
                kept.append(school)
        elif (
            parents
            and "univ" not in school.of(page.text).lower()
            and _share_a_line(page, school, parents[0])
        ):
            if not kept or fold(parents[0].of(page.text)) == fold(kept[0].of(page.text)):
                telling = telling or school
        else:
            kept.append(school)
    return kept, telling


def _is_university_near(page: Page, other: Mark, school: Mark) -> bool:
    distance = abs(page.layout.index_at(other.start) - page.layout.index_at(school.start))
    is_university = "univ" in other.of(page.text).lower() or words.SCHOOL_SHORT_NAMES.match(
        other.of(page.text)
    )
    return distance <= 4 and bool(is_university)


def _share_a_line(page: Page, one: Mark, other: Mark) -> bool:
    between = page.text[min(one.end, other.end) : max(one.start, other.start)]
    return len(between) <= 4 and "\n" not in between
