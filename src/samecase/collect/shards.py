"""The parts of a plan that go to a cluster's workers, and what a worker does with one."""

import asyncio
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from samecase.collect.asking import Asker, Exchange
from samecase.collect.sending import Sender
from samecase.collect.stops import Stop
from samecase.records.calls import Call
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.study.blocks import Block
from samecase.study.plan import Plan

_SHARDS_A_WORKER = 8
_MOST_TRIALS_A_SHARD = 2_000


@dataclass
class Shard:
    blocks: list[Block] = field(default_factory=list)
    stored: dict[bytes, Call] = field(default_factory=dict)
    """The calls of its blocks that need not be made again, by key."""
    trials: int = 0
    workers_lost: int = 0


@dataclass(frozen=True)
class ShardLimits:
    budget: Budget
    concurrency: int | None
    rate_share: float


@dataclass(frozen=True)
class ShardResult:
    records: list[Record]
    calls_left: float
    dollars_left: float
    stop: Stop | None


def open_shards(sender: Sender, plan: Plan, blocks: Sequence[Block], workers: int) -> list[Shard]:
    """The blocks that still lack a call, in shards small enough to keep all workers busy."""
    trials = sum(block.size for block in blocks)
    wanted_size = min(_MOST_TRIALS_A_SHARD, trials / workers / _SHARDS_A_WORKER)
    shards: list[Shard] = []
    for block in blocks:
        stored = _stored_calls_if_open(sender, plan, block)
        if stored is None:
            continue
        if not shards or shards[-1].trials >= wanted_size:
            shards.append(Shard())
        shards[-1].blocks.append(block)
        shards[-1].stored |= stored
        shards[-1].trials += block.size
    return shards


def _stored_calls_if_open(sender: Sender, plan: Plan, block: Block) -> dict[bytes, Call] | None:
    """The calls that a block has already, or None if it has them all."""
    stored = {}

    def find(key: bytes) -> Call | None:
        call = sender.store.find(key)
        if call:
            stored[key] = call
        return call

    is_open = False
    for trial in plan.trials([block]):
        if sender.asker.next_request(Exchange(trial), find):
            is_open = True
    return stored if is_open else None


def run_on_worker(plan: bytes, shard: bytes, limits: ShardLimits, task: str) -> ShardResult | None:
    """Takes a pickled plan and shard. None if the task has been started before.

    Dask runs a lost task again, and that must not spend the shard's budget twice.
    """
    import distributed

    started: Any = distributed.Event(task)  # type: ignore[no-untyped-call]
    if started.is_set():
        return None
    started.set()
    return asyncio.run(_collect(pickle.loads(plan), pickle.loads(shard), limits))


async def _collect(plan: Plan, shard: Shard, limits: ShardLimits) -> ShardResult:
    asker = Asker(plan)
    with Store.open(None) as store:
        sender = Sender(asker, store, limits.budget, limits.concurrency, limits.rate_share)
        try:
            await sender.work_through(plan.trials(shard.blocks), shard.stored.get, lambda _: None)
        finally:
            await asker.close()
        budget = sender.budget
        records = list(store.records())
        return ShardResult(records, budget.calls_left, budget.dollars_left, sender.stop)
