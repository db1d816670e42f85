"""Functions and commands that exit, hang or leave something behind."""

import asyncio
import os
import subprocess
import sys
import time

import pytest

import samecase
from samecase.providers.failures import CallFailed
from samecase.providers.python_calls import PythonCaller
from tests.collect.chaos import processes_in
from tests.collect.test_bad_cases import collect
from tests.support import COMMAND, write_study


def failures_of(function, times=1):
    async def call_in_turn():
        caller, messages = PythonCaller(timeout=0.1), []
        for _ in range(times):
            with pytest.raises(CallFailed) as failure:
                await caller.call(function)
            messages.append(str(failure.value))
        caller.close()
        return messages

    return asyncio.run(call_in_turn())


@pytest.mark.parametrize(
    "error", [SystemExit(0), KeyboardInterrupt(), StopIteration(), asyncio.CancelledError()]
)
def test_whatever_a_function_raises_fails_only_its_call(error):
    def plain():
        raise error

    assert failures_of(plain)[0].startswith(type(error).__name__)


def test_an_async_function_that_exits_or_hangs():
    async def leave():
        sys.exit(0)

    assert failures_of(leave) == ["SystemExit: 0"]
    assert failures_of(lambda: asyncio.sleep(60)) == ["no answer within 0.1 s"]


@pytest.mark.parametrize("steps", [3, 10_000], ids=["late", "for good"])
def test_a_call_that_takes_too_long_does_not_overlap_the_next(monkeypatch, steps):
    monkeypatch.setattr("samecase.providers.python_calls.GRACE", 0.3 if steps > 3 else 5)
    monkeypatch.setattr("samecase.providers.python_calls._SECONDS_TO_UNWIND", 5)
    events = []

    def slow():
        events.append("start")
        try:
            for _ in range(steps):
                time.sleep(0.1)
        finally:
            events.append("end")

    assert failures_of(slow, times=2) == ["no answer within 0.1 s"] * 2
    assert events == ["start", "end"] * 2


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nsys.exit(0)",
        "import asyncio, sys\nasync def leave(): sys.exit(0)\n"
        "async def rate(prompt): await asyncio.create_task(leave())",
    ],
    ids=["at import", "in a task"],
)
def test_an_exit_outside_a_call_is_an_error(tmp_path, code):
    (tmp_path / "model.py").write_text(code)
    with pytest.raises(samecase.InputError, match=r"sys.exit\(0\)"):
        samecase.gate(write_study(tmp_path, {"function": "model.py:rate"}, cases=1))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("sleep 60 & echo 7", (7, None)),
        ("(sleep 0.2; echo 7) &", (7, None)),
        ("sleep 60 & echo 7; sleep 60", (None, "no answer within 1 s")),
    ],
)
def test_a_commands_children_go_and_its_answer_stays(tmp_path, script, expected):
    system = {"command": ["sh", "-c", script], "timeout": 1}
    table = collect(write_study(tmp_path, system, cases=1, edits=[])).decisions.table
    assert table.select("score", "status_detail").rows() == [expected]
    assert_nothing_is_left(tmp_path)


def assert_nothing_is_left(folder):
    deadline = time.monotonic() + 5
    while processes_in(folder.resolve()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


UNRULY = """
import os, subprocess
from concurrent.futures import ThreadPoolExecutor
import samecase.providers.python_calls

samecase.providers.python_calls.GRACE = 0
calls = []

def rate(prompt):
    print("rating")
    calls.append(prompt)
    if len(calls) == 1:
        ThreadPoolExecutor().submit(subprocess.run, ["sleep", "600"]).result()
    os._exit(0)
"""


def test_a_gate_on_unruly_code_ends_with_its_own_exit_code_into_a_closed_pipe(tmp_path):
    (tmp_path / "model.py").write_text(UNRULY)
    study = write_study(tmp_path, {"function": "model.py:rate", "timeout": 0.5}, cases=1, edits=[])
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run(
            [*COMMAND, "gate", study], stdout=pipe, stderr=pipe, cwd=tmp_path, timeout=100
        )
    assert done.returncode == 4
    assert "SystemExit: 0" in (tmp_path / "study.gate.report.html").read_text()
    assert_nothing_is_left(tmp_path)
