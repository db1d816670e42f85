"""Cases that are records. A record's text is its JSON, so that marks and edits work as on any."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from samecase.cases.case import Case
from samecase.cases.record_files import Record, read_records
from samecase.cases.spec import CasesSpec
from samecase.errors import InputError
from samecase.files.table import is_table
from samecase.files.values import fold_header
from samecase.messages import Message, Quoted
from samecase.records.json_fields import as_text, locate, path_problem, read_path, value_at

_ID_KEYS = ("id", "caseid", "case")


def record_cases(
    paths: Sequence[Path], spec: CasesSpec, notes: list[Message], place: str
) -> list[Case]:
    records: list[Record] = []
    for path in paths:
        if not is_table(path):
            notes.append(Message(Quoted(path.name), " was left out, as it is no JSON or table"))
            continue
        found = read_records(path, spec)
        records += found.records
        notes += [note.in_file(path.name) for note in found.notes]
    if not records:
        return []
    for key, field in _stated_paths(spec):
        problem = path_problem(field, (record.data for record in records))
        if problem:
            raise InputError(f"{key}: {problem}", place=place)
    id_path = spec.id or next(filter(None, (_usual_id(each.data) for each in records)), None)
    return [_case(record, id_path, spec) for record in records]


def _stated_paths(spec: CasesSpec) -> Iterator[tuple[str, str]]:
    """Each with the key of the study that gives it."""
    for key in ("id", "name", "first_name", "last_name", "email", "truth"):
        if key in spec.model_fields_set and getattr(spec, key):
            yield key, getattr(spec, key)
    yield from (("text", path) for path in spec.text)
    yield from (("omit", path) for path in spec.omit)
    yield from (("where", path) for path in spec.where if fold_header(path) != "id")


def _usual_id(record: dict[str, Any]) -> str | None:
    keys = {fold_header(key): key for key, value in record.items() if _can_be_an_id(value)}
    return next((keys[usual] for usual in _ID_KEYS if usual in keys), None)


def _can_be_an_id(value: Any) -> bool:
    return type(value) in (str, int) and bool(str(value).strip())


def _case(record: Record, id_path: str | None, spec: CasesSpec) -> Case:
    """Its `fields` hold only what the study singles out, since they go into every table."""
    data = record.data
    case_id = read_path(data, id_path) if id_path else record.default_id
    if not _can_be_an_id(case_id):
        problem = f'"{id_path}" holds no text or whole number. Give the case an id.'
        raise InputError(problem, place=record.place)
    fields = {path.lower(): read_path(data, path) for path in (*spec.where, *spec.omit)}
    fields.pop("id", None)
    if locate(data, spec.truth):
        fields[spec.truth.lower()] = read_path(data, spec.truth)
    for path in spec.omit:
        # From the back, so that positions in a list stay right.
        for steps in reversed(locate(data, path)):
            del value_at(data, steps[:-1])[steps[-1]]
    if not data:
        raise InputError("the record is empty. Fill it in or remove it.", place=record.place)
    return Case(str(case_id), as_text(data), record.place, fields=fields, record=spec.record_paths)
