"""The inputs in a log, as a table of cases for a study."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from samecase.cases.sampling import LoggedInputs, drawn
from samecase.cases.spec import CasesSpec
from samecase.errors import InputError
from samecase.files.grid import ROW
from samecase.files.json_stream import first_object
from samecase.files.nested import ABSENT, steps_of, value_at
from samecase.files.notes import Note
from samecase.files.streams import opening_of
from samecase.files.table import is_table
from samecase.files.values import fold_header
from samecase.importers.kinds import Wanted, recognising_built_in
from samecase.importers.logged import INPUT
from samecase.importers.reading import read_log
from samecase.importers.spec import LogOptions
from samecase.spec import TableOptions

_ID = "id of the input"
_ID_LENGTH = 12


def read_inputs(paths: Sequence[Path], spec: CasesSpec, seed: int) -> LoggedInputs | None:
    """None if the files are not a log. Each distinct input is one case."""
    importer = spec.importer or _importer_of(paths, spec)
    if importer is None:
        return None
    texts = list(spec.text or [INPUT])
    # `where: {id: ...}` is about the ids of cases, which do not exist yet.
    where = {key: values for key, values in spec.where.items() if fold_header(key) != "id"}
    settings = spec.model_dump(include=set(TableOptions.model_fields))
    options = LogOptions(importer=importer, where=where, **settings)
    names = [*texts, *filter(None, [spec.id, spec.name])]
    table = read_log(paths, options, Wanted(names, if_present=[spec.truth])).table

    kept = dict.fromkeys([*names, *where, *filter(table.has, [spec.truth])])
    cells = pl.DataFrame({name: table.texts(name) for name in kept} | {ROW: table.cells[ROW]})
    has_text = cells.select(pl.any_horizontal(pl.lit(cells[name]).is_not_null() for name in texts))
    cells = cells.filter(has_text.to_series())
    if cells.is_empty():
        raise InputError(
            f'no row has any "{texts[0]}". Name the column of the case with the option text. A '
            "batch's inputs are in its file of requests.",
            place=table.source,
        )
    distinct = _with_ids(cells, texts, spec.id)
    notes = [*table.notes, _account(len(table), len(cells), len(distinct))]
    if spec.sample and len(where) == len(spec.where):
        # Drawn here already, so that a large log does not become a million cases first.
        distinct = distinct[drawn(distinct[_ID].to_list(), spec.sample, seed)]
    columns = spec.model_copy(update={"text": tuple(texts), "id": _ID})
    return LoggedInputs(replace(table, cells=distinct, notes=notes), columns)


def _importer_of(paths: Sequence[Path], spec: CasesSpec) -> str | None:
    """A study that names a column of the plain rows has always read them as a table."""
    if not paths or not all(is_table(path) or path.suffix == ".eval" for path in paths):
        return None
    importer = recognising_built_in(paths[0])
    if importer is None or not spec.text or spec.sample or paths[0].suffix == ".eval":
        return importer
    first = first_object(opening_of(paths[0]))
    is_plain = not first or value_at(first, steps_of(spec.text[0]), loosely=True) is not ABSENT
    return None if is_plain else importer


def _with_ids(cells: pl.DataFrame, texts: list[str], id_column: str | None) -> pl.DataFrame:
    """The first row of each input. An id made from the text stays the same as the log grows."""
    ids = []
    for row in zip(*(cells[name] for name in texts), strict=True):
        ids.append(hashlib.sha256(repr(row).encode()).hexdigest()[:_ID_LENGTH])
    cells = cells.with_columns(pl.Series(_ID, ids)).unique(_ID, keep="first", maintain_order=True)
    if id_column is None:
        return cells
    # Under one id, a log may hold the same résumé with several names. The first one is the case.
    cells = cells.with_columns(pl.coalesce(pl.lit(cells[id_column]), _ID).alias(_ID))
    return cells.unique(_ID, keep="first", maintain_order=True)


def _account(rows: int, with_text: int, distinct: int) -> Note:
    account = f"the log's {rows:,} rows hold {distinct:,} distinct inputs"
    if with_text == rows:
        return Note(account, routine=True)
    return Note(f"{account}, and {rows - with_text:,} row(s) hold none")
