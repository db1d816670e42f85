"""The public summary as a Word file, which people can edit before they publish it."""

import io
from collections.abc import Sequence

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt
from docx.table import Table as WordTable

from samecase.impact.summary import METHOD, TITLE, ImpactSummary
from samecase.report.tables import Table
from samecase.report.wording import printable

# US Letter on its side, in inches.
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = 11, 8.5, 0.5
# In letters.
_CELL_PADDING, _WIDEST_COLUMN = 3, 24


def as_docx(summary: ImpactSummary) -> bytes:
    document = _blank_document()
    document.add_heading(TITLE, 0)
    document.add_heading(summary.headline, 1)
    for statement in summary.statements:
        document.add_paragraph(printable(statement), "List Bullet")
    document.add_heading("What was tested", 2)
    for key, value in summary.facts.items():
        document.add_paragraph(printable(f"{key}: {value}"))
    for table in summary.tables:
        _add_table(document, table)
    document.add_paragraph(METHOD)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank_document() -> Document:
    document = docx.Document()
    # The library would otherwise name itself in both.
    document.core_properties.author = ""
    document.core_properties.comments = ""
    page = document.sections[0]
    page.orientation = WD_ORIENT.LANDSCAPE
    page.page_width, page.page_height = Inches(_PAGE_WIDTH), Inches(_PAGE_HEIGHT)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(_MARGIN)
    font = document.styles["Normal"].font
    font.size, font.name = Pt(10), "Calibri"
    return document


def _add_table(document: Document, table: Table) -> None:
    document.add_heading(printable(table.caption), 2)
    grid = document.add_table(0, len(table.columns), "Light List")
    grid.autofit = False
    letters = _letters_per_column(table)
    for column, own_letters in zip(grid.columns, letters, strict=True):
        column.width = Inches((_PAGE_WIDTH - 2 * _MARGIN) * (own_letters / sum(letters)))
    _add_row(grid, table.columns, table.label_columns, is_header=True)
    for row in table.rows:
        _add_row(grid, row, table.label_columns, is_header=False)
    document.add_paragraph(printable(" ".join(table.notes)))


def _add_row(grid: WordTable, texts: Sequence[str], label_columns: int, *, is_header: bool) -> None:
    row = grid.add_row()  # type: ignore[no-untyped-call]
    # A row stays on one page, and the header is repeated on each. python-docx has no call for that.
    properties = row._tr.get_or_add_trPr()
    properties.append(OxmlElement("w:cantSplit"))
    if is_header:
        properties.append(OxmlElement("w:tblHeader"))
    for number, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
        (paragraph,) = cell.paragraphs
        paragraph.add_run(printable(text)).font.size = Pt(8)
        paragraph.paragraph_format.keep_with_next = is_header
        if number >= label_columns:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _letters_per_column(table: Table) -> list[int]:
    """A heading may wrap between words, and a long label anywhere, but a figure should not."""
    letters = []
    for number, heading in enumerate(table.columns):
        unbroken = heading.split() + [row[number] for row in table.rows]
        letters.append(_CELL_PADDING + min(_WIDEST_COLUMN, max(map(len, unbroken))))
    return letters
