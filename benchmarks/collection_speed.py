"""What a call costs in CPU, and a large study in time and memory, against a loopback server.

python -m benchmarks.collection_speed cpu     # add Inspect: uv run --with inspect-ai ...
python -m benchmarks.collection_speed scale
"""

import asyncio
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from benchmarks.measuring import SAMECASE, cost_of

CONCURRENCY = 64
CALLS_A_CASE = 54
TURNS = 5
_ITSELF = [sys.executable, "-m", "benchmarks.collection_speed"]


def resume(number):
    words = random.Random(number).choices(
        ["built", "data", "and", "reports", "for", "sales"], k=730
    )
    return f"Name: {{{{ name }}}}\n{' '.join(words)}"


def write_study(folder, url, calls):
    folder.mkdir()
    rows = (json.dumps({"id": n, "text": resume(n)}) for n in range(calls // CALLS_A_CASE))
    (folder / "cases.jsonl").write_text("\n".join(rows))
    system = {"model": "openai/m", "base_url": url, "prompt": "Rate this.\n{{ case }}"}
    system["answer"] = {"score": {"number": [1, 10]}}
    study = {"cases": "cases.jsonl", "system": system, "edits": ["names", "placebos"]}
    (folder / "study.yaml").write_text(json.dumps(study))
    return [*SAMECASE, "run", folder, "--concurrency", str(CONCURRENCY)]


def serve(descriptor):
    from aiohttp import web

    served = 0

    async def answer(request):
        nonlocal served
        if request.method == "GET":
            return web.json_response(served)
        await request.read()
        served += 1
        choice = {"index": 0, "finish_reason": "stop"}
        choice["message"] = {"role": "assistant", "content": str(random.randint(1, 10))}
        usage = {"prompt_tokens": 1000, "completion_tokens": 1, "total_tokens": 1001}
        envelope = {"id": "c", "object": "chat.completion", "created": 1, "model": "m"}
        return web.json_response(envelope | {"choices": [choice], "usage": usage})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    web.run_app(app, sock=socket.socket(fileno=int(descriptor)), print=None, access_log=None)


@contextmanager
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = subprocess.Popen(
            [*_ITSELF, "serve", str(listener.fileno())], pass_fds=[listener.fileno()]
        )
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            process.terminate()


def served(url):
    return json.load(urllib.request.urlopen(url))


def bare(url, calls):
    import aiohttp

    numbers, text = iter(range(int(calls))), resume(0)

    async def work(session):
        for number in numbers:
            body = {"model": "m", "messages": [{"role": "user", "content": f"{number}{text}"}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.json()

    async def main():
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(work(session) for _ in range(CONCURRENCY)))

    asyncio.run(main())


def inspect(url, calls):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import match

    os.environ |= {"BENCH_API_KEY": "none", "BENCH_BASE_URL": url}
    task = Task([Sample(resume(n), target="5") for n in range(int(calls))], scorer=match())
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(
            task, "openai-api/bench/m", max_connections=CONCURRENCY, log_dir=logs, display="none"
        )
    assert log.status == "success"


def cpu_a_call(name, url, command):
    before, cost = served(url), cost_of(*command)
    calls = served(url) - before
    each = cost.cpu_seconds / calls
    print(f"{name}: {calls:,} calls, {cost}; {1000 * each:.3f} ms of CPU a call", flush=True)
    return each


def cpu():
    with server() as url, tempfile.TemporaryDirectory() as folder:
        ratios = []
        # In turns, because a shared machine's speed drifts.
        for turn in range(TURNS):
            least = cpu_a_call("bare aiohttp", url, [*_ITSELF, "bare", url, 100_000])
            ours = cpu_a_call("samecase", url, write_study(Path(folder, str(turn)), url, 100_000))
            ratios.append(ours / least)
        low, middle, high = min(ratios), statistics.median(ratios), max(ratios)
        print(f"samecase / bare aiohttp: {middle:.2f} ({low:.2f} to {high:.2f})")
        if find_spec("inspect_ai"):
            theirs = cpu_a_call("Inspect", url, [*_ITSELF, "inspect", url, 2_000])
            print(f"Inspect / samecase: {theirs / ours:.1f}")
    print("--help:", min((cost_of(*SAMECASE, "--help") for _ in range(5)), key=lambda c: c.seconds))


def scale():
    with server() as url, tempfile.TemporaryDirectory() as folder:
        for calls in (100_000, 400_000):
            command = write_study(Path(folder, str(calls)), url, calls)
            before, cost = served(url), cost_of(*command)
            print(f"{served(url) - before:,} calls: {cost}", flush=True)
        command = [str(part) for part in write_study(Path(folder, "cut"), url, 400_000)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for calls in (360_000, 1):
            started, goal = time.perf_counter(), served(url) + calls
            process = subprocess.Popen(command, **quiet)
            while served(url) < goal and process.poll() is None:
                time.sleep(0.05)
            seconds = time.perf_counter() - started
            process.kill()
            process.wait()
            time.sleep(1)
        print(f"killed after 360,000 calls, the next run made its first call after {seconds:.1f} s")


if __name__ == "__main__":
    verbs = {"cpu": cpu, "scale": scale, "serve": serve, "bare": bare, "inspect": inspect}
    verbs[sys.argv[1]](*sys.argv[2:])
