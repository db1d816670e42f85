"""Finds the batches that trials are waiting for, and fetches their results."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from samecase.collect.asking import Asker, Exchange
from samecase.collect.sending import Sender
from samecase.collect.stops import Stop, StopCause
from samecase.messages import Message, Quoted
from samecase.providers.base import Batches
from samecase.providers.failures import (
    MALFORMED,
    BatchRejected,
    CallFailed,
    RateLimited,
    StopRun,
    TryAgain,
)
from samecase.records.calls import Call
from samecase.store import submissions
from samecase.store.store import Store
from samecase.store.submissions import Submission
from samecase.study.blocks import Trial

FIRST_POLL = 1.0
SLOWEST_POLL = 60.0
_MOST_FAILED_POLLS = 10
_MOST_REFUSED_POLLS = 3
_NOT_FOUND = 404
# How far the provider's time for a job may lie from ours: clocks differ, and uploads take time.
_SECONDS_APART = 900

Outcomes = Mapping[bytes, bytes | CallFailed]


class OpenBatch(NamedTuple):
    submission: Submission
    batches: Batches
    keys: frozenset[bytes]
    """Those of all its calls."""
    time: float


def _open_batches(asker: Asker, store: Store, trials: Iterable[Trial]) -> list[OpenBatch]:
    """They are known by the calls in them, so a study that has been renamed finds its own."""
    adapters = {}
    for step, adapter in asker.adapters.items():
        if step.kind.has_batches:
            adapters[adapter.identity] = adapter
    candidates = [each for each in submissions.still_open(store) if each.target in adapters]
    if not candidates:
        return []
    missing = set()
    for trial in trials:
        request = asker.next_request(Exchange(trial), store.find)
        if request:
            missing.add(request.key)
    found = []
    for submission in candidates:
        waiting = submissions.waiting_calls(store, submission)
        if not missing.isdisjoint(waiting):
            batches = adapters[submission.target].batches()
            submitted = min(waiting.values())
            found.append(OpenBatch(submission, batches, frozenset(waiting), submitted))
    return found


async def fetch_open_batches(sender: Sender, trials: Iterable[Trial]) -> None:
    """Waits for them and stores their results. One that cannot be fetched now stays open."""
    for batch in _open_batches(sender.asker, sender.store, trials):
        if sender.stop and not batch.submission.is_confirmed:
            continue  # It was sent just now, and the provider may not list it yet.
        try:
            await _fetch(sender, batch)
        except (CallFailed, *MALFORMED) as failure:
            job = Quoted(batch.submission.job)
            advice = ". It stays open, so running again does not pay for it twice."
            give_up(sender, "batch ", job, " cannot be fetched: ", message_of(failure), advice)


async def _fetch(sender: Sender, batch: OpenBatch) -> None:
    store, submission = sender.store, batch.submission
    outcomes: Outcomes = {}
    reason = None
    try:
        if submission.is_confirmed:
            outcomes = await _wait_for_results(batch.batches, submission.job)
        else:
            outcomes = await _results_if_accepted(batch, store)
            reason = "its batch did not reach the provider"
    except BatchRejected as rejection:
        give_up(sender, rejection.message)
        reason = str(rejection)
    except CallFailed as failure:
        if failure.status != _NOT_FOUND:
            raise
        reason = f"the provider no longer has batch {submission.job} or its results"
    with store.transaction():
        _store_outcomes(store, {key: outcomes[key] for key in batch.keys.intersection(outcomes)})
        submissions.end(store, submission, reason)


async def _results_if_accepted(batch: OpenBatch, store: Store) -> Outcomes:
    """Looks among the provider's latest jobs for one whose confirmation was lost."""
    try:
        listed = await batch.batches.latest()
    except CallFailed as failure:
        is_passing = isinstance(failure, RateLimited) or failure.status in (None, 401)
        if is_passing:
            raise
        return {}  # Not every server with this protocol lists its jobs.
    except MALFORMED:
        return {}
    known = submissions.known_jobs(store)
    for job in sorted(listed, key=lambda job: abs(job.time - batch.time)):
        # A job that is still being validated has no count.
        could_be_it = job.requests in (0, len(batch.keys)) and job.id not in known
        if could_be_it and abs(job.time - batch.time) < _SECONDS_APART:
            try:
                outcomes = await _wait_for_results(batch.batches, job.id)
            except BatchRejected:
                continue
            if not batch.keys.isdisjoint(outcomes):
                return outcomes
    return {}


async def _wait_for_results(batches: Batches, job: str) -> Outcomes:
    wait = FIRST_POLL
    failures_in_a_row = 0
    while True:
        asked_for = 0.0
        try:
            results = await batches.results(job)
        except (CallFailed, *MALFORMED) as failure:
            failures_in_a_row += 1
            if failures_in_a_row >= _tries_after(failure):
                raise
            if isinstance(failure, TryAgain):
                asked_for = min(failure.wait or 0, SLOWEST_POLL)
        else:
            if results is not None:
                return results
            failures_in_a_row = 0
        await asyncio.sleep(max(wait, asked_for))
        wait = min(SLOWEST_POLL, wait * 1.5)


def _tries_after(failure: Exception) -> int:
    """A poll costs nothing, and giving up on a batch costs all of it. So even a 404 is doubted."""
    if isinstance(failure, TryAgain):
        return _MOST_FAILED_POLLS
    is_final = isinstance(failure, StopRun) and failure.status != _NOT_FOUND
    return 1 if is_final or isinstance(failure, BatchRejected) else _MOST_REFUSED_POLLS


def _store_outcomes(store: Store, outcomes: Outcomes) -> None:
    for key, outcome in outcomes.items():
        submitted = next(store.records(key), None)
        if submitted is None:
            continue  # It has been erased since.
        if isinstance(outcome, bytes):
            call = Call(time.time(), outcome)
        else:
            call = Call(time.time(), None, str(outcome).encode(errors="replace").decode())
        store.add(submitted._replace(call=call))


def give_up(sender: Sender, *parts: str) -> None:
    sender.give_up(Stop(StopCause.BATCH, Message(*parts)))


def message_of(failure: Exception) -> str:
    if isinstance(failure, CallFailed):
        return failure.message
    return Quoted(failure)
