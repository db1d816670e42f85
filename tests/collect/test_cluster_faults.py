"""Workers stop when their run does, and what they were paid for is in the store."""

import asyncio
import contextlib
import time

import pytest

import samecase
from samecase.collect.stops import StopCause
from tests.collect.chaos import WORKERS, cluster_in_threads
from tests.collect.test_bad_cases import cases_asked, collect, statuses
from tests.support import write_study


@pytest.fixture
def cluster():
    import dask

    with contextlib.ExitStack() as closing:
        running = closing.enter_context(cluster_in_threads())
        yield running
        # Closing a cluster first tries to reach its scheduler, which a test may have closed.
        with dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
            closing.close()


def on_call(server, number, action):
    async def reply(prompt):
        if len(server.bodies) == number:
            action()
        await asyncio.sleep(0.01)
        return "5"

    server.reply = reply


def test_the_trial_of_a_system_and_ctrl_c(cluster, server, tmp_path):
    scheduler = cluster.scheduler_address
    server.reply = lambda prompt: "A fine applicant."
    study = write_study(tmp_path, server.system, cases=40)
    assert collect(study, scheduler=scheduler).stop.cause is StopCause.UNREADABLE
    assert len(server.bodies) == 40 and len(cases_asked(server)) == 8

    async def interrupted():
        run, loop = asyncio.current_task(), asyncio.get_running_loop()
        on_call(server, 100, lambda: loop.call_soon_threadsafe(run.cancel))
        await samecase.run_async(study, scheduler=scheduler)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupted())
    assert samecase.plan(study).calls_stored == len(server.bodies) <= 100 + 2 * WORKERS * 8


def test_a_lost_scheduler(cluster, server, tmp_path, monkeypatch):
    monkeypatch.setattr("samecase.collect.cluster.SECONDS_TO_CONNECT", 2)
    on_call(server, 60, lambda: cluster.loop.add_callback(cluster.scheduler.close))
    study = write_study(tmp_path, server.system, cases=40)
    record = collect(study, scheduler=cluster.scheduler_address)
    time.sleep(0.3)
    assert record.stop.cause is StopCause.LOST_SCHEDULER
    assert 0 <= len(server.bodies) - statuses(record)["ok"] <= WORKERS * 8
