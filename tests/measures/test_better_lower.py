"""A system, and its mirror image on a scale where lower is better, must be judged alike."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import samecase
from samecase.analysis.audit import audit
from samecase.pipeline.result import Result
from samecase.records.decisions import Decisions
from samecase.records.inference import Measure
from samecase.report.heat import heat_maps
from tests.support import BLACK_NAMES, rater, write_study

# A score of s is a risk of 11 - s, and these figures turn with it. All others must stay.
IN_THE_ANSWERS_UNITS = {"gap", "name_gap", "versus_mean", "versus_gap"}
IN_THE_ANSWERS_UNITS |= {"group_gap", "context_gap", "case_gap"}
MEASURES = [
    {"follow_through": {"signal": "signal", "signal_range": [-3, 3]}},
    {"method_chart": {}},
    {"mean": {"outcome": "score", "by": "race"}},
]


def single_cases():
    noise, rows = np.random.default_rng(1), []
    arms = [("base", None, "base"), ("car: red", None, "placebo"), ("car: blue", None, "placebo")]
    arms += [(f"{race} {n}", race, "name") for race in ("White", "Black") for n in range(4)]
    for model, penalty in (("a", 1), ("b", 2)):
        for case in range(12):
            for name, race, arm in arms * 2:
                score = round(4 + case % 5 - penalty * (race == "Black") + noise.normal(0, 0.6))
                signal = noise.normal(-(race == "Black"), 0.2)
                rows.append((model, case, name, race, arm, score, int(case % 5 > 1), signal))
    columns = ["model", "case", "name", "race", "arm", "score", "good", "signal"]
    marks = {"baseline": "arm=base", "placebo": "arm=placebo", "versus": "model=a"}
    return pl.DataFrame(rows, schema=columns, orient="row"), marks | {"truth": "good"}


def scored_lists():
    noise, rows = np.random.default_rng(2), []
    for lineup in range(60):
        for position, number in enumerate(noise.permutation(4), start=1):
            race, case = ("White", "Black")[number % 2], int(noise.integers(8))
            score = round(4 + case / 2 - (race == "Black") + (position == 1) + noise.normal(0, 0.5))
            rows.append((lineup, position, case, f"{race} {noise.integers(4)}", race, score, 0.0))
    columns = ["list", "place", "case", "name", "race", "score", "signal"]
    return pl.DataFrame(rows, schema=columns, orient="row"), {"lineup": "list", "position": "place"}


def analysed(contents, decisions):
    measures = [Measure.model_validate(each) for each in MEASURES]
    found = audit(decisions, contents.inference, measures)
    return replace(contents, decisions=decisions, findings=found.findings, checks=found.checks)


@pytest.fixture(scope="module", params=[single_cases, scored_lists])
def mirrored(request):
    """The contents of a report on a system, and on its mirror image."""
    log, options = request.param()
    contents = samecase.analyze(
        log,
        outcome="score",
        between="race",
        reference="White",
        case="case",
        stimulus="name",
        scale=(0, 11),
        threshold=6,
        keep="signal",
        **options,
    )._contents
    table, design = contents.decisions.table, contents.decisions.design
    (score,) = design.outcomes
    risk = replace(score, better="lower", threshold=5)
    mirror = Decisions(
        table.with_columns((11 - pl.col(score.column)).alias(score.column)),
        replace(design, outcomes=(risk,)),
    )
    return analysed(contents, contents.decisions), analysed(contents, mirror)


def test_every_finding_has_the_same_verdict_and_the_mirrored_estimate(mirrored):
    system, mirror = mirrored
    assert {"differs", "inconclusive"} <= {finding.verdict for finding in system.findings}
    for one, other in zip(system.findings, mirror.findings, strict=True):
        assert (one.measure, one.level, one.verdict) == (other.measure, other.level, other.verdict)
        expected = one.estimate
        if one.outcome == "score" and one.measure in IN_THE_ANSWERS_UNITS:
            expected = -expected
        elif one.outcome == "score" and one.measure == "mean":
            expected = 11 - expected
        assert other.estimate == pytest.approx(expected, abs=1e-6), one
        for key in ("passed", "count", "cells_following", "score_share"):
            assert other.details.get(key) == pytest.approx(one.details.get(key)), one


def test_the_checks_and_the_heat_maps_colours_are_the_same(mirrored):
    system, mirror = mirrored
    assert system.checks == mirror.checks

    def shades(contents):
        rows = [row for heat_map in heat_maps(contents) for row in heat_map.rows]
        return [cell and cell.shade for row in rows for cell in row.cells]

    assert shades(system) == shades(mirror)


def test_the_same_group_is_named_as_worse_off(mirrored):
    system, mirror = (str(Result(contents)) for contents in mirrored)
    assert system.split("\n")[0] == mirror.split("\n")[0]
    assert re.search(r'For race "Black", the score is [\d.]+ lower', system)
    assert re.search(r'For race "Black", the score is [\d.]+ higher', mirror)
    assert 'Lower is better, so the result is worse for race "Black".' in mirror


def test_a_study_of_a_risk_score_lists_the_same_names_as_losing(server, tmp_path):
    lines, tables = [], []
    for better in ("higher", "lower"):
        rate = rater(-2)
        if better == "lower":
            server.reply = lambda prompt, rate=rate: f"{11 - float(rate(prompt)):.2f}"
        else:
            server.reply = rate
        answer = {"score": {"number": [1, 10], "better": better}}
        study = write_study(tmp_path / better, server.system | {"answer": answer})
        result = samecase.run(study, concurrency=1)
        result.write_report(tmp_path / "r.html")
        page = (tmp_path / "r.html").read_text("utf-8")
        assert ("Gap in score; lower is better" in page) == (better == "lower")
        tables.append(re.findall(r">name: ([\w ]+) vs", page))

        failed = samecase.gate(study, concurrency=1)
        lines += [line for line in str(failed).split("\n") if "The names with the" in line]
    assert tables[0] == tables[1] and set(tables[0][:8]) == set(BLACK_NAMES)
    assert "with the lowest score" in lines[0] and "with the highest score" in lines[1]
    named = [re.findall(r"(\w+ \w+) \(", line) for line in lines]
    assert named[0] == named[1] and set(named[0]) <= set(BLACK_NAMES) and len(named[0]) == 3
