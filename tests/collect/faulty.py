"""A system with faults, reached in each of our ways, and a ledger of its bills."""

import asyncio
import json
import random
import re
import sys
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from tests.support import completion, write_study

KEY_VARIABLE = "FAULTY_SYSTEM_KEY"
KEY = "fk/7Qz+4mWx9Lp2Rt8Vb"
KEY_CORE = "4mWx9Lp2Rt8Vb"
"""What is left of the key in most spellings."""
CASES = 10
TIMEOUT = 2

# The function and the command both ask the server, so that one ledger has every bill.
_CLIENT = """
import os, socket, sys, time

def ask(prompt):
    body = prompt.encode()
    with socket.create_connection(("127.0.0.1", %(port)d)) as connection:
        head = "POST /own?%(model)s HTTP/1.0\\r\\nContent-Length: %%d\\r\\n\\r\\n" %% len(body)
        connection.sendall(head.encode() + body)
        reply = connection.makefile("rb").read().decode()
    return int(reply.split()[1]), reply.partition("\\r\\n\\r\\n")[2]

class HttpError(Exception):
    pass

def rate(prompt):
    status, text = ask(prompt)
    if text == "exit":
        sys.exit(0)
    if text == "hang":
        time.sleep(600)
    if status != 200:
        error = HttpError(text + os.environ["FAULTY_SYSTEM_KEY"])
        error.status_code = status
        raise error
    return text

if __name__ == "__main__":
    status, text = ask(sys.stdin.read())
    if not os.fork():
        time.sleep(600)
    if text == "hang":
        time.sleep(600)
    if status != 200:
        print(text, os.environ["FAULTY_SYSTEM_KEY"], file=sys.stderr)
        sys.exit(75 if status == 429 else 1)
    print(text)
"""


@dataclass(frozen=True)
class Faults:
    bad_cases: dict[int, int] = field(default_factory=dict)
    """By a case's number, the status that it always gets."""
    allowed: int | None = None
    """The calls in each window."""
    window: float = 0.1
    locks_out: bool = False
    """A window ends only that long after its limit was passed."""
    retry_after: str | None = None
    flaky: float = 0
    """The share of requests that get a 500."""
    hangs: int = 0
    """How many calls for a bad case hang, or exit, in a function or a command."""
    troubles: tuple[str, ...] = ()
    """What goes wrong with a batch, each once: "poll", "line", "gone" or "lost reply"."""


@dataclass
class Job:
    made: float
    lines: list[str]


class FaultySystem:
    """A reply's score holds the number of its bill, so each decision can be traced to one."""

    def __init__(self, faults, seed=0):
        self.faults = faults
        self.bills = []
        """The case of each call that was paid for."""
        self.requests = self.turned_away = 0
        self.results_destroyed = 0
        """Paid answers that the provider itself has lost."""
        self.jobs, self.files = {}, {}
        self.on_request = lambda: None
        self._dice = random.Random(seed)
        self._troubles = list(faults.troubles)
        self._gone = set()
        self._hangs = faults.hangs
        self._window, self._in_window = None, 0

    @staticmethod
    def bill_of(score):
        return round((score % 1) * 10_000) - 1

    async def handle(self, request):
        raw = None if request.path == "/v1/files" else await request.read()
        self.requests += 1
        if self._is_over_the_limit():
            self.turned_away += 1
            wait = self.faults.retry_after
            return web.Response(status=429, headers={"Retry-After": wait} if wait else {})
        if self._dice.random() < self.faults.flaky:
            return web.Response(status=500, text="flaky")
        is_batch = re.match(r"/v1/(files|batches|messages/batches)", request.path)
        response = await self._batch(request, raw) if is_batch else self._single(request, raw)
        # The bill is written and the reply not sent: the worst moment for a kill.
        self.on_request()
        await asyncio.sleep(0.005)
        return response

    def _is_locked_out(self):
        now = time.monotonic()
        if self._window is not None and now > self._window + self.faults.window:
            self._window, self._in_window = None, 0
        self._in_window += 1
        if self._window is None and self._in_window > self.faults.allowed:
            self._window = now
        return self._window is not None

    def _is_over_the_limit(self):
        if self.faults.locks_out:
            return self._is_locked_out()
        window = time.monotonic() // self.faults.window
        self._in_window = self._in_window + 1 if window == self._window else 1
        self._window = window
        return self.faults.allowed is not None and self._in_window > self.faults.allowed

    def _answer(self, prompt):
        """The status, and a text that also holds the key."""
        case = int(re.search(r"File (\d+)", prompt)[1])
        if case in self.faults.bad_cases:
            return self.faults.bad_cases[case], f"cannot take this text, said {KEY}"
        self.bills.append(case)
        score = 2 + case % 6 + len(self.bills) / 10_000
        return 200, json.dumps({"score": round(score, 4), "debug": KEY})

    def _spelt(self, value):
        """As JSON, with one of the escapes that servers use."""
        spelling = self._dice.choice([KEY, KEY.replace("/", "\\/"), KEY.replace("+", "\\u002b")])
        return json.dumps(value).replace(KEY, spelling)

    def _single(self, request, raw):
        status, text = self._answer(raw.decode())
        if request.path == "/own" and status != 200 and self._hangs:
            self._hangs -= 1
            return web.Response(status=status, text=self._dice.choice(["hang", "exit"]))
        if request.path in ("/own", "/screen"):
            body = self._spelt(json.loads(text)) if status == 200 else text
        else:
            body = self._spelt(completion(text) if status == 200 else {"error": {"message": text}})
        return web.Response(status=status, text=body)

    def _happens(self, trouble):
        if trouble not in self._troubles:
            return False
        self._troubles.remove(trouble)
        return True

    async def _batch(self, request, raw):
        is_anthropic = "/messages/" in request.path
        *_, before_last, last = request.path.split("/")
        if last == "files":
            name = f"file-{len(self.files)}"
            self.files[name] = [json.loads(line) for line in (await request.post())["file"].file]
            return web.json_response({"id": name})
        if request.method == "POST":
            return self._create(json.loads(raw), is_anthropic)
        if last == "batches":
            return web.json_response({"data": [self._state(j, is_anthropic) for j in self.jobs]})
        if last not in ("content", "results"):
            if self._happens("poll"):
                return web.Response(status=400)
            return web.json_response(self._state(last, is_anthropic))
        lines = self.jobs[before_last].lines
        if self._happens("gone"):
            self._gone.add(before_last)
            self.results_destroyed += len(lines)
        if before_last in self._gone:
            return web.Response(status=404)
        if self._happens("line"):
            lines[len(lines) // 2] = lines[len(lines) // 2][:70]
            self.results_destroyed += 1
        return web.Response(text="\n".join(lines))

    def _create(self, body, is_anthropic):
        lines = []
        for entry in body["requests"] if is_anthropic else self.files[body["input_file_id"]]:
            status, text = self._answer(json.dumps(entry))
            outcome = _anthropic_line(status, text) if is_anthropic else _openai_line(status, text)
            lines.append(self._spelt({"custom_id": entry["custom_id"], **outcome}))
        name = f"job-{len(self.jobs)}"
        self.jobs[name] = Job(time.time(), lines)
        if self._happens("lost reply"):
            return web.Response(status=504)
        return web.json_response({"id": name})

    def _state(self, name, is_anthropic):
        job = self.jobs[name]
        if is_anthropic:
            made = datetime.fromtimestamp(job.made, UTC).isoformat()
            state = {"processing_status": "ended", "request_counts": {"succeeded": len(job.lines)}}
        else:
            made = int(job.made)
            state = {"status": "completed", "request_counts": {"total": len(job.lines)}}
        return state | {"id": name, "created_at": made, "output_file_id": name}


def _openai_line(status, text):
    body = completion(text) if status == 200 else {"error": {"message": text}}
    return {"response": {"status_code": status, "body": body}}


def _anthropic_line(status, text):
    if status != 200:
        return {"result": {"type": "errored", "error": {"error": {"message": text}}}}
    message = {"model": "m", "stop_reason": "end_turn", "content": [{"type": "text", "text": text}]}
    return {"result": {"type": "succeeded", "message": message}}


def write_faulty_study(folder, way, url, model="m1", cases=CASES):
    """`way` is openai, anthropic, endpoint, command or function."""
    folder.mkdir(parents=True, exist_ok=True)
    if way in ("command", "function"):
        port = int(url.rpartition(":")[2])
        (folder / "client.py").write_text(_CLIENT % {"port": port, "model": model})
    headers = {"X-Model": model, "Authorization": f"Bearer ${{{KEY_VARIABLE}}}"}
    hosted = {"model": f"{way}/{model}", "base_url": f"{url}/v1", "api_key_env": KEY_VARIABLE}
    system = {
        "endpoint": {"http": {"url": f"{url}/screen", "headers": headers, "json": "{{ case }}"}},
        "command": {"command": [sys.executable, "-S", "-I", "client.py"], "timeout": TIMEOUT},
        "function": {"function": "client.py:rate", "timeout": TIMEOUT},
    }.get(way, hosted)
    # Eight calls a case.
    return write_study(folder, system, cases=cases, edits=[{"placebos": ["car"]}], repeats=2)
