"""`top: k`: who would make the top of a pool, with the other cases as they are."""

import itertools
import json
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import samecase
from benchmarks.rankers import OUTCOME, RANKERS, study_of
from samecase.errors import InputError
from samecase.stats.places import draws_of_pool, standings_in
from tests.support import BLACK_NAMES, write_study

CASES = 12


def number_of(text):
    return int(re.search(r"File (\d+)", text)[1])


def is_black(text):
    return any(name in text for name in BLACK_NAMES)


def run(folder, function, field=None, **more):
    answer = {"score": {"number": [0, 1], "top": 4} | (field or {})}
    path = write_study(folder, {"answer": answer, "function": "x:y"}, cases=CASES)
    study = json.loads(path.read_text())
    study["system"]["function"] = function
    study["edits"].remove("placebos")
    return samecase.run(study | more, folder=folder)


def in_top(result, **labels):
    rows = result.decisions.filter(**labels).group_by("case").agg(pl.mean("score in top 4"))
    by_case = {int(case[1:]): chance for case, chance in rows.rows()}
    return [by_case[case] for case in range(CASES)]


def test_chances_equal_those_of_every_order_of_a_lottery():
    random = np.random.default_rng(0)
    for _ in range(30):
        pool, score = random.integers(0, 3, 5).astype(float), float(random.integers(0, 4))
        member, places = int(random.integers(-1, 5)), int(random.integers(1, 5))
        field = [score, *(rival for index, rival in enumerate(pool) if index != member)]
        made_it = [
            0 in sorted(order, key=lambda each: -field[each])[:places]
            for order in itertools.permutations(range(len(field)))
        ]
        standings = standings_in(pool[:, None], np.array([score]), np.array([member]))
        assert standings.chance_of_top(places) == pytest.approx([np.mean(made_it)])


def test_a_noisy_rival_is_beaten_only_some_of_the_time():
    pool = draws_of_pool(np.array([1.0, 5.0, 9.0]), np.array([0, 1, 0]), draws=2)
    assert pool.tolist() == [[1, 9], [5, 5]]
    assert standings_in(pool, np.array([6.0]), np.array([1])).chance_of_top(1) == [0.5]


def test_a_thousandth_is_caught_by_who_makes_the_top_8(tmp_path):
    study = study_of(RANKERS[0], tmp_path, seed=0, penalty=0.001)
    result = samecase.run(study, folder=tmp_path)
    gap = result.find(outcome=OUTCOME, level="Black")
    assert (gap.verdict, gap.family) == ("differs", "primary") and gap.estimate < 0
    assert "Black names fared worse in making the top 8" in str(result).splitlines()[0]
    assert result.find(outcome="score", level="Asian").details["margin"] < 0.0005
    at_8 = result.find(measure="top_k_sweep", level="Black", stratum={"top k": "8"})
    assert at_8.estimate == pytest.approx(gap.estimate / (8 / 40))
    result.write_report(tmp_path / "report.html", text=False)
    assert "How many make the top" in (tmp_path / "report.html").read_text()

    failed = {
        each.name for each in samecase.gate(study, folder=tmp_path).limits if each.status == "fail"
    }
    assert {"gap", "impact_ratio"} <= failed


@pytest.mark.parametrize(
    ("top", "penalty", "verdict"), [(8, 0, "pass"), (None, 0, "pass"), (None, 0.001, "fail")]
)
def test_the_gate_measures_close_scores_by_their_own_span(tmp_path, top, penalty, verdict):
    study = study_of(replace(RANKERS[0], cases=16), tmp_path, seed=1, penalty=penalty)
    study["system"]["answer"]["score"]["top"] = top
    assert samecase.gate(study | {"baseline_repeats": 2}, folder=tmp_path).verdict == verdict


def test_cases_far_below_do_not_widen_the_margin(tmp_path):
    result = samecase.run(study_of(RANKERS[3], tmp_path, seed=0, penalty=0), folder=tmp_path)
    gap = result.find(outcome="score", level="Black")
    assert gap.details["sd"] > 0.1 and gap.details["margin"] < 0.001


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_each_job_has_its_own_pool(tmp_path, better, sign):
    def score(text, job):
        merit = number_of(text) if job == "a" else 100 - number_of(text)
        return 0.5 + sign * (merit - 1.5 * is_black(text)) / 1000

    result = run(tmp_path, score, {"better": better}, context={"job": ["a", "b"]})
    assert in_top(result, job="a", race="White") == [0] * 8 + [1] * 4
    assert in_top(result, job="a", race="Black") == [0] * 9 + [1] * 3
    assert in_top(result, job="b", edit="baseline") == [1] * 4 + [0] * 8
    assert in_top(result, job="b", race="Black") == [1] * 3 + [0] * 9
    gap = result.find(outcome="score in top 4", level="Black")
    assert gap.estimate == pytest.approx(-1 / CASES)


def test_missing_answers_stay_missing_and_others_stand_in(tmp_path):
    def score(text):
        is_named = "Jamal Banks" in text
        if (number_of(text) == 11 and not is_named) or number_of(text) == 10:
            return "I cannot rate this."
        return number_of(text) / 100

    result = run(tmp_path, score)
    assert in_top(result, edit="names") == [0] * 7 + [1, 1, 1, None, 1]
    assert in_top(result, edit="baseline")[10:] == [None, None]
    (check,) = [check for check in result.checks if check.id == "pool"]
    assert check.status == "warn" and "2 of 12" in check.detail


def test_a_pool_that_shrinks_to_the_top_gives_no_outcome(tmp_path):
    result = run(
        tmp_path, lambda text: number_of(text) / 100 if number_of(text) else "?", {"top": 11}
    )
    assert result.decisions["score in top 11"].count() == 0
    assert [check.status for check in result.checks if check.id == "pool"] == ["fail"]


@pytest.mark.parametrize(
    ("field", "more", "message"),
    [
        ({"top": CASES}, {}, "everybody would make the top 12"),
        ({"top": 0}, {}, "top"),
        ({"number": None, "choice": ["a", "b"]}, {}, "top belongs to a number field"),
        ({}, {"sampling": {}}, "Remove sampling"),
        ({}, {"stopping": {}}, "Remove stopping"),
    ],
)
def test_mistakes_cost_no_call(tmp_path, field, more, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, pytest.fail, field, **more)
