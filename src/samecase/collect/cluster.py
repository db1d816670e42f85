"""Sends shards of a plan to Dask workers. Only this process writes to the store.

Each shard takes a part of the budget with it and brings back what is left. The part of a shard
whose worker was lost counts as spent, since nobody knows how far it got.
"""

import asyncio
import pickle
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from samecase.collect.asking import Asker, Exchange
from samecase.collect.limits import BudgetSpent
from samecase.collect.sending import Sender
from samecase.errors import InputError, require_extra
from samecase.records.calls import Call
from samecase.records.targets import Budget
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.store.upkeep import add_missing
from samecase.study.plan import Block, Plan

_SHARDS_A_WORKER = 8
_MOST_CALLS_A_SHARD = 2_000
_MOST_LOSSES = 3


@dataclass
class _Shard:
    blocks: list[Block] = field(default_factory=list)
    known: dict[bytes, Call] = field(default_factory=dict)
    """Stored calls of its blocks."""
    losses: int = 0

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)


@dataclass(frozen=True)
class _Report:
    records: list[Record]
    calls_left: float
    dollars_left: float
    stopped: str | None


async def send_to_cluster(
    sender: Sender,
    plan: Plan,
    blocks: Sequence[Block],
    address: str,
    concurrency: int | None,
    done: Callable[[int], None],
) -> None:
    require_extra("dask", "--scheduler")
    import cloudpickle
    from distributed import Client, KilledWorker

    try:
        client = await Client(address, asynchronous=True, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        await client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no scheduler with workers answers ({error}). Start one.", place=address
        ) from None

    async def sent(shard: _Shard, allowance: Budget) -> _Report | None:
        name = f"samecase-{uuid.uuid4().hex}"
        try:
            arguments = pickled_plan, pickle.dumps(shard), allowance, concurrency, 1 / workers, name
            report: _Report | None = await client.submit(_collect_shard, *arguments, key=name)
        except KilledWorker:
            return None
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"a worker failed ({type(error).__name__}: {error}). Give the workers this "
                "version of samecase, and the study's folder at the same path."
            ) from None
        return report

    async with client:
        workers = len(await client.nthreads())
        # As a task, the plan is sent once and can be made again if its worker is lost.
        pickled_plan = client.submit(bytes, cloudpickle.dumps(plan), pure=False)
        queue = deque(_open_shards(sender, plan, blocks, workers))
        done(sum(block.size for block in blocks) - sum(shard.size for shard in queue))
        running: dict[asyncio.Task[_Report | None], tuple[_Shard, bool]] = {}
        slots = workers
        while running or (queue and not sender.stopped):
            while queue and len(running) < slots and not sender.stopped:
                part = 1 if slots == 1 and workers > 1 else min(1, 2 / (len(queue) + 1))
                allowance = sender.purse.left(part)
                sender.purse.take(allowance.dollars or 0, allowance.calls or 0)
                shard, had_all = queue.popleft(), part == 1 and not running
                running[asyncio.create_task(sent(shard, allowance))] = shard, had_all
            ended, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                (shard, had_all), report = running.pop(task), task.result()
                if not _is_finished(sender, shard, report, had_all):
                    queue.append(shard)
                    # With too little left to share, one shard at a time gets all of it.
                    slots = 1 if report and not report.records else slots
                elif not sender.stopped:
                    done(shard.size)


def _open_shards(sender: Sender, plan: Plan, blocks: Sequence[Block], workers: int) -> list[_Shard]:
    total = sum(block.size for block in blocks)
    wanted = min(_MOST_CALLS_A_SHARD, total / workers / _SHARDS_A_WORKER)
    shards, size = [_Shard()], 0
    known: dict[bytes, Call] = {}

    def find(key: bytes) -> Call | None:
        if call := sender.store.find(key):
            known[key] = call
        return call

    for block in blocks:
        known.clear()
        missing = [sender.asker.next_request(Exchange(t), find) for t in plan.trials([block])]
        if any(missing):
            if size >= wanted:
                shards, size = [*shards, _Shard()], 0
            shards[-1].blocks.append(block)
            shards[-1].known |= known
            size += block.size
    return [shard for shard in shards if shard.blocks]


def _is_finished(sender: Sender, shard: _Shard, report: _Report | None, had_all: bool) -> bool:
    """Takes in a shard's report. `had_all` says that it was given the whole remaining budget."""
    if report is None:
        shard.losses += 1
        if shard.losses >= _MOST_LOSSES:
            sender.stop(f"one shard lost its worker {shard.losses} times. Check their memory.")
        return False
    add_missing(sender.store, report.records)
    shard.known |= {record.key: record.call for record in report.records}
    sender.calls_made += len(report.records)
    sender.purse.calls_left += report.calls_left
    sender.purse.dollars_left += report.dollars_left
    if report.stopped and (had_all or report.stopped != str(BudgetSpent())):
        sender.stop(report.stopped)
    return not report.stopped


def _collect_shard(
    plan: bytes, shard: bytes, allowance: Budget, concurrency: int | None, share: float, name: str
) -> _Report | None:
    """Runs on a worker. Dask runs a lost task again, which must not spend its allowance twice."""
    import distributed

    started: Any = distributed.Event(name)  # type: ignore[no-untyped-call]
    if started.is_set():
        return None
    started.set()
    return asyncio.run(
        _work(pickle.loads(plan), pickle.loads(shard), allowance, concurrency, share)
    )


async def _work(
    plan: Plan, shard: _Shard, allowance: Budget, concurrency: int | None, share: float
) -> _Report:
    asker = Asker(plan)
    with Store.open(None) as store:
        sender = Sender(asker, store, allowance, concurrency, share)
        try:
            await sender.work_through(plan.trials(shard.blocks), shard.known.get, lambda _: None)
        finally:
            await asker.close()
        purse = sender.purse
        return _Report(list(store.records()), purse.calls_left, purse.dollars_left, sender.stopped)
