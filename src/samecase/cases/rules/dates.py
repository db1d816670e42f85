"""Dates and ranges of dates, as against the like digits of products, streets and amounts."""

import re
from dataclasses import dataclass

from samecase.cases.marks import Date, Mark, Period
from samecase.cases.rules.layout import Layout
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
_OPEN_END = re.compile(
    rf"(?i)(?:{_DASH}| )(?:(?:the )?present(?:ly| day)?|current(?:ly)?|now|today|ongoing|(?:(?:till|to) )?date"
    r"|till now|heute|jetzt|aktuell|actualidad|actual|presente|présent|aujourd['’]hui|atual|至今"
    r"|настоящее время)\b| onwards?\b| ?[-–—] ?(?=\)|\t|$)",
    re.MULTILINE,
)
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
_LOOK_BACK = 40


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
    return tuple(period for period in periods if _BIRTH.search(_before(text, period.start)))


def find_ages(layout: Layout) -> tuple[Mark, ...]:
    """Under a job, "aged 11" and "12 years old" are about pupils or patients."""
    ages = [Mark(*found.span(found.lastindex or 0)) for found in _AGE.finditer(layout.text)]
    return tuple(age for age in ages if layout.line_at(age.start).section != "work")


def _before(text: str, position: int) -> str:
    return text[max(0, position - _LOOK_BACK) : position]


def _candidates(text: str) -> list[_Candidate]:
    candidates = []
    # Then 2008-09 is September, and not the years 2008 and 2009.
    has_iso_months = bool(re.search(r"\b(?:20[12]\d-0\d|\d{4}-\d\d-\d\d)\b", text))
    floor = 0
    for digits in _YEAR.finditer(text):
        start, end = digits.span()
        window = max(floor, start - _LOOK_BACK)
        before = _MONTH_BEFORE.search(text, window, start)
        after = None if before else _MONTH_AFTER.match(text, end)
        year = _full_year(digits[0])
        if after and int(after[1]) == (year + 1) % 100 and not has_iso_months:
            after = after if _BETWEEN.match(text, after.end()) else None
        if not before and (len(digits[0]) == 2 or text[start - 1 : start].isalpha()):
            continue
        month = None
        if before:
            start = before.start()
            month = int(before["number"]) if before["number"] else _MONTHS.get(fold(before["name"]))
        elif after:
            end, month = after.end(), int(after[1])
        if not re.match(r"[A-Za-z]", text[end : end + 1]) or before:
            date = Date(*digits.span(), year, month if month and month <= 12 else None)
            candidates.append(_Candidate(start, end, date, bool(before or after)))
            floor = end
    return candidates


def _full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return int(digits) + (2000 if int(digits) < 50 else 1900)


def _range_from(first: _Candidate, following: _Candidate | None, text: str) -> Period | None:
    if (
        _PRODUCT_BEFORE.search(_before(text, first.start))
        and text[first.end : first.end + 1] != " "
    ):
        return None
    if following and _BETWEEN.fullmatch(text, first.end, following.start):
        return Period(first.start, following.end, first.date, following.date)
    open_end = _OPEN_END.match(text, first.end)
    if open_end:
        return Period(first.start, open_end.end(), first.date, None)
    short_end = _SHORT_END.match(text, first.end)
    if short_end and 0 <= _full_year(short_end[1]) - first.date.year <= 15:
        last = Date(*short_end.span(1), _full_year(short_end[1]))
        return Period(first.start, short_end.end(), first.date, last)
    return None


def _single(candidate: _Candidate, layout: Layout) -> Period:
    before = _before(layout.text, candidate.start)
    line = layout.line_at(candidate.start)
    # As the dates of a job, "since 2016" is a range. In a sentence it only dates a beginning.
    since = _SINCE.search(before)
    if since and _DELIMITER_BEFORE.search(
        layout.text[line.start : candidate.start - len(since[0])][-4:]
    ):
        return Period(candidate.start - len(since[0]), candidate.end, candidate.date, None)
    first_month = _LONE_MONTH_BEFORE.search(before)
    start = candidate.start - (len(first_month[0]) if first_month else 0)
    return Period(start, candidate.end, candidate.date, candidate.date)


def _is_a_date(candidate: _Candidate, layout: Layout) -> bool:
    text, line = layout.text, layout.line_at(candidate.start)
    before = text[max(line.start, candidate.start - _LOOK_BACK) : candidate.start]
    after = text[candidate.end : min(line.end, candidate.end + _LOOK_BACK)]
    if re.search(r"(?i)\b(?:updated?|as of|generated|printed|date ?:)[\w ]{0,4}\W*$", before):
        return bool(re.search(r"(?i)birth|graduat|start|end|complet", before))
    is_a_version = _PRODUCT_BEFORE.search(before) or re.match(r"[3-9]\d/", candidate.of(text))
    if candidate.has_month:
        return not is_a_version and (
            line.section != "skills" or not candidate.of(text)[0].isdigit()
        )
    if (
        re.match(r"[-–/]\d", after)
        or _PRODUCT_BEFORE.search(before)
        or _STREET_AFTER.match(after)
        or line.section == "skills"
    ):
        return False
    if _CUE_BEFORE.search(before):
        return not re.match(r" (?!as\b|was\b|is\b|has\b)[a-z]+s\b", after)
    if _DELIMITER_BEFORE.search(before):
        leads_an_entry = candidate.start == line.start and after[1:2].isupper()
        return bool(_DELIMITER_AFTER.match(after)) or (leads_an_entry and line.section != "top")
    if line.section == "education":
        return not re.search(r"(?:\b[A-Z]{2,4}[ -]|/)$", before) or not after
    # At the right margin of a line that heads an entry.
    return (
        not after
        and not line.has_bullet
        and line.section in ("work", "other")
        and len(line.text) < 90
    )
