"""Stray cells and repeated columns."""

import zipfile

import pandas as pd
import pytest
import xlsxwriter

from samecase import InputError
from samecase.files.table import read_table
from samecase.spec import TableOptions

ODS = """<o:document-content xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><table:table table:name="People">
<table:table-row table:number-rows-repeated="899999"><table:table-cell/></table:table-row>
<table:table-row><table:table-cell table:number-columns-repeated="701"/>
<table:table-cell o:value-type="float" o:value="1"/></table:table-row>
</table:table></o:document-content>"""


def test_a_stray_cell_is_refused_only_in_the_sheet_that_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name in ("Stray", "Formatted"):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", ["id", "a", "b"])
            sheet.write("WWW2000", "x" if name == "Stray" else None, book.add_format({"bold": 1}))
    with pytest.raises(InputError, match='"Stray" has 4 filled cells, yet reaches to WWW2000'):
        read_table(tmp_path / "book.xlsx")
    assert len(read_table(tmp_path / "book.xlsx", TableOptions(sheet="Formatted"))) == 2


def test_a_stray_cell_in_an_open_document(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("content.xml", ODS)
    with pytest.raises(InputError, match=r'"People".*reaches to ZZ900000'):
        read_table(tmp_path / "book.ods")


def test_columns_of_one_name_are_one_if_they_agree(tmp_path):
    (tmp_path / "t.csv").write_text("id,Race,ID,race\n1,A,1,A\n2,B,2,C\n")
    table = read_table(tmp_path / "t.csv")
    assert table.texts("Id").to_list() == ["1", "2"]
    with pytest.raises(InputError, match=r't.csv:3: 2 columns are called "RACE"'):
        table.texts("RACE")
    frame = pd.DataFrame([[1, 1]], columns=["id", "id"])
    assert read_table(frame).texts("id").to_list() == ["1"]
