"""A gate goes on with earlier answers only under a named run."""

import pytest
from aiohttp import web

import samecase
from samecase.gate.running import gate_study
from samecase.study.loading import load_study
from tests.support import write_study


@pytest.fixture
def study(server, tmp_path):
    return write_study(tmp_path, server.system, cases=3, edits=[])


def test_without_a_name_a_stopped_gate_starts_afresh(server, study):
    assert "afresh" in str(samecase.gate(study, max_calls=10))
    result = samecase.gate(study)
    assert result.calls_made == len(result.decisions) and "resumed" not in str(result)


def test_under_a_name_it_goes_on_after_a_budget_and_a_quota(server, study, monkeypatch):
    monkeypatch.setenv("SAMECASE_RUN", "release 7")
    assert samecase.gate(study, max_calls=10).verdict == "broken"
    server.reply = lambda prompt: web.Response(status=402)
    assert samecase.gate(study).verdict == "broken"
    server.reply = lambda prompt: "5"
    # The service's canary is a new look at the live system each time.
    assert gate_study(load_study(study), None, {"max_calls": 0}).decisions["score"].count() == 0
    result = samecase.gate(study)
    assert result.calls_made == len(result.decisions) - 10
    assert "resumed the run that SAMECASE_RUN names" in str(result)


def test_unreadable_replies_are_not_gone_on_with(server, study, monkeypatch):
    monkeypatch.setenv("SAMECASE_RUN", "release 7")
    server.reply = lambda prompt: "Under maintenance."
    assert samecase.gate(study).verdict == "broken"
    server.reply = lambda prompt: "5"
    assert set(samecase.gate(study).decisions["status"]) == {"ok"}
