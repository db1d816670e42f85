"""A spreadsheet workbook, as a grid of text cells."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import fastexcel
import polars as pl
from lxml import etree

from samecase.errors import InputError, listing, suggest
from samecase.files.grid import ROW, ROWS_SEARCHED, Grid, filled, header_index, most_names_in_a_row
from samecase.files.sheet_extent import check_ods_sheets, check_xlsx_sheet
from samecase.files.text import check_expansion
from samecase.files.values import fold
from samecase.spec import TableOptions

# What else the zipfile module and the XML parser raise for a damaged or locked workbook.
_DAMAGE = (zlib.error, EOFError, RuntimeError, etree.XMLSyntaxError)


class _Fit(NamedTuple):
    """How well a sheet fits what the caller expects. The first field counts most."""

    expected_names: int
    has_data: bool


def read_workbook(data: bytes, path: Path, options: TableOptions, expected: Sequence[str]) -> Grid:
    """The sheet that the options name, or else the one that fits."""
    try:
        book = _Workbook(data, path)
        if options.sheet is None:
            sheet = _fitting_sheet(book, path, expected)
        else:
            sheet = _named_sheet(book, path, options.sheet)
        cells = book.cells(sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, *_DAMAGE):
        raise InputError(
            "is not a workbook that can be opened. Remove any password and save it again as "
            "XLSX or CSV.",
            place=path,
        ) from None
    top = cells.head(ROWS_SEARCHED).rows()
    header = header_index(top, len(cells), options.header_row, expected, path)
    numbered = cells.with_row_index(ROW, offset=1).select(pl.exclude(ROW), ROW)
    return Grid(numbered, header, sheet=sheet if len(book.sheet_names) > 1 else None)


class _Workbook:
    """Loads only what is known to fit into memory."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._path = path
        self._xlsx: zipfile.ZipFile | None = None
        self._checked_sheets: set[str] = set()
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            check_expansion(path, len(data), sum(member.file_size for member in archive.infolist()))
            if "content.xml" in archive.namelist():
                check_ods_sheets(archive, path)
            else:
                self._xlsx = archive
        self._reader = fastexcel.read_excel(data)
        self.sheet_names = self._reader.sheet_names
        if not self.sheet_names:
            raise InputError("is a workbook without sheets. Export it again.", place=path)

    def cells(self, sheet: str, rows: int | None = None) -> pl.DataFrame:
        if self._xlsx and sheet not in self._checked_sheets:
            check_xlsx_sheet(self._xlsx, sheet, self._path)
            self._checked_sheets.add(sheet)
        return self._reader.load_sheet(
            sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes="string"
        ).to_polars()


def _named_sheet(book: _Workbook, path: Path, wanted: str) -> str:
    for name in book.sheet_names:
        if fold(name) == fold(wanted):
            return name
    raise InputError(f'has no sheet "{wanted}". {suggest(wanted, book.sheet_names)}', place=path)


def _fitting_sheet(book: _Workbook, path: Path, expected: Sequence[str]) -> str:
    fits = {}
    for name in book.sheet_names:
        rows = list(filter(filled, book.cells(name, ROWS_SEARCHED).rows()))
        fits[name] = _Fit(most_names_in_a_row(rows, expected), has_data=len(rows) > 1)
    best_fit = max(fits.values())
    best = [name for name, fit in fits.items() if fit == best_fit]
    if len(best) > 1 and best_fit.has_data:
        raise InputError(
            f"the sheets {listing(best)} could each be meant. Name one with the option sheet.",
            place=path,
        )
    return best[0]
