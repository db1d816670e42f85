"""A spreadsheet workbook, as a grid of text cells."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

import fastexcel
import polars as pl

from samecase.errors import InputError, listing, suggest
from samecase.files.grid import ROW, ROWS_SEARCHED, filled, find_header
from samecase.files.text import check_expansion
from samecase.files.values import fold, fold_header
from samecase.spec import TableOptions


def read_workbook(
    data: bytes, path: Path, options: TableOptions, expected: Sequence[str]
) -> tuple[pl.DataFrame, int, str | None]:
    """The cells of the sheet that fits, the header's index, and its name if there are others."""
    try:
        if data.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            check_expansion(path, len(data), sum(member.file_size for member in members))
        book = fastexcel.read_excel(data)
        if not book.sheet_names:
            raise InputError("is a workbook without sheets. Export it again.", place=path)
        cells = _cells(book, sheet := _choose_sheet(book, path, options.sheet, expected))
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise InputError(
            "is not a workbook that can be opened. Remove any password and save it again as "
            "XLSX or CSV.",
            place=path,
        ) from None
    top = cells.head(ROWS_SEARCHED).rows()
    header = options.header_row - 1 if options.header_row else find_header(top, expected)
    if header is None or header >= len(cells):
        raise InputError("has no header row. Put the column names in the first row.", place=path)
    numbered = cells.with_row_index(ROW, offset=1).select(pl.exclude(ROW), ROW)
    return numbered, header, sheet if len(book.sheet_names) > 1 else None


def _cells(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")
    return loaded.to_polars()


def _choose_sheet(
    book: fastexcel.ExcelReader, path: Path, asked: str | None, expected: Sequence[str]
) -> str:
    if asked is not None:
        for name in book.sheet_names:
            if fold(name) == fold(asked):
                return name
        raise InputError(f'has no sheet "{asked}". {suggest(asked, book.sheet_names)}', place=path)
    wanted = {fold_header(name) for name in expected}
    fits = {}
    for name in book.sheet_names:
        rows = [filled(row) for row in _cells(book, name, ROWS_SEARCHED).rows()]
        names = max((len(wanted & set(map(fold_header, row))) for row in rows), default=0)
        fits[name] = (names, sum(map(bool, rows)) > 1)
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and fits[best[0]][1]:
        raise InputError(
            f"the sheets {listing(best)} could each be meant. Name one with the option sheet.",
            place=path,
        )
    return best[0]
