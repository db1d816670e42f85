"""Makes calls within the limits, retries those worth retrying, and stores each as it ends."""

import asyncio
import random
import time
from collections.abc import Callable, Iterator

from samecase.collect.asking import Asker, Exchange, Find
from samecase.collect.limits import BudgetSpent, Door, Pace, Purse, most_tokens
from samecase.providers.base import CallFailed, StopRun, TryAgain
from samecase.records.calls import Call, Request
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.study.plan import Trial
from samecase.study.systems import Step

ATTEMPTS = 4
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
_FEWEST_FAILURES_TO_STOP = 24
_NOT_SENT = Call(0, None, "not sent, because the run was stopped")


class Sender:
    """`share` is the part of the rate limits that falls to this process."""

    def __init__(
        self, asker: Asker, store: Store, budget: Budget, concurrency: int | None, share: float = 1
    ) -> None:
        self.asker, self.store, self.purse = asker, store, Purse(budget)
        self.calls_made = 0
        self.stopped: str | None = None
        """Why the run gave up, if it did."""
        self.only_stored = False
        """Set where something else has made the calls, as a batch or a cluster does."""
        self.prices = {step: self.purse.price(step.target) for step in asker.providers}
        lanes: dict[tuple[str, str | None], tuple[Door, Pace]] = {}
        # Settings that share a target share its limits.
        self._lanes = {
            step: lanes.setdefault(
                (provider.identity, step.target.model),
                (Door(concurrency or provider.concurrency), Pace(step.target, share)),
            )
            for step, provider in asker.providers.items()
        }
        self._workers = concurrency or max(each.concurrency for each in asker.providers.values())
        self._failures_in_a_row = 0
        self._unstored: list[tuple[Record, asyncio.Future[Call]]] = []
        self._stopping = asyncio.Event()

    def stop(self, cause: str) -> None:
        self.stopped = self.stopped or cause
        self._stopping.set()

    async def work_through(
        self, trials: Iterator[Trial], find: Find, finished: Callable[[Exchange], None]
    ) -> None:
        async def work() -> None:
            for count, trial in enumerate(trials, start=1):
                exchange = Exchange(trial)
                for request in self.asker.replay(exchange, find):
                    self.asker.receive(exchange, request, await self._call(exchange.step, request))
                finished(exchange)
                if count % 64 == 0:
                    # Stored trials never wait, and would keep replies and Ctrl-C from being seen.
                    await asyncio.sleep(0)

        workers = [asyncio.create_task(work()) for _ in range(self._workers)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _call(self, step: Step, request: Request) -> Call:
        if self.only_stored and not self.asker.providers[step].free:
            return self.store.last_failure(request.key) or _NOT_SENT
        started = time.monotonic()
        outcome = await self._with_retries(step, request)
        if outcome is None:
            return _NOT_SENT
        if isinstance(outcome, bytes):
            call, self._failures_in_a_row = Call(time.time(), outcome), 0
        else:
            call = Call(time.time(), None, str(outcome).encode(errors="replace").decode())
            self._note(outcome)
        self.calls_made += not self.asker.providers[step].free
        target = self.asker.providers[step].identity
        return await self._stored(Record.of(request, target, call, time.monotonic() - started))

    def _stored(self, record: Record) -> asyncio.Future[Call]:
        """Calls that end together share a commit. None goes on until it is in the store."""
        loop = asyncio.get_running_loop()
        if not self._unstored:
            loop.call_soon(self._commit)
        self._unstored.append((record, stored := loop.create_future()))
        return stored

    def _commit(self) -> None:
        waiting, self._unstored = self._unstored, []
        try:
            with self.store.transaction():
                calls = [self.store.add(record) for record, _ in waiting]
        except Exception as error:
            for stored in (stored for _, stored in waiting if not stored.done()):
                stored.set_exception(error)
        else:
            for (_, stored), call in zip(waiting, calls, strict=True):
                if not stored.done():
                    stored.set_result(call)

    async def _with_retries(self, step: Step, request: Request) -> bytes | CallFailed | None:
        """None if nothing was sent."""
        failure = None
        for attempt in range(1, ATTEMPTS + 1):
            outcome = await self._attempt(step, request)
            if not isinstance(outcome, TryAgain) or attempt == ATTEMPTS:
                return failure if outcome is None else outcome
            failure, backoff = outcome, FIRST_WAIT * 2**attempt * random.uniform(0.25, 0.5)
            wait = backoff if failure.wait is None else failure.wait
            if wait > LONGEST_WAIT:
                return StopRun(f"the server asks to wait {wait:.0f} s ({failure}). Run again then.")
            await self._pause(wait)
        return failure

    async def _attempt(self, step: Step, request: Request) -> bytes | CallFailed | None:
        (door, pace), busy = self._lanes[step], False
        ticket = await door.enter()
        try:
            if not self.stopped and (delay := pace.delay(step.target, request)):
                await self._pause(delay)
            return None if self.stopped else await self._paid_for(step, request)
        except BudgetSpent as spent:
            self.stop(str(spent))
            return None
        except CallFailed as failure:
            busy = isinstance(failure, TryAgain) and failure.busy
            if isinstance(failure, StopRun):
                self.stop(str(failure))
            return failure
        finally:
            door.leave(ticket, busy=busy)

    async def _paid_for(self, step: Step, request: Request) -> bytes:
        provider, price = self.asker.providers[step], self.prices[step]
        if provider.free:
            return await provider.send(request)
        cost = most = price.of(*most_tokens(step.target, request))
        await self.purse.set_aside(most)
        try:
            raw = await provider.send(request)
            if most and (usage := provider.read(raw).usage):
                cost = price.of(*usage)
            return raw
        except CallFailed as failure:
            cost = most if failure.billed else price.call
            raise
        finally:
            self.purse.settle(most - cost)

    async def _pause(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._stopping.wait(), seconds)
        except TimeoutError:
            return

    def _note(self, failure: CallFailed) -> None:
        self._failures_in_a_row += 1
        if isinstance(failure, StopRun):
            self.stop(str(failure))
        elif self._failures_in_a_row >= max(_FEWEST_FAILURES_TO_STOP, 3 * self._workers):
            self.stop(f"{self._failures_in_a_row} calls in a row failed, the last with: {failure}")
