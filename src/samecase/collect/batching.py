"""Collects through a provider's batch API. The process may end while a batch is under way."""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from samecase.collect.asking import Exchange, Recipient
from samecase.collect.budget import highest_cost
from samecase.collect.sending import Sender
from samecase.collect.stops import OUT_OF_BUDGET, Stop, StopCause
from samecase.errors import InputError
from samecase.messages import Message, Quoted
from samecase.providers.base import Batches
from samecase.providers.failures import MALFORMED, CallFailed, StopRun, TryAgain
from samecase.records.calls import Call, Request
from samecase.store.records import Record
from samecase.store.store import Store
from samecase.study.blocks import Block
from samecase.study.plan import Plan
from samecase.study.steps import Step

DISCOUNT = 0.5
FIRST_POLL = 1.0
SLOWEST_POLL = 60.0
_MOST_FAILED_POLLS = 10
# Room for what wraps each request in the batch's file.
_WRAPPING_BYTES = 120


class _Missing(NamedTuple):
    step: Step
    request: Request


async def submit_missing(sender: Sender, plan: Plan, blocks: Sequence[Block]) -> None:
    """One pass for each step of a pipeline. What fails in one is left for a later run."""
    for step in sender.asker.adapters:
        if step.kind.makes_calls and not step.kind.has_batches:
            raise InputError(f"{step.target.label} has no batch API; OpenAI and Anthropic have.")
    tried: set[bytes] = set()
    while not sender.stop:
        missing: dict[Recipient, list[_Missing]] = {}
        for trial in plan.trials(blocks):
            exchange = Exchange(trial)
            request = sender.asker.next_request(exchange, sender.store.find)
            if request and request.key not in tried and exchange.step.kind.makes_calls:
                tried.add(request.key)
                recipient = sender.asker.recipient(exchange.step)
                missing.setdefault(recipient, []).append(_Missing(exchange.step, request))
        if not missing:
            return
        for group in missing.values():
            await _submit(sender, plan.study.name, group)
        await fetch_submitted(sender, plan.study.name)


async def _submit(sender: Sender, study: str, group: list[_Missing]) -> None:
    adapter = sender.asker.adapters[group[0].step]
    batches = adapter.batches()
    for requests in _within_size_limits(_affordable(sender, group), batches):
        try:
            job = await batches.submit(requests)
        except (CallFailed, *MALFORMED) as failure:
            # Not retried: the batch may have been accepted although its reply was lost.
            advice = "). See if it is listed there."
            _give_up(sender, "the batch was not accepted (", _message_of(failure), advice)
            return
        # The requests are stored now, as failed, so that any later process can file the replies.
        waiting = Call(time.time(), None, f"no answer from batch {job}")
        with sender.store.transaction():
            sender.store.note_submission(job, study, adapter.identity, ended=False)
            for request in requests:
                sender.store.add(Record.of(request, adapter.identity, waiting))
        sender.calls_made += len(requests)


def _affordable(sender: Sender, group: list[_Missing]) -> Iterator[Request]:
    for step, request in group:
        if sender.stop:
            return
        if not sender.budget.take(
            DISCOUNT * highest_cost(sender.prices[step], step.target, request)
        ):
            sender.give_up(OUT_OF_BUDGET)
            return
        yield request


def _within_size_limits(requests: Iterator[Request], batches: Batches) -> Iterator[list[Request]]:
    batch: list[Request] = []
    size = 0
    for request in requests:
        request_size = len(request.body) + _WRAPPING_BYTES
        is_full = len(batch) == batches.most_requests or size + request_size > batches.most_bytes
        if batch and is_full:
            yield batch
            batch, size = [], 0
        batch.append(request)
        size += request_size
    if batch:
        yield batch


async def fetch_submitted(sender: Sender, study: str) -> None:
    """Waits for the study's open batches, and stores their results."""
    store = sender.store
    adapters = {}
    for step, adapter in sender.asker.adapters.items():
        if step.kind.has_batches:
            adapters[adapter.identity] = adapter
    for job, target in store.open_submissions(study):
        if target not in adapters:
            continue
        try:
            outcomes = await _wait_for_results(adapters[target].batches(), job)
        except (StopRun, TryAgain, *MALFORMED) as failure:
            _give_up(sender, "batch ", Quoted(job), " cannot be fetched: ", _message_of(failure))
            return
        except CallFailed as rejection:
            # A rejected batch has ended, so no later run should wait for it.
            _give_up(sender, rejection.message)
            outcomes = {}
        with store.transaction():
            _store_outcomes(store, outcomes)
            store.note_submission(job, study, target, ended=True)


async def _wait_for_results(batches: Batches, job: str) -> dict[bytes, bytes | CallFailed]:
    wait = FIRST_POLL
    failures_in_a_row = 0
    while True:
        try:
            results = await batches.results(job)
        except TryAgain:
            failures_in_a_row += 1
            if failures_in_a_row >= _MOST_FAILED_POLLS:
                raise
        else:
            if results is not None:
                return {bytes.fromhex(key): outcome for key, outcome in results.items()}
            failures_in_a_row = 0
        await asyncio.sleep(wait)
        wait = min(SLOWEST_POLL, wait * 1.5)


def _store_outcomes(store: Store, outcomes: Mapping[bytes, bytes | CallFailed]) -> None:
    for key, outcome in outcomes.items():
        submitted = next(store.records(key), None)
        if submitted is None:
            continue  # It has been erased since.
        if isinstance(outcome, bytes):
            call = Call(time.time(), outcome)
        else:
            call = Call(time.time(), None, str(outcome))
        store.add(submitted._replace(call=call))


def _give_up(sender: Sender, *parts: str) -> None:
    sender.give_up(Stop(StopCause.BATCH, Message(*parts)))


def _message_of(failure: Exception) -> str:
    if isinstance(failure, CallFailed):
        return failure.message
    return Quoted(failure)
