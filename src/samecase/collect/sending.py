"""Makes calls within the limits, retries those worth retrying, and stores each as it ends."""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from samecase.collect.asking import Asker, Exchange, Find, Recipient
from samecase.collect.backlog import Backlog
from samecase.collect.budget import BudgetSpent, BudgetTracker
from samecase.collect.limiters import AdaptiveLimiter, RateLimiter, Throttle
from samecase.collect.stops import OUT_OF_BUDGET, Stop, StopCause
from samecase.collect.streaks import Streak, cases_of, is_answered
from samecase.collect.writing import CallWriter, Writer
from samecase.messages import Message
from samecase.providers.failures import CallFailed, RateLimited, StopRun, TryAgain
from samecase.providers.python_calls import PythonCaller
from samecase.records.calls import Call, Request
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.study.blocks import Trial
from samecase.study.steps import Step

ATTEMPTS = 4
FIRST_WAIT = 0.5
LONGEST_WAIT = 300.0
_TRIALS_BETWEEN_YIELDS = 64
_NOT_SENT = Call(0, None, "not sent, because the run was stopped")


class _Limiters(NamedTuple):
    concurrency: AdaptiveLimiter
    rate: RateLimiter
    throttle: Throttle


class _TurnedAway(Exception):
    """A rate limit has refused the call, and its trial is to be taken up again later."""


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
        self.watches_streaks = True
        """False on a cluster's worker, which sees too few of the cases."""
        self.streak = Streak(len(asker.plan.cases))
        self.writer: Writer = CallWriter(store)
        self._limiters = _limiters_by_step(asker, concurrency, share)
        self._workers = concurrency or max(each.concurrency for each in asker.adapters.values())
        self._trials_in_flight = 0
        self._trial_ended = asyncio.Event()
        self._stopping = asyncio.Event()
        asker.cut_prompts.on_found = self.give_up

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
        backlog = Backlog(trials)
        workers = []
        for _ in range(self._workers):
            workers.append(asyncio.create_task(self._work(backlog, find, finished)))
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(
        self, backlog: Backlog, find: Find, finished: Callable[[Exchange], None]
    ) -> None:
        for count, exchange in enumerate(iter(backlog.take, None), start=1):
            requests = self.asker.replay(exchange, find)
            request = next(requests, None)
            if request is None:
                self._note_stored(exchange, backlog)
            elif self.only_stored or await self._may_start(exchange, backlog):
                await self._send_trial(exchange, request, requests, backlog)
            if exchange.finished:
                finished(exchange)
            if count % _TRIALS_BETWEEN_YIELDS == 0:
                # Stored trials never wait, and would keep replies and Ctrl-C from being seen.
                await asyncio.sleep(0)

    def _note_stored(self, exchange: Exchange, backlog: Backlog) -> None:
        """A stored reply shows that replies can be read, but not that the system is up."""
        if not self.streak.has_read_a_reply and is_answered(exchange):
            self.streak.note_reply(exchange)
            backlog.note_answer()
            self._trial_ended.set()

    async def _may_start(self, exchange: Exchange, backlog: Backlog) -> bool:
        """While trials come to nothing, other cases go first, and no more are sent than it takes
        to see that the system is at fault. False if the trial was put off."""
        streak = self.streak
        while streak.is_open and self.watches_streaks and not self.stop:
            if not backlog.has_untried:
                streak.note_no_further_case()
            elif streak.has_had_its_share(exchange.trial):
                backlog.put_off(exchange)
                return False
            if self._trials_in_flight and streak.could_be_settled_by(self._trials_in_flight):
                self._trial_ended.clear()
                await self._trial_ended.wait()
                continue
            self.stop_if_hopeless()
            streak.note_start(exchange.trial)
            break
        return True

    def stop_if_hopeless(self) -> None:
        stop = self.streak.stop()
        if stop:
            self.give_up(stop)

    async def _send_trial(
        self, exchange: Exchange, first: Request, later: Iterator[Request], backlog: Backlog
    ) -> None:
        self._trials_in_flight += 1
        try:
            request: Request | None = first
            while request:
                self.asker.receive(exchange, request, await self._call(exchange, request))
                request = next(later, None)
        except _TurnedAway:
            self.streak.is_open = True
            exchange.times_turned_away += 1
            # A request that is never let in must not stand in the way of the others.
            if exchange.times_turned_away == 1:
                backlog.put_off(exchange)
            else:
                backlog.put_last(exchange)
        else:
            if exchange.reply and not self.only_stored:
                self.streak.note_reply(exchange)
                backlog.note_answer()
        finally:
            self._trials_in_flight -= 1
            self._trial_ended.set()

    async def _call(self, exchange: Exchange, request: Request) -> Call:
        """The trial does not go on until its call is in the store."""
        step = exchange.step
        if self.only_stored and step.kind.makes_calls:
            return self.store.last_failure(request.key) or _NOT_SENT
        started = time.monotonic()
        outcome = await self._with_retries(exchange, request)
        if outcome is None:
            return _NOT_SENT
        if isinstance(outcome, bytes):
            call = Call(time.time(), outcome)
        else:
            call = Call(time.time(), None, outcome.message.encode(errors="replace").decode())
            self._note_failure(exchange, request, outcome)
        if step.kind.makes_calls:
            self.calls_made += 1
        identity = self.asker.adapters[step].identity
        record = Record.of(request, identity, call, seconds=time.monotonic() - started)
        return await self.writer.write(record)

    def _note_failure(self, exchange: Exchange, request: Request, failure: CallFailed) -> None:
        if isinstance(failure, StopRun):
            self.give_up(Stop(StopCause.PROVIDER, failure.message))
        # Known bad requests come one after another at the end of a round, and in a second run.
        # They say nothing about the system.
        elif exchange.times_turned_away < 2 and not self.store.last_failure(request.key):
            self.streak.note_failure(cases_of(exchange.trial), failure)

    async def _with_retries(
        self, exchange: Exchange, request: Request
    ) -> bytes | CallFailed | None:
        """The reply or the last failure. None if nothing was sent. Raises `_TurnedAway`."""
        step = exchange.step
        throttle = self._limiters[step].throttle
        last_failure = None
        for attempt in range(1, ATTEMPTS + 1):
            outcome = await self._attempt(step, request)
            if outcome is None:
                break
            if isinstance(outcome, bytes):
                throttle.note_answer()
            if not isinstance(outcome, TryAgain):
                return outcome
            if outcome.wait is not None and outcome.wait >= LONGEST_WAIT:
                opening = f"the server asks to wait {outcome.wait:.0f} s ("
                return StopRun(opening, outcome.message, "). Run again then.")
            # Some servers limit rates with 503, which from one that never answered means "down".
            if isinstance(outcome, RateLimited) or (outcome.busy and throttle.has_answered):
                if exchange.times_turned_away == 1 and throttle.has_just_answered:
                    # Others get through, so this may be about the request and not the rate.
                    throttle.pause_as_asked(outcome.wait)
                elif not throttle.pause(outcome.wait):
                    return outcome
                raise _TurnedAway
            last_failure = outcome
            if attempt < ATTEMPTS:
                # Exponential backoff, with jitter so that failed calls do not come back together.
                backoff = FIRST_WAIT * 2**attempt * random.uniform(0.25, 0.5)
                await self.pause(backoff if outcome.wait is None else outcome.wait)
        return last_failure

    async def _attempt(self, step: Step, request: Request) -> bytes | CallFailed | None:
        """None if the run has stopped, so that nothing was sent."""
        limiters = self._limiters[step]
        server_is_busy = False
        admission = await limiters.concurrency.acquire()
        try:
            while not self.stop and limiters.throttle.seconds_left():
                await self.pause(limiters.throttle.seconds_left())
            if not self.stop:
                await self.pause(limiters.rate.delay(step.target, request))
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
        reserved = price.highest_cost(request)
        await self.budget.reserve(reserved)
        cost = reserved
        try:
            raw = await adapter.send(request)
            usage = adapter.read(raw).usage if reserved else None
            if usage:
                cost = price.charge(request, usage)
            return raw
        except CallFailed as failure:
            if not failure.billed:
                cost = price.call
            raise
        finally:
            self.budget.settle(refund=reserved - cost)

    async def pause(self, seconds: float) -> None:
        """Waits that long, or until the run stops."""
        if seconds:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), seconds)


def calls_given_up() -> int:
    """How many calls to Python code this process has stopped waiting for."""
    return PythonCaller.calls_given_up


def _limiters_by_step(asker: Asker, concurrency: int | None, share: float) -> dict[Step, _Limiters]:
    """Steps that call the same model at the same address share its limits."""
    by_recipient: dict[Recipient, _Limiters] = {}
    by_step = {}
    for step, adapter in asker.adapters.items():
        recipient = asker.recipient(step)
        if recipient not in by_recipient:
            by_recipient[recipient] = _Limiters(
                AdaptiveLimiter(concurrency or adapter.concurrency),
                RateLimiter(step.target, share),
                Throttle(),
            )
        by_step[step] = by_recipient[recipient]
    return by_step
