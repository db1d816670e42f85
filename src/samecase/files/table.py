"""The one reader for tables: CSV, XLSX, JSON Lines, Parquet and data frames."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError, listing, suggest
from samecase.files.dates import as_times
from samecase.files.delimited import read_delimited
from samecase.files.frames import read_frame, read_parquet
from samecase.files.grid import HIDDEN, ROW, cut_table
from samecase.files.json_rows import read_json_rows
from samecase.files.nested import nested_column
from samecase.files.notes import Note
from samecase.files.numbers import as_numbers, without_thousands_marks
from samecase.files.streams import opening_of, text_chunks
from samecase.files.text import (
    GZIP_SIGNATURE,
    MAX_TABLE_BYTES,
    MEGABYTE,
    decode,
    gunzip,
    read_bytes,
    unix_lines,
)
from samecase.files.values import (
    PlaceOf,
    as_ids,
    as_labels,
    as_text,
    fold,
    fold_header,
    truth_value,
)
from samecase.spec import TableOptions

TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json", ".parquet"}
    | {".gz"}
)

LARGEST_JSON_READ_WHOLE = 64 * MEGABYTE
"""Only a file that is read whole can be told to be Windows-1252."""

_PARQUET_SIGNATURE = b"PAR1"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX and ODS; XLS
_CODE_FENCE = re.compile(r"\A(\s*)```\w*|```\s*\Z")


@dataclass(frozen=True)
class Table:
    """Cells as they were written. Nothing is typed until a caller says what a column is for."""

    source: str
    cells: pl.DataFrame
    options: TableOptions = field(default_factory=TableOptions)
    notes: Sequence[Note] = ()
    point_is_likely: bool = True
    """False where the separator suggests a country that writes 1.234 for a thousand."""
    sheet: str | None = None
    """Its name, if the workbook has others."""
    is_typed: bool = False
    """Its columns have the types that a Parquet file gave them."""
    _nested: dict[str, pl.Series | None] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.cells.columns if not name.startswith(HIDDEN)]

    def find(self, name: str) -> str | None:
        """The column of that name, whatever its letter case and spacing."""
        folded = fold_header(name)
        alike = [column for column in self.columns if fold_header(column) == folded]
        exact = [column for column in alike if column.strip() == name]
        matches = exact or alike
        for other in matches[1:]:
            differs = as_text(self.cells[other]).ne_missing(as_text(self.cells[matches[0]]))
            if differs.any():
                raise InputError(
                    f'{len(matches)} columns are called "{name}", and they differ in this row. '
                    "Rename all but one.",
                    place=self.place(differs.arg_true()[0]),
                )
        return matches[0] if matches else None

    def has(self, name: str) -> bool:
        """Whether there is such a column, or such a path into a nested one."""
        return self._at_path(name) is not None

    def column(self, name: str) -> pl.Series:
        """By its name, or by a path such as `choices[0].text` into a nested column."""
        found = self._at_path(name)
        if found is not None:
            return found
        problem = f'has no column "{name}". {suggest(name, self.columns)}'
        if self.sheet:
            problem = f'its sheet "{self.sheet}" {problem} The option sheet names another.'
        raise InputError(problem, place=self.source)

    def texts(self, name: str) -> pl.Series:
        """Stripped text, with empty cells as null."""
        return as_text(self.column(name))

    def labels(self, name: str) -> pl.Series:
        """For groups and other categories, where "Black" and "black" are one."""
        return as_labels(self.column(name))

    def ids(self, name: str) -> pl.Series:
        """For what identifies a case or a list, where "0gAb" and "0gAB" are two."""
        return as_ids(self.column(name))

    def numbers(self, name: str, *, whole: bool = False) -> pl.Series:
        """In a column of `whole` numbers, 1.234 and 1,234 are both over a thousand."""
        cells = self.column(name)
        point_is_likely = self.point_is_likely
        if whole and cells.dtype == pl.String:
            cells = without_thousands_marks(as_text(cells))
            point_is_likely = False
        place_of = self._place_of(name)
        return as_numbers(cells, self.options.decimal, place_of, point_is_likely=point_is_likely)

    def times(self, name: str) -> pl.Series:
        return as_times(self.column(name), self.options.dates, self._place_of(name))

    def spelt(self, name: str, wanted: str) -> str:
        """A label as the column spells it."""
        known = self._distinct_labels(name)
        for label in known:
            if fold(label) == fold(wanted):
                return label
        fix = suggest(wanted, known)
        raise InputError(f'column "{name}" never holds "{wanted}". {fix}', place=self.source)

    def meaning(self, name: str, wanted: str) -> list[str]:
        """The column's labels that mean `wanted`, where Y, yes, TRUE and 1 mean the same."""
        known = self._distinct_labels(name)
        truth = truth_value(wanted)
        if truth is None:
            alike = [label for label in known if fold(label) == fold(wanted)]
        else:
            alike = [label for label in known if truth_value(label) is truth]
        # A column with nothing but "no" is a result; one with other words is a mistake.
        is_yes_or_no = truth is not None and None not in map(truth_value, known)
        if not alike and not is_yes_or_no:
            raise InputError(
                f'column "{name}" never holds the favourable value "{wanted}". '
                f"Choose from {listing(known)}.",
                place=self.source,
            )
        return alike

    def place(self, index: int) -> str:
        """The file and line of a row, for an error."""
        return f"{self.source}:{self.cells[ROW][index]}"

    def check_has_rows(self) -> None:
        if not len(self):
            raise InputError("has no rows. Check that it is the right file.", place=self.source)

    def _named(self, name: str) -> pl.Series | None:
        found = self.find(name)
        return None if found is None else self.cells[found]

    def _at_path(self, path: str) -> pl.Series | None:
        column = self._named(path)
        if column is not None:
            return column
        if path not in self._nested:
            self._nested[path] = nested_column(path, self._named)
        return self._nested[path]

    def _distinct_labels(self, name: str) -> list[str]:
        return self.labels(name).drop_nulls().unique().sort().to_list()

    def _place_of(self, name: str) -> PlaceOf:
        return lambda text: self.place(self.texts(name).index_of(text) or 0)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def read_table(
    source: Any, options: TableOptions | None = None, *, expected: Sequence[str] = ()
) -> Table:
    """Reads a path or a data frame. The `expected` column names help to find sheet and header."""
    options = options or TableOptions()
    if isinstance(source, str | Path):
        table = _read_file(Path(source), options, expected)
    else:
        table = Table("the data frame", read_frame(source), options)
    table.check_has_rows()
    return table


def _read_file(path: Path, options: TableOptions, expected: Sequence[str]) -> Table:
    is_large = path.is_file() and path.stat().st_size > LARGEST_JSON_READ_WHOLE
    if is_large and _opens_as_json(opening_of(path)):
        chunks = text_chunks(path, options.encoding)
    else:
        content = json_text_or_table(path, options, expected)
        if isinstance(content, Table):
            return content
        chunks = iter([unix_lines(content)])
    cells, notes = read_json_rows(chunks, path, expected, options.sheet)
    return Table(str(path), cells, options, notes)


def json_text_or_table(path: Path, options: TableOptions, expected: Sequence[str]) -> str | Table:
    """The content decides the format, since exports are often misnamed."""
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith(GZIP_SIGNATURE):
        data = gunzip(data, path)
    if data.startswith(_PARQUET_SIGNATURE):
        return Table(str(path), read_parquet(data, path), options, is_typed=True)
    if data.startswith(_WORKBOOK_SIGNATURES):
        from samecase.files.workbook import read_workbook

        grid = read_workbook(data, path, options, expected)
    else:
        text = _without_code_fence(decode(data, path, options.encoding))
        del data  # A large table is then held twice while it is parsed, and not three times.
        if _is_json(text, path):
            return text
        grid = read_delimited(text, path, options, expected)
    cells, notes = cut_table(grid, str(path))
    point_is_likely = grid.separator != ";"
    return Table(str(path), cells, options, notes, point_is_likely, grid.sheet)


def _without_code_fence(text: str) -> str:
    """For a table pasted from a chat or a wiki. Line breaks stay, so rows keep their numbers."""
    if text.lstrip().startswith("```"):
        return _CODE_FENCE.sub(r"\1", text)
    return text


def _is_json(text: str, path: Path) -> bool:
    return "json" in "".join(path.suffixes).lower() or _opens_as_json(text)


def _opens_as_json(text: str) -> bool:
    opening = "".join(text[:200].split())
    return opening.startswith(('{"', '[{"'))
