"""The outline of a résumé in JSON, by its keys: JSON Resume, and the many shapes like it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from samecase.cases.marks import HomePart, Job, Mark, Period, SectionKind
from samecase.cases.outline import Outline
from samecase.cases.rules import words
from samecase.cases.rules.dates import find_birth
from samecase.cases.rules.headings import section_opened_by
from samecase.cases.rules.home import find_home
from samecase.cases.rules.layout import GAP, Layout, Line, in_pieces
from samecase.cases.rules.name_forms import has_the_form_of_a_name, take_apart
from samecase.cases.rules.page import Page, page_of
from samecase.cases.rules.words import fold, word_set
from samecase.cases.spans import starting_in

MOST_NESTING = 32
SectionUnder = Callable[[str], SectionKind | None]
"""Gives the section that a key opens, or None to leave that to the usual headings."""

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\]:]|[^\s{}\[\]:,"]+')
_NAME = word_set("name fullname candidatename applicantname")
_NAME_PARTS = (word_set("firstname givenname"), word_set("lastname familyname surname"))
_EMPLOYER = word_set("company companyname employer employername organization organisation org")
_TITLE = word_set("position title jobtitle positiontitle role designation")
_SCHOOL = word_set("institution school schoolname university college institute institutionname")
_START = word_set("startdate start from startyear datefrom begin")
_END = word_set("enddate end to endyear dateto")
_PLACE = word_set("""
    location address city town region state province country countrycode postalcode postcode zip
    zipcode street streetaddress addressline locality district code
""")
_ABOUT_THE_PERSON = re.compile(
    r"(?:basic|person|candidate|applicant|contact)(?!.*project)|(?:info|profile|header|resume|cv|data|sections)$"
)


@dataclass
class _Object:
    """A JSON object, with the span of each of its plain values."""

    start: int
    path: tuple[str, ...]
    section: SectionKind
    end: int = 0
    values: dict[str, Mark] = field(default_factory=dict)

    def value(self, keys: frozenset[str]) -> Mark | None:
        return next((span for key, span in self.values.items() if key in keys), None)


def is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def is_resume(data: object) -> bool:
    """One object with a résumé's sections as its keys, as against a table of rows."""
    if not isinstance(data, dict):
        return False
    if len(data) == 1:
        return "basics" in data or is_resume(*data.values())
    kinds = {_section(_Object(0, (), "top"), key) for key in data}
    # A table may be written column by column, each a list.
    is_one_person = not all(isinstance(value, list) for value in data.values())
    return is_one_person and (
        "basics" in data or "sections" in data or bool(kinds & {"work", "education"})
    )


def read_json(
    text: str, unread: Sequence[Mark] = (), section_under: SectionUnder | None = None
) -> tuple[Page, Outline]:
    """Each value counts as a line, so that dates, links and names are found as in any text.

    Nothing is marked in the `unread` values.
    """
    letters = list(text)
    for span in unread:
        letters[span.start : span.end] = " " * (span.end - span.start)
    readable = "".join(letters)
    objects, lines = _scan(readable, section_under)
    page = page_of(Layout(text, _values_only(readable, lines), lines))
    outline = Outline(
        zone=page.coverage(line for line in lines if line.section in ("top", "contact"))
    )
    outline.birth = list(find_birth(text, page.periods))
    for each in objects:
        if each.section == "work":
            _add_job(page, outline, each)
        elif each.section == "education":
            _add_school(page, outline, each)
        elif each.section in ("top", "contact"):
            _add_person(page, outline, each)
        else:
            _period(page, each)
    if not outline.home:
        outline.home = find_home(page, outline.zone, [])
    return page, outline


def value_spans(text: str) -> Iterator[Mark]:
    """Of each text, number, truth value and null, in order and without quotes."""
    for token, following in pairwise(_TOKEN.finditer(text)):
        if token[0] not in ("{", "}", "[", "]", ":") and following[0] != ":":
            yield _without_quotes(token)


def _without_quotes(token: re.Match[str]) -> Mark:
    quoted = token[0].startswith('"')
    return Mark(token.start() + quoted, token.end() - quoted)


def _scan(text: str, section_under: SectionUnder | None) -> tuple[list[_Object], list[Line]]:
    objects: list[_Object] = []
    lines: list[Line] = []
    stack: list[_Object] = []
    key = ""
    tokens = list(_TOKEN.finditer(text))
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token[0] in ("{", "["):
            parent = stack[-1] if stack else _Object(0, (), "top")
            path = (*parent.path, fold(key))[-MOST_NESTING:] if key else parent.path
            section = None
            if section_under and parent.section in ("top", "other"):
                section = section_under(key)
            stack.append(_Object(token.start(), path, section or _section(parent, key)))
            objects.append(stack[-1])
            key = ""
        elif token[0] in ("}", "]"):
            stack.pop().end = token.end()
            key = ""
        elif following and following[0] == ":":
            key = token[0].strip('"')
        elif token[0] != ":":
            span = _without_quotes(token)
            if span.end > span.start and token[0] not in ("null", "true", "false"):
                stack[-1].values.setdefault(fold(key), span)
                if key in ("type", "id") and stack[-1].path[-1:] == ("sections",):
                    stack[-1].section = _section(stack[-1], span.of(text))
                for piece in in_pieces(text, span):
                    lines.append(_line(text, piece, stack[-1].section, lines))
            key = ""
    return objects, lines


def _section(parent: _Object, key: str) -> SectionKind:
    if parent.section != "top" or not key:
        return parent.section
    if _ABOUT_THE_PERSON.match(fold(key)) or fold(key) in _PLACE:
        return "top"
    as_words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key)
    return section_opened_by(as_words) or ("contact" if "social" in fold(key) else "other")


def _line(text: str, span: Mark, section: SectionKind, earlier: list[Line]) -> Line:
    number = earlier[-1].section_number + (earlier[-1].section != section) if earlier else 0
    return Line(
        span.start,
        span.end,
        text=span.of(text),
        begins=span.start,
        section=section,
        section_number=number,
        is_heading=False,
        has_bullet=False,
        after_blank=False,
    )


def _values_only(text: str, lines: list[Line]) -> str:
    """Keys are blanked out, but for those that say what an age or a gender is."""
    pieces, done = [], 0
    for line in lines:
        between = text[done : line.start]
        is_label = re.search(r'(?i)"(?:age|gender|sex)"\s*:\s*"?$', between)
        pieces.append(between if is_label else re.sub(r"[^\n]", GAP, between))
        pieces.append(re.sub(r"\\[^u]", GAP * 2, line.text))
        done = line.end
    return "".join(pieces) + GAP * (len(text) - done)


def _add_person(page: Page, outline: Outline, entry: _Object) -> None:
    first, last = (entry.value(keys) for keys in _NAME_PARTS)
    parts = [first, last] if first and last else [entry.value(_NAME)]
    name = " ".join(_decoded(page, part) for part in parts if part)
    is_own = all(map(_ABOUT_THE_PERSON.match, entry.path))
    if (
        name
        and outline.name is None
        and is_own
        and has_the_form_of_a_name(name, alone_will_do=True)
    ):
        outline.name = take_apart(name, page.text)
    school = entry.value(_SCHOOL)
    outline.schools += [school] if school else []
    places = {key: span for key, span in entry.values.items() if key in _PLACE}
    main = (
        places.get("city")
        or places.get("locality")
        or places.get("location")
        or next(iter(places.values()), None)
    )
    if main and not words.WAYS_OF_WORKING.fullmatch(main.of(page.text)):
        is_first = not outline.home
        outline.home += [
            HomePart(span.start, span.end, is_first and span == main) for span in places.values()
        ]


def _add_job(page: Page, outline: Outline, entry: _Object) -> None:
    employer = entry.value(_EMPLOYER) or entry.value(_NAME)
    period = _period(page, entry)
    if not entry.value(_TITLE) and not entry.value(_EMPLOYER) and not period:
        if entry.path[-1] in _PLACE and outline.jobs:
            outline.job_places += [span for key, span in entry.values.items() if key in _PLACE]
        return
    if employer and words.WAYS_OF_WORKING.fullmatch(employer.of(page.text)):
        employer = None
    place = entry.value(_PLACE)
    if place and words.WAYS_OF_WORKING.fullmatch(place.of(page.text)):
        place = None
    outline.jobs.append(Job(entry.start, entry.end, entry.value(_TITLE), employer, place, period))
    outline.employers += [employer] if employer else []
    outline.job_places += [place] if place else []


def _add_school(page: Page, outline: Outline, entry: _Object) -> None:
    school = entry.value(_SCHOOL) or entry.value(_NAME)
    if school and len(entry.values) > 1:
        outline.schools.append(school)
        _period(page, entry)


def _period(page: Page, entry: _Object) -> Period | None:
    """Joins the start and the end of an entry into one period, among the page's too."""
    start = next(_dates_under(page, entry, _START), None)
    if start is None:
        return next(
            _dates_under(page, entry, word_set("dates date period duration years time")), None
        )
    end = next(_dates_under(page, entry, _END), None)
    joined = Period(
        start.start, max(start.end, end.end if end else 0), start.first, end.first if end else None
    )
    page.replace_periods([start, end] if end else [start], joined)
    return joined


def _dates_under(page: Page, entry: _Object, keys: frozenset[str]) -> Iterator[Period]:
    span = entry.value(keys)
    yield from starting_in(page.periods, span) if span else ()


def _decoded(page: Page, span: Mark) -> str:
    return str(json.loads(f'"{span.of(page.layout.original)}"'))
