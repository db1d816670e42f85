"""Finds the table in a grid of cells: below titles, above totals, between empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from samecase.errors import InputError
from samecase.files.notes import Note
from samecase.files.values import fold_header
from samecase.messages import Quoted

HIDDEN = "\0"
"""Starts the names of a reader's own columns, as it can start no header."""
ROW = f"{HIDDEN}row"
"""The column with each row's number in its file."""

MAX_COLUMNS = 2_000
ROWS_SEARCHED = 50
"""The header must be among this many rows at the top."""
ROWS_AT_A_TIME = 50_000
"""Rows held as Python objects before they go into a frame, which takes far less memory."""

_FOOTER_ROWS_SEARCHED = 5
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_RULE = r"^[-=_:+]{3,}$"  # The line under the header of a Markdown table.

Row = Sequence[str | None]


@dataclass(frozen=True)
class Grid:
    """All cells of a delimited file or of a sheet."""

    cells: pl.DataFrame
    """Text columns, and then ROW."""
    header: int
    """The index of the row with the column names."""
    separator: str | None = None
    sheet: str | None = None
    """Its name, if the workbook has others."""


@dataclass(frozen=True)
class _FooterRow:
    number: int
    text: str


def filled(row: Row) -> list[str]:
    """The cells that are not blank."""
    return [cell for cell in row if cell and cell.strip()]


def most_names_in_a_row(rows: Iterable[Row], expected: Sequence[str]) -> int:
    """How many of the expected column names the best of the rows holds."""
    wanted = set(map(fold_header, expected))
    most = 0
    for row in rows:
        most = max(most, len(wanted.intersection(map(fold_header, filled(row)))))
    return most


def header_index(
    top: Sequence[Row], height: int, header_row: int | None, expected: Sequence[str], place: object
) -> int:
    """The index of the header: the row that the user named, or else one of the `top` rows."""
    header = header_row - 1 if header_row else _find_header(top, expected)
    if header is None or header >= height:
        raise InputError("has no header row. Put the column names in the first row.", place=place)
    return header


def _find_header(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The row with the expected names, or else the first full one."""
    widths = [len(filled(row)) for row in rows]
    if not any(widths):
        return None
    rows_of_width = Counter(filter(None, widths))
    usual = max(rows_of_width, key=lambda width: (rows_of_width[width] * width, width))

    names_in = {}
    for index, row in enumerate(rows):
        if widths[index] > usual / 2:
            names_in[index] = most_names_in_a_row([row], expected)
    best = max(names_in, key=names_in.__getitem__)
    names_needed = min(2, len(set(map(fold_header, expected))))
    if expected and names_in[best] >= names_needed:
        return best
    # A line such as "Exported,2026-03-01" is narrower than the header below it.
    return next(index for index, width in enumerate(widths) if width >= usual)


def cut_table(grid: Grid, place: str) -> tuple[pl.DataFrame, list[Note]]:
    """The rows below the header under their names, and notes on the rows that were left out."""
    body = grid.cells.slice(grid.header + 1)
    body = body.with_columns(pl.exclude(ROW).str.strip_chars().replace("", None))
    names = _column_names(grid, body)
    if not names:
        raise InputError("the header row is empty. Check the option header_row.", place=place)
    body = body.select(*names, ROW).filter(_holds_data(names))

    notes = []
    above = grid.cells.drop(ROW).head(grid.header).rows()
    titles = sum(bool(filled(row)) for row in above)
    if titles:
        header_number = grid.cells[ROW][grid.header]
        skipped = f"{titles} row(s) above the header in row {header_number} were skipped"
        notes.append(Note(skipped, routine=True))
    for row in _footer(body, len(names)):
        cell = Quoted(row.text[:40])
        notes.append(Note(f'row {row.number} ("', cell, '") was skipped as a footer'))
        body = body.filter(pl.col(ROW) != row.number)
    return body.rename(names), notes


def _column_names(grid: Grid, body: pl.DataFrame) -> dict[str, str]:
    """For each of the grid's columns that has a name or a value: its name in the table."""
    names: dict[str, str] = {}
    for column, cell in grid.cells.drop(ROW).row(grid.header, named=True).items():
        name = " ".join((cell or "").split())
        if not name and body[column].null_count() == len(body):
            continue
        name = name or f"column {len(names) + 1}"
        # A repeated name is an error only if that column is asked for.
        while name in names.values():
            name += " "
        names[column] = name
    return names


def _holds_data(names: dict[str, str]) -> pl.Expr:
    """False for an empty row, a rule of dashes, and the header over again."""
    cells = pl.col(list(names))
    is_filled = pl.any_horizontal(cells.is_not_null())
    is_layout = pl.all_horizontal(cells.str.contains(_RULE))
    if len(names) > 1:
        is_name = [pl.col(column) == name.strip() for column, name in names.items()]
        is_layout = is_layout | pl.all_horizontal(is_name)
    return is_filled & ~is_layout.fill_null(False)


def _footer(body: pl.DataFrame, width: int) -> list[_FooterRow]:
    """Closing rows that hold a total, or a lone remark set off by an empty row. Last first."""
    footer: list[_FooterRow] = []
    # These count as a footer only if a total or an empty row turns up above them.
    remarks: list[_FooterRow] = []
    last_rows = body.tail(_FOOTER_ROWS_SEARCHED + 1).rows()
    for (*_, number_above), (*cells, number) in reversed(list(pairwise(last_rows))):
        texts = filled(cells)
        is_total = width > 1 and _TOTAL.fullmatch(texts[0])
        is_remark = width > 2 and len(texts) == 1 and " " in texts[0]
        if not is_total and not is_remark:
            break
        remarks.append(_FooterRow(number, texts[0]))
        if is_total or number > number_above + 1:
            footer += remarks
            remarks = []
    return footer
