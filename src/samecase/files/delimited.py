"""CSV and its relatives, as a grid of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from samecase.errors import InputError
from samecase.files.grid import ROW, ROWS_SEARCHED, filled, find_header
from samecase.files.text import MAX_TEXT_BYTES, unix_lines
from samecase.files.values import fold_header
from samecase.spec import TableOptions

MAX_COLUMNS = 2_000
_SEPARATORS = ",;\t|"
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


def read_delimited(
    text: str, path: Path, options: TableOptions, expected: Sequence[str]
) -> tuple[pl.DataFrame, int, str]:
    """The cells with their row numbers, the index of the header among them, and the separator."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    text = unix_lines(text).replace("\0", "")
    separator = _SPELT_OUT.get(options.separator or "", options.separator)
    if declared := re.match(r'"?sep=(.)"?[,;]*\n', text, re.IGNORECASE):
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if separator and (len(separator) != 1 or not separator.isascii() or separator in '"\n'):
        raise InputError("the separator must be one character, or the word tab.", place=path)
    head = text[:MAX_TEXT_BYTES]
    separator = separator or _find_separator(head, path, expected)
    top = [row for _, row in islice(_rows(head, separator, path), ROWS_SEARCHED)]
    header = options.header_row - 1 if options.header_row else find_header(top, expected)
    if header is None or header >= len(top):
        raise InputError("has no header row. Put the column names in the first row.", place=path)
    width = len(top[header])
    if width > MAX_COLUMNS:
        raise InputError(f"has over {MAX_COLUMNS:,} columns. Keep those needed.", place=path)
    cells = _read_regular(text, separator, width) if header == 0 else None
    if cells is None:
        cells = _read_row_by_row(text, separator, width, header, path)
    return cells, header, separator


def _rows(
    text: str, separator: str, path: Path, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if strict and reader.line_num > line and _never_closed(text, row):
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
    wanted = {fold_header(name) for name in expected}

    def evidence(separator: str) -> tuple[int, int]:
        """Expected names found, then rows with one same width above one."""
        rows = [row for _, row in islice(_rows(head, separator, path), ROWS_SEARCHED)]
        names = max((len(wanted & set(map(fold_header, row))) for row in rows), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1 and filled(row))
        return names, max(widths.values(), default=0)

    scores = {separator: evidence(separator) for separator in _SEPARATORS if separator in head}
    ranked = sorted(scores, key=lambda separator: scores[separator], reverse=True)
    if len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]] and scores[ranked[0]][1]:
        raise InputError(
            f"both {ranked[0]!r} and {ranked[1]!r} could separate the columns. "
            "Name one with the option separator.",
            place=path,
        )
    return ranked[0] if ranked else ","


def _read_regular(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """The quick way, for a file with nothing odd about its quotes or its row lengths."""
    if '"' in text:
        cell = rf'(?:"(?:[^"]|"")*"|[^"\n\x{ord(separator):02x}]*)'
        regular = rf"\A{cell}(?:[\n\x{ord(separator):02x}]{cell})*\z"
        if not pl.Series([text]).str.contains(regular)[0]:
            return None
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        return None
    if cells.width != width:
        return None
    breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True).fill_null(0))
    lines = (breaks + 1).cum_sum() - breaks if '"' in text else pl.int_range(1, pl.len() + 1)
    return cells.with_columns(lines.cast(pl.Int64).alias(ROW))


def _read_row_by_row(
    text: str, separator: str, width: int, header: int, path: Path
) -> pl.DataFrame:
    schema = {str(index): pl.String for index in range(width)} | {ROW: pl.Int64}

    def even_rows() -> Iterator[list[str | int]]:
        for index, (line, row) in enumerate(_rows(text, separator, path, strict=True)):
            if len(row) > width and index > header and filled(row[width:]):
                raise InputError(
                    f"this row has {len(row)} cells and the header has {width}. Put quotes "
                    f"around cells that hold {separator!r}, or check the option separator.",
                    place=f"{path}:{line}",
                )
            yield [*row[:width], *[""] * (width - len(row)), line]

    rows = even_rows()
    chunks = iter(lambda: list(islice(rows, 50_000)), [])
    return pl.concat(pl.DataFrame(chunk, schema=schema, orient="row") for chunk in chunks)
