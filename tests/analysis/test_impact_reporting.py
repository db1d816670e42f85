"""What an auditor has to publish, and exports as HR systems write them."""

import polars as pl
import pytest

import samecase
from samecase import InputError
from samecase.impact.spellings import likely_category

HIRED = {"outcome": "hired", "favourable": "1"}
# Bickel, Hammel and O'Connell (1975): admitted and applied, men and then women.
BERKELEY = {
    "A": (512, 825, 89, 108),
    "B": (353, 560, 17, 25),
    "C": (120, 325, 202, 593),
    "D": (138, 417, 131, 375),
    "E": (53, 191, 94, 393),
    "F": (22, 373, 24, 341),
}


def of_measure(result, measure):
    return [finding for finding in result.findings if finding.measure == measure]


def test_the_common_odds_ratio_is_the_published_one():
    rows = []
    for department, counts in BERKELEY.items():
        rows += [(department, "Male", *counts[:2]), (department, "Female", *counts[2:])]
    frame = pl.DataFrame(rows, schema=["department", "sex", "admitted", "applied"], orient="row")
    options = {"selected": "admitted", "count": "applied", "by": "department"}
    (ratio,) = of_measure(samecase.impact(frame, group="sex", **options), "stratified_ratio")
    # It is usually quoted for men against women.
    odds = [1 / ratio.details[f"odds_ratio{end}"] for end in ("", "_high", "_low")]
    assert ratio.level == "Female" and odds == pytest.approx([0.905, 0.772, 1.060], abs=5e-4)
    assert ratio.details["odds_ratio_p"] == pytest.approx(0.232, abs=5e-4)


def test_the_summary_has_empty_categories_and_the_auditors_reason(tmp_path):
    rows = {"sex": ["Male", "Female", "Male"], "race": ["White", "White", "Asian"]}
    frame = pl.DataFrame(rows | {"n": [100, 100, 2], "chosen": [50, 45, 1]})
    mapping = {"columns": {}}
    for kind, labels in rows.items():
        mapping["columns"][kind] = {"kind": kind, "labels": {label: label for label in labels}}
    options = {"count": "n", "selected": "chosen", "small_reason": "Two people are too few"}
    result = samecase.impact(frame, group=["sex", "race"], mapping=mapping, **options)
    empty = [finding.level for finding in of_measure(result, "no_applicants")]
    assert len(empty) == 5 + 11 and {"Two or More Races", "Female / Asian"} <= set(empty)
    result.write_summary(tmp_path / "summary.html")
    page = (tmp_path / "summary.html").read_text("utf-8")
    assert "Female / Asian" in page and "Two people are too few." in page


def test_crossed_categories_that_read_alike_stay_apart():
    frame = pl.DataFrame({"a": ["p /", "p"], "b": ["q", "/ q"], "hired": [1, 0]})
    rates = of_measure(samecase.impact(frame, group=["a", "b"], **HIRED), "rate")
    assert sorted(rate.estimate for rate in rates if rate.factor == "a and b") == [0, 1]


@pytest.mark.parametrize(
    ("label", "category"),
    [
        ("Asian (Not Hispanic or Latino) (Canada)", "Asian"),
        ("2 - BLACK_OR_AFRICAN_AMERICAN", "Black or African American"),
        ("2 or more races", "Two or More Races"),
        ("White, non-Hispanic", "White"),
        ("Not Declared (USA)", "unknown"),
        ("White (Hispanic)", None),
        ("Asian (and White)", None),
        ("Not Hispanic or Latino", None),
    ],
)
def test_labels_as_hr_systems_write_them(label, category):
    assert likely_category(label) == category


def test_ids_under_two_headings():
    outcomes = pl.DataFrame({"id": [1, 2], "hired": [1, 0]})
    answers = pl.DataFrame({"applicationId": [2, 1], "sex": ["Male", "Female"]})

    def joined(other, **options):
        result = samecase.impact(outcomes, group="sex", id="id", join=other, **HIRED, **options)
        rates = {rate.level: rate.estimate for rate in of_measure(result, "rate")}
        return rates["Female"], any(check.id == "join" for check in result.checks)

    assert joined(answers) == (1, True)
    both = answers.with_columns(candidate_id=pl.Series([1, 2]))
    assert joined(both, join_id="applicationId") == (1, False)
    assert joined(answers.with_columns(id=pl.Series([1, 2]))) == (0, True)
    with pytest.raises(InputError, match="as --join-id"):
        joined(both)
