"""Dates and ranges of dates, as against the like digits of products, streets and amounts."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from samecase.cases.marks import Date, Mark, Period
from samecase.cases.rules.layout import Layout, Line
from samecase.cases.rules.words import fold
from samecase.cases.spans import Coverage

_MONTH_NAMES = (
    "jan january januar janvier janv enero ene janeiro gennaio",
    "feb february februar février fevrier févr fév febrero fevereiro febbraio",
    "mar march märz mär mars marzo março",
    "apr april avril avr abril abr aprile",
    "may mai mayo maio maggio",
    "jun june juni juin junio junho giugno",
    "jul july juli juillet juil julio julho luglio",
    "aug august août aout agosto ago",
    "sep sept september septembre septiembre setembro settembre",
    "oct october oktober okt octobre octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dezembro dicembre",
)
_MONTHS = {
    fold(name): number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
}
_MONTH = "|".join(" ".join(_MONTH_NAMES).split()) + "|spring|summer|fall|autumn|winter"
_YEAR = re.compile(
    r"(?<![\d$€£#+₹])(?:19[2-9]|20[0-4])\d(?![\d%+]|[.,]\d{3})|(?<=['’‘])\d\d(?![\w'’])"
)
_MONTH_BEFORE = re.compile(
    rf"""(?ix)
    (?: (?<![\w.]) (?:\d\d?(?:st|nd|rd|th)?[ -])? (?P<name>{_MONTH}) \.?
        (?:[ ]\d\d?(?:st|nd|rd|th)?)? (?:[ ]de)? [ ,/-]{{0,2}} ['’‘]?
      | (?<![\w./]) (?:\d\d?[./-])? (?P<number>\d\d?) (?:[./-]|[ ]/[ ])
    )$"""
)
_MONTH_AFTER = re.compile(r"[-./年](0[1-9]|1[0-2]|[1-9](?=[ 月]))(?:[-./]\d\d)?(?!\d)月?")
_DASH = r"\s{0,3}(?:[-‐‑‒–—―−~→]{1,3}|to|until|till|through|bis|à|au|a|hasta)\s{0,3}"
_BETWEEN = re.compile(rf"(?i){_DASH}")
_STILL = (
    r"(?:the )?present(?:ly| day)?|current(?:ly)?|(?:till )?now|today|ongoing|(?:till |to )?date"
    r"|heute|jetzt|aktuell|actualidad|actual|presente|présent|aujourd['’]hui|atual|至今"
    r"|настоящее время"
)
_OPEN_END = re.compile(rf"(?im)(?:{_DASH}| )(?:{_STILL})\b| onwards?\b| ?[-–—] ?(?=\)|\t|$)")
_SHORT_END = re.compile(
    rf"(?i)(?: ?[-–—] ?|/)(?:(?:{_MONTH})\.? )?(\d\d)(?![\w%+]|[./,-]\d| (?-i:[a-z]))"
)
_LONE_MONTH_BEFORE = re.compile(rf"(?i)\b(?:{_MONTH})\.?{_DASH}$")
_SINCE = re.compile(r"(?i)\b(?:since|seit|depuis|desde) $")
_CUE_BEFORE = re.compile(
    r"(?i)\b(?:in|since|from|until|by|of|during|graduated|graduation|graduating|completed|assigned"
    r"|expected|awarded|issued|earned|born|batch|year|early|late|mid|seit|en)\W{1,3}$"
)
_DELIMITER_BEFORE = re.compile(r"""(?:^|[,(\[|·•:;"\t–—]| -|  ) ?$""")
_DELIMITER_AFTER = re.compile(r"""$|[,)\]|:;"\t]|\.(?!\w)| [|·•(–—-]|  """)
_STREET_AFTER = re.compile(
    r"(?i) (?:[\w.]+ ){1,3}(?:street|st|avenue|ave|road|rd|drive|dr|lane|ln|blvd|way|court|ct)\b"
)
_PRODUCT_BEFORE = re.compile(
    r"(?i)\b(?:server|office|excel|windows|studio|sharepoint|exchange|autocad|iso|iec|rfc|sql)\W?$"
)
_BIRTH = re.compile(
    r"(?i)\b(?:born|birth ?(?:date|day)?|date_?of_?birth|d\.?o\.?b|geboren|geburts(?:datum|tag)"
    r"|nacimiento|naissance|née? le)\b[^\n\d]{0,25}\n?$"
)
_AGE = re.compile(
    r"""(?i)\b(?:aged?|alter|edad|âge)\b[\t ":]{1,6}(\d\d)\b(?![-–+%])"""
    r"|(?<![\w-])([1-7]\d)[ -]years?[ -]old\b(?! (?:code|system|legacy|app|platform|company))"
)
_DATES_THE_DOCUMENT = re.compile(
    r"(?i)\b(?:updated?|as of|generated|printed|date ?:)[\w ]{0,4}\W*$"
)
_DATES_AN_EVENT = re.compile(r"(?i)birth|graduat|start|end|complet")
_COUNTS_SOMETHING = re.compile(r" (?!as\b|was\b|is\b|has\b)[a-z]+s\b")
_COURSE_CODE = re.compile(r"(?:\b[A-Z]{2,4}[ -]|/)$")
_LOOK_BACK = 40
_LONGEST_SHORT_RANGE = 15
_LONGEST_HEADER = 90


@dataclass(frozen=True, slots=True)
class _Candidate(Mark):
    """A year with the month and day around it, before it is known to be a date."""

    date: Date
    has_month: bool


def find_periods(layout: Layout, contacts: Coverage) -> list[Period]:
    text = layout.text
    candidates = [each for each in _candidates(text) if not contacts.touches(each.date)]
    periods: list[Period] = []
    for index, candidate in enumerate(candidates):
        if periods and candidate.date.start < periods[-1].end:
            continue
        following = candidates[index + 1] if index + 1 < len(candidates) else None
        period = _range_from(candidate, following, text)
        if period is None and _is_a_date(candidate, layout):
            period = _single(candidate, layout)
        if period:
            periods.append(period)
    return periods


def find_birth(text: str, periods: list[Period]) -> tuple[Period, ...]:
    return tuple(
        period for period in periods if _BIRTH.search(period.text_before(text, _LOOK_BACK))
    )


def find_ages(layout: Layout) -> tuple[Mark, ...]:
    """Under a job, "aged 11" and "12 years old" are about pupils or patients."""
    ages = [Mark(*found.span(found.lastindex or 0)) for found in _AGE.finditer(layout.text)]
    return tuple(age for age in ages if layout.line_at(age.start).section != "work")


def _candidates(text: str) -> list[_Candidate]:
    # Then 2008-09 is September, and not the years 2008 and 2009.
    has_iso_months = bool(re.search(r"\b(?:20[12]\d-0\d|\d{4}-\d\d-\d\d)\b", text))
    candidates: list[_Candidate] = []
    for digits in _YEAR.finditer(text):
        floor = candidates[-1].end if candidates else 0
        candidate = _month_first(text, digits, floor) or _year_first(text, digits, has_iso_months)
        if candidate:
            candidates.append(candidate)
    return candidates


def _month_first(text: str, digits: re.Match[str], floor: int) -> _Candidate | None:
    """ "May 2019", "05/2019" or "May '19"."""
    before = _MONTH_BEFORE.search(text, max(floor, digits.start() - _LOOK_BACK), digits.start())
    if before is None:
        return None
    month = int(before["number"]) if before["number"] else _MONTHS.get(fold(before["name"]))
    date = Date(*digits.span(), _full_year(digits[0]), month if month and month <= 12 else None)
    return _Candidate(before.start(), digits.end(), date, has_month=True)


def _year_first(text: str, digits: re.Match[str], has_iso_months: bool) -> _Candidate | None:
    """ "2019-05" or "2019"."""
    span, year = Mark(*digits.span()), int(digits[0])
    if len(digits[0]) == 2 or span.text_before(text, 1).isalpha():
        return None
    after = _MONTH_AFTER.match(text, span.end)
    if after:
        is_next_year = int(after[1]) == (year + 1) % 100 and not has_iso_months
        if not is_next_year or _BETWEEN.match(text, after.end()):
            date = Date(span.start, span.end, year, int(after[1]))
            return _Candidate(span.start, after.end(), date, has_month=True)
    if re.match(r"[A-Za-z]", span.text_after(text, 1)):
        return None
    return _Candidate(span.start, span.end, Date(span.start, span.end, year), has_month=False)


def _full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return int(digits) + (2000 if int(digits) < 50 else 1900)


def _range_from(first: _Candidate, following: _Candidate | None, text: str) -> Period | None:
    if _PRODUCT_BEFORE.search(first.text_before(text)) and first.text_after(text, 1) != " ":
        return None  # "Office 2010-2016"
    if following and _BETWEEN.fullmatch(text, first.end, following.start):
        return Period(first.start, following.end, first.date, following.date)
    open_end = _OPEN_END.match(text, first.end)
    if open_end:
        return Period(first.start, open_end.end(), first.date, None)
    short_end = _SHORT_END.match(text, first.end)
    if short_end and 0 <= _full_year(short_end[1]) - first.date.year <= _LONGEST_SHORT_RANGE:
        last = Date(*short_end.span(1), _full_year(short_end[1]))
        return Period(first.start, short_end.end(), first.date, last)
    return None


def _single(candidate: _Candidate, layout: Layout) -> Period:
    before = _on_its_line(candidate, layout).before
    # As the dates of a job, "since 2016" is a range. In a sentence it only dates a beginning.
    since = _SINCE.search(before)
    if since and _DELIMITER_BEFORE.search(before[: since.start()]):
        return Period(candidate.start - len(since[0]), candidate.end, candidate.date, None)
    first_month = _LONE_MONTH_BEFORE.search(before)  # "May - August 2019"
    start = candidate.start - len(first_month[0]) if first_month else candidate.start
    return Period(start, candidate.end, candidate.date, candidate.date)


class _Surroundings(NamedTuple):
    line: Line
    before: str
    after: str


def _on_its_line(span: Mark, layout: Layout) -> _Surroundings:
    line = layout.line_at(span.start)
    before = layout.text[max(line.start, span.start - _LOOK_BACK) : span.start]
    return _Surroundings(line, before, layout.text[span.end : min(line.end, span.end + _LOOK_BACK)])


def _is_a_date(candidate: _Candidate, layout: Layout) -> bool:
    around, written = _on_its_line(candidate, layout), candidate.of(layout.text)
    if _DATES_THE_DOCUMENT.search(around.before):
        return bool(_DATES_AN_EVENT.search(around.before))
    is_a_version = _PRODUCT_BEFORE.search(around.before) or re.match(r"[3-9]\d/", written)
    if is_a_version or (around.line.section == "skills" and written[0].isdigit()):
        return False
    return candidate.has_month or _is_a_year(around)


def _is_a_year(around: _Surroundings) -> bool:
    """Four digits by themselves need a word or a place on the page that makes them a date."""
    line, before, after = around
    if re.match(r"[-–/]\d", after) or _STREET_AFTER.match(after):
        return False
    if _CUE_BEFORE.search(before):
        return not _COUNTS_SOMETHING.match(after)
    if _DELIMITER_BEFORE.search(before):
        leads_an_entry = not before and after[1:2].isupper() and line.section != "top"
        return leads_an_entry or bool(_DELIMITER_AFTER.match(after))
    if line.section == "education":
        return not after or not _COURSE_CODE.search(before)
    may_head_an_entry = not line.has_bullet and len(line.text) < _LONGEST_HEADER
    return not after and may_head_an_entry and line.section in ("work", "other")
