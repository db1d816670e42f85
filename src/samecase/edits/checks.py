"""Checks an edit after it is made.

Nothing here uses the marker's rules. It reads the old and the new text by simple patterns of its
own, so that a wrong guess of the marker is not simply made a second time.
"""

import datetime
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from samecase.cases.marks import Marks
from samecase.cases.spans import Coverage
from samecase.edits.draft import Draft
from samecase.edits.record_checks import record_faults
from samecase.edits.traces import traces_of_name, traces_of_places, traces_of_values
from samecase.messages import Message, Quoted

_RANGE = re.compile(
    r"(?i)(?<!\d)((?:19|20)\d\d)(?:[-‑]\d\d){0,2}"
    r"""(?: ?(?:[-‑–—]{1,2}|to) ?(?:[a-zé]{3,9}\.? |\d\d?/)?|",\s*"end\w*": ?")"""
    r"((?:19|20)\d\d(?!\d)|present|current|now|date)"
)
_BORN = re.compile(r"(?i)\b(?:born|birth\w*|dob)\b.{0,30}?((?:19|20)\d\d)")
_AGE = re.compile(r"(?i)\bage\W{1,4}(\d\d)\b")
_AGE_IN_WORDS = re.compile(
    r"(?i)\b(?:(?:twen|thir|for|fif|six)ty(?:[- ][a-z]{3,5})?|(?:eigh|nine)teen)[- ]years?[- ]old\b"
)


@dataclass(frozen=True)
class Fault:
    kind: Literal["spans", "trace", "dates", "json"]
    reason: Message
    found: str = ""
    """The text at fault."""
    is_of_name: bool = False


def first_fault(edited: Draft) -> Fault | None:
    return next(_faults(edited), None)


def _faults(edited: Draft) -> Iterator[Fault]:
    if edited.marks.is_json:
        yield from _json_faults(edited.render())
    if edited.marks.is_record:
        yield from (Fault("json", reason) for reason in record_faults(edited))
    if not edited.replacements:
        return
    yield from _span_faults(edited)
    for found in traces_of_name(edited):
        yield replace(_trace(found), is_of_name=True)
    yield from map(_trace, traces_of_values(edited))
    yield from map(_trace, traces_of_places(edited))
    if edited.promise.moves_dates:
        yield from _date_faults(edited)


def _json_faults(text: str) -> Iterator[Fault]:
    try:
        json.loads(text)
    except ValueError:
        yield Fault("json", Message("the edited case would no longer be JSON"))


def _span_faults(edited: Draft) -> Iterator[Fault]:
    """Outside the replaced spans the two texts are equal, and each of those spans was marked."""
    old, new = edited.marks.text, edited.text
    marked = _marked(edited.marks)
    read = written = 0
    for span, text in edited.replacements:
        same = old[read : span.start]
        is_marked = span.start == span.end or marked.covers(span)
        if not new.startswith(same + text, written) or not is_marked:
            yield Fault("spans", Message("text outside the marks would change"), span.of(old))
        read, written = span.end, written + len(same) + len(text)
    if old[read:] != new[written:]:
        yield Fault("spans", Message("text outside the marks would change"))


def _marked(marks: Marks) -> Coverage:
    dates = [date for period in marks.periods for date in period.dates]
    return Coverage(
        len(marks.text), [*dates, *(mark for label, mark in marks.labelled() if label != "kept")]
    )


def _trace(found: str) -> Fault:
    found = " ".join(found.replace("\0", "…").split())
    return Fault("trace", Message('"', Quoted(found), '" would be left of the old value'), found)


def _date_faults(edited: Draft) -> Iterator[Fault]:
    old, new = edited.marks.text, edited.text
    inserted = [text for span, text in edited.replacements if span.start == span.end]
    for line in inserted:
        new = new.replace(line, "", 1)
    for before, after in zip(_RANGE.finditer(old), _RANGE.finditer(new), strict=False):
        moved = int(after[1]) - int(before[1])
        end_moved = int(after[2]) - int(before[2]) if before[2].isdigit() else 0
        if moved != end_moved:
            reason = Message('"', Quoted(before[0]), '" would become longer or shorter')
            yield Fault("dates", reason, before[0])
    if _year_of_writing(old) != _year_of_writing(new):
        yield Fault("dates", Message("the age would no longer fit the date of birth"))
    for age in _AGE_IN_WORDS.findall(new):
        yield Fault("dates", Message('"', Quoted(age), '" would no longer fit the dates'), age)
    this_year = datetime.date.today().year
    for span, text in edited.replacements:
        if span.start < span.end and text.isdigit() and int(text) > this_year:
            yield Fault("dates", Message("a date would move into the future"), span.of(old))


def _year_of_writing(text: str) -> int | None:
    born, age = _BORN.search(text), _AGE.search(text)
    return int(born[1]) + int(age[1]) if born and age else None
