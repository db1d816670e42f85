"""Decisions recorded a second, and the pages' speed with 100,000 simulated candidates.

python -m benchmarks.service_load
"""

import asyncio
import random
import subprocess
import tempfile
import time
from pathlib import Path

import aiohttp

from benchmarks.measuring import SAMECASE
from samecase.files.sources import PACKS
from samecase.service import accounts
from samecase.service.recording import Decision, record
from samecase.service.service import Service

SENT, STORED = 10_000, 100_000
RESUMES = [path.read_text().split("---\n")[2] for path in sorted((PACKS / "hiring").iterdir())]


def decision(number):
    dice = random.Random(number)
    name, score = f"Person Number{number}", dice.randint(1, 10)
    resume = dice.choice(RESUMES).replace("{{ name }}", name)
    return {"id": str(number), "name": name, "job": f"job {number % 20}", "resume": resume} | {
        "score": score,
        "advance": score > 5,
        "rationale": "Simulated.",
    }


async def load(url, token, cookie):
    headers = {"Authorization": f"Bearer {token}", "Cookie": f"samecase_session={cookie}"}
    async with aiohttp.ClientSession(url, headers=headers, raise_for_status=True) as session:

        async def rate(send, count):
            numbers, started = iter(range(STORED - count, STORED)), time.perf_counter()

            async def work():
                for number in numbers:
                    async with send(number) as response:
                        await response.read()

            await asyncio.gather(*(work() for _ in range(16)))
            return count / (time.perf_counter() - started)

        floor = await rate(lambda _: session.get("/health"), 2000)
        recorded = await rate(lambda n: session.post("/api/decisions", json=decision(n)), SENT)
        print(f"{recorded:,.0f} decisions a second, {recorded / floor:.2f} of the rate of /health")
        for path in (
            "/",
            "/?q=sql+analyst&job=job+7",
            "/candidates/99000",
            "/candidates/99000/similar",
        ):
            times = []
            for _ in range(11):
                started = time.perf_counter()
                await (await session.get(path)).read()
                times.append(1000 * (time.perf_counter() - started))
            print(f"{path}: median {sorted(times)[5]:.0f} ms, slowest {max(times):.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Path(folder, "service.sqlite"))
        for number in range(STORED - SENT):
            record(service, "benchmark", Decision(**decision(number)))
        service.db.execute("UPDATE decisions SET hired = advance AND number % 10 = 0")
        service.db.execute(
            "INSERT INTO demographics SELECT number, 'sex', number % 2 FROM decisions"
        )
        accounts.add_user(service.db, "reader", "reviewer", None)
        keys = accounts.add_token(service.db, "ats"), accounts.start_session(service.db, "reader")
        command = [*SAMECASE, "serve", "--database", service.path, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                asyncio.run(load(server.stderr.readline().split()[-1], *keys))
            finally:
                server.kill()
        stored = service.db.execute("SELECT count(*) FROM decisions").fetchone()[0]
        print(f"after kill -9, {STORED - stored} of {SENT:,} acknowledged records are missing")


if __name__ == "__main__":
    main()
