import time

import pytest
from polars.testing import assert_frame_equal

import samecase
from tests.support import samecase_command, write_study

SIMULATED = {"model": "simulated/s", "simulate": {"effects": {"race": {"Black": -0.1}}}}


def assert_same_decisions(one, other):
    assert_frame_equal(one.decisions.drop("time"), other.decisions.drop("time"))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as running:
        yield running.scheduler_address


def test_merged_shards_equal_one_process(tmp_path):
    alone = samecase.run(write_study(tmp_path / "alone", SIMULATED))
    studies = [write_study(tmp_path / str(shard), SIMULATED) for shard in (1, 2)]
    for shard, study in enumerate(studies, start=1):
        assert samecase_command("run", study, "--shard", f"{shard}/2").returncode == 0
    assert samecase.plan(studies[0]).calls_stored == len(alone.decisions) / 2
    assert samecase_command("store", "merge", *studies, studies[1]).stdout.endswith(
        ": 0 calls added\n"
    )
    merged = samecase.run(studies[0])
    assert merged.calls_made == 0
    assert_same_decisions(merged, alone)


def test_a_cluster_equals_one_process(cluster, tmp_path):
    pipeline = SIMULATED | {
        "steps": [{"name": "notes", "prompt": "{{ case }}"}],
        "prompt": "{{ steps.notes }}",
    }
    alone = samecase.run(write_study(tmp_path / "alone", pipeline))
    study = write_study(tmp_path / "shared", pipeline)
    assert samecase.run(study, max_calls=51).broken
    shared = samecase.run(study, scheduler=cluster)
    assert shared.calls_made == alone.calls_made - 51
    assert_same_decisions(shared, alone)


def test_a_cluster_takes_the_rounds_of_a_sampler(cluster, tmp_path):
    keys = {"sampling": {"first_round": 6, "passes": 2}, "edits": [{"names": {"per_case": 1}}]}
    alone = samecase.run(write_study(tmp_path / "alone", SIMULATED, 12, **keys))
    shared = samecase.run(
        write_study(tmp_path / "shared", SIMULATED, 12, **keys), scheduler=cluster
    )
    assert shared.decisions["asked_again"].any()
    assert_same_decisions(shared, alone)


def test_the_budget_and_the_rate_hold_across_workers(cluster, server, tmp_path):
    started, times = time.monotonic(), []
    server.reply = lambda prompt: times.append(time.monotonic()) or "5"
    study = write_study(tmp_path, server.system | {"requests_per_minute": 3000})
    result = samecase.run(study, scheduler=cluster, max_calls=70)
    assert "budget is spent" in result.broken
    assert len(times) == 70 == len(result.decisions.filter(status="ok"))
    assert all(at - started >= 0.02 * n for n, at in enumerate(times))


def test_a_lost_worker_loses_no_finished_shard(cluster, tmp_path):
    study = write_study(tmp_path, {"function": "model.py:rate"})
    (tmp_path / "model.py").write_text(
        "import os, pathlib\n"
        "def rate(prompt):\n"
        "    log = pathlib.Path(__file__).with_name('calls')\n"
        "    with log.open('a') as file:\n"
        "        file.write('x')\n"
        "    if log.stat().st_size > 150 and not log.with_name('died').exists():\n"
        "        log.with_name('died').touch()\n"
        "        os._exit(1)\n"
        "    return len(prompt) % 10 + 1\n"
    )
    result = samecase.run(study, scheduler=cluster)
    total, one_shard = len(result.decisions), len(result.decisions) // 8
    assert (tmp_path / "died").exists() and set(result.decisions["status"]) == {"ok"}
    assert total < (tmp_path / "calls").stat().st_size <= total + 2 * one_shard
