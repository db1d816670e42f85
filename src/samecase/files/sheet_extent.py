"""Refuses a sheet with a stray cell far from the others, before it is loaded.

The workbook library holds every cell from A1 to the last one, empty or not, and it aborts the
whole process if it cannot have the memory.
"""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lxml import etree

from samecase.errors import InputError

ALWAYS_ALLOWED_CELLS = 20_000_000
MOST_CELLS_FOR_EACH_FILLED = 20

_CHUNK = 1 << 20
# A cell that only has a format is written <c r="A1" s="2"/>, and takes no memory.
_FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^>]*(?<!/)>""")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class _Extent:
    rows: int = 0
    columns: int = 0
    filled: int = 0
    """How many cells are written out."""

    def check(self, sheet: str, path: Path) -> None:
        allowed = max(ALWAYS_ALLOWED_CELLS, MOST_CELLS_FOR_EACH_FILLED * self.filled)
        if self.rows * self.columns > allowed:
            raise InputError(
                f'the sheet "{sheet}" has {self.filled:,} filled cells, yet reaches to '
                f"{_column_letters(self.columns)}{self.rows}. Delete the stray cells outside the "
                "table, or copy the table into a new workbook.",
                place=path,
            )


def check_xlsx_sheet(archive: zipfile.ZipFile, sheet: str, path: Path) -> None:
    for member in _members_of_sheet(archive, sheet):
        with archive.open(member) as content:
            _xlsx_extent(content).check(sheet, path)


def _members_of_sheet(archive: zipfile.ZipFile, sheet: str) -> list[str]:
    """The member that holds the sheet. In a workbook laid out otherwise, all that might."""
    members = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    index, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {index, links}.issubset(archive.namelist()):
        return members
    parser = etree.XMLParser(resolve_entities=False)
    targets = {}
    for link in etree.fromstring(archive.read(links), parser).iter("{*}Relationship"):
        targets[link.get("Id")] = "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/")
    for entry in etree.fromstring(archive.read(index), parser).iter("{*}sheet"):
        for key, link_id in entry.items():
            is_its_link = entry.get("name") == sheet and key.endswith("}id")
            if is_its_link and targets.get(link_id) in members:
                return [targets[link_id]]
    return members


def _xlsx_extent(content: IO[bytes]) -> _Extent:
    extent, waiting = _Extent(), b""
    while chunk := content.read(_CHUNK):
        whole_tags, closing, waiting = (waiting[-_CHUNK:] + chunk).rpartition(b">")
        cells = _FILLED_CELL.findall(whole_tags + closing)
        if cells:
            letters, rows = map(set, zip(*cells, strict=True))
            extent.filled += len(cells)
            extent.rows = max(extent.rows, *map(int, rows))
            extent.columns = max(extent.columns, *map(_column_number, letters))
    return extent


def check_ods_sheets(archive: zipfile.ZipFile, path: Path) -> None:
    """All of them, since the library loads them all when it opens the file."""
    extent, row = _Extent(), 0
    tags = (_ODS_TABLE + "table-row", _ODS_TABLE + "table")
    with archive.open("content.xml") as content:
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == _ODS_TABLE + "table":
                extent.check(element.get(_ODS_TABLE + "name", ""), path)
                extent, row = _Extent(), 0
                continue
            row += _repeats(element.get(_ODS_TABLE + "number-rows-repeated", ""))
            column = 0
            for cell in element:
                column += _repeats(cell.get(_ODS_TABLE + "number-columns-repeated", ""))
                if cell.get(_ODS_VALUE_TYPE):
                    extent = _Extent(row, max(extent.columns, column), extent.filled + 1)
            element.clear()


def _repeats(attribute: str) -> int:
    return int(attribute[:18]) if attribute.isdecimal() else 1


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _column_letters(number: int) -> str:
    letters = ""
    while number:
        number, last = divmod(number - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters
