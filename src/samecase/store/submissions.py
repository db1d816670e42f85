"""The jobs that were handed to a provider's batch API, and the calls that wait for each.

A waiting call is stored as a failed one, so that any later process can file its reply. Its error
is a marker that names the job, and so is part of the store's format.
"""

import time
import uuid
from collections.abc import Iterable
from typing import NamedTuple

from samecase.records.calls import Call, Request
from samecase.store.records import Record
from samecase.store.store import Store

_UNCONFIRMED = "unconfirmed "


class Submission(NamedTuple):
    job: str
    """The provider's id, or one of our own until the provider has confirmed the job."""
    target: str

    @property
    def is_confirmed(self) -> bool:
        return not self.job.startswith(_UNCONFIRMED)

    @property
    def marker(self) -> str:
        return f"no answer from batch {self.job}"


def begin(store: Store, study: str, target: str, requests: Iterable[Request]) -> Submission:
    """Called before the job is sent, so that a process killed meanwhile leaves a trace of it."""
    submission = Submission(_UNCONFIRMED + uuid.uuid4().hex[:12], target)
    waiting = Call(time.time(), None, submission.marker)
    with store.transaction():
        row = (submission.job, study, target)
        store.db.execute("INSERT INTO submissions VALUES (?, ?, ?, 0)", row)
        for request in requests:
            store.add(Record.of(request, target, waiting))
    return submission


def confirm(store: Store, submission: Submission, job: str) -> None:
    with store.transaction():
        rename = "UPDATE OR REPLACE submissions SET job = ? WHERE job = ? AND target = ?"
        store.db.execute(rename, (job, *submission))
        _replace_marker(store, submission, submission._replace(job=job).marker)


def end(store: Store, submission: Submission, reason: str | None = None) -> None:
    """Inside a transaction. `reason` says why the calls that got no outcome have failed."""
    store.db.execute("UPDATE submissions SET ended = 1 WHERE job = ? AND target = ?", submission)
    if reason:
        _replace_marker(store, submission, reason)


def _replace_marker(store: Store, submission: Submission, error: str) -> None:
    store.db.execute("UPDATE calls SET error = ? WHERE error = ?", (error, submission.marker))


def still_open(store: Store) -> list[Submission]:
    """Those whose results have not been fetched, whichever study sent them."""
    query = "SELECT job, target FROM submissions WHERE NOT ended ORDER BY rowid"
    return [Submission(*row) for row in store.db.execute(query)]


def known_jobs(store: Store) -> set[str]:
    return {job for (job,) in store.db.execute("SELECT job FROM submissions")}


def keys_in_open_batches(store: Store) -> set[bytes]:
    return {key for each in still_open(store) for key in waiting_calls(store, each)}


def waiting_calls(store: Store, submission: Submission) -> dict[bytes, float]:
    """By key, when each was submitted."""
    query = "SELECT key, time FROM calls WHERE error = ?"
    return dict(store.db.execute(query, (submission.marker,)))
