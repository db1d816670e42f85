"""CSV and its relatives, as a grid of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from samecase.errors import InputError
from samecase.files.grid import (
    MAX_COLUMNS,
    ROW,
    ROWS_AT_A_TIME,
    ROWS_SEARCHED,
    Grid,
    filled,
    header_index,
    most_names_in_a_row,
)
from samecase.files.text import MAX_TEXT_BYTES, unix_lines
from samecase.spec import TableOptions

_SEPARATORS = ",;\t|"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;]*(?=\n)', re.IGNORECASE)  # Excel's "sep=;"


class _Fit(NamedTuple):
    """How well a separator fits the top of a file. The first field counts most."""

    expected_names: int
    rows_of_one_width: int


def read_delimited(text: str, path: Path, options: TableOptions, expected: Sequence[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    text = unix_lines(text).replace("\0", "")
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    declared = _SEPARATOR_LINE.match(text)
    if declared:
        separator = separator or declared[1]
        # The line break stays, so that rows keep their numbers.
        text = text[declared.end() :]
    if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\n'):
        raise InputError("the separator must be one character, or the word tab.", place=path)

    head = text[:MAX_TEXT_BYTES]
    separator = separator or _find_separator(head, path, expected)
    top = _top_rows(head, separator, path)
    header = header_index(top, len(top), options.header_row, expected, path)
    width = len(top[header])
    if width > MAX_COLUMNS:
        raise InputError(f"has over {MAX_COLUMNS:,} columns. Keep those needed.", place=path)

    cells = _read_regular(text, separator, width) if header == 0 else None
    if cells is None:
        cells = _read_row_by_row(text, separator, width, header, path)
    return Grid(cells, header, separator=separator)


def _top_rows(head: str, separator: str, path: Path) -> list[list[str]]:
    return [row for _, row in islice(_numbered_rows(head, separator, path), ROWS_SEARCHED)]


def _numbered_rows(
    text: str, separator: str, path: Path, *, is_whole_file: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts. Only in a whole file must every quote close."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if is_whole_file and reader.line_num > line and _never_closed(text, row):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a quote opens in this row and never closes. Close it, or double it.",
            place=f"{path}:{line}",
        ) from None


def _never_closed(text: str, row: list[str]) -> bool:
    """The csv module lets an open quote swallow the rest of the file."""
    last = row[-1].replace('"', '""')
    return "\n" in last and text.endswith('"' + last)


def _find_separator(head: str, path: Path, expected: Sequence[str]) -> str:
    fits = {}
    for separator in _SEPARATORS:
        if separator in head:
            fits[separator] = _fit(_top_rows(head, separator, path), expected)
    if not fits:
        return ","
    best, *others = sorted(fits, key=fits.__getitem__, reverse=True)
    if others and fits[others[0]] == fits[best] and fits[best].rows_of_one_width:
        raise InputError(
            f"both {best!r} and {others[0]!r} could separate the columns. "
            "Name one with the option separator.",
            place=path,
        )
    return best


def _fit(rows: list[list[str]], expected: Sequence[str]) -> _Fit:
    widths = Counter(len(row) for row in rows if len(row) > 1 and filled(row))
    return _Fit(most_names_in_a_row(rows, expected), max(widths.values(), default=0))


def _read_regular(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """The quick way, or None if there is anything odd about the quotes or the rows' lengths."""
    has_quotes = '"' in text
    if has_quotes and not _quotes_are_regular(text, separator):
        return None
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        return None
    if cells.width != width:
        return None
    lines: pl.Expr = pl.int_range(1, pl.len() + 1)
    if has_quotes:
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True).fill_null(0))
        lines = (breaks + 1).cum_sum() - breaks
    return cells.with_columns(lines.cast(pl.Int64).alias(ROW))


def _quotes_are_regular(text: str, separator: str) -> bool:
    """Whether every cell is either quoted as a whole or has no quote in it."""
    cell_ends = rf"\n\x{ord(separator):02x}"
    quoted = r'"(?:[^"]|"")*"'
    cell = rf'(?:{quoted}|[^"{cell_ends}]*)'
    # Polars matches in linear time, and Python's re would not.
    return bool(pl.Series([text]).str.contains(rf"\A{cell}(?:[{cell_ends}]{cell})*\z")[0])


def _read_row_by_row(
    text: str, separator: str, width: int, header: int, path: Path
) -> pl.DataFrame:
    schema = dict.fromkeys(map(str, range(width)), pl.String) | {ROW: pl.Int64}
    frames = []
    rows: list[list[str | int]] = []
    for index, (line, row) in enumerate(_numbered_rows(text, separator, path, is_whole_file=True)):
        if len(row) > width and index > header and filled(row[width:]):
            raise InputError(
                f"this row has {len(row)} cells and the header has {width}. Put quotes "
                f"around cells that hold {separator!r}, or check the option separator.",
                place=f"{path}:{line}",
            )
        padding = [""] * (width - len(row))
        rows.append([*row[:width], *padding, line])
        if len(rows) == ROWS_AT_A_TIME:
            frames.append(pl.DataFrame(rows, schema=schema, orient="row"))
            rows = []
    frames.append(pl.DataFrame(rows, schema=schema, orient="row"))
    return pl.concat(frames)
