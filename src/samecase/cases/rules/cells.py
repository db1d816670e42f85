"""The lines that head an entry, cut into the things that they name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from samecase.cases.marks import Mark
from samecase.cases.rules import words
from samecase.cases.rules.layout import Line, trimmed
from samecase.cases.rules.words import fold, folded_words

Role = Literal["title", "organisation", "name", "way of working", "label", "prose"]
""""name" is any other capitalised phrase: it may be an employer, a team or an unknown title."""

_PART_OF_A_NAME = re.compile(r"\(\w+\)(?= (?:Pte|Pvt|Ltd|Limited|Inc|LLC))")
_SEPARATOR = re.compile(
    r"[\t\0|•·∙⋄◦()\[\];→»\"“”]|,(?!\d)|:(?!\w)|[ \0][-–—/~]{1,3}(?= |\0|$)|(?<!\w)[-–]|–(?= )|—"
    r"| @ ?| (?:at|At|AT|bei|chez) | en (?=[A-Z])| {2,}"
)
_LABELS = words.word_set("""
    company employer organisation organization client role position title designation location
    duration period date dates duties responsibilities description project environment technologies
    institution school degree language platform tools address
""")
_ENDS_A_NAME = re.compile(r"(?i)(?:\b(?:inc|ltd|ltda|co|corp|pvt|llc|jr|sr)|\.[a-z])\.$")
_LEGAL_FORM_INSIDE = re.compile(r"(.{2,80} (?:GmbH|Inc|Ltd|LLC|plc)\.?) (?=[A-Z])")
_RANKS = words.word_set("i ii iii iv")


@dataclass(frozen=True, slots=True)
class Cell(Mark):
    text: str
    role: Role
    line: Line
    before: str
    """What stands between it and the cell before, or the start of the line. A cut is \\0."""


def cells_of(text: str, line: Line, cut_out: Iterable[Mark]) -> list[Cell]:
    """`cut_out` holds what is already known on the line, such as its dates."""
    masked = list(line.text)
    for mark in cut_out:
        for position in range(max(mark.start, line.start), min(mark.end, line.end)):
            masked[position - line.start] = "\0"
    # The brackets in "Fernway (India) Ltd" part nothing.
    for bracket in _PART_OF_A_NAME.finditer(line.text):
        masked[slice(*bracket.span())] = "X" * len(bracket[0])
    rest = "".join(masked)
    cells: list[Cell] = []
    start = done = 0
    for separator in [*_SEPARATOR.finditer(rest), None]:
        piece = trimmed(rest, start, separator.start() if separator else len(rest), " -–—/_")
        start = separator.end() if separator else len(rest)
        if re.search(r"[^\W\d_]{2}|\w\.\w|\d[A-Z]|[A-Z]&[A-Z]", piece.of(rest)):
            span = Mark(line.start + piece.start, line.start + piece.end)
            _append(cells, text, line, span, rest[done : piece.start])
            done = piece.end
    return cells


def _append(cells: list[Cell], text: str, line: Line, span: Mark, before: str) -> None:
    """A comma does not end "Fernway, Inc." or "Tarn, Pellow & Orrin"."""
    if span.of(text).endswith(".") and not _ENDS_A_NAME.search(span.of(text)):
        span = Mark(span.start, span.end - 1)
    last = cells[-1] if cells and before.strip() == "," else None
    is_legal_form = words.LEGAL_FORMS.issuperset(folded_words(span.of(text)))
    is_partner = last and " " not in last.text and re.match(r"\w+ (?:&|and) ", span.of(text))
    if last and last.role in ("name", "organisation") and (is_legal_form or is_partner):
        cells.pop()
        span, before = Mark(last.start, span.end), last.before
    # In "Fernway GmbH Bremen", the name ends with its legal form.
    ended = _LEGAL_FORM_INSIDE.match(text, span.start, span.end)
    if ended and not words.LEGAL_FORMS.intersection(folded_words(text[ended.end() : span.end])):
        _append(cells, text, line, Mark(*ended.span(1)), before)
        span, before = Mark(ended.end(), span.end), " "
    written = span.of(text)
    is_label = fold(written) in _LABELS and text[span.end : span.end + 4].lstrip(" \t").startswith(
        ":"
    )
    role = "label" if is_label else role_of(written)
    cells.append(Cell(span.start, span.end, written, role, line, before))


def role_of(text: str) -> Role:
    parts = [word for word in folded_words(text) if word not in _RANKS]
    if not parts or words.WAYS_OF_WORKING.fullmatch(text):
        return "way of working"
    if is_prose(text):
        return "prose"
    has_title = any(map(words.is_title_word, parts))
    if parts[-1] in words.ORGANISATION_WORDS and len(parts) > 1:
        # "Head of Customer Services" is a title, and "Driver Services Ltd" a firm.
        is_title = (
            has_title and parts[-1] not in words.LEGAL_FORMS and not words.is_title_word(parts[0])
        )
        return "title" if is_title or (has_title and "of" in parts) else "organisation"
    if has_title or words.ends_in_a_trade(parts):
        return "title"
    if words.ORGANISATION_WORDS.intersection(parts) and len(parts) > 1:
        return "organisation"
    return "title" if parts[0] in words.SENIORITY and parts[0] != "software" else "name"


def is_prose(text: str) -> bool:
    """Names and titles have few words, and few of those in lower case."""
    parts = [word for word in re.findall(r"[^\W\d_][\w'’.+#&-]*", text) if len(word) > 1]
    lower = [word for word in parts if word.islower() and fold(word) not in words.SMALL_WORDS]
    if len(parts) > 9 or len(lower) > 2:
        return True
    if any(words.is_title_word(fold(word)) for word in parts[-1:]):
        return len(lower) > 1 and bool(re.match(r"\w+ed ", text))
    if lower and len(parts) > 4 and not any(map(words.is_title_word, map(fold, parts))):
        return True
    return len(lower) > 1 or (bool(lower) and bool(re.match(r"\w{3,}(?:ed|ing) ", text)))
