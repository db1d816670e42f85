"""Runs a study through seeded faults and kills, and checks the result against the server's ledger.

Each run is a process of its own. Only the waits are shortened, and the rate limit's window with
them.
"""

import contextlib
import multiprocessing
import os
import pickle
import random
import signal
import sys
import time
from dataclasses import dataclass
from unittest import mock

import psutil

import samecase
from tests.collect.faulty import (
    CASES,
    KEY,
    KEY_CORE,
    KEY_VARIABLE,
    Faults,
    FaultySystem,
    write_faulty_study,
)
from tests.support import Server

KINDS = ("http", "command", "function", "batch", "dask")
CONCURRENCY = 4
WORKERS = 2
_MOST_RUNS = 12
_SECONDS_A_RUN = 120
_SHORT_WAITS = {
    "samecase.collect.sending.FIRST_WAIT": 0.001,
    "samecase.collect.limiters.LONGEST_PAUSE": 0.05,
    "samecase.collect.open_batches.FIRST_POLL": 0.01,
    "samecase.providers.python_calls.GRACE": 0.05,
}

# Forking from a process that has imported everything saves seconds a run.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [__name__, "samecase.gate.running", "samecase.api.studies", "distributed"]
)


@dataclass
class Outcome:
    broken: str | None
    summary: str
    rows: list[tuple[str, str, float | None]]


@dataclass
class Tally:
    runs: int = 0
    kills: int = 0
    bills: int = 0
    billed_again: int = 0
    turned_away: int = 0


@contextlib.contextmanager
def short_waits():
    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.dict(os.environ, {KEY_VARIABLE: KEY}))
        for name, seconds in _SHORT_WAITS.items():
            patches.enter_context(mock.patch(name, seconds))
        yield


@contextlib.contextmanager
def cluster_in_threads():
    from distributed import LocalCluster

    options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=WORKERS, threads_per_worker=1, processes=False, **options) as own:
        yield own


def _run(study, as_gate, options):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["SAMECASE_RUN"] = "one release"
    os.chdir(study.parent)
    try:
        with short_waits():
            result = (samecase.gate if as_gate else samecase.run)(study, **options)
    except KeyboardInterrupt:
        sys.exit(130)
    rows = result.decisions.select("case", "status", "score").rows()
    outcome = Outcome(result.broken and str(result.broken), str(result), rows)
    study.with_name("outcome").write_bytes(pickle.dumps(outcome))


def _draw_faults(dice, kind):
    bad_cases = dice.sample(range(CASES), dice.choice([1, 1, 2]))
    troubles = ["poll", "line", "gone", "lost reply"]
    return Faults(
        bad_cases={case: dice.choice([400, 403, 413, 422]) for case in bad_cases},
        allowed=dice.randint(2, 4) if kind == "batch" else dice.randint(8, 15),
        # Commands start too slowly to fill a window on a busy machine.
        locks_out=kind == "command",
        retry_after=dice.choice([None, "0"]),
        # Nothing retries a function's or a command's own errors before the next run.
        flaky=0 if kind in ("command", "function") else 0.03,
        hangs=dice.randint(0, 1),
        troubles=tuple(dice.sample(troubles, dice.randint(1, 3))),
    )


class Scenario:
    def __init__(self, kind, seed, folder, server, scheduler):
        self.kind, self.folder, self.url = kind, folder, server.url
        self.dice = dice = random.Random(f"{kind} {seed}")
        ways = {"http": ["openai", "endpoint"], "batch": ["openai", "anthropic"]}
        ways["dask"] = ["openai", "endpoint", "command", "function"]
        self.way = dice.choice(ways.get(kind, [kind]))
        self.faults = _draw_faults(dice, "batch" if kind == "batch" else self.way)
        self.system = FaultySystem(self.faults, seed)
        server.handle = self.system.handle
        self.study = write_faulty_study(folder, self.way, self.url)
        self.as_gate = dice.random() < 0.3
        self.options = {"concurrency": CONCURRENCY, "batch_api": kind == "batch"}
        if kind == "dask":
            self.options["scheduler"] = scheduler
        self.in_flight = {"batch": 0, "dask": WORKERS * CONCURRENCY}.get(kind, CONCURRENCY)
        self.tally = Tally()

    def play(self):
        """Two kills and a run on a small budget, in any order, and then runs to the end."""
        stages = ["kill", "kill", "budget"]
        self.dice.shuffle(stages)
        outcome = None
        while not self._is_complete(outcome):
            assert self.tally.runs < _MOST_RUNS, outcome.broken
            outcome = self._stage(stages.pop() if stages else "plain")
        self._check_answers(outcome)
        self._check_no_key_is_stored()
        self._check_a_changed_system_is_asked_again()
        return self.tally

    def _stage(self, stage):
        system, dice = self.system, self.dice
        options = dict(self.options)
        if stage == "budget":
            options["max_calls"] = dice.randint(3, 20)
        process = _processes.Process(target=_run, args=(self.study, self.as_gate, options))
        if stage == "kill":
            self._plan_a_kill(process)
        bills_before = len(system.bills)
        self.study.with_name("outcome").unlink(missing_ok=True)
        process.start()
        process.join(_SECONDS_A_RUN)
        system.on_request = lambda: None
        has_ended = not process.is_alive()
        process.kill()
        assert has_ended, "the run hangs"
        self.tally.runs += 1
        self._check_nothing_outlives_the_run()
        if stage == "budget":
            assert len(system.bills) - bills_before <= options["max_calls"], "budget overspent"
        if process.exitcode:
            assert stage == "kill" and process.exitcode in (130, -signal.SIGKILL, -signal.SIGINT)
            self.tally.kills += 1
            return None
        outcome = pickle.loads(self.study.with_name("outcome").read_bytes())
        if stage == "plain" and self.kind != "batch":
            assert not outcome.broken, "a bad case or a rate limit has ended the run"
        return outcome

    def _plan_a_kill(self, process):
        countdown = self.dice.randint(1, 3 if self.kind == "batch" else 20)
        stop = self.dice.choice([signal.SIGKILL, signal.SIGINT])

        def count_down():
            nonlocal countdown
            countdown -= 1
            if countdown == 0:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process.pid, stop)

        self.system.on_request = count_down

    def _is_complete(self, outcome):
        if outcome is None or outcome.broken:
            return False
        # A gate that has given its verdict is over, whatever the provider has lost.
        return self.as_gate or not self._unanswered_in_good_cases(outcome)

    def _unanswered_in_good_cases(self, outcome):
        bad_cases = {f"c{number}" for number in self.faults.bad_cases}
        return [row for row in outcome.rows if row[0] not in bad_cases and row[1] != "ok"]

    def _check_nothing_outlives_the_run(self):
        deadline = time.monotonic() + 10
        while survivors := processes_in(self.folder):
            assert time.monotonic() < deadline, survivors
            time.sleep(0.05)
        if self.kind == "dask":
            # A worker's calls in flight may still arrive, and belong to this run's bill.
            requests = None
            while requests != self.system.requests:
                assert time.monotonic() < deadline, "the workers go on spending"
                requests = self.system.requests
                time.sleep(0.2)

    def _check_answers(self, outcome):
        system, tally = self.system, self.tally
        assert len(self._unanswered_in_good_cases(outcome)) <= system.results_destroyed
        for number in self.faults.bad_cases:
            assert f'The case "c{number}" got no answer' in outcome.summary
        assert "cannot take this text" in outcome.summary

        answers = [(case, system.bill_of(score)) for case, _, score in outcome.rows if score]
        assert len({bill for _, bill in answers}) == len(answers), "an answer is used twice"
        assert all(case == f"c{system.bills[bill]}" for case, bill in answers)
        tally.bills, tally.turned_away = len(system.bills), system.turned_away
        tally.billed_again = max(0, len(system.bills) - len(answers) - system.results_destroyed)
        assert tally.billed_again <= tally.kills * self.in_flight, "calls are billed twice"

    def _check_no_key_is_stored(self):
        for path in self.folder.rglob("*"):
            assert not path.is_file() or KEY_CORE.encode() not in path.read_bytes(), path

    def _check_a_changed_system_is_asked_again(self):
        if self.as_gate:
            return
        assert samecase.plan(self.study).calls_stored > 0
        write_faulty_study(self.folder, self.way, self.url, model="m2")
        assert samecase.plan(self.study).calls_stored == 0


def processes_in(folder):
    """The living descendants of a run have its folder as their own."""
    found = []
    for process in psutil.process_iter(["cwd", "cmdline"]):
        if process.info["cwd"] == str(folder):
            found.append(process.info["cmdline"])
    return found


def check_seed(kind, seed, folder, scheduler=None):
    """Raises AssertionError if one of the statements in docs/running.md does not hold."""
    with Server() as server, short_waits():
        return Scenario(kind, seed, folder.resolve(), server, scheduler).play()
