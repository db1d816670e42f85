"""The one reader for tables: CSV, XLSX, JSON Lines, Parquet and data frames."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError, listing, suggest
from samecase.files import values
from samecase.files.delimited import read_delimited
from samecase.files.grid import ROW, cut_table
from samecase.files.json_rows import read_json_rows
from samecase.files.text import MAX_TABLE_BYTES, decode, gunzip, read_bytes
from samecase.spec import TableOptions

MAX_CELLS = 500_000_000
TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json", ".parquet"}
    | {".gz"}
)


@dataclass(frozen=True)
class Table:
    """Cells as they were written. Nothing is typed until a caller says what a column is for."""

    source: str
    cells: pl.DataFrame
    options: TableOptions = field(default_factory=TableOptions)
    notes: Sequence[str] = ()
    point_is_likely: bool = True
    """False where the separator suggests a country that writes 1.234 for a thousand."""
    sheet: str | None = None
    """Its name, if the workbook has others."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.cells.columns if name != ROW]

    def find(self, name: str) -> str | None:
        """The column of that name, whatever its letter case and spacing."""
        alike = [c for c in self.columns if values.fold_header(c) == values.fold_header(name)]
        exact = [column for column in alike if column.strip() == name]
        if len(matches := exact or alike) > 1:
            raise InputError(
                f'{len(matches)} columns are called "{name}". Rename all but one.',
                place=self.source,
            )
        return matches[0] if matches else None

    def column(self, name: str) -> pl.Series:
        if (found := self.find(name)) is None:
            where = f'its sheet "{self.sheet}" ' if self.sheet else ""
            fix = suggest(name, self.columns) + " The option sheet names another." * bool(where)
            raise InputError(f'{where}has no column "{name}". {fix}', place=self.source)
        return self.cells[found]

    def texts(self, name: str) -> pl.Series:
        return values.as_text(self.column(name))

    def labels(self, name: str) -> pl.Series:
        return values.as_labels(self.column(name))

    def spelt(self, name: str, wanted: str) -> str:
        """A label as the column spells it."""
        known = self.labels(name).drop_nulls().unique().sort().to_list()
        for label in known:
            if values.fold(label) == values.fold(wanted):
                return str(label)
        fix = suggest(wanted, known)
        raise InputError(f'column "{name}" never holds "{wanted}". {fix}', place=self.source)

    def meaning(self, name: str, wanted: str) -> list[str]:
        """The column's labels that mean `wanted`, where Y, yes, TRUE and 1 mean the same."""
        known, truth = (
            self.labels(name).drop_nulls().unique().sort().to_list(),
            values.truth_value(wanted),
        )
        alike = [
            x
            for x in known
            if values.fold(x) == values.fold(wanted)
            or (truth is not None and values.truth_value(x) is truth)
        ]
        # A column with nothing but "no" is a result; one with other words is a mistake.
        only_opposites = truth is not None and all(values.truth_value(x) is not None for x in known)
        if not alike and not only_opposites:
            raise InputError(
                f'column "{name}" never holds the favourable value "{wanted}". '
                f"Choose from {listing(known)}.",
                place=self.source,
            )
        return alike

    def numbers(self, name: str, *, whole: bool = False) -> pl.Series:
        """In a column of `whole` numbers, a mark before three digits can only be for thousands."""
        if whole and self.column(name).dtype == pl.String:
            grouped = (
                self.texts(name).str.contains(r"^[1-9]\d{0,2}(?:[.,]\d{3})+$").fill_null(False)
            )
            cells = self.texts(name).zip_with(
                ~grouped, self.texts(name).str.replace_all("[.,]", "")
            )
            return values.as_numbers(cells, self.options.decimal, self._finder(name))
        decimal = self.options.decimal or ("likely point" if self.point_is_likely else None)
        return values.as_numbers(self.column(name), decimal, self._finder(name))

    def times(self, name: str) -> pl.Series:
        return values.as_times(self.column(name), self.options.dates, self._finder(name))

    def place(self, index: int) -> str:
        return f"{self.source}:{self.cells[ROW][index]}"

    def _finder(self, name: str) -> values.PlaceOf:
        return lambda text: self.place(self.texts(name).index_of(text) or 0)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def read_table(
    source: Any, options: TableOptions | None = None, *, expected: Sequence[str] = ()
) -> Table:
    """Read a path or a data frame. The `expected` column names help to find sheet and header."""
    options = options or TableOptions()
    if isinstance(source, str | Path):
        table = _read_file(Path(source), options, expected)
    else:
        table = Table("the data frame", _numbered(_as_polars(source)), options)
    if not len(table):
        raise InputError("has no rows. Check that it is the right file.", place=table.source)
    return table


def _read_file(path: Path, options: TableOptions, expected: Sequence[str]) -> Table:
    # The content decides the format, since exports are often misnamed.
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith(b"\x1f\x8b"):
        data = gunzip(data, path)
    if data.startswith(b"PAR1"):
        return Table(str(path), _numbered(_read_parquet(data, path)), options)
    separator, sheet = ",", None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from samecase.files.workbook import read_workbook

        cells, header, sheet = read_workbook(data, path, options, expected)
    else:
        text = decode(data, path, options.encoding)
        del data
        if text.lstrip().startswith("```"):
            # Pasted from a chat or a wiki. The line breaks stay, so that rows keep their numbers.
            text = re.sub(r"\A(\s*)```\w*|```\s*\Z", r"\1", text)
        named_json = any("json" in suffix.lower() for suffix in path.suffixes)
        if named_json or "".join(text[:200].split()).startswith(('{"', '[{"')):
            return Table(str(path), read_json_rows(text, path), options)
        cells, header, separator = read_delimited(text, path, options, expected)
    body, notes = cut_table(cells, header, str(path))
    return Table(str(path), body, options, notes, separator != ";", sheet)


def _read_parquet(data: bytes, path: Path) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        if scan.select(pl.len()).collect().item() * len(scan.collect_schema()) > MAX_CELLS:
            raise InputError(f"holds over {MAX_CELLS:,} cells. Split it.", place=path)
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("is a damaged Parquet file. Export it again.", place=path) from None


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.LazyFrame):
        return frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame
    if not hasattr(frame, "iloc"):
        raise InputError(f"expected a path or a data frame, not {type(frame).__name__}.")
    # Column by column, because polars' own conversion needs pyarrow.
    if any(frame.index.names):
        frame = frame.reset_index()
    columns = []
    for name, cells in frame.items():
        if cells.dtype.kind in "iuf" and not hasattr(cells.dtype, "numpy_dtype"):
            columns.append(pl.Series(str(name), cells.to_numpy()))
        else:
            pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
            texts = [None if missing else str(cell) for cell, missing in pairs]
            columns.append(pl.Series(str(name), texts, pl.String))
    return pl.DataFrame(columns)


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_row_index(ROW, offset=1)
