"""A short, seeded round of scripts/fuzz.py, and the kinds of fault that longer ones have found."""

import re
from zipfile import ZipFile

import polars as pl
import pytest

from samecase import InputError
from samecase.answers import read_answer
from samecase.files.table import read_table
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply
from scripts import fuzz


@pytest.mark.parametrize(("target", "inputs"), [(fuzz.replies, 3000), (fuzz.tables, 100)])
def test_mutated_input_never_crashes(target, inputs):
    found, _ = fuzz.faults(target, lambda count: count < inputs)
    assert found.keys() <= {"slow"}


@pytest.mark.parametrize("cell", ["31/03/20٣", "611e18", "0000-01-01"])
def test_an_impossible_date_is_refused(tmp_path, cell):
    usual = "46112" if "e" in cell else "31/03/2026"
    (tmp_path / "t.csv").write_text(f"when\n{usual}\n{usual}\n{cell}", "utf-8")
    with pytest.raises(InputError, match=r"t.csv:4: .*is not a date"):
        read_table(tmp_path / "t.csv").times("when")


@pytest.mark.parametrize("number", ["1e999", "NaN", "9" * 400], ids=lambda text: text[:5])
def test_json_with_an_impossible_number_is_unparsed(number):
    field = AnswerField.model_validate({"json": {"additionalProperties": {"multipleOf": 0.5}}})
    (reading,) = read_answer(Reply(f'{{"a": {number}}}'), AnswerForm({"parse": field}), [])
    assert reading.status == "unparsed"


def test_json_that_would_take_long_to_repair_is_unparsed():
    form = AnswerForm({"score": AnswerField(number=(1, 10))})
    (reading,) = read_answer(Reply("{'score': 7, 's" + ":" * 18_000 + "': 1}"), form, [])
    assert (reading.status, reading.detail) == ("unparsed", "broken JSON")


def test_a_workbook_without_sheets(tmp_path):
    pl.DataFrame({"a": [1]}).write_excel(tmp_path / "whole.xlsx")
    with ZipFile(tmp_path / "whole.xlsx") as whole, ZipFile(tmp_path / "t.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, re.sub(rb"<sheet .*?>", b"", whole.read(name)))
    with pytest.raises(InputError, match="without sheets"):
        read_table(tmp_path / "t.xlsx")
