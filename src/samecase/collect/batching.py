"""Collects through a provider's batch API. The process may end while a batch is under way."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from samecase.collect.asking import Exchange, Recipient
from samecase.collect.limiters import Throttle
from samecase.collect.open_batches import fetch_open_batches, give_up, message_of
from samecase.collect.sending import LONGEST_WAIT, Sender
from samecase.collect.stops import CALLED_OFF, OUT_OF_BUDGET
from samecase.collect.trial_calls import judge_sample, trial_sample
from samecase.errors import InputError
from samecase.providers.base import Batches
from samecase.providers.failures import MALFORMED, CallFailed, RateLimited
from samecase.records.calls import Request
from samecase.store import submissions
from samecase.study.blocks import Block, Trial
from samecase.study.plan import Plan
from samecase.study.steps import Step

DISCOUNT = 0.5
MOST_TRIALS_UNTRIED = 500
"""A batch of its own for the trial calls can take a day, which only a larger round is worth."""
# Room for what wraps each request in the batch's file.
_WRAPPING_BYTES = 120
_SERVER_ERROR = 500


class _Missing(NamedTuple):
    step: Step
    request: Request


async def submit_missing(sender: Sender, plan: Plan, blocks: Sequence[Block]) -> None:
    """Fills the store with the blocks' calls. What fails is left for a later run."""
    for step in sender.asker.adapters:
        if step.kind.makes_calls and not step.kind.has_batches:
            raise InputError(f"{step.target.label} has no batch API; OpenAI and Anthropic have.")
    tried: set[bytes] = set()
    sample = trial_sample(sender, plan.trials(blocks))
    if sample and sum(block.size for block in blocks) > MOST_TRIALS_UNTRIED:
        await _answer(sender, lambda: sample, tried)
        judge_sample(sender, sample)
    await _answer(sender, lambda: plan.trials(blocks), tried)
    # A round that was too small for a trial of its own is the trial for the next one.
    if sample and not sender.streak.has_read_a_reply:
        judge_sample(sender, sample)


async def _answer(sender: Sender, trials: Callable[[], Iterable[Trial]], tried: set[bytes]) -> None:
    """One pass for each step of a pipeline."""
    while not sender.stop:
        missing: dict[tuple[Recipient, str], list[_Missing]] = {}
        for trial in trials():
            exchange = Exchange(trial)
            request = sender.asker.next_request(exchange, sender.store.find)
            if request and request.key not in tried and exchange.step.kind.makes_calls:
                tried.add(request.key)
                recipient = sender.asker.recipient(exchange.step)
                route = sender.asker.adapters[exchange.step].batch_route
                missing.setdefault((recipient, route), []).append(_Missing(exchange.step, request))
        if not missing:
            return
        for group in missing.values():
            await _submit(sender, group)
        await fetch_open_batches(sender, trials())


async def _submit(sender: Sender, group: list[_Missing]) -> None:
    adapter = sender.asker.adapters[group[0].step]
    batches = adapter.batches()
    for requests in _within_size_limits(_affordable(sender, group), batches):
        handing_in = asyncio.create_task(_hand_in(sender, batches, adapter.identity, requests))
        try:
            was_sent = await asyncio.shield(handing_in)
        except asyncio.CancelledError:
            # The provider may be accepting it just now, and its id must not be lost to Ctrl-C.
            sender.give_up(CALLED_OFF)
            await handing_in
            raise
        if not was_sent:
            return


async def _hand_in(sender: Sender, batches: Batches, target: str, requests: list[Request]) -> bool:
    store = sender.store
    submission = submissions.begin(store, sender.asker.plan.study.name, target, requests)
    try:
        job = await _submit_within_rate_limit(sender, batches, requests)
    except CallFailed as failure:
        was_refused = not failure.billed and (failure.status or 0) < _SERVER_ERROR
        if was_refused:
            with store.transaction():
                submissions.end(store, submission, f"the batch was not accepted ({failure})")
            give_up(sender, "the batch was not accepted (", failure.message, ").")
        else:
            _give_up_unconfirmed(sender, failure)
        return False
    except InputError:  # Such as a key that is not set, so nothing was sent.
        with store.transaction():
            submissions.end(store, submission, "its batch was not sent")
        raise
    except MALFORMED as failure:
        _give_up_unconfirmed(sender, failure)
        return False
    submissions.confirm(store, submission, job)
    sender.calls_made += len(requests)
    return True


def _give_up_unconfirmed(sender: Sender, failure: Exception) -> None:
    """It is not sent again, since it may have been accepted although its reply was lost."""
    advice = "). Run again: it is looked for at the provider before anything is sent."
    give_up(sender, "the batch was not confirmed (", message_of(failure), advice)


async def _submit_within_rate_limit(
    sender: Sender, batches: Batches, requests: list[Request]
) -> str:
    throttle = Throttle()
    while True:
        try:
            return await batches.submit(requests)
        except RateLimited as failure:
            if (failure.wait or 0) >= LONGEST_WAIT or not throttle.pause(failure.wait):
                raise
            await sender.pause(throttle.seconds_left())
            if sender.stop:
                raise


def _affordable(sender: Sender, group: list[_Missing]) -> Iterator[Request]:
    for step, request in group:
        if sender.stop:
            return
        if not sender.budget.take(DISCOUNT * sender.prices[step].highest_cost(request)):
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
