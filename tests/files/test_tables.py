import csv
import gzip
import io
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from samecase import InputError
from samecase.files.table import read_table
from samecase.files.writing import write_table
from samecase.messages import without_quotes
from samecase.spec import TableOptions

CLEAN = "id,name,group,score\n007,Muñoz,NA,7.5\n8,Ray,EU,6\n9,Day,NA,\n"
ROWS = [("007", "Muñoz", "NA", 7.5), ("8", "Ray", "EU", 6.0), ("9", "Day", "NA", None)]
EXPECTED = ["id", "score"]


def rows_of(source, **options):
    table = read_table(source, TableOptions(**options), expected=EXPECTED)
    columns = table.texts("id"), table.texts("name"), table.labels("group"), table.numbers("score")
    return list(zip(*columns, strict=True))


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "pipes": CLEAN.replace(",", "|"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Applicants, spring\nExported,2026-03-01\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n8", "\n\n,,,\n8") + "\n\n",
    "spaces and letter case": CLEAN.replace(",", " , ")
    .replace("score", "SCORE")
    .replace("Day , NA", "Day , na"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "total": CLEAN + "Total,,,13.5\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": "\n".join(
        json.dumps(dict(zip(("id", "name", "group", "score"), r, strict=True))) for r in ROWS
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, way):
    assert rows_of(saved(tmp_path, SAVED_AS[way])) == ROWS


def test_notes_say_whether_they_are_routine_and_keep_cells_apart(tmp_path):
    content = f"Applicants\n{CLEAN}\nAnn Lee ranked above the header,,,\n"
    title, footer = read_table(saved(tmp_path, content), expected=EXPECTED).notes
    assert title.routine and not footer.routine
    assert footer == 'row 7 ("Ann Lee ranked above the header") was skipped as a footer'
    assert title.in_file("lee.csv").routine
    assert without_quotes(footer.in_file("lee.csv")) == (
        '[left out]: row 7 ("[left out]") was skipped as a footer'
    )


def test_ids_keep_their_letter_case_and_labels_do_not(tmp_path):
    table = read_table(saved(tmp_path, "id\n0gAb\n0gAb\n0gAB\n7\n7\n7.0\n"))
    assert table.ids("id").to_list() == ["0gAb", "0gAb", "0gAB", "7", "7", "7"]
    assert table.labels("id").to_list() == ["0gAb", "0gAb", "0gAb", "7", "7", "7"]


def test_parquet_and_frames(tmp_path):
    frame = pl.DataFrame(ROWS, schema=["id", "name", "group", "score"], orient="row")
    frame.write_parquet(tmp_path / "t.parquet")
    for source in (
        tmp_path / "t.parquet",
        frame,
        frame.lazy(),
        pd.DataFrame(frame.to_dict(as_series=False)),
    ):
        assert rows_of(source) == ROWS


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def test_the_sheet_that_fits_is_found_and_two_that_fit_are_refused(tmp_path):
    data = [["Applicants"], [], ["ID", "Name", "Group", "Score"], *ROWS]
    assert (
        rows_of(workbook(tmp_path / "a.xlsx", {"Notes": [["Read"], ["me"]], "Data": data})) == ROWS
    )
    both = workbook(tmp_path / "b.xlsx", {"May": data[:4], "June": data})
    with pytest.raises(InputError, match=r'"May", "June".*option sheet'):
        rows_of(both)
    assert rows_of(both, sheet="june") == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("7.5", '"1,234"'), r"t.csv:2: .*option decimal"),
        (CLEAN.replace(",6", ',"6,5"'), r"t.csv:3: .*both decimal commas"),
        (CLEAN.replace("Ray", '"Ray'), "t.csv:3: a quote opens"),
        (CLEAN.replace("Ray", "Ray, Jr"), "t.csv:3: this row has 5 cells"),
        (CLEAN.replace("score", "scroe"), r'no column "score". Did you mean "scroe"\?'),
        (CLEAN.replace("name", "score"), "no column|2 columns"),
        (CLEAN.replace("Muñoz", "Иванов").encode("cp1251"), "option encoding"),
        ('{"id": 1}\n{"id": ', "t.csv:2: not valid JSON"),
        (b"PAR1 broken", "damaged Parquet"),
        (b"PK\x03\x04 broken", "not a workbook"),
        ("", "no header row"),
        ("id,score\n", "no rows"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_an_ambiguous_or_broken_file_gets_the_cause_and_the_fix(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        rows_of(saved(tmp_path, content))


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-31",
        "31/03/2026",
        "3/31/26",
        "31.03.2026",
        "31 Mar 2026",
        "March 31st, 2026",
        "46112",
        "2026-03-31T02:00:00+02:00",
    ],
)
def test_date_spellings(tmp_path, spelling):
    table = read_table(saved(tmp_path, f'id,when\n1,"{spelling}"'))
    assert table.times("when").to_list() == [datetime(2026, 3, 31, tzinfo=UTC)]


def test_a_date_that_reads_both_ways_needs_the_option(tmp_path):
    path = saved(tmp_path, "id,when\n1,01/02/2026")
    with pytest.raises(InputError, match=r"t.csv:2: .*dates to dmy or mdy"):
        read_table(path).times("when")
    assert read_table(path, TableOptions(dates="dmy")).times("when")[0].month == 2


def test_a_file_that_expands_too_far_is_refused(tmp_path):
    filler = b"0" * (65 << 20)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", filler)
    for path in (tmp_path / "t.xlsx", saved(tmp_path, gzip.compress(filler), "t.csv.gz")):
        with pytest.raises(InputError, match="expands to more than 64 MB"):
            read_table(path)


CELLS = st.text("ab1é ,;\t|\"'\n", max_size=8).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_comes_back(tmp_path, rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([EXPECTED, *rows])
    table = read_table(saved(tmp_path, text.getvalue().encode(encoding)), expected=EXPECTED)
    assert list(zip(table.texts("id"), table.texts("score"), strict=True)) == rows


@given(st.binary(max_size=40) | st.text('{}[]",;:\n\r\\a1', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(tmp_path, content):
    try:
        assert len(read_table(saved(tmp_path, content))) > 0
    except InputError as error:
        assert "t.csv" in str(error)


def test_written_text_cannot_run_as_a_formula(tmp_path):
    write_table(tmp_path / "out.csv", pl.DataFrame({"=a": ["=1+1", " @x", "-3", "fine"]}))
    assert (tmp_path / "out.csv").read_text().split("\n") == [
        "'=a",
        "'=1+1",
        "' @x",
        "-3",
        "fine",
        "",
    ]
