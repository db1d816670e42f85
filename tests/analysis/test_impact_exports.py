"""Exports as applicant tracking systems write them."""

import polars as pl
import pytest
import xlsxwriter

import samecase
from tests.support import samecase_command

OUTCOME = {"outcome": "status", "favourable": "Hired"}


@pytest.fixture
def export(tmp_path):
    statuses = ["Hired", "Rejected", "Rejected", "Pending"]
    answers = ["No", "Yes", "Yes - Puerto Rican", "Not Hispanic or Latino", "Decline to say"]
    sheets = {
        "Applications": [
            ["id", "status"],
            *([n, statuses[n % 4]] for n in range(100)),
            ["Total", 1],
        ],
        "Self-ID": [
            ["id", "sex", "race", "Hispanic?"],
            *([n, "FM"[n % 3 > 0], "White", answers[n % 5]] for n in range(100)),
        ],
    }
    with xlsxwriter.Workbook(tmp_path / "ats.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return tmp_path / "ats.xlsx"


def test_a_second_sheet_with_a_question_on_ethnicity(export, tmp_path):
    options = OUTCOME | {"group": ["sex", "race"], "id": "id", "join_sheet": "Self-ID"}
    mapping = tmp_path / "mapping.yaml"
    mapping.write_text(samecase.propose_mapping(export, **options))
    assert samecase.impact(export, mapping=mapping, **options).check("ethnicity").status == "warn"

    options |= {"hispanic": "Hispanic?"}
    with pytest.raises(samecase.InputError, match=r"Puerto Rican.* not plainly yes or no"):
        samecase.impact(export, mapping=mapping, **options)
    mapping.write_text(
        samecase.propose_mapping(export, **options).replace('Rican": ', 'Rican": yes')
    )
    result = samecase.impact(export, mapping=mapping, exclude="status=pending", **options)
    assert result.find("rate", level="Hispanic or Latino").details["people"] == 30
    assert result.ledger == {"analysed": 75, 'left out: status is "Pending"': 25}
    result.write_summary(tmp_path / "summary.html")
    assert "footer" in str(result) and "skipped" not in (tmp_path / "summary.html").read_text()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--workpaper ats.xlsx", "is an input"),
        ("--summary summary.pdf", "only as .html"),
        ("--favourable Hired Pending", "Repeat --favourable"),
        ("--by office", 'its sheet "Applications" has no column "office"'),
    ],
)
def test_mistakes_lose_nothing(export, more, message):
    usual = "--outcome status --favourable Hired --group sex race --id id --join-sheet Self-ID"
    before = export.read_bytes()
    done = samecase_command("impact", export, *f"{usual} {more}".split(), cwd=export.parent)
    assert done.returncode == 2 and message in done.stderr and export.read_bytes() == before


def test_a_tiny_top_category_does_not_hide_a_clear_gap():
    counts = pl.DataFrame({"race": ["a", "b", "tiny"], "n": [620, 320, 8], "hired": [205, 59, 3]})
    said = str(samecase.impact(counts, group="race", count="n", selected="hired"))
    assert "without categories under 2%, 1 of 2" in said
    assert "beyond chance once categories under 2% are left out: b (0.558)" in said
    assert "within what chance can give" not in said
