"""Whatever goes wrong with a batch, what has been paid for is fetched and not paid for again."""

import asyncio

import pytest
from aiohttp import web

import samecase
from samecase.collect.stops import StopCause
from tests.collect.faulty import KEY, KEY_VARIABLE, Faults, FaultySystem, write_faulty_study
from tests.collect.test_bad_cases import collect, statuses

CALLS = 16


@pytest.fixture(params=["openai", "anthropic"])
def batch_study(request, server, tmp_path, monkeypatch, quick_retries):
    monkeypatch.setenv(KEY_VARIABLE, KEY)

    def make(*troubles, cases=2):
        system = FaultySystem(Faults(troubles=troubles))
        server.handle = system.handle
        return write_faulty_study(tmp_path, request.param, server.url, cases=cases), system

    return make


@pytest.mark.parametrize(
    ("trouble", "answered_at_first", "bills"),
    [
        ("poll", CALLS, CALLS),
        ("line", CALLS - 1, CALLS + 1),
        ("gone", 0, 2 * CALLS),
        ("lost reply", 0, CALLS),
    ],
)
def test_only_what_the_provider_lost_is_asked_again(batch_study, trouble, answered_at_first, bills):
    study, system = batch_study(trouble)
    assert statuses(collect(study, batch_api=True)).get("ok", 0) == answered_at_first
    assert statuses(collect(study, batch_api=True)) == {"ok": CALLS}
    assert len(system.bills) == bills


def test_a_batch_that_cannot_be_polled_stays_open_under_a_new_name(batch_study, server):
    study, system = batch_study()

    async def refuse_polls(request):
        return web.Response(status=400) if request.method == "GET" else await system.handle(request)

    server.handle = refuse_polls
    assert collect(study, batch_api=True).stop.cause is StopCause.BATCH
    renamed = study.rename(study.with_name("other.yaml"))
    (check,) = [each for each in samecase.plan(renamed).checks if each.id == "open_batch"]
    assert f"{CALLS} of the calls needed" in check.detail

    server.handle = system.handle
    other_system = write_faulty_study(study.parent, "openai", server.url, model="m2", cases=2)
    assert "open_batch" not in [each.id for each in samecase.plan(other_system).checks]
    assert statuses(collect(renamed)) == {"ok": CALLS} and len(system.bills) == CALLS


def test_ctrl_c_waits_for_the_id_of_a_batch_that_is_being_submitted(batch_study, server):
    study, system = batch_study()

    async def interrupted():
        run, loop = asyncio.current_task(), asyncio.get_running_loop()
        system.on_request = lambda: system.jobs and loop.call_soon_threadsafe(run.cancel)
        await samecase.run_async(study, batch_api=True)

    async def without_a_list(request):
        return web.Response(status=404) if request.query else await system.handle(request)

    server.handle = without_a_list
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupted())
    system.on_request = lambda: None
    assert statuses(collect(study, batch_api=True)) == {"ok": CALLS} and len(system.jobs) == 1


def test_a_large_study_begins_with_a_small_batch(batch_study, monkeypatch):
    monkeypatch.setattr("samecase.collect.batching.MOST_TRIALS_UNTRIED", 50)
    study, system = batch_study(cases=12)
    readable = study.read_text()
    study.write_text(readable.replace('"score"', '"grade"'))
    assert collect(study, batch_api=True).stop.cause is StopCause.UNREADABLE
    assert len(system.bills) == 40 and len(set(system.bills)) >= 8
    study.write_text(readable)
    assert statuses(collect(study, batch_api=True)) == {"ok": len(system.bills)}
