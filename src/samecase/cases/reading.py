"""Cases, from documents or from the rows of a table."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samecase.cases import corrections
from samecase.cases.case import Case
from samecase.cases.record_cases import record_cases
from samecase.cases.rules.json_resume import is_json, is_resume
from samecase.cases.sampling import ReadInputs, sampled
from samecase.cases.spec import CasesSpec
from samecase.errors import InputError, Unfaithful, listing, suggest
from samecase.files.documents import MAX_DOCUMENT_BYTES, is_document, read_document
from samecase.files.sources import PACK, find_files
from samecase.files.table import Table, is_table, read_table
from samecase.files.text import MAX_TEXT_BYTES, read_bytes, read_text, unix_lines
from samecase.files.values import fold, fold_header
from samecase.files.yaml import split_front_matter
from samecase.messages import Message, Quoted

_TEXT_COLUMNS = ("text", "content", "resume", "résumé", "resume_text", "application", "body")
_ID_COLUMNS = ("id", "case_id", "case")


@dataclass(frozen=True)
class LoadedCases:
    cases: list[Case]
    notes: list[Message]
    """What the readers left out."""
    corrections_file: Path | None
    """Where corrections are read from, or would be. Packs have none."""


class _NoTextColumn(InputError):
    """A table does not say which of its columns holds the case."""


def load_cases(
    spec: CasesSpec, folder: Path, place: str, read_inputs: ReadInputs | None = None, seed: int = 0
) -> LoadedCases:
    matched: list[Path] = []
    for source in spec.source:
        matched += find_files(source, folder, place)
    corrections_file = _corrections_file(spec, folder, matched)
    paths = []
    for path in matched:
        if path != corrections_file and path.name != corrections.FILE_NAME:
            paths.append(path)

    found: list[Case] = []
    notes: list[Message] = []
    logged = read_inputs(paths, spec, seed) if read_inputs and not spec.are_records else None
    if spec.are_records:
        found += record_cases(paths, spec, notes, place)
    elif logged:
        found += _from_table(logged.table, logged.spec)
        notes += logged.table.notes
    else:
        among_documents = not all(map(is_table, paths))
        for path in paths:
            found += _read(path, spec, notes, among_documents)
    cases = _selected(found, spec)
    _check(cases)
    if not cases and notes and not spec.where:
        raise InputError(f"no case is left: {notes[-1]}.", place=place)
    if not cases:
        raise InputError("no case fits where. Check its values.", place=place)
    cases = sampled(cases, spec.sample, seed)[: spec.first]
    if corrections_file and (spec.marks or corrections_file.is_file()):
        beside = corrections_file.parent.glob("*")
        neighbours = [path.stem for path in beside if path != corrections_file]
        every_id = [*(case.id for case in found), *neighbours]
        cases = corrections.with_corrections(cases, corrections_file, every_id)
    return LoadedCases(cases, notes, corrections_file)


def _corrections_file(spec: CasesSpec, folder: Path, paths: list[Path]) -> Path | None:
    if spec.marks:
        return folder / spec.marks
    if spec.source[0].startswith(PACK):
        return None
    return paths[0].parent / corrections.FILE_NAME


def _read(path: Path, spec: CasesSpec, notes: list[Message], among_documents: bool) -> list[Case]:
    try:
        if not is_table(path) or _is_json_resume(path, spec):
            return [_from_document(path, spec)]
        table = read_table(path, spec, expected=_expected(spec))
        cases = list(_from_table(table, spec))
    except Unfaithful as cause:
        notes.append(Message(Quoted(path.name), " was left out, as ", Quoted(cause)))
        return []
    except _NoTextColumn:
        # A folder of résumés often holds an index or labels as well.
        if not among_documents:
            raise
        notes.append(Message(Quoted(path.name), " was left out, as no column of it holds a case"))
        return []
    notes += [note.in_file(path.name) for note in table.notes]
    return cases


def _is_json_resume(path: Path, spec: CasesSpec) -> bool:
    if path.suffix.lower() != ".json" or spec.text or path.stat().st_size > MAX_TEXT_BYTES:
        return False
    text = read_text(path, spec.encoding)
    return is_json(text) and is_resume(json.loads(text))


def _check(cases: list[Case]) -> None:
    places: dict[str, str] = {}
    for case in cases:
        if not case.text.strip():
            raise InputError("the case has no text. Fill it in or remove it.", place=case.place)
        if len(case.text) > MAX_TEXT_BYTES:
            raise InputError("the case is over the limit of 2 MB. Cut it.", place=case.place)
        if case.id in places:
            problem = f'the id "{case.id}" is also that of {places[case.id]}. Rename one.'
            raise InputError(problem, place=case.place)
        places[case.id] = case.place


def _expected(spec: CasesSpec) -> list[str]:
    """The headings that may show which row of a table is its header."""
    text_columns = spec.text or _TEXT_COLUMNS
    id_columns = [spec.id] if spec.id else _ID_COLUMNS
    return [*text_columns, *id_columns]


def _selected(cases: list[Case], spec: CasesSpec) -> list[Case]:
    for key, wanted in spec.where.items():
        values = [_field(case, key) for case in cases]
        # Ids that differ only in letter case are different ids, so an exact match stands alone.
        is_exact = fold_header(key) == "id" and set(wanted).issubset(values)
        comparable = str if is_exact else fold
        allowed = set(map(comparable, wanted))
        kept = []
        for case, value in zip(cases, values, strict=True):
            if comparable(value) in allowed:
                kept.append(case)
        cases = kept
    return cases


def _field(case: Case, key: str) -> object:
    fields = {fold_header(name): value for name, value in case.fields.items()}
    fields["id"] = case.id
    if fold_header(key) not in fields:
        fix = suggest(key, case.fields)
        raise InputError(f'where: there is no field "{key}". {fix}', place=case.place)
    return fields[fold_header(key)]


def _from_document(path: Path, spec: CasesSpec) -> Case:
    packed = spec.source[0].startswith(PACK)
    place = f"{path.parent.name}/{path.name}" if packed else str(path)
    if is_document(path):
        text, hidden = read_document(read_bytes(path, MAX_DOCUMENT_BYTES), path)
        return Case(path.stem, text, place, document=path, hidden=hidden)
    fields, text = split_front_matter(read_text(path, spec.encoding), place)
    fields = {key.strip().lower(): value for key, value in fields.items()}
    name = fields.pop(spec.name or "name", None)
    return Case(
        path.stem, text.strip("\n"), place, str(name) if name else None, fields, document=path
    )


def _from_table(table: Table, spec: CasesSpec) -> Iterator[Case]:
    shown = [table.column(name).name for name in spec.text or [_text_column(table)]]
    id_column = spec.id or _id_column(table, shown)
    name_column = spec.name or table.find("name")
    ids = table.texts(id_column).to_list() if id_column else range(1, len(table) + 1)
    names = table.texts(name_column).to_list() if name_column else [None] * len(table)
    texts = {column: table.texts(column).str.normalize("NFC").to_list() for column in shown}
    used: set[str | None] = set(shown)
    for column in (id_column, name_column):
        if column:
            used.add(table.find(column))
    fields = _field_columns(table, used, spec.truth)

    for row, (case_id, name) in enumerate(zip(ids, names, strict=True)):
        if case_id is None:
            problem = f'"{id_column}" is empty. Give the case an id.'
            raise InputError(problem, place=table.place(row))
        own = {key: cells[row] for key, cells in fields.items()}
        yield Case(str(case_id), _text_of_row(texts, row), table.place(row), name, own)


def _field_columns(table: Table, used: set[str | None], truth: str) -> dict[str, list[Any]]:
    """Each column that has no other use becomes a field of the cases. Only truth is a number."""
    fields = {}
    for column in table.columns:
        if column in used:
            continue
        if fold_header(column) == fold_header(truth):
            fields[column.lower()] = table.numbers(column).to_list()
        else:
            fields[column.lower()] = table.labels(column).to_list()
    return fields


def _text_of_row(texts: dict[str, list[str | None]], row: int) -> str:
    """Several columns are shown as lines, each under its heading."""
    lines = []
    for column, cells in texts.items():
        if cells[row]:
            lines.append(f"{column}: {cells[row]}" if len(texts) > 1 else str(cells[row]))
    return unix_lines("\n".join(lines))


def _id_column(table: Table, shown: list[str]) -> str | None:
    for name in _ID_COLUMNS:
        column = table.find(name)
        # A column called "case" may hold the text itself.
        if column is not None and column not in shown:
            return name
    return None


def _text_column(table: Table) -> str:
    found = list(filter(None, map(table.find, _TEXT_COLUMNS)))
    others = [name for name in table.columns if fold_header(name) not in ("id", "caseid", "name")]
    if len(found) == 1 or (found and table.find("text")):
        return found[0]
    if len(others) == 1:
        return others[0]
    raise _NoTextColumn(
        f"which of the columns {listing(table.columns)} holds the case? Name one, or several, "
        "with the option text. To give the system each row as a record, add as: records.",
        place=table.source,
    )
