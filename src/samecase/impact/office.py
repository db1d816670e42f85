"""An audit as files that people edit: a Word summary and an Excel workpaper."""

import io
import itertools
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from samecase.impact.paper import Paper
from samecase.report.tables import Table
from samecase.report.wording import printable

_MOST_SHEET_ROWS = 1_048_576


def as_docx(paper: Paper, method: str) -> bytes:
    import docx
    from docx.enum.section import WD_ORIENT
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Inches, Pt

    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "", ""
    page = document.sections[0]
    page.orientation = WD_ORIENT.LANDSCAPE
    page.page_width, page.page_height = Inches(11), Inches(8.5)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(0.5)
    document.styles["Normal"].font.size, document.styles["Normal"].font.name = Pt(10), "Calibri"
    document.add_heading(printable(paper.title), 0)
    document.add_heading(paper.headline, 1)
    for line in paper.statements:
        document.add_paragraph(printable(line), "List Bullet")
    document.add_heading("What was tested", 2)
    for key, value in paper.facts.items():
        document.add_paragraph(printable(f"{key}: {value}"))
    for table in paper.tables:
        document.add_heading(printable(table.caption), 2)
        grid = document.add_table(0, len(table.columns), "Light List")
        grid.autofit = False
        for column, share in zip(grid.columns, _shares_of_width(table), strict=True):
            column.width = Inches(10 * share)
        for index, row in enumerate((table.columns, *table.rows)):
            added = grid.add_row()
            # A row stays on one page, and the first is repeated on each.
            for setting in ("w:cantSplit", *(() if index else ["w:tblHeader"])):
                added._tr.get_or_add_trPr().append(OxmlElement(setting))
            for number, (cell, text) in enumerate(zip(added.cells, row, strict=True)):
                (paragraph,) = cell.paragraphs
                paragraph.add_run(printable(text)).font.size = Pt(8)
                paragraph.paragraph_format.keep_with_next = not index
                if number >= table.label_columns:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        document.add_paragraph(printable(" ".join(table.notes)))
    document.add_paragraph(method)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _shares_of_width(table: Table) -> list[float]:
    """A heading may wrap between words, and a long label anywhere, but a figure should not."""
    letters = [
        3 + min(24, max(map(len, [*heading.split(), *(row[number] for row in table.rows)])))
        for number, heading in enumerate(table.columns)
    ]
    return [each / sum(letters) for each in letters]


def as_xlsx(sheets: Mapping[str, Iterable[Sequence[Any]]]) -> bytes:
    """The first row of each sheet is its header. Text stays text, whatever it begins with."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        # A fixed date, so that a rerun gives the same file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, 30, 20)
            for number, row in enumerate(itertools.islice(rows, _MOST_SHEET_ROWS)):
                for column, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(number, column, cell, None if number else bold)
    return file.getvalue()
