"""The one runner: gets each trial answered, from the store or by a call, round by round."""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from samecase.collect.asking import Asker, Exchange
from samecase.collect.batching import fetch_submitted, submit_missing
from samecase.collect.sending import Sender
from samecase.collect.tabulate import Tabulator
from samecase.records.decisions import Decisions
from samecase.records.targets import Budget
from samecase.store.store import Store
from samecase.study.plan import Block, Plan

Progress = Callable[[int, int], None]
"""Told the trials done so far, and their total."""


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to collect. None of this changes what is asked."""

    concurrency: int | None = None
    progress: Progress | None = None
    budget: Budget = field(default_factory=Budget)
    batch_api: bool = False
    shard: tuple[int, int] = (1, 1)
    scheduler: str | None = None


class Runner:
    def __init__(self, plan: Plan, store: Store, options: RunOptions) -> None:
        self._plan, self._store, self._options = plan, store, options
        shard, shards = options.shard
        self._blocks = plan.blocks[shard - 1 :: shards]
        calls, dollars = options.budget.calls, options.budget.dollars
        budget = Budget(calls=calls and calls // shards, dollars=dollars and dollars / shards)
        self._asker = Asker(plan)
        self.sender = Sender(self._asker, store, budget, options.concurrency, 1 / shards)
        self.rounds_run = 0
        self.fingerprints = bytearray()
        """Those of the finished trials, end to end."""
        self._frozen = store.frozen(plan.study.name, plan.study.spec.batch)
        self._tabulator = Tabulator(plan)
        self._total, self._done = sum(block.size for block in self._blocks), 0

    async def collect(self, settled: Callable[[Decisions, int], bool]) -> Decisions:
        """Run all rounds, or up to the one after which `settled` says that is enough."""
        try:
            # What an earlier process has paid for is never asked for again.
            await fetch_submitted(self.sender, self._plan.study.name)
            while True:
                await self._collect_round([b for b in self._blocks if b.round == self.rounds_run])
                self.rounds_run += 1
                decisions = self._tabulator.decisions(self._asker.deterministic)
                last = self.rounds_run == self._plan.rounds
                if last or self.sender.stopped or settled(decisions, self.rounds_run):
                    return decisions
        finally:
            await self._asker.close()

    async def _collect_round(self, blocks: Sequence[Block]) -> None:
        options, done_before = self._options, self._done
        if options.batch_api:
            await submit_missing(self.sender, self._plan, blocks)
        elif options.scheduler:
            from samecase.collect.cluster import send_to_cluster

            await send_to_cluster(
                self.sender, self._plan, blocks, options.scheduler, options.concurrency, self._tell
            )
        self.sender.only_stored = options.batch_api or bool(options.scheduler)

        # A resumed run starts where the last one ended, and reads the earlier answers after that.
        frontier = bisect.bisect_left(blocks, True, key=self._is_open) % max(1, len(blocks))
        self._done = done_before + sum(block.size for block in blocks[:frontier])

        def finished(exchange: Exchange) -> None:
            fingerprint = self._asker.fingerprint(exchange)
            self.fingerprints += fingerprint
            self._tabulator.add(exchange, not self._frozen or fingerprint in self._frozen.trials)
            if exchange.trial.number >= blocks[frontier].first:
                self._tell(1)

        trials = self._plan.trials([*blocks[frontier:], *blocks[:frontier]])
        await self.sender.work_through(trials, self._store.finder(), finished)

    def _is_open(self, block: Block) -> bool:
        first = Exchange(next(self._plan.trials([block])))
        return self._asker.next_request(first, self._store.find) is not None

    def _tell(self, trials: int) -> None:
        self._done += trials
        if self._options.progress:
            self._options.progress(self._done, self._total)
