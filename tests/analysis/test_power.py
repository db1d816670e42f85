import json

import numpy as np
import pytest

import samecase
from samecase.power.simulation import Layout, Size, Variation
from tests.support import samecase_command

TRUTH = {"case": 1.0, "name": 0.2, "case_by_group": 0.15, "case_by_name": 0.3, "repeat": 0.4}


def pilot(size, scale=None, **options):
    random = np.random.default_rng(0)
    layout = Layout(size, random)
    table = layout.decisions(layout.answers(Variation(**TRUTH, scale=scale), 0.5, random)).table
    columns = {"between": "group", "reference": "reference", "case": "case", "stimulus": "level"}
    return samecase.analyze(table, outcome="answer", **columns, **options)


def test_a_pilot_shows_its_sources_of_variation():
    planned = samecase.power(pilot(Size(80, 25, 10, 2)), gap=0.3, plant=[0.3])
    assert planned.variation == pytest.approx(TRUTH, rel=0.2)
    assert planned.proposal["reaches_power"] and planned.proposal["repeats"] == 1


def test_gaps_planted_in_rounded_answers_are_recovered_without_the_pilots_own():
    none, planted = samecase.power(pilot(Size(12, 8, 8), (1, 7)), gap=-0.8, plant=[0, -0.8]).planted
    assert none.recovered == pytest.approx(0, abs=0.03) and none.detected <= 0.06
    assert planted.recovered == pytest.approx(-0.8, abs=0.03) and planted.detected > 0.8


def test_where_lower_is_better_gaps_are_planted_in_the_score_and_in_its_pass_rate():
    risks = pilot(Size(12, 8, 8), better="lower", threshold=0)
    for outcome, gap in (("answer", 0.4), ("answer <= 0", -0.2)):
        (planted,) = samecase.power(risks, gap=gap, plant=[gap], outcome=outcome, cases=8).planted
        assert planted.recovered == pytest.approx(gap, abs=0.03)


def test_a_gap_out_of_reach_is_said_to_be():
    assert not samecase.power(gap=0.01, plant=[0], cases=6, names=3).proposal["reaches_power"]


def test_a_study_is_its_own_pilot_and_costs_no_call(tmp_path):
    samecase_command("init", "--model", "simulated/s", cwd=tmp_path)
    samecase.run(tmp_path)
    done = samecase_command("power", tmp_path, "--gap", 0.3, "--plant", 0.3, "--json")
    planned = json.loads(done.stdout)
    assert "the pilot's score" in planned["source"] and "simulated" in planned["source"]
    assert planned["alpha"] == pytest.approx(0.03 / 4)
