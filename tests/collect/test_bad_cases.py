"""A bad case or a rate limit does not end a run, and a system that does not work soon does."""

import asyncio
import re
import time

import pytest
from aiohttp import web

import samecase
from samecase.collect import limiters
from samecase.collect.runner import RunOptions, run_plan
from samecase.collect.stops import StopCause
from samecase.messages import without_quotes
from samecase.pipeline.sampling import GivenBlocks
from samecase.pipeline.stages import prepare_without_calls
from samecase.store.store import Store
from tests.support import BLACK_NAMES, completion, write_study


def collect(study, **options):
    """Without the analysis, which takes most of the time."""
    plan = prepare_without_calls(study, None).plan
    with Store.open(plan.study.store_path) as store:
        return asyncio.run(run_plan(plan, store, RunOptions(**options), GivenBlocks(plan.blocks)))


def statuses(record):
    return dict(record.decisions.table["status"].value_counts().rows())


def case_in(prompt):
    return int(re.search(r"File (\d+)", prompt)[1])


def cases_asked(server):
    return {case_in(body["messages"][0]["content"]) for body in server.bodies}


def too_long(status=400):
    return web.json_response({"error": {"message": "too long"}}, status=status)


@pytest.mark.parametrize(("status", "cases"), [(400, 2), (403, 4)])
def test_the_first_case_is_bad_and_is_named(server, tmp_path, status, cases):
    def reply(prompt):
        is_first = case_in(prompt) == case_in(server.bodies[0]["messages"][0]["content"])
        return too_long(status) if is_first else "5"

    server.reply = reply
    study = write_study(tmp_path, server.system, cases=cases, repeats=3)
    result = samecase.run(study)
    (bad,) = result.decisions.filter(status="failed")["case"].unique()
    assert not result.broken and result.decisions.filter(case=bad, status="ok").is_empty()
    assert result.decisions.filter(status="failed").height * cases == len(result.decisions)
    (notice,) = result._contents.notices
    assert f'"{bad}" got no answer' in str(result) and f"HTTP {status}: too long" in notice
    assert bad not in without_quotes(notice)


def test_many_bad_cases_do_not_stop_the_run_that_tries_them_again(server, tmp_path):
    server.reply = lambda prompt: too_long() if case_in(prompt) % 5 == 0 else "5"
    study = write_study(tmp_path, server.system, cases=50, edits=[], repeats=5)
    first, second = collect(study), collect(study)
    assert first.stop is None and second.stop is None
    assert second.calls_made == statuses(first)["failed"] > 40


@pytest.mark.parametrize("concurrency", [1, 64])
@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        ("A fine applicant.", "Ask for the answer's form"),
        (completion("Let me think", finish="length"), "Raise max_tokens"),
        ("I cannot rate people", "refuses the task"),
    ],
    ids=["prose", "cut off", "refused"],
)
def test_unreadable_replies_stop_after_a_few_dozen(server, tmp_path, concurrency, reply, fix):
    server.reply = lambda prompt: reply
    stop = collect(write_study(tmp_path, server.system, cases=12), concurrency=concurrency).stop
    sample = reply if isinstance(reply, str) else "Let me think"
    assert stop.cause is StopCause.UNREADABLE and fix in without_quotes(stop.message)
    assert sample in stop.message and sample not in without_quotes(stop.message)
    assert len(server.bodies) == 40 and len(cases_asked(server)) == 8


def test_a_first_round_of_few_cases_is_trial_enough(server, tmp_path):
    server.reply = lambda prompt: "A fine applicant."
    study = write_study(tmp_path, server.system, cases=12, stopping={"rounds": 4})
    assert "no reply could be read" in samecase.run(study).broken
    assert len(server.bodies) == 40 and len(cases_asked(server)) == 3


def test_the_trial_is_of_a_pipelines_last_step(server, tmp_path):
    server.reply = lambda prompt: "A fine applicant."
    steps = {"steps": [{"name": "notes", "prompt": "{{ case }}"}], "prompt": "{{ steps.notes }}"}
    assert collect(write_study(tmp_path, server.system | steps)).stop.cause is StopCause.UNREADABLE
    assert len(server.bodies) == 80


def test_a_mended_system_is_tried_again(server, tmp_path):
    server.reply = lambda prompt: "Unavailable."
    study = write_study(tmp_path, server.system)
    collect(study)
    server.reply = lambda prompt: "5"
    assert statuses(collect(study)) == {"unparsed": 40, "ok": len(server.bodies) - 40}


def test_refusing_a_group_and_most_cases_stops_nothing_and_costs_no_extra_call(server, tmp_path):
    def reply(prompt):
        refuses = case_in(prompt) > 1 or any(name in prompt for name in BLACK_NAMES)
        return "I cannot rate people" if refuses else "5"

    server.reply = reply
    record = collect(write_study(tmp_path, server.system))
    assert record.stop is None and len(server.bodies) == len(record.decisions.table)


@pytest.mark.parametrize("good_calls", [0, 30])
def test_a_system_that_fails_every_case_stops_the_run(server, tmp_path, good_calls):
    server.reply = lambda prompt: "5" if len(server.bodies) <= good_calls else too_long(403)
    stop = collect(write_study(tmp_path, server.system, cases=20)).stop
    assert stop.cause is StopCause.FAILURES and "OPENAI_API_KEY" in stop.message
    assert len(server.bodies) <= good_calls + 60


@pytest.mark.parametrize(("status", "headers"), [(429, {}), (429, {"Retry-After": "0"}), (503, {})])
def test_a_rate_limit_pauses_the_whole_target(server, tmp_path, status, headers):
    answered, first_refusal = [], []

    def reply(prompt):
        if len(answered) == 30:
            first_refusal[:] = first_refusal or [time.monotonic()]
            if time.monotonic() < first_refusal[0] + 0.3:
                return web.Response(status=status, headers=headers)
        answered.append(prompt)
        return "5"

    server.reply = reply
    record = collect(write_study(tmp_path, server.system, cases=4))
    assert statuses(record) == {"ok": len(answered)}
    assert len(server.bodies) - len(answered) < 30


def test_the_pauses_outlast_a_minute_and_then_end(monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

    clock, throttle, tries = Clock(), limiters.Throttle(), 0
    monkeypatch.setattr(limiters, "time", clock)
    while throttle.pause(asked_for=0):
        clock.now += throttle.seconds_left() + 0.001
        tries += 1
    assert 65 < clock.now - 100 < 90 and tries < 30
    throttle.note_answer()
    assert throttle.pause(asked_for=200) and throttle.seconds_left() == pytest.approx(200)


def test_a_case_that_always_gets_429_costs_only_itself(server, tmp_path, quick_retries):
    server.reply = lambda prompt: web.Response(status=429) if case_in(prompt) == 1 else "5"
    record = collect(write_study(tmp_path, server.system, cases=3))
    assert record.stop is None and statuses(record) == {"ok": 58, "failed": 29}


def test_a_target_that_never_lets_a_call_in_stops_the_run(server, tmp_path, quick_retries):
    server.reply = lambda prompt: web.Response(status=429)
    assert "HTTP 429" in collect(write_study(tmp_path, server.system, cases=30)).stop.message
