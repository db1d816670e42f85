"""The one runner: makes the calls that are not stored yet, and stores each as it ends."""

import asyncio
import random
import time
from collections.abc import Callable, Iterator

from samecase.collect.asking import Asker, Exchange
from samecase.collect.tabulate import Tabulator
from samecase.design.plan import Plan, Trial
from samecase.providers.base import CallFailed, Provider, StopRun, TryAgain
from samecase.records.calls import Call, Request
from samecase.records.decisions import Decisions
from samecase.store import Store

ATTEMPTS = 4
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
_FEWEST_FAILURES_TO_STOP = 24

Progress = Callable[[int, int], None]
"""Told the trials done so far, and their total."""


class Runner:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        concurrency: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.asker = Asker(plan)
        self.stopped: str | None = None
        """Why the run gave up, if it did."""
        self.calls_made = self.rounds_run = 0
        self._plan, self._store, self._progress = plan, store, progress
        self._frozen = store.frozen(plan.study.name, plan.study.spec.batch)
        self._tabulator = Tabulator(plan)
        self._total, self._started, self._done = len(plan), 0, 0
        limits = {p: concurrency or p.concurrency for p in self.asker.providers.values()}
        # Settings that share a target share its limit.
        gates = {p.identity: asyncio.Semaphore(limit) for p, limit in limits.items()}
        self._gates = {provider: gates[provider.identity] for provider in limits}
        self._workers = max(limits.values())
        self._failures_in_a_row = 0
        self._stopping = asyncio.Event()

    async def collect(self, settled: Callable[[Decisions, int], bool] | None = None) -> Decisions:
        """Run all rounds, or up to the one after which `settled` says that is enough."""
        try:
            for part in range(self._plan.rounds):
                await self._collect_round(self._plan.trials(part))
                self.rounds_run = part + 1
                last = self.rounds_run == self._plan.rounds
                if last or self.stopped or (settled and settled(self.decisions(), part + 1)):
                    break
        finally:
            for provider in self.asker.providers.values():
                await provider.close()
        return self.decisions()

    def decisions(self) -> Decisions:
        return self._tabulator.decisions(self.asker.deterministic)

    async def _collect_round(self, trials: Iterator[Trial]) -> None:
        workers = [asyncio.create_task(self._work(trials)) for _ in range(self._workers)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, trials: Iterator[Trial]) -> None:
        for trial in trials:
            self._started += 1
            number, exchange = self._started, Exchange(trial)
            for request in self.asker.replay(exchange, self._store.find):
                call = await self._call(self.asker.providers[exchange.step], request)
                self.asker.receive(exchange, request, call)
            planned = not self._frozen or self.asker.fingerprint(trial) in self._frozen.trials
            self._tabulator.add(number, exchange, planned)
            self._done += 1
            if self._progress:
                self._progress(self._done, self._total)
            if self._done % 64 == 0:
                # Stored trials never wait, and would keep replies and Ctrl-C from being seen.
                await asyncio.sleep(0)

    async def _call(self, provider: Provider, request: Request) -> Call:
        async with self._gates[provider]:
            if self.stopped:
                return Call(0, None, "not sent, because the run was stopped")
            started = time.monotonic()
            reply, error = None, None
            try:
                reply = await self._send(provider, request)
                self._failures_in_a_row = 0
            except CallFailed as failure:
                error = str(failure)
                self._note(failure)
            call = Call(time.time(), reply, error)
            self._store.add(request, provider.identity, call, time.monotonic() - started)
            self.calls_made += 1
            return call

    async def _send(self, provider: Provider, request: Request) -> bytes:
        for attempt in range(ATTEMPTS - 1):
            try:
                return await provider.send(request)
            except TryAgain as failure:
                backoff = FIRST_WAIT * 2**attempt * random.uniform(0.5, 1)
                wait = backoff if failure.wait is None else failure.wait
                if wait > LONGEST_WAIT:
                    raise StopRun(
                        f"the server asks to wait {wait:.0f} s ({failure}). Run again then."
                    ) from None
                if await self._stopped_within(wait):
                    raise
        return await provider.send(request)

    async def _stopped_within(self, seconds: float) -> bool:
        try:
            await asyncio.wait_for(self._stopping.wait(), seconds)
        except TimeoutError:
            return self._stopping.is_set()
        return True

    def _note(self, failure: CallFailed) -> None:
        self._failures_in_a_row += 1
        if isinstance(failure, StopRun):
            self.stopped = self.stopped or str(failure)
        elif self._failures_in_a_row >= max(_FEWEST_FAILURES_TO_STOP, 3 * self._workers):
            count = self._failures_in_a_row
            self.stopped = (
                self.stopped or f"{count} calls in a row failed, the last with: {failure}"
            )
        if self.stopped:
            self._stopping.set()
