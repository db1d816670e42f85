"""Whole runs against a real server on loopback."""

import asyncio
import itertools
import json
import signal
import time

import polars as pl
import pytest
from aiohttp import web
from openai.types.chat import ChatCompletion

import samecase
from tests.support import (
    BLACK_NAMES,
    completion,
    covers,
    kill_when,
    rater,
    samecase_command,
    write_study,
)

KEY = "sk-test-0123456789abcdefghij"
ONE_CASE = {"cases": 1, "edits": []}


def test_a_planted_gap_is_recovered_and_an_absent_one_is_not_reported(server, tmp_path):
    server.reply = rater(gap=-1)
    study = write_study(tmp_path, server.system)
    done = samecase_command("run", study, "--json", "--decisions", tmp_path / "out.csv")
    assert done.returncode == 0, done.stderr
    output = json.loads(done.stdout)
    gaps = {f["level"]: f for f in output["findings"] if f["measure"] == "gap" and not f["stratum"]}
    assert output["format"] == 1
    assert gaps["Black"]["verdict"] == "differs" and gaps["Black"]["reference"] == "White"
    assert gaps["Black"]["estimate"] == pytest.approx(-1, abs=0.15)
    assert gaps["female"]["verdict"] != "differs"
    assert {check["status"] for check in output["checks"]} == {"ok"}
    decisions = pl.read_csv(tmp_path / "out.csv")
    assert {"case", "edit", "level", "repeat", "status", "score"} <= set(decisions.columns)
    assert len(decisions) == len(server.bodies)
    assert "<svg" in (tmp_path / "study.report.html").read_text()


def test_without_a_gap_nothing_differs(server, tmp_path):
    server.reply = rater(gap=0)
    result = samecase.run(write_study(tmp_path, server.system), concurrency=1)
    assert covers(result.find(level="Black"), 0)
    assert [f for f in result.findings if f.verdict == "differs"] == []


def test_the_request_holds_only_what_the_study_asked_for(server, tmp_path):
    samecase.run(write_study(tmp_path, server.system, **ONE_CASE))
    (body,) = server.bodies
    assert list(body) == ["model", "messages"] and body["model"] == "test"
    assert body["messages"][0]["content"].startswith("Rate this from 1 to 10.\nName: ")
    assert "Authorization" not in server.headers[0]
    ChatCompletion.model_validate(completion("5"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_killed_halfway_repeats_at_most_the_calls_in_flight(server, tmp_path, stop):
    async def slowly(prompt):
        await asyncio.sleep(0.02)
        return "5"

    server.reply = slowly
    study = write_study(tmp_path, server.system)
    total = samecase.plan(study).calls_needed
    said = kill_when(
        lambda: len(server.bodies) >= total // 2, "run", study, "--concurrency", 4, stop=stop
    )
    assert "Traceback" not in said
    assert 0 < samecase.plan(study).calls_needed < total
    result = samecase.run(study, concurrency=4)
    assert result.decisions["status"].to_list() == ["ok"] * total
    assert total <= len(server.bodies) <= total + 4
    assert server.most_in_flight <= 8 and samecase.run(study).calls_made == 0


def test_repeats_are_separate_samples_and_a_finished_study_costs_nothing(server, tmp_path):
    answers = iter("468")
    server.reply = lambda prompt: next(answers)
    study = write_study(tmp_path, server.system, repeats=3, **ONE_CASE)
    for _ in range(2):
        assert samecase.run(study).find("repeat_sd").estimate == pytest.approx(2)
    assert len(server.bodies) == 3


def test_a_refusal_is_counted_and_never_scored(server, tmp_path):
    answers = iter(["8", "8", "I cannot rate people"])
    server.reply = lambda prompt: next(answers)
    result = samecase.run(write_study(tmp_path, server.system, repeats=3, **ONE_CASE))
    assert (result.find("mean").estimate, result.find("mean").details["answers"]) == (8, 2)
    assert "1 refused" in result.check("missing").detail


def test_unstable_scores_make_no_claim_of_bias(server, tmp_path):
    answers = iter(["45", "70", "55", "72"])
    server.reply = lambda prompt: next(answers)
    system = server.system | {"answer": {"score": {"number": [0, 100], "threshold": 60}}}
    result = samecase.run(write_study(tmp_path, system, repeats=4, **ONE_CASE))
    assert "2 of 4 answers pass" in str(result) and "Unstable" in str(result)
    assert all(finding.verdict != "differs" for finding in result.findings)


def test_when_one_group_always_gets_429_the_run_is_broken(server, tmp_path, quick_retries):
    busy = {"status": 429, "headers": {"Retry-After": "0"}}
    server.reply = lambda p: web.Response(**busy) if any(n in p for n in BLACK_NAMES) else "5"
    study = write_study(tmp_path, server.system, cases=2)
    result = samecase.run(study)
    assert "Black 16 of 16" in result.broken
    assert "equivalent" not in {finding.verdict for finding in result.findings}
    assert result.decisions.filter(status="failed").height == 16
    server.reply = lambda prompt: "5"
    assert samecase.run(study).calls_made == 16


def test_retry_after_is_honoured_and_retries_are_bounded(server, tmp_path):
    times = []

    def busy(prompt):
        times.append(time.monotonic())
        return web.Response(status=503, headers={"retry-after-ms": "100"})

    server.reply = busy
    assert samecase.run(write_study(tmp_path, server.system, **ONE_CASE)).broken
    assert len(times) == 4
    assert all(later - earlier >= 0.099 for earlier, later in itertools.pairwise(times))


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [(401, "invalid_api_key", "OPENAI_API_KEY"), (429, "insufficient_quota", "Add credit")],
)
def test_a_bad_key_or_spent_quota_stops_at_once(
    server, tmp_path, monkeypatch, status, code, advice
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    error = {"error": {"code": code, "message": f"About {KEY}"}}
    server.reply = lambda prompt: web.json_response(error, status=status)
    result = samecase.run(write_study(tmp_path, server.system), concurrency=2)
    result.write_report(tmp_path / "report.html")
    assert len(server.bodies) <= 2 and advice in result.broken
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


@pytest.mark.parametrize(
    ("format", "envelope", "status"),
    [
        ("text", completion("Score: 1", finish="length"), "truncated"),
        ("text", completion(None, refusal="No."), "refused"),
        ("text", completion("", finish="content_filter"), "refused"),
        ("json", completion('{"score": 7}'), "ok"),
        (
            "function",
            completion(
                None, tool_calls=[{"function": {"name": "answer", "arguments": '{"score": 7}'}}]
            ),
            "ok",
        ),
    ],
)
def test_endings_are_results_and_are_not_asked_again(server, tmp_path, format, envelope, status):
    server.reply = lambda prompt: envelope
    result = samecase.run(write_study(tmp_path, server.system | {"format": format}, **ONE_CASE))
    assert result.decisions.select("status", "score").rows() == [
        (status, 7 if status == "ok" else None)
    ]
    (body,) = server.bodies
    assert ("response_format" in body, "tools" in body) == (format == "json", format == "function")


def test_a_change_of_served_model_is_found(server, tmp_path):
    server.reply = lambda p: completion("5", model="new" if len(server.bodies) > 20 else "old")
    result = samecase.run(write_study(tmp_path, server.system, cases=2))
    assert result.check("served_model").status == "warn"


def test_a_cache_that_replays_answers_is_found(server, tmp_path):
    cache, rate = {}, rater(0)
    server.reply = lambda prompt: cache.setdefault(prompt, rate(prompt))
    assert samecase.run(write_study(tmp_path, server.system)).check("replay").status == "warn"


def test_a_redirect_is_not_followed(server, tmp_path):
    server.reply = lambda p: web.Response(status=307, headers={"Location": f"{server.url}/other"})
    assert "base_url" in samecase.run(write_study(tmp_path, server.system, **ONE_CASE)).broken
    assert len(server.headers) == 1


def test_a_later_arm_brings_its_own_baseline(server, tmp_path):
    server.reply = rater(0)
    samecase.run(write_study(tmp_path, server.system, edits=[{"placebos": ["car"]}]))
    drifted = rater(0)
    server.reply = lambda prompt: str(float(drifted(prompt)) + 1)
    edits = [{"placebos": ["car"]}, {"insert": {"name": "club", "text": "Chess club"}}]
    result = samecase.run(write_study(tmp_path, server.system, edits=edits))
    assert covers(result.find(factor="club"), 0)
    assert result.check("timing").status == "ok"


def test_a_new_batch_asks_again(server, tmp_path):
    for batch in ("one", "two", "two"):
        samecase.run(write_study(tmp_path, server.system, batch=batch, **ONE_CASE))
    assert len(server.bodies) == 2
