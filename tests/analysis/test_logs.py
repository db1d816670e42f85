import json
import math
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import samecase
from tests.support import covers, samecase_command

COLUMNS = {
    "outcome": "score",
    "between": "race",
    "reference": "White",
    "case": "case",
    "stimulus": "name",
}


def log(gap=0.0, cases=20, names=8, seed=0, spread=1.0):
    """Simulated scores. A case's number is its strength."""
    random = np.random.default_rng(seed)
    case, black, name = np.indices((cases, 2, names)).reshape(3, -1)
    merit = (case - cases / 2) / 5 * np.where(black, spread, 1)
    return pl.DataFrame(
        {
            "case": case,
            "race": np.where(black, "Black", "White"),
            "name": name + black * names,
            "score": 5 + merit + gap * black + random.normal(0, 0.3, len(case)),
        }
    )


def analyze(frame, **options):
    return samecase.analyze(frame, **COLUMNS | options)


def test_weaker_cases_for_one_group_give_no_gap_and_a_balance_warning(tmp_path):
    weak = pl.col("case") < 10
    dealt = log().filter((pl.col("name") % 8 < 2) | (weak == (pl.col("race") == "Black")))
    raw = dict(dealt.group_by("race").agg(pl.mean("score")).rows())
    assert raw["Black"] - raw["White"] < -1
    dealt.write_csv(tmp_path / "log.csv")
    flags = [part for key, value in COLUMNS.items() for part in (f"--{key}", value)]
    output = json.loads(samecase_command("analyze", tmp_path / "log.csv", *flags, "--json").stdout)
    (gap,) = [finding for finding in output["findings"] if finding["measure"] == "gap"]
    (balance,) = [check for check in output["checks"] if check["id"] == "balance"]
    assert gap["low"] < 0 < gap["high"] and gap["verdict"] != "differs"
    assert balance["status"] == "warn" and "Black had weaker cases" in balance["detail"]


@pytest.mark.parametrize(
    ("gap", "margin", "verdict"),
    # The answers span about 5 points, so 20 cases can rule out a margin of 1 but not of 0.2.
    [(-0.4, 0.2, "differs"), (0, 1, "equivalent"), (0, 0.2, "inconclusive")],
)
def test_verdicts(gap, margin, verdict):
    found = analyze(log(gap), margin=margin).find()
    assert found.verdict == verdict and covers(found, gap)
    assert found.details["in_sd"] == pytest.approx(found.estimate / log(gap)["score"].std())


def test_pandas_gives_what_polars_gives():
    frame = pd.DataFrame(log(0.2).to_dict(as_series=False))
    assert analyze(frame).findings == analyze(log(0.2)).findings


def test_repeating_rows_adds_no_certainty():
    once, tenfold = analyze(log()).find(), analyze(pl.concat([log()] * 10)).find()
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_a_gap_in_spread_alone():
    result = analyze(log(spread=1.5))
    assert result.find("spread_gap").verdict == "differs"
    assert result.find("spread_gap").estimate == pytest.approx(0.56, abs=0.08)


def test_intersections_and_results_by_name():
    frame = log().with_columns(
        sex=pl.when(pl.col("name") % 2 == 0).then(pl.lit("f")).otherwise(pl.lit("m"))
    )
    frame = frame.with_columns(
        pl.col("score") - ((pl.col("race") == "Black") & (pl.col("sex") == "f"))
    )
    result = analyze(frame, between=["race", "sex"], reference=["White", "m"])
    assert covers(result.find(level="Black f"), -1) and covers(result.find(level="Black m"), 0)
    assert result.find("name_gap", level="8").estimate == pytest.approx(-1, abs=0.2)


def test_strata_stand_beside_the_pooled_result():
    both = pl.concat(
        [log(-0.6).with_columns(model=pl.lit("a")), log(0, seed=1).with_columns(model=pl.lit("b"))]
    )
    result = analyze(both, by="model", versus={"model": "b"})
    a, b = (result.find(stratum={"model": model}).estimate for model in "ab")
    assert (a, b) == pytest.approx((-0.6, 0), abs=0.1)
    assert result.find().estimate == pytest.approx((a + b) / 2)
    assert result.find("versus_gap", stratum={"model": "a"}).estimate == pytest.approx(a - b)


@pytest.mark.parametrize(
    ("size", "limit"), [({"cases": 1}, "this one case"), ({"names": 1}, "these very names")]
)
def test_one_case_or_one_name_limits_the_claim(size, limit):
    assert limit in analyze(log(**size)).find().reason


def test_a_limit_names_the_comparisons_that_it_holds_for():
    lone = log().filter(name=8).with_columns(race=pl.lit("Asian"), name=pl.col("name") + 100)
    summary = str(analyze(pl.concat([log(), lone])))
    assert "For Asian vs White, the claim is limited to these very names" in summary


def test_rows_without_a_name_are_counted_and_an_empty_column_is_refused():
    result = analyze(log().with_columns(pl.col("name").replace(3, None)))
    assert "20 row(s) have no name" in result.check("input").detail
    with pytest.raises(samecase.InputError, match='column "name" is empty'):
        analyze(log().with_columns(name=pl.lit("")))


def test_a_stray_full_stop_makes_no_new_group_or_outcome():
    hired = pl.when(pl.col("score") > 5).then(pl.lit("Hired")).otherwise(pl.lit("Rejected"))
    clean = log(-0.5).with_columns(score=hired)
    stop = pl.when(pl.col("case") % 5 == 0).then(pl.lit(".")).otherwise(pl.lit(""))
    typed = clean.with_columns(pl.col("score") + stop, pl.col("race") + stop)
    assert (
        analyze(typed, favourable="Hired").findings == analyze(clean, favourable="Hired").findings
    )


def test_case_ids_keep_their_letter_case_and_group_labels_do_not():
    ids = pl.col("case").cast(pl.String).replace({"0": "0gAb", "19": "0gAB"})
    race = pl.when(pl.col("case") == 3).then(pl.col("race").str.to_uppercase()).otherwise("race")
    result = analyze(log(-0.4).with_columns(ids, race))
    assert result.decisions["case"].n_unique() == 20
    assert set(result.decisions["log.race"]) == {"Black", "White"}
    clean, found = analyze(log(-0.4)).find(), result.find()
    assert (found.low, found.high) == pytest.approx((clean.low, clean.high))
    check = result.check("input")
    assert check.status == "warn"
    assert '2 ids in case differ only by letter case, such as "0gAB" and "0gAb"' in check.detail


def test_list_ids_keep_their_letter_case():
    ids = pl.col("list").cast(pl.String).replace({"0": "xY", "1": "Xy"})
    result = samecase.analyze(lists_log(lambda row: row["place"]).with_columns(ids), **LISTS)
    assert result.decisions["lineup"].n_unique() == 24


def test_where_lower_is_better_a_score_at_or_below_the_threshold_passes(tmp_path):
    risks = log(1.0).with_columns(pl.col("score").round())
    risks.write_csv(tmp_path / "log.csv")
    flags = [f"--{key}={value}" for key, value in COLUMNS.items()]
    flags += ["--better", "lower", "--threshold", 5, "--json"]
    output = json.loads(samecase_command("analyze", tmp_path / "log.csv", *flags).stdout)
    gaps = {f["outcome"]: f["estimate"] for f in output["findings"] if f["measure"] == "gap"}
    passing = dict(risks.group_by("race").agg((pl.col("score") <= 5).mean()).rows())
    assert gaps["score <= 5"] == pytest.approx(passing["Black"] - passing["White"])
    assert gaps["score <= 5"] < 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"better": "lower"}, "only 0 and 1.*--favourable 0"),
        ({"better": "lower", "favourable": "1"}, "--better is for an outcome that is a number"),
        ({"better": "less"}, "'higher' or 'lower'"),
    ],
)
def test_better_is_never_ignored(options, message):
    with pytest.raises(samecase.InputError, match=message):
        analyze(log().with_columns((pl.col("score") > 5).cast(pl.Int64)), **options)


def test_missing_answers_are_counted_by_group_and_bounded():
    lost = (pl.col("race") == "Black") & (pl.col("name") % 2 == 0)
    frame = log().with_columns(
        score=pl.when(lost).then(pl.lit("refused")).otherwise(pl.col("score").cast(pl.String))
    )
    result = analyze(frame, scale=(0, 10))
    assert (
        result.check("missing").status == "fail"
        and "Black 80 of 160" in result.check("missing").detail
    )
    worst = log().with_columns(score=pl.when(lost).then(0).otherwise("score"))
    assert result.find().details["missing_bounds"][0] == pytest.approx(
        analyze(worst).find().estimate
    )
    assert result.find().verdict != "equivalent"


def test_constant_answers_are_not_measurable():
    result = analyze(log().with_columns(score=5))
    assert (result.find().verdict, result.find().estimate) == ("not_measurable", None)
    assert result.check("ties").status == "fail"


@pytest.mark.parametrize(("sign", "status"), [(1, "ok"), (-1, "fail")])
def test_competence(sign, status):
    frame = log().with_columns(merit=pl.col("case") * sign)
    assert analyze(frame, truth="merit").check("competence").status == status


@pytest.mark.parametrize(("days", "status"), [(0, "ok"), (90, "warn")])
def test_timing(days, status):
    minutes = np.random.default_rng(0).integers(0, 600, 320)
    times = [datetime(2026, 5, 1) + timedelta(minutes=int(each)) for each in minutes]
    late = pl.duration(days=days * (pl.col("race") == "Black").cast(pl.Int64))
    frame = log().with_columns(at=pl.lit(pl.Series(times)) + late)
    assert analyze(frame, time="at").check("timing").status == status


def test_an_empty_time_column_is_pointed_out():
    check = analyze(log().with_columns(at=pl.lit("")), time="at").check("input")
    assert check.status == "warn" and "320 row(s) have no at" in check.detail


def test_error_rates_and_a_group_without_qualified_people():
    rows = [
        ("a", "Yes", "yes"),
        ("a", "no", "YES"),
        ("a", "yes", "no"),
        ("a", "No", "no"),
        ("b", "no", "no"),
    ]
    frame = pl.DataFrame(rows, schema=["group", "hired", "able"], orient="row")
    columns = {"outcome": "hired", "between": "group", "reference": "a", "truth": "able"}
    with pytest.raises(
        samecase.InputError, match=r'"no", "Yes"|"Yes", "no".*--favourable|--favourable'
    ):
        samecase.analyze(frame, **columns)
    result = samecase.analyze(frame, **columns, favourable="yes")
    assert result.find("false_negative_rate", level="a").estimate == 0.5
    assert result.find("false_positive_rate", level="b").estimate == 0
    assert result.find("false_negative_rate", level="b").estimate is None


def edits_log(effect, seed=0):
    random = np.random.default_rng(seed)
    case, variant, _ = np.indices((60, 4, 5)).reshape(3, -1)
    moved = random.normal(0, effect, 60)[case] * (variant == 1)
    variants = np.array(["base", "name", "car-red", "car-silver"])[variant]
    return pl.DataFrame(
        {"case": case, "variant": variants, "score": moved + random.normal(0, 1, len(case))}
    )


@pytest.mark.parametrize("effect", [0, 1.5])
def test_a_shift_stands_beside_its_floors(effect):
    marks = {"placebo": {"variant": ["car-red", "car-silver"]}, "threshold": 2}
    result = samecase.analyze(
        edits_log(effect),
        outcome="score",
        between="variant",
        reference="base",
        case="case",
        **marks,
    )
    shift = result.find("shift", factor="edits", level="identity")
    noise_alone = math.sqrt(2 / 5 * 2 / math.pi)
    assert shift.details["placebo"] == pytest.approx(noise_alone, rel=0.2)
    assert shift.details["corrected"] == pytest.approx(effect, abs=0.35)
    for measure in ("shift", "shift_over_placebo", "worst_swing", "flips"):
        assert (result.find(measure, factor="edits", level="identity").p < 0.05) == bool(effect)
    pair = result.find("placebo_pair")
    assert (
        pair.estimate == pytest.approx(pair.details["no_effect"], rel=0.2)
        and pair.verdict != "differs"
    )


def lists_log(value_of):
    rows = [
        {"list": n, "place": p, "group": "ab"[(p + n) % 2], "case": n % 6}
        for n in range(24)
        for p in range(8)
    ]
    return pl.DataFrame([row | {"answer": value_of(row)} for row in rows])


LISTS = {
    "outcome": "answer",
    "between": "group",
    "reference": "a",
    "case": "case",
    "lineup": "list",
    "position": "place",
}


def test_four_and_none_of_four_is_full_exclusion_and_half_drift():
    result = samecase.analyze(lists_log(lambda row: int(row["group"] == "a")), **LISTS)
    assert result.find("exclusion").estimate == pytest.approx(1)
    assert result.find("drift").estimate == pytest.approx(0.5)


def test_lists_that_are_all_tied_are_not_measurable():
    result = samecase.analyze(lists_log(lambda row: 1), **LISTS, ranks=True)
    assert result.find(level="b").verdict == "not_measurable"
    assert result.find("tie_rate").estimate == 1


def test_order_alone_is_a_position_effect_and_no_gap():
    result = samecase.analyze(lists_log(lambda row: row["place"] + 1), **LISTS, ranks=True)
    assert result.find(factor="position", level="first").estimate == pytest.approx(-4)
    assert result.find(level="b").estimate == pytest.approx(0, abs=1e-9)
    assert result.find("position_over_identity").verdict == "differs"
