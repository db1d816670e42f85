"""Reads what the batch APIs send back, so that one bad line or file costs only its own calls."""

import json
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from samecase.providers.failures import MALFORMED, CallFailed

Outcome = bytes | CallFailed


class ListedJob(NamedTuple):
    id: str
    time: float
    """When it was made, in seconds since 1970."""
    requests: int


async def outcomes_in(
    paths: Sequence[str],
    download: Callable[[str, str], Awaitable[bytes]],
    outcome_of: Callable[[Any], Outcome],
) -> dict[bytes, Outcome]:
    """By the key of each request, from files of JSON Lines. A 404 is raised if all are gone."""
    outcomes: dict[bytes, Outcome] = {}
    gone = None
    for path in paths:
        try:
            outcomes |= _sound_lines(await download("GET", path), outcome_of)
        except CallFailed as failure:
            if failure.status != 404:
                raise
            gone = failure
    if gone and not any(isinstance(outcome, bytes) for outcome in outcomes.values()):
        raise gone
    return outcomes


def _sound_lines(content: bytes, outcome_of: Callable[[Any], Outcome]) -> dict[bytes, Outcome]:
    outcomes = {}
    for line in content.splitlines():
        try:
            entry = json.loads(line)
            key = bytes.fromhex(entry["custom_id"])
        except MALFORMED:
            continue
        try:
            outcomes[key] = outcome_of(entry)
        except MALFORMED:
            outcomes[key] = CallFailed("its line in the batch's results is not as expected")
    # A proxy's error page is no reason to give the results up.
    if not outcomes and content.lstrip().startswith(b"<"):
        raise ValueError("the results are not JSON Lines")
    return outcomes


def listed_jobs(raw: bytes) -> list[ListedJob]:
    """From a page of OpenAI's or Anthropic's list of batches."""
    jobs = []
    for job in json.loads(raw)["data"]:
        made = job["created_at"]
        if isinstance(made, str):
            made = datetime.fromisoformat(made).timestamp()
        counts = job.get("request_counts") or {}
        requests = counts["total"] if "total" in counts else sum(counts.values())
        jobs.append(ListedJob(str(job["id"]), float(made), int(requests)))
    return jobs
