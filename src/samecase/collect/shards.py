"""The parts of a plan that go to a cluster's workers, and what a worker does with one."""

import asyncio
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from samecase.collect.asking import Asker, Exchange
from samecase.collect.reporting import Reporter, Unheard
from samecase.collect.sending import Sender
from samecase.collect.stops import CALLED_OFF, Stop
from samecase.errors import InputError
from samecase.records.calls import Call
from samecase.records.targets import Budget
from samecase.store.store import Store
from samecase.study.blocks import Block, Trial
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
    sample: frozenset[int] = frozenset()
    """For the trial of the system: the numbers of the trials to send until a reply is read."""


@dataclass(frozen=True)
class ShardLimits:
    budget: Budget
    concurrency: int | None
    rate_share: float
    identities: tuple[str, ...]
    """Those of the adapters in the store's process. Calls under any other would be wasted."""


@dataclass(frozen=True)
class ShardResult:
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


def sample_shard(
    sender: Sender, plan: Plan, blocks: Sequence[Block], sample: Sequence[Trial]
) -> Shard:
    shard = Shard(sample=frozenset(trial.number for trial in sample))
    for block in blocks:
        if not shard.sample.isdisjoint(range(block.first, block.first + block.size)):
            shard.blocks.append(block)
            shard.stored |= _stored_calls_if_open(sender, plan, block) or {}
    return shard


def identities_of(asker: Asker) -> tuple[str, ...]:
    return tuple(adapter.identity for adapter in asker.adapters.values())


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
    """Takes a pickled plan and shard. None if the task has been started before, or goes unheard.

    Dask runs a lost task again, and that must not spend the shard's budget twice.
    """
    import distributed

    started: Any = distributed.Event(task)  # type: ignore[no-untyped-call]
    if started.is_set():
        return None
    started.set()
    reporter = Reporter(task)
    try:
        return asyncio.run(_collect(pickle.loads(plan), pickle.loads(shard), limits, reporter))
    except Unheard:
        return None
    finally:
        reporter.close()


async def _collect(
    plan: Plan, shard: Shard, limits: ShardLimits, reporter: Reporter
) -> ShardResult:
    asker = Asker(plan)
    if identities_of(asker) != limits.identities:
        raise InputError(
            "a worker would ask another system than this machine. Give the workers the same "
            "study folder, plug-ins and variables."
        )
    with Store.open(None) as store:
        sender = Sender(asker, store, limits.budget, limits.concurrency, limits.rate_share)
        sender.writer = reporter
        sender.watches_streaks = False
        work = sender.work_through(_trials(plan, shard, sender), shard.stored.get, lambda _: None)
        reporting = reporter.keep_reporting(lambda: sender.give_up(CALLED_OFF))
        tasks = [asyncio.create_task(work), asyncio.create_task(reporting)]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await asker.close()
        return ShardResult(sender.budget.calls_left, sender.budget.dollars_left, sender.stop)


def _trials(plan: Plan, shard: Shard, sender: Sender) -> Iterator[Trial]:
    for trial in plan.trials(shard.blocks):
        if sender.stop or (shard.sample and sender.streak.has_read_a_reply):
            return
        if not shard.sample or trial.number in shard.sample:
            yield trial
