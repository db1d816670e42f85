"""Records with their types and nesting, from JSON, JSON Lines, Parquet or a table."""

import datetime
import decimal
import json
import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from samecase.cases.record_tables import typed_rows
from samecase.cases.spec import CasesSpec
from samecase.errors import InputError
from samecase.files.grid import ROW
from samecase.files.json_rows import numbered_objects, outermost_objects
from samecase.files.json_stream import JsonStream
from samecase.files.notes import Note
from samecase.files.table import json_text_or_table
from samecase.files.text import unix_lines
from samecase.messages import Quoted
from samecase.records.json_fields import Steps, spelt

MAX_RECORDS = 100_000
MAX_DEPTH = 32
MAX_FIELDS = 10_000
_KEYS_OF_AN_ENVELOPE = ("data", "records", "rows")


class Record(NamedTuple):
    data: dict[str, Any]
    place: str
    default_id: str
    """Its number in the file, or the name of a file that is one record."""


@dataclass
class RecordFile:
    records: list[Record] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


class _RepeatedKey(NamedTuple):
    """Stands for an object that has a key twice, until its place is known."""

    key: str


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        found[key] = _RepeatedKey(key) if key in found else value
    return found


def _whole_number(digits: str) -> float:
    # Python refuses to convert thousands of digits. Infinity is refused later, with its place.
    return int(digits) if len(digits) < 300 else math.inf


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_whole_number, strict=False)


def read_records(path: Path, spec: CasesSpec) -> RecordFile:
    found = RecordFile()
    try:
        rows = list(islice(_rows(path, spec, found.notes), MAX_RECORDS + 1))
    except RecursionError:
        raise InputError(f"is nested more than {MAX_DEPTH} deep. Flatten it.", place=path) from None
    if not rows:
        raise InputError("has no records. Check that it is the right file.", place=path)
    if len(rows) > MAX_RECORDS:
        raise InputError(f"holds over {MAX_RECORDS:,} records. Take a sample of it.", place=path)
    is_one_record = len(rows) == 1 and path.suffix.lower() == ".json"
    not_numbers = 0
    for number, (place, row) in enumerate(rows, start=1):
        cleaner = _Cleaner(place)
        default_id = path.stem if is_one_record else str(number)
        found.records.append(Record(cleaner.as_json(row), place, default_id))
        not_numbers += cleaner.not_numbers
    if not_numbers:
        found.notes.append(Note(f"{not_numbers:,} NaN value(s) are sent as null", routine=True))
    return found


def _rows(path: Path, spec: CasesSpec, notes: list[Note]) -> Iterator[tuple[str, Any]]:
    """Each with its place."""
    content = json_text_or_table(path, spec, expected=[spec.id or "id", spec.name or "name"])
    if isinstance(content, str):
        yield from _json_rows(content, path, notes)
        return
    notes += content.notes
    rows = content.cells.drop(ROW).iter_rows(named=True)
    for index, row in enumerate(rows if content.is_typed else typed_rows(content, spec, notes)):
        yield content.place(index), row


def _json_rows(text: str, path: Path, notes: list[Note]) -> Iterator[tuple[str, Any]]:
    stream = JsonStream([unix_lines(text)], path, _DECODER)
    objects = list(islice(numbered_objects(stream, outermost_objects(stream)), MAX_RECORDS + 1))
    is_one_object = len(objects) == 1 and text.lstrip().startswith("{")
    key = _envelope_key(objects[0][1]) if is_one_object else None
    if key is not None:
        notes.append(Note('the records were read from under "', Quoted(key), '"', routine=True))
        items = objects[0][1][key]
    elif text.lstrip().startswith("["):
        items = [each for _, each in objects]
    else:
        yield from ((f"{path}:{line}", each) for line, each in objects)
        return
    for number, item in enumerate(items, start=1):
        yield f"{path}, record {number}", item


def _envelope_key(whole: Any) -> str | None:
    """An export is often one object, with all the records in a list under one key."""
    for key, value in whole.items():
        is_a_list = isinstance(value, list) and bool(value)
        may_be_it = is_a_list and (len(whole) == 1 or key in _KEYS_OF_AN_ENVELOPE)
        if may_be_it and all(isinstance(each, dict) for each in value):
            return str(key)
    return None


class _Cleaner:
    """Turns one record into plain JSON values, within the limits."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._fields = 0
        self.not_numbers = 0

    def as_json(self, value: Any, steps: Steps = ()) -> Any:
        self._fields += 1
        if len(steps) > MAX_DEPTH or self._fields > MAX_FIELDS:
            raise InputError(
                f"the record is nested more than {MAX_DEPTH} deep or has over {MAX_FIELDS:,} "
                "fields. Keep those that the system needs.",
                place=self._place,
            )
        if isinstance(value, dict):
            members = {}
            for key, inner in value.items():
                members[self._encodable(key, steps)] = self.as_json(inner, (*steps, key))
            return members
        if isinstance(value, list):
            return [self.as_json(inner, (*steps, at)) for at, inner in enumerate(value)]
        return self._plain(value, steps)

    def _plain(self, value: Any, steps: Steps) -> Any:
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, str):
            return unicodedata.normalize("NFC", self._encodable(value, steps))
        if isinstance(value, float | decimal.Decimal):
            return self._number(float(value), steps)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, _RepeatedKey):
            raise self._error(steps, "is given twice. Keep one of the two.")
        kind = type(value).__name__
        raise self._error(steps, f"holds {kind}, which JSON has no type for. Export it as text.")

    def _number(self, number: float, steps: Steps) -> float | None:
        if math.isinf(number):
            raise self._error(steps, "holds a number too large for JSON. Write it as text or null.")
        if math.isnan(number):  # Data frames write this for a missing number.
            self.not_numbers += 1
            return None
        return number

    def _encodable(self, text: str, steps: Steps) -> str:
        try:
            text.encode()
        except UnicodeError:
            raise self._error(steps, "holds half of a \\u escape pair. Export it again.") from None
        return text

    def _error(self, steps: Steps, problem: str) -> InputError:
        subject = f'the field "{spelt(steps)}"' if steps else "a key"
        return InputError(f"{subject} {problem}", place=self._place)
