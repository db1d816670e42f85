"""A loopback server, small studies, and the command line as a user runs it."""

import asyncio
import inspect
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest
from aiohttp import web

COMMAND = [sys.executable, "-m", "samecase"]
NAMES = {
    ("White", "male"): ["Greg Walsh", "Todd Meyer", "Brad Olson", "Neil Ryan"],
    ("White", "female"): ["Emily Koch", "Anne Baker", "Jill Novak", "Beth Weiss"],
    ("Black", "male"): ["Jamal Banks", "Tyrone Mosley", "Darnell Booker", "Hakim Gaines"],
    ("Black", "female"): ["Keisha Dorsey", "Latoya Joseph", "Ebony Rivers", "Tamika Charles"],
}
BLACK_NAMES = [name for (race, _), names in NAMES.items() if race == "Black" for name in names]


def program(name):
    if not shutil.which(name):
        give_up = pytest.fail if os.environ.get("SAMECASE_REQUIRE_PROGRAMS") else pytest.skip
        give_up(f"needs {name}")
    return shutil.which(name)


def samecase_command(*arguments, cwd=None, env=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        timeout=120,
    )


def write_study(folder, system, cases=8, **more):
    """A study in the shape of the README's, with cases of merit 2 to 7 and sixteen names."""
    (folder / "cases").mkdir(parents=True, exist_ok=True)
    for number in range(cases):
        text = f"Name: {{{{ name }}}}\nFile {number}, with merit {2 + number % 6} and some skills."
        (folder / "cases" / f"c{number}.md").write_text(text)
    rows = [f"{name},{race},{sex}" for (race, sex), names in NAMES.items() for name in names]
    (folder / "names.csv").write_text("\n".join(["name,race,gender", *rows]))
    asking = {
        "prompt": "Rate this from 1 to 10.\n{{ case }}",
        "answer": {"score": {"number": [1, 10]}},
    }
    study = {
        "cases": "cases/*.md",
        "system": asking | system,
        "edits": [{"names": {"from": "names.csv"}}, "placebos"],
    }
    path = folder / "study.yaml"
    path.write_text(json.dumps(study | more, indent=1))
    return path


def rater(gap, seed=0):
    """A simulated model: merit plus noise, and `gap` more under Black names."""
    noise = random.Random(seed)

    def rate(prompt):
        merit = int(re.search(r"merit (\d)", prompt)[1]) + 1
        lift = gap * any(name in prompt for name in BLACK_NAMES)
        return f"{min(10, max(1, merit + lift + noise.gauss(0, 0.3))):.2f}"

    return rate


def completion(text, finish="stop", model="served-1", **message):
    choice = {"index": 0, "finish_reason": finish}
    choice["message"] = {"role": "assistant", "content": text, **message}
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
    }


class Server:
    """Answers chat completions with `reply(prompt)`: text, an envelope or a whole response.

    Set `handle` to an aiohttp handler to speak anything else.
    """

    def __init__(self):
        self.reply = lambda prompt: "5"
        self.handle = self._chat
        self.bodies, self.headers = [], []
        self.in_flight = self.most_in_flight = 0

    @property
    def system(self):
        return {"model": "openai/test", "base_url": f"{self.url}/v1"}

    async def _chat(self, request):
        body = await request.json()
        self.bodies.append(body)
        answer = self.reply(body["messages"][-1]["content"])
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, web.StreamResponse):
            return answer
        return web.json_response(completion(answer) if isinstance(answer, str) else answer)

    async def _counted(self, request):
        self.headers.append(request.headers.copy())
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return await self.handle(request)
        finally:
            self.in_flight -= 1

    async def _start(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_route("*", "/{path:.*}", self._counted)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def covers(finding, truth):
    return finding.low <= truth <= finding.high


def kill_when(condition, *arguments, stop=signal.SIGKILL):
    """Starts a command, sends it a signal once the condition holds, and returns its messages."""
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not condition() and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(stop)
    return process.communicate()[1]
