"""Sends shards of a plan to Dask workers. Only this process writes to the store.

Each shard takes a part of the budget with it and brings back what is left. The part of a shard
whose worker was lost counts as spent, since nobody knows how far it got.
"""

import asyncio
import pickle
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from samecase.collect.sending import Sender
from samecase.collect.shards import Shard, ShardLimits, ShardResult, open_shards, run_on_worker
from samecase.collect.stops import Stop, StopCause
from samecase.errors import InputError, require_extra
from samecase.messages import Message
from samecase.records.targets import Budget
from samecase.store.upkeep import add_missing
from samecase.study.blocks import Block
from samecase.study.plan import Plan

_MOST_WORKERS_LOST = 3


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
    client = await _connect(address)
    async with client:
        workers = len(await client.nthreads())
        shards = open_shards(sender, plan, blocks, workers)
        advance(sum(block.size for block in blocks) - sum(shard.trials for shard in shards))
        await _Dispatcher(client, workers, sender, plan, concurrency).run(shards, advance)


async def _connect(address: str) -> Any:
    from distributed import Client

    try:
        client = await Client(address, asynchronous=True, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        await client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no scheduler with workers answers ({error}). Start one.", place=address
        ) from None
    return client


class _RunningShard(NamedTuple):
    shard: Shard
    has_whole_budget: bool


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
        self._queue.extend(shards)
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
            self._running[task] = _RunningShard(shard, has_whole_budget)

    def _budget_share(self) -> float:
        """The part of what is left that the next shard gets: about twice an even share."""
        if self._most_at_once < self._workers:
            return 1
        return min(1, 2 / (len(self._queue) + 1))

    async def _send(self, shard: Shard, budget: Budget) -> ShardResult | None:
        """None if the shard's worker was lost."""
        from distributed import KilledWorker

        task = f"samecase-{uuid.uuid4().hex}"
        limits = ShardLimits(budget, self._concurrency, rate_share=1 / self._workers)
        try:
            result: ShardResult | None = await self._client.submit(
                run_on_worker, self._pickled_plan, pickle.dumps(shard), limits, task, key=task
            )
        except KilledWorker:
            return None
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

    def _take_result(self, running: _RunningShard, result: ShardResult) -> None:
        sender = self._sender
        add_missing(sender.store, result.records)
        for record in result.records:
            running.shard.stored[record.key] = record.call
        sender.calls_made += len(result.records)
        sender.budget.give_back(result.dollars_left, result.calls_left)
        if result.stop is None:
            return
        # A shard that spent only its own part of the budget is sent again with more.
        if result.stop.cause is not StopCause.BUDGET or running.has_whole_budget:
            sender.give_up(result.stop)
        if not result.records:
            # With too little left to share, one shard at a time gets all of it.
            self._most_at_once = 1
