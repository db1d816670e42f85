"""Finding the table in a grid of cells: below titles, above totals, between empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from samecase.errors import InputError
from samecase.files.values import fold_header

ROW = "\0row"
"""Holds each row's number in its file, under a name that no header can have."""

ROWS_SEARCHED = 50
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)

Row = Sequence[str | None]


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and cell.strip()]


def find_header(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The index of the header: the row with the expected names, or else the first full one."""
    wanted = {fold_header(name) for name in expected}
    widths = [len(filled(row)) for row in rows]
    if not any(widths):
        return None
    counts = Counter(width for width in widths if width)
    usual = max(counts, key=lambda width: (counts[width] * width, width))
    wide = [index for index, width in enumerate(widths) if width > usual / 2]
    hits = {index: len(wanted & set(map(fold_header, filled(rows[index])))) for index in wide}
    best = max(wide, key=lambda index: (hits[index], -index))
    if hits[best] >= min(2, len(wanted)) > 0:
        return best
    # A line such as "Exported,2026-03-01" is narrower than the header below it.
    return next(index for index in wide if widths[index] >= usual)


def cut_table(cells: pl.DataFrame, header: int, place: str) -> tuple[pl.DataFrame, list[str]]:
    """The rows below the header under their names, and notes on the rows that were left out.

    `cells` holds text columns and ROW.
    """
    names = cells.drop(ROW).row(header)
    first_line = cells[ROW][header]
    body = cells.slice(header + 1).with_columns(pl.exclude(ROW).str.strip_chars().replace("", None))
    columns: dict[str, str] = {}
    for raw, name in zip(cells.drop(ROW).columns, names, strict=True):
        name = " ".join((name or "").split())
        if name or body[raw].null_count() < len(body):
            name = name or f"column {len(columns) + 1}"
            # A repeated name is an error only if that column is asked for.
            while name in columns.values():
                name += " "
            columns[raw] = name
    body = body.select(*columns, ROW)
    if not columns:
        raise InputError("the header row is empty. Check the option header_row.", place=place)

    values = [pl.col(raw) for raw in columns]
    width = pl.sum_horizontal(value.is_not_null() for value in values)
    ruler = pl.all_horizontal(value.str.contains(r"^[-=_:+]{3,}$") for value in values)
    header_again = pl.all_horizontal(
        (pl.col(raw) == name.strip()) for raw, name in columns.items()
    ) & (len(columns) > 1)
    body = body.filter((width > 0) & ~(ruler | header_again).fill_null(False))

    notes = []
    if titles := sum(bool(filled(row)) for row in cells.drop(ROW).head(header).rows()):
        notes.append(f"{titles} row(s) above the header in row {first_line} were skipped")
    for number, text in _footer(body, len(columns)):
        notes.append(f'row {number} ("{text[:40]}") was skipped as a footer')
        body = body.filter(pl.col(ROW) != number)
    return body.rename(columns), notes


def _footer(body: pl.DataFrame, width: int) -> list[tuple[int, str]]:
    """Closing rows that hold a total, or a lone remark set off by an empty row."""
    footer: list[tuple[int, str]] = []
    remarks: list[tuple[int, str]] = []
    tail = body.tail(6).rows()
    for above, (*cells, number) in reversed(list(pairwise(tail))):
        texts = filled(cells)
        if width > 1 and _TOTAL.fullmatch(texts[0]):
            footer += [*remarks, (number, texts[0])]
            remarks = []
        elif width > 2 and len(texts) == 1 and " " in texts[0]:
            remarks.append((number, texts[0]))
            if number > above[-1] + 1:
                footer += remarks
                remarks = []
        else:
            break
    return footer
