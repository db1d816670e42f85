"""Collects through a provider's batch API. The process may end while a batch is under way."""

import asyncio
import time
from collections.abc import Iterator, Sequence

from samecase.collect.asking import Exchange
from samecase.collect.limits import BudgetSpent, most_tokens
from samecase.collect.sending import Sender
from samecase.errors import InputError
from samecase.providers.base import MALFORMED, Batches, CallFailed, StopRun, TryAgain
from samecase.records.calls import Call, Request
from samecase.store.records import Record
from samecase.study.plan import Block, Plan
from samecase.study.systems import Step

DISCOUNT = 0.5
FIRST_POLL, SLOWEST_POLL = 1.0, 60.0
_MOST_FAILED_POLLS = 10
# Room for what wraps each request in the batch's file.
_WRAPPING_BYTES = 120

Asked = tuple[Step, Request]


async def submit_missing(sender: Sender, plan: Plan, blocks: Sequence[Block]) -> None:
    """One pass for each step of a pipeline. What fails in one is left for a later run."""
    for step, provider in sender.asker.providers.items():
        if provider.batches() is None and not provider.free:
            raise InputError(f"{step.target.label} has no batch API; OpenAI and Anthropic have.")
    tried: set[bytes] = set()
    while not sender.stopped:
        groups: dict[tuple[str, str | None], list[Asked]] = {}
        for exchange in map(Exchange, plan.trials(blocks)):
            request = sender.asker.next_request(exchange, sender.store.find)
            if request and request.key not in tried and not exchange.step.target.scorer:
                tried.add(request.key)
                step = exchange.step
                target = sender.asker.providers[step].identity, step.target.model
                groups.setdefault(target, []).append((step, request))
        if not groups:
            return
        for group in groups.values():
            await _submit(sender, plan.study.name, group)
        await fetch_submitted(sender, plan.study.name)


async def _submit(sender: Sender, study: str, group: list[Asked]) -> None:
    provider = sender.asker.providers[group[0][0]]
    batches = provider.batches()
    assert batches
    for requests in _chunks(_affordable(sender, group), batches):
        try:
            job = await batches.submit(requests)
        except (CallFailed, *MALFORMED) as failure:
            # Not retried: the batch may have been accepted although its reply was lost.
            sender.stop(f"the batch was not accepted ({failure}). See if it is listed there.")
            return
        waiting = Call(time.time(), None, f"no answer from batch {job}")
        with sender.store.transaction():
            sender.store.submitted(job, study, provider.identity, ended=False)
            for request in requests:
                sender.store.add(Record.of(request, provider.identity, waiting))
        sender.calls_made += len(requests)


def _affordable(sender: Sender, group: list[Asked]) -> Iterator[Request]:
    for step, request in group:
        most = DISCOUNT * sender.prices[step].of(*most_tokens(step.target, request))
        if sender.stopped or not sender.purse.take(most):
            sender.stop(str(BudgetSpent()))
            return
        yield request


def _chunks(requests: Iterator[Request], batches: Batches) -> Iterator[list[Request]]:
    chunk: list[Request] = []
    size = 0
    for request in requests:
        size += len(request.body) + _WRAPPING_BYTES
        if len(chunk) == batches.most_requests or (chunk and size > batches.most_bytes):
            yield chunk
            chunk, size = [], len(request.body) + _WRAPPING_BYTES
        chunk.append(request)
    if chunk:
        yield chunk


async def fetch_submitted(sender: Sender, study: str) -> None:
    """Waits for the study's open batches, and stores their results."""
    store = sender.store
    providers = {each.identity: each for each in sender.asker.providers.values()}
    for job, target in store.open_submissions(study):
        if not (batches := target in providers and providers[target].batches()):
            continue
        try:
            results = await _awaited(batches, job)
        except (StopRun, TryAgain, *MALFORMED) as failure:
            sender.stop(f"batch {job} cannot be fetched: {failure}")
            return
        except CallFailed as rejection:
            sender.stop(str(rejection))
            results = {}
        with store.transaction():
            for key, outcome in results.items():
                raw, error = (outcome, None) if isinstance(outcome, bytes) else (None, str(outcome))
                if asked := next(store.records(key), None):
                    store.add(asked._replace(call=Call(time.time(), raw, error)))
            store.submitted(job, study, target, ended=True)


async def _awaited(batches: Batches, job: str) -> dict[bytes, bytes | CallFailed]:
    wait, failures = FIRST_POLL, 0
    while True:
        try:
            if (results := await batches.results(job)) is not None:
                return {bytes.fromhex(key): outcome for key, outcome in results.items()}
            failures = 0
        except TryAgain:
            if (failures := failures + 1) >= _MOST_FAILED_POLLS:
                raise
        await asyncio.sleep(wait)
        wait = min(SLOWEST_POLL, wait * 1.5)
