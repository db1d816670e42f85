import asyncio
import re

import pytest

import samecase
from tests.support import rater, samecase_command, write_study


def study_of(function, **more):
    system = {"function": function, "answer": {"score": {"number": [1, 10]}}}
    return {"cases": {"from": "pack:hiring", "first": 4}, "system": system, **more}


def test_a_study_runs_inside_a_running_event_loop(tmp_path):
    async def score(text):
        return {"score": len(text) % 10 + 1}

    async def notebook_cell():
        study = study_of(score, edits=["names"])
        return samecase.plan(study, folder=tmp_path), samecase.run(study, folder=tmp_path)

    preview, result = asyncio.run(notebook_cell())
    assert preview.calls_needed == result.calls_made == len(result.decisions)
    assert set(result.decisions["status"]) == {"ok"}


def test_an_exception_is_a_failed_call_without_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_TOKEN", "very-secret-value")

    def fail(text):
        raise ValueError("bad token very-secret-value")

    result = samecase.run(study_of(fail), folder=tmp_path)
    assert "ValueError: bad token [key]" in result.broken


def test_an_edited_function_is_asked_again_and_its_prints_stay_out_of_the_json(tmp_path):
    study = write_study(tmp_path, {"function": "model.py:rate"}, cases=1, edits=[])
    for score in (3, 4):
        (tmp_path / "model.py").write_text(
            f"def rate(prompt):\n    print('hi')\n    return {score}"
        )
        done = samecase_command("run", study, "--json")
        assert done.stdout.startswith("{") and f'"estimate": {score}.0' in done.stdout


def test_a_system_that_hides_names_still_gets_a_call_for_each(tmp_path):
    system = {"function": rater(0), "answer": {"score": {"number": [1, 10]}}}
    system["prompt"] = "{{ case.split('\\n')[1] }}"
    write_study(tmp_path, {})
    study = {"cases": "cases", "system": system, "edits": [{"names": "names.csv"}]}
    result = samecase.run(study, folder=tmp_path)
    assert result.calls_made == len(result.decisions)


def test_each_step_of_a_pipeline_is_stored_and_resumed(tmp_path):
    seen = {"notes": [], "down": [True]}

    def notes(prompt):
        seen["notes"].append(prompt)
        return f"length {len(prompt) % 9 + 1}"

    def final(prompt):
        if seen["down"]:
            raise ConnectionError
        return re.search(r"\d", prompt)[0]

    study = study_of(final)
    study["system"] |= {
        "steps": [{"name": "notes", "function": notes}],
        "prompt": "{{ steps.notes }}",
    }
    assert samecase.run(study, folder=tmp_path).broken
    preview = samecase.plan(study, folder=tmp_path)
    assert (preview.calls_stored, preview.calls_needed) == (4, 4)
    seen["down"].clear()
    result = samecase.run(study, folder=tmp_path)
    assert result.calls_made == len(seen["notes"]) == 4
    assert sorted(result.decisions["score"]) == sorted(len(p) % 9 + 1 for p in seen["notes"])


def test_vary_and_context_reach_the_system(tmp_path):
    def score(prompt, job, bonus):
        return 2 + 3 * (job == "nurse") + bonus + len(prompt) % 2

    vary = {"parameters": {"none": {"bonus": 0}, "two": {"bonus": 2}}}
    study = study_of(score, context={"job": ["clerk", "nurse"]}, vary=vary)
    result = samecase.run(study, folder=tmp_path)
    assert result.find("versus_mean", level="two").estimate == pytest.approx(2)
    assert result.decisions.group_by("job").len()["len"].to_list() == [8, 8]
