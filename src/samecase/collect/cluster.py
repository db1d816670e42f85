"""Sends shards of a plan to Dask workers. Only this process writes to the store.

Each shard takes a part of the budget with it and brings back what is left. The part of a shard
whose worker was lost counts as spent, since nobody knows how far it got.
"""

import asyncio
import concurrent.futures
import contextlib
import logging
import pickle
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from samecase.collect.reporting import Listener
from samecase.collect.sending import Sender
from samecase.collect.shards import (
    Shard,
    ShardLimits,
    ShardResult,
    identities_of,
    open_shards,
    run_on_worker,
    sample_shard,
)
from samecase.collect.stops import CALLED_OFF, Stop, StopCause
from samecase.collect.trial_calls import judge_sample, trial_sample
from samecase.errors import InputError, require_extra
from samecase.messages import Message, Quoted
from samecase.providers.failures import CallFailed
from samecase.records.calls import Call
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.upkeep import add_missing
from samecase.study.blocks import Block
from samecase.study.plan import Plan

SECONDS_TO_CONNECT = 10
_MOST_WORKERS_LOST = 3
_SECONDS_FOR_CALLS_IN_FLIGHT = 10
_SECONDS_TO_CLOSE = 2
_LOST_SCHEDULER = Stop(
    StopCause.LOST_SCHEDULER, Message("the scheduler was lost. Start it again, and run again.")
)


async def send_to_cluster(
    sender: Sender,
    plan: Plan,
    blocks: Sequence[Block],
    address: str,
    concurrency: int | None,
    advance: Callable[[int], None],
) -> None:
    """Fills the store with the blocks' calls. `advance` is told how many more trials are done."""
    require_extra("dask", "--scheduler")
    if sender.stop:
        return
    try:
        client = await _connect(address)
    except InputError:
        if not sender.calls_made:
            raise
        sender.give_up(_LOST_SCHEDULER)  # An earlier round has reached it.
        return
    with _without_dasks_log():
        try:
            await _collect_on(client, sender, plan, blocks, concurrency, advance)
        except OSError:
            sender.give_up(_LOST_SCHEDULER)
        finally:
            with contextlib.suppress(OSError):
                await client.close(timeout=_SECONDS_TO_CLOSE)


async def _collect_on(
    client: Any,
    sender: Sender,
    plan: Plan,
    blocks: Sequence[Block],
    concurrency: int | None,
    advance: Callable[[int], None],
) -> None:
    workers = max(1, len(await client.nthreads()))
    dispatcher = _Dispatcher(client, workers, sender, plan, concurrency)
    sample = trial_sample(sender, plan.trials(blocks))
    failed: dict[bytes, Call] = {}
    if sample:
        first = sample_shard(sender, plan, blocks, sample)
        await dispatcher.run([first], advance)
        judge_sample(sender, sample)
        failed = {key: call for key, call in first.stored.items() if call.reply is None}
    shards = open_shards(sender, plan, blocks, workers)
    for shard in shards:
        shard.stored |= failed  # They are for a later run to try again.
    advance(sum(block.size for block in blocks) - sum(shard.trials for shard in shards))
    await dispatcher.run(shards, advance)


@contextlib.contextmanager
def _without_dasks_log() -> Iterator[None]:
    """A client that loses its scheduler logs tracebacks, and the run's own message says it all."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


async def _connect(address: str) -> Any:
    from distributed import Client

    try:
        client = await Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, timeout=SECONDS_TO_CONNECT, set_as_default=False
        )
        await client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no scheduler with workers answers ({error}). Start one.", place=address
        ) from None
    return client


class _RunningShard(NamedTuple):
    shard: Shard
    has_whole_budget: bool
    calls_before: int
    """How many the shard had when it was sent."""


class _Dispatcher:
    """Keeps each worker busy with one shard, until none is left or the run stops."""

    def __init__(
        self, client: Any, workers: int, sender: Sender, plan: Plan, concurrency: int | None
    ) -> None:
        import cloudpickle

        self._client = client
        self._workers = workers
        self._sender = sender
        self._concurrency = concurrency
        # As a task, the plan is sent once and can be made again if its worker is lost.
        self._pickled_plan = client.submit(bytes, cloudpickle.dumps(plan), pure=False)
        self._queue: deque[Shard] = deque()
        self._running: dict[asyncio.Task[ShardResult | None], _RunningShard] = {}
        self._most_at_once = workers

    async def run(self, shards: Sequence[Shard], advance: Callable[[int], None]) -> None:
        self._queue = deque(shards)
        try:
            await self._dispatch(advance)
        except asyncio.CancelledError:
            # After Ctrl-C the workers send nothing more, and hand in what has been paid for.
            self._sender.give_up(CALLED_OFF)
            if self._running:
                await asyncio.wait(self._running, timeout=_SECONDS_FOR_CALLS_IN_FLIGHT)
            raise
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _dispatch(self, advance: Callable[[int], None]) -> None:
        self._start_shards()
        while self._running:
            ended, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                running = self._running.pop(task)
                result = task.result()
                if result is None:
                    self._note_lost_worker(running.shard)
                else:
                    self._take_result(running, result)
                if result is None or result.stop:
                    self._queue.append(running.shard)
                elif not self._sender.stop:
                    advance(running.shard.trials)
            self._start_shards()

    def _start_shards(self) -> None:
        while self._queue and len(self._running) < self._most_at_once and not self._sender.stop:
            share = self._budget_share()
            budget = self._sender.budget.left(share)
            self._sender.budget.take(budget.dollars or 0, budget.calls or 0)
            shard = self._queue.popleft()
            has_whole_budget = share == 1 and not self._running
            task = asyncio.create_task(self._send(shard, budget))
            self._running[task] = _RunningShard(shard, has_whole_budget, len(shard.stored))

    def _budget_share(self) -> float:
        """The part of what is left that the next shard gets: about twice an even share."""
        if self._most_at_once < self._workers:
            return 1
        return min(1, 2 / (len(self._queue) + 1))

    async def _send(self, shard: Shard, budget: Budget) -> ShardResult | None:
        """None if the shard's worker was lost."""
        task = f"samecase-{uuid.uuid4().hex}"
        listener = Listener(self._client, task)
        await listener.open()
        listening = asyncio.create_task(listener.listen(lambda news: self._take_calls(shard, news)))
        working = asyncio.create_task(self._result_of(task, shard, budget))
        try:
            await asyncio.wait([listening, working], return_when=asyncio.FIRST_COMPLETED)
            if not listening.done():
                await listener.finish()
            await listening
            return await working
        finally:
            listening.cancel()
            working.cancel()
            await asyncio.gather(listening, working, return_exceptions=True)
            listener.close()

    async def _result_of(self, task: str, shard: Shard, budget: Budget) -> ShardResult | None:
        from distributed import KilledWorker

        identities = identities_of(self._sender.asker)
        limits = ShardLimits(budget, self._concurrency, 1 / self._workers, identities)
        try:
            result: ShardResult | None = await self._client.submit(
                run_on_worker, self._pickled_plan, pickle.dumps(shard), limits, task, key=task
            )
        except KilledWorker:
            return None
        except concurrent.futures.CancelledError as error:
            raise ConnectionError from error  # Dask cancels all futures with their scheduler.
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"a worker failed ({type(error).__name__}: {error}). Give the workers this "
                "version of samecase, and the study's folder at the same path."
            ) from None
        return result

    def _note_lost_worker(self, shard: Shard) -> None:
        shard.workers_lost += 1
        if shard.workers_lost >= _MOST_WORKERS_LOST:
            problem = f"one shard lost its worker {shard.workers_lost} times. Check their memory."
            self._sender.give_up(Stop(StopCause.LOST_WORKER, Message(problem)))

    def _take_calls(self, shard: Shard, records: list[Record]) -> bool:
        """Stores them, and says whether the shard may go on."""
        sender = self._sender
        for record in records:
            shard.stored[record.key] = record.call
            if record.call.reply is not None:
                sender.streak.end()
            elif not sender.store.last_failure(record.key):
                sender.streak.note_failure(record.cases, CallFailed(Quoted(record.call.error)))
        if records:
            add_missing(sender.store, records)
            sender.calls_made += len(records)
            sender.stop_if_hopeless()
        return sender.stop is None

    def _take_result(self, running: _RunningShard, result: ShardResult) -> None:
        sender = self._sender
        sender.budget.give_back(result.dollars_left, result.calls_left)
        if result.stop is None:
            return
        # A shard that spent only its own part of the budget is sent again with more.
        if result.stop.cause is not StopCause.BUDGET or running.has_whole_budget:
            sender.give_up(result.stop)
        if len(running.shard.stored) == running.calls_before:
            # With too little left to share, one shard at a time gets all of it.
            self._most_at_once = 1
