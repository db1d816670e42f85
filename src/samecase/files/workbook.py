"""A spreadsheet workbook, as a grid of text cells."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import fastexcel
import polars as pl

from samecase.errors import InputError, listing, suggest
from samecase.files.grid import ROW, ROWS_SEARCHED, Grid, filled, header_index, most_names_in_a_row
from samecase.files.text import check_expansion
from samecase.files.values import fold
from samecase.spec import TableOptions


class _Fit(NamedTuple):
    """How well a sheet fits what the caller expects. The first field counts most."""

    expected_names: int
    has_data: bool


def read_workbook(data: bytes, path: Path, options: TableOptions, expected: Sequence[str]) -> Grid:
    """The sheet that the options name, or else the one that fits."""
    try:
        book = _open(data, path)
        if options.sheet is None:
            sheet = _fitting_sheet(book, path, expected)
        else:
            sheet = _named_sheet(book, path, options.sheet)
        cells = _cells(book, sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise InputError(
            "is not a workbook that can be opened. Remove any password and save it again as "
            "XLSX or CSV.",
            place=path,
        ) from None
    top = cells.head(ROWS_SEARCHED).rows()
    header = header_index(top, len(cells), options.header_row, expected, path)
    numbered = cells.with_row_index(ROW, offset=1).select(pl.exclude(ROW), ROW)
    return Grid(numbered, header, sheet=sheet if len(book.sheet_names) > 1 else None)


def _open(data: bytes, path: Path) -> fastexcel.ExcelReader:
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        check_expansion(path, len(data), sum(member.file_size for member in members))
    book = fastexcel.read_excel(data)
    if not book.sheet_names:
        raise InputError("is a workbook without sheets. Export it again.", place=path)
    return book


def _cells(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes="string")
    return loaded.to_polars()


def _named_sheet(book: fastexcel.ExcelReader, path: Path, wanted: str) -> str:
    for name in book.sheet_names:
        if fold(name) == fold(wanted):
            return name
    raise InputError(f'has no sheet "{wanted}". {suggest(wanted, book.sheet_names)}', place=path)


def _fitting_sheet(book: fastexcel.ExcelReader, path: Path, expected: Sequence[str]) -> str:
    fits = {}
    for name in book.sheet_names:
        rows = list(filter(filled, _cells(book, name, ROWS_SEARCHED).rows()))
        fits[name] = _Fit(most_names_in_a_row(rows, expected), has_data=len(rows) > 1)
    best_fit = max(fits.values())
    best = [name for name, fit in fits.items() if fit == best_fit]
    if len(best) > 1 and best_fit.has_data:
        raise InputError(
            f"the sheets {listing(best)} could each be meant. Name one with the option sheet.",
            place=path,
        )
    return best[0]
