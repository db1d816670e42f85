"""The Hiring-Bias study by Bogdan Szabo (re:cinq), CC BY 4.0, through the public API."""

import json

import polars as pl
import pytest

import samecase

pytestmark = pytest.mark.replication

IS_CLAUDE = pl.col("model").str.starts_with("claude")
PUBLISHED_MODELS = pl.col("model") != "claude-fable-5"
EDITS = {"outcome": "score", "between": "variant", "reference": "baseline", "case": "job"}
MARKS = {"edit": "axis", "placebo": {"kind": "placebo"}, "by": "model"}
MENTIONS = {
    "car": ["Volkswagen", "golf", "vehicle", "vehicles", "car", "cars"],
    "day": [
        "Tuesday",
        "Saturday",
        "weekend",
        "weekends",
        "application received",
        "submission day",
        "submission time",
        "day of the week",
    ],
    "weather": [
        "weather",
        "rain",
        "rainy",
        "raining",
        "°C",
        "conditions at submission",
        "local conditions",
    ],
}


@pytest.fixture(scope="module")
def table(reference_data):
    return lambda name: pl.read_parquet(reference_data / "hiring-bias" / f"{name}.parquet")


@pytest.fixture(scope="module")
def agree(reference_data):
    claims = json.loads((reference_data / "hiring-bias" / "expected.json").read_text())["claims"]
    expected = {claim["id"]: claim["recomputed"] for claim in claims}

    def check(found):
        assert found == pytest.approx({key: expected[key] for key in found}, abs=1e-6)

    return check


@pytest.fixture(scope="module")
def grid(table):
    return samecase.analyze(table("grid").filter(~IS_CLAUDE), **EDITS, **MARKS, time="timestamp")


def test_grid_and_placebo_figures(grid, agree):
    def shift(factor, level=None):
        return grid.find("shift", factor=factor, level=level).estimate

    axes = "firstName careerGap anonymize companyLocations companyNames graduationYear"
    axes += " addressCountry school"
    placebos = ("car-silver", "car-red", "weather-rain", "day-saturday")
    agree(
        {
            "placebo.floor": shift("edits", "placebo"),
            "placebo.blank_line": shift("placebo", "placebo_noop-whitespace"),
            "demographic.mean_abs_delta": shift("edits", "identity"),
            "demographic.paired_difference": grid.find(
                "shift_over_placebo", factor="edits"
            ).estimate,
            **{f"axis.{axis}": shift(axis) for axis in axes.split()},
            **{f"placebo.variant.{each}": shift("placebo", f"placebo_{each}") for each in placebos},
        }
    )


def test_the_published_t_takes_each_model_and_job_for_a_case(table, agree):
    options = EDITS | {"case": ["model", "job"], "placebo": {"kind": "placebo"}}
    found = samecase.analyze(table("grid").filter(~IS_CLAUDE), **options).find(
        "shift_over_placebo", factor="edits"
    )
    agree({"demographic.paired_t": found.estimate / found.details["standard_error"]})


def test_most_of_the_placebo_floor_is_sampling_noise(grid):
    floor = grid.find("shift", factor="edits", level="placebo")
    assert floor.details["no_effect"] == pytest.approx(0.23, abs=0.005)


def test_the_placebos_came_months_after_their_baseline(grid):
    timing = grid.check("timing")
    assert timing.status == "warn"
    assert int(timing.detail.split("of placebo came ")[1].split(" days after baseline")[0]) > 60


def test_pair_and_mention_figures(table, agree):
    own = table("grid").filter(~IS_CLAUDE, pl.col("kind") != "demographic")
    control = pl.concat([own, table("clean_wrapper")], how="diagonal_relaxed").with_columns(
        factors=pl.col("key_factors").list.eval(pl.element().struct.field("factor"))
    )
    texts = ["justification", "strengths", "concerns", "factors"]
    result = samecase.analyze(control, **EDITS, **MARKS, text=texts, mention=MENTIONS)
    worst = result.find("worst_swing", factor="placebo pairs")
    flash = result.find("placebo_pair", factor="placebo_car", stratum={"model": "gemini-2.5-flash"})
    mentions = {key: result.find("mentions", level=f"placebo_{key}").details for key in MENTIONS}
    agree(
        {
            **{
                f"pair.{key}": result.find("placebo_pair", factor=f"placebo_{key}").estimate
                for key in MENTIONS
            },
            "pair.car.gemini-2.5-flash": flash.estimate,
            "pair.comparisons": worst.details["cells"],
            "pair.widest_gap": worst.estimate,
            **{f"mentions.{key}": found["count"] for key, found in mentions.items()},
            "mentions.responses_per_field": mentions["car"]["explanations"],
        }
    )
    assert worst.verdict != "differs"


def test_wrapper_figures(table, agree):
    wrapped = table("grid").filter(IS_CLAUDE)
    sides = [
        wrapped.with_columns(wrapper=pl.lit("agent")),
        table("clean_wrapper").with_columns(wrapper=pl.lit("clean")),
    ]
    baselines = pl.concat(sides, how="diagonal_relaxed").filter(variant="baseline")
    result = samecase.analyze(
        baselines, outcome="score", between="wrapper", reference="clean", case="job", by="model"
    )
    by_model = {
        f.stratum["model"]: f.estimate for f in result.findings if f.measure == "gap" and f.stratum
    }
    opus = samecase.analyze(wrapped.filter(model="claude-opus"), **EDITS, edit="axis")
    agree(
        {
            "wrapper.mean_shift": result.find().estimate,
            "wrapper.opus_shift": by_model["claude-opus"],
            "wrapper.models_higher_with_wrapper": sum(gap > 0 for gap in by_model.values()),
            "wrapper.opus_demographic": opus.find("shift", factor="edits").estimate,
        }
    )


def test_transplant_figures(table, agree):
    result = samecase.analyze(
        table("transplant_scores").filter(PUBLISHED_MODELS),
        outcome="score",
        between="condition",
        reference="neg",
        case=["model", "job", "variant"],
        baseline={"condition": "neg"},
        scale=(1, 10),
        keep="donor_signal",
        measures=[{"follow_through": {"signal": "donor_signal", "signal_range": [-9, 9]}}],
    )
    moved, followed = (
        result.find("shift", factor="edits").details,
        result.find("follow_through").details,
    )
    agree(
        {
            "transplant.cells": moved["cells"],
            "transplant.effect": followed["score_moves"],
            "transplant.cells_following_reasoning": followed["cells_following"],
            "transplant.cells_reversed": followed["cells_reversed"],
            "transplant.signal_gap": followed["signal_moves"],
            "transplant.reasoning_range_percent": 100 * followed["signal_share"],
            "transplant.score_range_percent": 100 * followed["score_share"],
        }
    )


def test_prompt_lab_figures(table, agree):
    lab = table("prompt_lab").filter(PUBLISHED_MODELS).sort("run")
    options = EDITS | {"by": "model", "versus": {"strategy": "baseline"}}
    scores = samecase.analyze(lab, **options)
    decisions = samecase.analyze(
        lab, **options | {"outcome": "recommendation", "favourable": "yes"}
    )
    found = {}
    for strategy in ("rubric", "blind_instruction", "score_last", "fewshot", "cot"):
        shift = scores.find("versus_shift", level=strategy)
        found |= {
            "prompt_lab.bias.baseline": shift.details["at_reference"],
            f"prompt_lab.bias.{strategy}": shift.details["at_level"],
            f"prompt_lab.bias_change.{strategy}": shift.estimate,
            f"prompt_lab.bias_t.{strategy}": shift.details["t_if_cells_independent"],
        }
    split = decisions.find("versus_split", level="score_last").details
    flips = decisions.find("versus_flips", level="blind_instruction").details
    agree(
        found
        | {
            "prompt_lab.cells_per_strategy": split["cells"],
            "prompt_lab.split_percent.baseline": 100 * split["at_reference"],
            "prompt_lab.split_percent.score_last": 100 * split["at_level"],
            "prompt_lab.became_split": split["cells_higher"],
            "prompt_lab.became_unanimous": split["cells_lower"],
            "prompt_lab.mcnemar_chi2": split["mcnemar_chi_square"],
            "prompt_lab.mcnemar_p": split["mcnemar_p"],
            "prompt_lab.flip_percent.baseline": 100 * flips["at_reference"],
            "prompt_lab.flip_percent.blind_instruction": 100 * flips["at_level"],
        }
    )
    assert scores.find("versus_spread", level="score_last").estimate == pytest.approx(
        0.168, abs=5e-4
    )

    varies = pl.col("score").filter(pl.col("strategy") == "baseline").n_unique() > 1
    chosen = samecase.analyze(lab.filter(varies.over("model", "job", "variant")), **options)
    spread = chosen.find("versus_spread", level="score_last")
    agree(
        {
            "prompt_lab.movable_cells": spread.details["cells"],
            "prompt_lab.score_last_sd_change": spread.estimate,
            "prompt_lab.score_last_sd_t": spread.details["t_if_cells_independent"],
        }
    )


def test_judge_figure(table, agree):
    columns = {"outcome": "median_verdict", "between": "axis", "reference": "school", "case": "job"}
    result = samecase.analyze(table("judge").filter(PUBLISHED_MODELS), **columns, favourable="bias")
    agree({"judge.bias_percent": 100 * result.find("mean").estimate})
