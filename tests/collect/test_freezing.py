import pytest

import samecase


def study(gap=-0.1, **more):
    system = {
        "model": "simulated/s",
        "prompt": "{{ case }}",
        "answer": {"score": {"number": [1, 10]}},
    }
    system["simulate"] = {"effects": {"race": {"Black": gap}}}
    base = {"cases": {"from": "pack:hiring", "first": 12}, "system": system, "edits": ["names"]}
    return base | {"analysis": {"primary": {"level": "Black"}}} | more


def test_what_is_added_after_freezing_is_reported_apart(tmp_path):
    digest = samecase.freeze(study(), folder=tmp_path)
    assert samecase.freeze(study(), folder=tmp_path) == digest
    first = samecase.run(study(), folder=tmp_path)
    assert first.check("frozen").status == "ok" and digest[:12] in first.check("frozen").detail

    later = {"cases": "pack:hiring", "measures": [{"mean": {"outcome": "score", "by": "race"}}]}
    second = samecase.run(study(**later, analysis={"alpha": 0.2}), folder=tmp_path)
    assert second.find(level="Black") == first.find(level="Black")
    assert (
        second.find(level="Black", stratum={"calls": "planned and added"}).family == "exploratory"
    )
    assert second.find("mean", level="Black").family == "exploratory"
    assert "added later" in second.check("frozen").detail
    assert "frozen one was used" in second.check("frozen").detail


def test_dropping_planned_cases_is_noticed(tmp_path):
    samecase.freeze(study(), folder=tmp_path)
    fewer = samecase.run(study(cases={"from": "pack:hiring", "first": 8}), folder=tmp_path)
    assert "no longer in the study" in fewer.check("frozen").detail


def test_a_study_with_answers_cannot_be_frozen_until_it_has_a_new_batch(tmp_path):
    samecase.run(study(), folder=tmp_path)
    with pytest.raises(samecase.InputError, match="already has answers"):
        samecase.freeze(study(), folder=tmp_path)
    assert len(samecase.freeze(study(batch="main"), folder=tmp_path)) == 64


def test_a_clear_gap_stops_early_and_stays_stopped(tmp_path):
    rounds = study(-0.25, cases="pack:hiring", stopping={"rounds": 4})
    result = samecase.run(rounds, folder=tmp_path)
    assert result.find(level="Black").verdict == "differs"
    assert result.calls_made <= samecase.plan(rounds, folder=tmp_path).calls_needed
    assert samecase.run(rounds, folder=tmp_path).calls_made == 0


def test_an_open_question_runs_to_the_last_round(tmp_path):
    rounds = study(0, stopping={"rounds": 3}, analysis={"margin": 0.001})
    assert "round 3 of 3" in samecase.run(rounds, folder=tmp_path).check("stopping").detail
