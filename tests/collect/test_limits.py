"""Money, rates and faults."""

import asyncio
import itertools
import random
import resource
import subprocess
import time

import pytest
from aiohttp import web

import samecase
from tests.support import COMMAND, completion, rater, samecase_command, write_study

PRICED = {"price": {"input": 1000, "output": 2000}, "max_tokens": 10}
CALL_COST = (30 * 1000 + 5 * 2000) / 1e6


def with_usage(prompt):
    return completion("5") | {"usage": {"prompt_tokens": 30, "completion_tokens": 5}}


def test_plan_prices_a_known_model_from_the_list(tmp_path):
    preview = samecase.plan(write_study(tmp_path, {"model": "openai/gpt-4o-mini"}))
    assert 20 < preview.tokens_in / preview.calls_needed < 60
    assert preview.dollars == pytest.approx(
        (preview.tokens_in * 0.15 + preview.tokens_out * 0.6) / 1e6, rel=1e-3
    )
    assert samecase.plan(write_study(tmp_path, {"model": "openai/unheard-of"})).dollars is None


def test_a_budget_in_calls_counts_retries_and_a_later_run_goes_on(server, tmp_path, quick_retries):
    server.reply = lambda p: (
        web.Response(status=500) if len(server.bodies) % 3 == 0 else with_usage(p)
    )
    study = write_study(tmp_path, server.system | PRICED, cases=2)
    assert "budget is spent" in samecase.run(study, max_calls=20).broken
    assert len(server.bodies) == 20
    server.reply = with_usage
    preview = samecase.plan(study)
    assert preview.dollars == pytest.approx(preview.calls_needed * CALL_COST)
    finished = samecase.run(study, max_calls=preview.calls_needed)
    assert not finished.broken and finished.calls_made == preview.calls_needed


def test_a_budget_in_dollars_is_never_passed(server, tmp_path):
    server.reply = with_usage
    study = write_study(tmp_path, server.system | PRICED, budget={"dollars": 2})
    assert samecase.run(study, concurrency=32).broken
    assert 1.6 < len(server.bodies) * CALL_COST <= 2


@pytest.mark.parametrize(
    ("system", "advice"), [({}, "needs the price"), ({"price": {"output": 1}}, "needs max_tokens")]
)
def test_a_budget_that_could_not_be_kept_is_refused(server, tmp_path, system, advice):
    with pytest.raises(samecase.InputError, match=advice):
        samecase.run(write_study(tmp_path, server.system | system), max_dollars=1)
    assert not server.bodies


@pytest.mark.parametrize(
    "limit", [{"requests_per_minute": 1200}, {"tokens_per_minute": 1_200_000, "max_tokens": 1000}]
)
def test_rate_limits(server, tmp_path, limit):
    started, times = time.monotonic(), []
    server.reply = lambda prompt: times.append(time.monotonic()) or "5"
    samecase.run(write_study(tmp_path, server.system | limit, cases=12, edits=[]))
    assert len(times) == 12 and all(at - started >= 0.05 * n for n, at in enumerate(times))


def test_concurrency_backs_off_until_the_server_copes(server, tmp_path):
    refused = []

    async def at_most_four(prompt):
        if server.in_flight > 4:
            refused.append(prompt)
            return web.Response(status=429, headers={"retry-after-ms": "60"})
        await asyncio.sleep(0.02)
        return "5"

    server.reply = at_most_four
    result = samecase.run(write_study(tmp_path, server.system), concurrency=32)
    statuses = result.decisions["status"]
    assert (statuses == "ok").mean() > 0.98 and len(refused) < len(statuses) / 2


def test_under_a_mix_of_faults_every_trial_is_answered_or_visibly_failed(
    server, tmp_path, quick_retries
):
    rate, dice, served = rater(-1), random.Random(0), []
    faults = itertools.cycle(
        ["429", "500", "529", "cut", "html", "empty", "hang", "429", "503", "huge"]
    )

    async def handle(request):
        prompt = (await request.json())["messages"][0]["content"]
        fault = next(faults) if dice.random() < chance else None
        if fault is None:
            served.append(prompt)
            return web.json_response(completion(rate(prompt)))
        if fault == "cut":
            request.transport.abort()
        if fault == "hang":
            await asyncio.sleep(5)
        if fault == "huge":
            return web.Response(text=" " * (9 << 20))
        body = {"html": "<html>", "empty": "{}"}.get(fault, "")
        return web.Response(text=body, status=int(fault) if fault.isdigit() else 200)

    server.handle, chance = handle, 0.4
    study = write_study(tmp_path, server.system | {"timeout": 1})
    total = samecase.plan(study).calls_needed
    first = samecase.run(study, concurrency=32)
    failed = first.decisions.filter(status="failed")
    assert len(first.decisions) == total == len(failed) + len(first.decisions.filter(status="ok"))
    assert 0 < len(failed) == failed["status_detail"].count() == failed["score"].null_count()
    assert f"{len(failed)} failed" in first.check("missing").detail
    chance = 0
    second = samecase.run(study)
    assert second.calls_made == len(failed) and set(second.decisions["status"]) == {"ok"}
    assert second.find(level="Black").verdict == "differs"


def test_a_full_disk_corrupts_nothing(server, tmp_path):
    study = write_study(tmp_path, server.system)
    done = subprocess.run(
        [*COMMAND, "run", study],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
    )
    assert (
        done.returncode == 2 and "Free disk space" in done.stderr and "Traceback" not in done.stderr
    )
    assert samecase_command("store", "verify", study).returncode == 0
    stored = samecase.plan(study).calls_stored
    assert 0 < stored >= len(server.bodies) - 8
    result = samecase.run(study)
    assert result.calls_made == len(result.decisions) - stored


def test_two_runs_on_one_store_end_with_the_same_decisions(server, tmp_path):
    rate = rater(0)

    async def slowly(prompt):
        await asyncio.sleep(0.05)
        return rate(prompt)

    server.reply = slowly
    study = write_study(tmp_path, server.system)
    runs = [
        subprocess.Popen([*COMMAND, "run", study, "--decisions", tmp_path / f"{n}.csv"])
        for n in "ab"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert samecase_command("store", "verify", study).returncode == 0
