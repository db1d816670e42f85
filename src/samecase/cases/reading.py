"""Cases, from documents or from the rows of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from samecase.cases.spec import CasesSpec
from samecase.errors import InputError, Unfaithful, listing, suggest
from samecase.files.documents import MAX_DOCUMENT_BYTES, is_document, read_document
from samecase.files.sources import PACK, find_files
from samecase.files.table import Table, is_table, read_table
from samecase.files.text import MAX_TEXT_BYTES, read_bytes, read_text, unix_lines
from samecase.files.values import fold, fold_header
from samecase.files.yaml import split_front_matter

_TEXT_COLUMNS = ("text", "content", "resume", "résumé", "resume_text", "application", "body")
_ID_COLUMNS = ("id", "case_id", "case")


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    place: str
    name: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    origin: str | None = None
    """For a follow-up: the case of the earlier study that this one was made from."""
    inherited: Mapping[str, str] = field(default_factory=dict)
    """For a follow-up: labels of the earlier study's settings."""
    sources: tuple[str, ...] = ()
    """For a follow-up: all the original cases whose text it holds."""
    document: Path | None = None
    """The file that the text was read from."""
    hidden: tuple[str, ...] | None = None
    """For a PDF or DOCX, the passages that a reader of the page does not see."""


def load_cases(spec: CasesSpec, folder: Path, place: str) -> tuple[list[Case], list[str]]:
    """The cases, and notes on what the reader left out."""
    cases: dict[str, Case] = {}
    notes: list[str] = []
    for path in (path for source in spec.source for path in find_files(source, folder, place)):
        if is_table(path):
            table = read_table(path, spec, expected=_expected(spec))
            notes += [f"{path.name}: {note}" for note in table.notes]
            found = list(_from_table(table, spec))
        else:
            try:
                found = [_from_document(path, spec)]
            except Unfaithful as cause:
                found = []
                notes.append(f"{path.name} was left out, as {cause}")
        for case in _selected(found, spec):
            if not case.text.strip():
                raise InputError("the case has no text. Fill it in or remove it.", place=case.place)
            if len(case.text) > MAX_TEXT_BYTES:
                raise InputError("the case is over the limit of 2 MB. Cut it.", place=case.place)
            if cases.setdefault(case.id, case) is not case:
                raise InputError(
                    f'the id "{case.id}" is also that of {cases[case.id].place}. Rename one.',
                    place=case.place,
                )
    if not cases:
        why = f"no case is left: {notes[-1]}." if notes and not spec.where else None
        raise InputError(why or "no case fits where. Check its values.", place=place)
    return list(cases.values())[: spec.first], notes


def _expected(spec: CasesSpec) -> list[str]:
    return [*(spec.text or _TEXT_COLUMNS), *([spec.id] if spec.id else _ID_COLUMNS)]


def _selected(cases: list[Case], spec: CasesSpec) -> Iterator[Case]:
    for case in cases:
        fields = {fold_header(key): value for key, value in case.fields.items()} | {"id": case.id}
        for key in spec.where:
            if fold_header(key) not in fields:
                fix = suggest(key, case.fields)
                raise InputError(f'where: there is no field "{key}". {fix}', place=case.place)
        if all(fold(fields[fold_header(k)]) in map(fold, v) for k, v in spec.where.items()):
            yield case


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
    id_column = spec.id or next(
        (c for c in _ID_COLUMNS if table.find(c) not in (None, *shown)), None
    )
    name_column = spec.name or table.find("name")
    blank = [None] * len(table)
    ids = table.texts(id_column).to_list() if id_column else range(1, len(table) + 1)
    names = table.texts(name_column).to_list() if name_column else blank
    texts = {column: table.texts(column).str.normalize("NFC").to_list() for column in shown}
    used = {*shown, *(table.find(c) for c in (id_column, name_column) if c)}
    fields = {
        column.lower(): (
            table.numbers if fold_header(column) == fold_header(spec.truth) else table.labels
        )(column).to_list()
        for column in table.columns
        if column not in used
    }
    for row, (case_id, name) in enumerate(zip(ids, names, strict=True)):
        if case_id is None:
            raise InputError(
                f'"{id_column}" is empty. Give the case an id.', place=table.place(row)
            )
        parts = {column: cells[row] for column, cells in texts.items() if cells[row]}
        lines = [f"{c}: {cell}" for c, cell in parts.items()] if len(shown) > 1 else parts.values()
        own = {key: cells[row] for key, cells in fields.items()}
        yield Case(str(case_id), unix_lines("\n".join(lines)), table.place(row), name, own)


def _text_column(table: Table) -> str:
    found = [column for name in _TEXT_COLUMNS if (column := table.find(name))]
    others = [c for c in table.columns if fold_header(c) not in ("id", "caseid", "name")]
    if len(found) == 1 or (found and table.find("text")):
        return found[0]
    if len(others) == 1:
        return others[0]
    raise InputError(
        f"which of the columns {listing(table.columns)} holds the case? Name one, or several, "
        "with the option text.",
        place=table.source,
    )
