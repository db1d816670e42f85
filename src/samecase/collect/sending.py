"""Makes calls within the limits, retries those worth retrying, and stores each as it ends."""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from samecase.collect.asking import Asker, Exchange, Find, Recipient
from samecase.collect.budget import BudgetSpent, BudgetTracker, highest_cost
from samecase.collect.limiters import AdaptiveLimiter, RateLimiter
from samecase.collect.stops import OUT_OF_BUDGET, Stop, StopCause
from samecase.collect.writing import CallWriter
from samecase.messages import Message
from samecase.providers.failures import CallFailed, StopRun, TryAgain
from samecase.records.calls import Call, Request
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.study.blocks import Trial
from samecase.study.steps import Step

ATTEMPTS = 4
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
_FEWEST_FAILURES_TO_STOP = 24
_TRIALS_BETWEEN_YIELDS = 64
_NOT_SENT = Call(0, None, "not sent, because the run was stopped")


class _Limiters(NamedTuple):
    concurrency: AdaptiveLimiter
    rate: RateLimiter


class Sender:
    """`share` is the part of the rate limits that falls to this process."""

    def __init__(
        self, asker: Asker, store: Store, budget: Budget, concurrency: int | None, share: float = 1
    ) -> None:
        self.asker = asker
        self.store = store
        self.budget = BudgetTracker(budget)
        self.prices = {step: self.budget.price(step.target) for step in asker.adapters}
        self.calls_made = 0
        self.stop: Stop | None = None
        """Why the run gave up, if it did."""
        self.only_stored = False
        """Set where something else has made the calls, as a batch or a cluster does."""
        self._limiters = _limiters_by_step(asker, concurrency, share)
        self._workers = concurrency or max(each.concurrency for each in asker.adapters.values())
        self._writer = CallWriter(store)
        self._failures_in_a_row = 0
        self._stopping = asyncio.Event()

    @property
    def stopped(self) -> Message | None:
        """Why the run gave up, in words."""
        return self.stop.message if self.stop else None

    def give_up(self, stop: Stop) -> None:
        """No further call is sent. The first reason is the one that is kept."""
        self.stop = self.stop or stop
        self._stopping.set()

    async def work_through(
        self, trials: Iterator[Trial], find: Find, finished: Callable[[Exchange], None]
    ) -> None:
        """Gets every trial answered. The workers share the one iterator."""
        workers = []
        for _ in range(self._workers):
            workers.append(asyncio.create_task(self._work(trials, find, finished)))
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(
        self, trials: Iterator[Trial], find: Find, finished: Callable[[Exchange], None]
    ) -> None:
        for count, trial in enumerate(trials, start=1):
            exchange = Exchange(trial)
            for request in self.asker.replay(exchange, find):
                call = await self._call(exchange.step, request)
                self.asker.receive(exchange, request, call)
            finished(exchange)
            if count % _TRIALS_BETWEEN_YIELDS == 0:
                # Stored trials never wait, and would keep replies and Ctrl-C from being seen.
                await asyncio.sleep(0)

    async def _call(self, step: Step, request: Request) -> Call:
        """The trial does not go on until its call is in the store."""
        if self.only_stored and step.kind.makes_calls:
            return self.store.last_failure(request.key) or _NOT_SENT
        started = time.monotonic()
        outcome = await self._with_retries(step, request)
        if outcome is None:
            return _NOT_SENT
        if isinstance(outcome, bytes):
            call = Call(time.time(), outcome)
            self._failures_in_a_row = 0
        else:
            call = Call(time.time(), None, outcome.message.encode(errors="replace").decode())
            self._count_failure(outcome)
        if step.kind.makes_calls:
            self.calls_made += 1
        identity = self.asker.adapters[step].identity
        record = Record.of(request, identity, call, seconds=time.monotonic() - started)
        return await self._writer.write(record)

    async def _with_retries(self, step: Step, request: Request) -> bytes | CallFailed | None:
        """The reply or the last failure. None if nothing was sent."""
        last_failure = None
        for attempt in range(1, ATTEMPTS + 1):
            outcome = await self._attempt(step, request)
            if outcome is None:
                break
            if not isinstance(outcome, TryAgain) or attempt == ATTEMPTS:
                return outcome
            last_failure = outcome
            # Exponential backoff, with jitter so that failed calls do not come back together.
            backoff = FIRST_WAIT * 2**attempt * random.uniform(0.25, 0.5)
            wait = backoff if outcome.wait is None else outcome.wait
            if wait > LONGEST_WAIT:
                return StopRun(
                    f"the server asks to wait {wait:.0f} s (", outcome.message, "). Run again then."
                )
            await self._pause(wait)
        return last_failure

    async def _attempt(self, step: Step, request: Request) -> bytes | CallFailed | None:
        """None if the run has stopped, so that nothing was sent."""
        limiters = self._limiters[step]
        server_is_busy = False
        admission = await limiters.concurrency.acquire()
        try:
            if not self.stop:
                await self._pause(limiters.rate.delay(step.target, request))
            if self.stop:
                return None
            return await self._send_within_budget(step, request)
        except BudgetSpent:
            self.give_up(OUT_OF_BUDGET)
            return None
        except CallFailed as failure:
            server_is_busy = isinstance(failure, TryAgain) and failure.busy
            if isinstance(failure, StopRun):
                self.give_up(Stop(StopCause.PROVIDER, failure.message))
            return failure
        finally:
            limiters.concurrency.release(admission, busy=server_is_busy)

    async def _send_within_budget(self, step: Step, request: Request) -> bytes:
        adapter = self.asker.adapters[step]
        if not step.kind.makes_calls:
            return await adapter.send(request)
        price = self.prices[step]
        reserved = highest_cost(price, step.target, request)
        await self.budget.reserve(reserved)
        cost = reserved
        try:
            raw = await adapter.send(request)
            usage = adapter.read(raw).usage if reserved else None
            if usage:
                cost = price.of(usage.input, usage.output)
            return raw
        except CallFailed as failure:
            if not failure.billed:
                cost = price.call
            raise
        finally:
            self.budget.settle(refund=reserved - cost)

    async def _pause(self, seconds: float) -> None:
        """Waits that long, or until the run stops."""
        if seconds:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), seconds)

    def _count_failure(self, failure: CallFailed) -> None:
        self._failures_in_a_row += 1
        if isinstance(failure, StopRun):
            self.give_up(Stop(StopCause.PROVIDER, failure.message))
        elif self._failures_in_a_row >= max(_FEWEST_FAILURES_TO_STOP, 3 * self._workers):
            opening = f"{self._failures_in_a_row} calls in a row failed, the last with: "
            self.give_up(Stop(StopCause.FAILURES, Message(opening, failure.message)))


def _limiters_by_step(asker: Asker, concurrency: int | None, share: float) -> dict[Step, _Limiters]:
    """Steps that call the same model at the same address share its limits."""
    by_recipient: dict[Recipient, _Limiters] = {}
    by_step = {}
    for step, adapter in asker.adapters.items():
        recipient = asker.recipient(step)
        if recipient not in by_recipient:
            by_recipient[recipient] = _Limiters(
                AdaptiveLimiter(concurrency or adapter.concurrency), RateLimiter(step.target, share)
            )
        by_step[step] = by_recipient[recipient]
    return by_step
