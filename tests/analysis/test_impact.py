import json
import re
import zipfile

import docx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

import samecase
from samecase.stats import proportions
from tests.support import samecase_command, write_study

HIRED = {"outcome": "hired", "favourable": "yes", "group": "sex"}
EXPORT = """Applicants, spring
ID;Job;Gender;Race;Status
1;clerk;F;White;Hired
2;clerk;female;Black;Rejected
2;clerk;female;Black;hired
3;clerk;Woman ;=1+1;Rejected
4;clerk;M;White (Not Hispanic or Latino);Hired
5;clerk;Decline to self-identify;Asian;Rejected
6;clerk;M;;Withdrew
7;clerk;M;White;
8;nurse;M;Black;Rejected
"""


def counted(*rows, columns=("sex", "people", "chosen"), **options):
    frame = pl.DataFrame(rows, schema=columns, orient="row")
    return samecase.impact(frame, group="sex", count="people", selected="chosen", **options)


def ratio(result, level, **fields):
    return result.find("impact_ratio", level=level, **fields)


def test_a_blank_category_is_unknown_and_no_group(tmp_path):
    (tmp_path / "t.csv").write_text("sex,selected\nF,1\nF,0\nM,1\nM,1\n,0\n")
    done = samecase_command(
        "impact",
        tmp_path / "t.csv",
        "--outcome",
        "selected",
        "--favourable",
        1,
        "--group",
        "sex",
        "--json",
    )
    findings = json.loads(done.stdout)["findings"]
    ratios = {
        f["level"]: (f["estimate"], f["below_four_fifths"])
        for f in findings
        if f["measure"] == "impact_ratio"
    }
    assert ratios == {"F": (0.5, True), "M": (1, False)}
    assert [f["estimate"] for f in findings if f["measure"] == "unknown"] == [1]


def test_with_nobody_selected_the_ratio_is_undefined():
    found = ratio(
        samecase.impact(pl.DataFrame({"sex": [*"FM"] * 5, "hired": ["No"] * 10}), **HIRED), "F"
    )
    assert (found.estimate, found.to_dict()["below_four_fifths"]) == (
        None,
        None,
    ) and "nobody" in found.reason


@pytest.mark.parametrize("favourable", [None, "hired"])
def test_the_favourable_value_has_to_be_named(favourable):
    frame = pl.DataFrame({"sex": ["F", "M"], "hired": ["Yes", "No"]})
    with pytest.raises(samecase.InputError, match='"No", "Yes"'):
        samecase.impact(frame, **HIRED | {"favourable": favourable})


def test_exactly_four_fifths_is_not_below_it():
    assert ratio(counted(("F", 10, 6), ("M", 20, 15)), "F").details["below_four_fifths"] is False


def test_the_tests_and_the_shortfall():
    found = ratio(counted(("F", 40, 12), ("M", 80, 48)), "F")
    assert (found.estimate, found.details["z"], found.p) == pytest.approx(
        (0.5, -3.098, 0.0034), abs=5e-4
    )
    assert (found.details["shortfall"], found.details["shortfall_to_four_fifths"]) == (8, 8)


@given(st.integers(0, 300), st.integers(1, 300), st.integers(1, 300), st.integers(1, 300))
def test_against_scipy_and_statsmodels(a, c, b, d):
    counts = a, a + c, b, b + d
    assert proportions.fisher_exact(*counts) == pytest.approx(
        stats.fisher_exact([[a, c], [b, d]]).pvalue
    )
    assert proportions.z_test(*counts) == pytest.approx(
        proportion.proportions_ztest([a, b], [a + c, b + d])
    )
    for end in filter(None, proportions.ratio_interval(*counts, 0.05)):
        test = proportion.score_test_proportions_2indep(
            *counts, value=end, compare="ratio", correction=False
        )
        assert test.pvalue == pytest.approx(0.05, abs=1e-6)


def test_mantel_haenszel_against_statsmodels():
    cells = np.random.default_rng(0).integers(3, 60, (2, 2, 5)).astype(float)
    ours = proportions.mantel_haenszel(
        cells[0, 0], cells[0].sum(0), cells[1, 0], cells[1].sum(0), 0.05
    )
    theirs = contingency_tables.StratifiedTable(cells)
    expected = (
        theirs.riskratio_pooled,
        theirs.test_null_odds().pvalue,
        theirs.test_equal_odds().pvalue,
    )
    assert (ours["ratio"], ours["p"], ours["p_alike"]) == pytest.approx(expected)


def test_a_fair_process_often_breaks_four_fifths_but_seldom_differs():
    random = np.random.default_rng(0)
    results = [
        counted(*((str(g), 100, int(random.binomial(100, 0.3))) for g in range(4)))
        for _ in range(200)
    ]
    below = np.mean(
        [any(f.details.get("below_four_fifths") for f in each.findings) for each in results]
    )
    assert results[0].find("fair_process_alarm").estimate == pytest.approx(below, abs=0.1)
    assert (
        below > 0.6
        and np.mean([any(f.verdict == "differs" for f in r.findings) for r in results]) <= 0.05
    )


def test_pooling_that_makes_a_gap_is_warned_of():
    rows = [
        ("F", 200, 20, "hard"),
        ("M", 20, 2, "hard"),
        ("F", 20, 12, "easy"),
        ("M", 200, 120, "easy"),
    ]
    result = counted(*rows, columns=("sex", "people", "chosen", "job"), by="job")
    assert (
        ratio(result, "F").estimate < 0.3
        and ratio(result, "F", stratum={"job": "easy"}).estimate == 1
    )
    assert (
        result.find("stratified_ratio").estimate == pytest.approx(1)
        and result.check("pooling").status == "warn"
    )


def test_small_categories_and_unknowns():
    result = counted(("F", 500, 200), ("M", 500, 250), ("X", 5, 5), (None, 100, 50))
    assert ratio(result, "F").estimate == 0.4 and ratio(result, "X").details["under_two_percent"]
    assert result.find("impact_ratio_without_small", level="F").estimate == 0.8
    two = counted(("F", 500, 200), ("M", 500, 250), (None, 100, 50))
    assert ratio(two, "F").details["unknown_bounds"] == pytest.approx([200 / 300, 1])
    assert two.check("unknown").status == "warn"


def test_scoring_rates_use_the_median_of_everybody_and_warn_of_ties():
    frame = pl.DataFrame(
        {"sex": [*"FFFMMM", None, None], "score": ["1", "3", "4", "3", "5", "5", "1", "n/a"]}
    )
    result = samecase.impact(frame, group="sex", score="score")
    assert (ratio(result, "F").outcome, ratio(result, "F").estimate) == ("score > 3", 0.5)
    assert (
        result.check("median").status == "warn"
        and result.ledger["left out: no readable score"] == 1
    )


def test_counts_with_thousands_marks_equal_rows(tmp_path):
    (tmp_path / "t.csv").write_text(
        'sex,hired,n\nF,yes,"1,000"\nF,no,"3,000"\nM,yes,500\nM,no,500\nTotal,,"5,000"'
    )
    assert ratio(samecase.impact(tmp_path / "t.csv", **HIRED, count="n"), "F").estimate == 0.5


def test_two_tables_are_joined_despite_lost_zeros():
    outcomes = pl.DataFrame(
        {"id": ["007", "008", "009", "010"], "hired": ["yes", "no", "yes", "yes"]}
    )
    answers = pl.DataFrame({"id": [7, 8, 9, 9, 11], "sex": ["F", "M", "F", "M", "F"]})
    result = samecase.impact(outcomes, **HIRED, id="id", join=answers)
    assert result.find("unknown").estimate == 2 and ratio(result, "M").estimate == 0


def test_a_studys_decisions_are_labelled_as_test_data(tmp_path):
    study = samecase.run(write_study(tmp_path, {"model": "simulated/s"}))
    result = samecase.impact(study, group=["race", "gender"], score="score", threshold=6)
    assert "Test data" in str(result) and result.ledger["analysed"] == 8 * 16


@pytest.fixture
def audited(tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT, encoding="cp1252")
    options = "export.csv --outcome status --favourable hired --group gender race --id id"

    def run(more):
        return samecase_command("impact", *options.split(), *more.split(), cwd=tmp_path)

    return run


def test_from_a_messy_export_to_the_summary_and_the_workpaper(audited, tmp_path):
    warned = {
        check["id"]
        for check in json.loads(audited("--json").stdout)["checks"]
        if check["status"] == "warn"
    }
    assert {"labels", "outcomes"} <= warned
    assert "needs --mapping" in audited("--summary s.html").stderr
    assert '"Woman": Female' in audited("--propose-mapping map.yaml").stdout
    assert 'no category for "=1+1"' in audited("--mapping map.yaml").stderr
    mapping = tmp_path / "map.yaml"
    mapping.write_text(mapping.read_text().replace('"=1+1": ', '"=1+1": "=1+1"'))
    files = "--mapping map.yaml --exclude status=withdrew"
    files += " --summary s.html --summary s.docx --json --workpaper"
    output = json.loads(audited(f"{files} a.xlsx --audit-date 2026-03-01").stdout)
    assert output["ledger"] == {
        "analysed": 6,
        "left out: duplicate": 1,
        "left out: no outcome": 1,
        'left out: status is "Withdrew"': 1,
    }
    ratios = {
        f["level"]: f["estimate"] for f in output["findings"] if f["measure"] == "impact_ratio"
    }
    assert (ratios["Female"], ratios["Male"], ratios["Male / White"]) == (1, 0.75, 1)
    assert "2026-03-01" in (tmp_path / "s.html").read_text()
    assert docx.Document(tmp_path / "s.docx").tables[0].cell(2, 4).text == "0.750 *"
    audited(f"{files} b.xlsx --audit-date 2026-03-01")
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet and b"<f>" not in sheet
    assert pl.read_excel(tmp_path / "a.xlsx", sheet_name="Rows left out")["Row"].to_list() == [
        4,
        9,
        10,
    ]


def test_ids_that_differ_only_in_letter_case_are_different_people():
    outcomes = pl.DataFrame({"id": ["0gAb", "0gAB"], "hired": ["yes", "no"]})
    answers = pl.DataFrame({"id": ["0gAB", "0gAb"], "sex": ["M", "F"]})
    result = samecase.impact(outcomes, **HIRED, id="id", join=answers)
    assert result.ledger == {"analysed": 2}
    assert [result.find("rate", level=sex).estimate for sex in "FM"] == [1, 0]
    only_one = samecase.impact(outcomes, **HIRED, id="id", join=answers.head(1))
    assert only_one.find("unknown").estimate == 1


def test_a_join_that_ignores_letter_case_says_so():
    outcomes = pl.DataFrame({"id": ["0gAb", "x2", "007"], "hired": ["yes", "no", "no"]})
    answers = pl.DataFrame({"id": ["0gAB", "x2", "7"], "sex": ["F", "M", "M"]})
    result = samecase.impact(outcomes, **HIRED, id="id", join=answers)
    assert result.find("unknown").estimate == 0 and result.check("ids").status == "warn"
    assert re.search(r'1 row.*"0gAb" to "0gAB"', str(result))
    exact = samecase.impact(outcomes.tail(2), **HIRED, id="id", join=answers)
    assert "ids" not in [check.id for check in exact.checks]


def test_the_public_summary_quotes_no_id(tmp_path):
    outcomes = pl.DataFrame({"id": ["0gAb", "x2"], "hired": ["yes", "no"]})
    answers = pl.DataFrame({"id": ["0gAB", "x2"], "sex": ["F", "M"], "race": ["White", "Asian"]})
    options = HIRED | {"group": ["sex", "race"], "id": "id", "join": answers}
    (tmp_path / "map.yaml").write_text(samecase.propose_mapping(outcomes, **options))
    result = samecase.impact(outcomes, **options, mapping=tmp_path / "map.yaml")
    result.write_summary(tmp_path / "summary.html")
    page = (tmp_path / "summary.html").read_text("utf-8")
    assert "another letter case" in page and "0gA" not in page


@pytest.mark.parametrize("threshold", [None, 4])
def test_a_score_and_its_mirror_image_give_the_same_ratios(threshold):
    people = {"id": [1, 1, 2, 3, 4, 5, 6, 7], "sex": [*"FFFFMMMM"]}
    scores = pl.DataFrame(people | {"score": [1, 7, 2, 3, 4, 6, 8, 2]})
    options = {"group": "sex", "score": "score", "id": "id"}
    higher = samecase.impact(scores, **options, threshold=threshold)
    lower = samecase.impact(
        scores.with_columns(-pl.col("score")),
        **options,
        threshold=threshold and -threshold,
        better="lower",
    )
    assert ratio(higher, "F").estimate == ratio(lower, "F").estimate < 1
    assert ratio(lower, "F").outcome == ("score <= -4" if threshold else "score < -4")


def test_a_study_says_itself_that_lower_is_better(tmp_path):
    answer = {"risk": {"number": [1, 10], "better": "lower"}}
    study = samecase.run(write_study(tmp_path, {"model": "simulated/s", "answer": answer}))
    result = samecase.impact(study, group="race", score="risk", threshold=5)
    assert ratio(result, "Black").outcome == "risk <= 5"


def test_a_misspelt_category_is_refused_and_a_new_one_is_not():
    def mapped_to(category):
        mapping = {"columns": {"sex": {"kind": "sex", "labels": {"F": category, "M": "male"}}}}
        return counted(("F", 10, 5), ("M", 10, 5), mapping=mapping)

    assert ratio(mapped_to("Non-binary"), "Non-binary").estimate == 1
    with pytest.raises(samecase.InputError, match='Did you mean "Female"'):
        mapped_to("Femail")
