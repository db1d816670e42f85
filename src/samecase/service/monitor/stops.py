"""Stops the scoring on a breach, announces the stop, and holds it until a senior clears it."""

import json
import time
import urllib.request

from samecase.service.config import ServiceConfig
from samecase.service.errors import Conflict, Invalid
from samecase.service.monitor.breaches import find_breaches
from samecase.service.repository import Repository
from samecase.service.trail import LONGEST_REASON, Action

STALE_SECONDS = 300
"""A monitor that has not looked for this long may have failed, so scoring is not allowed."""
_WEBHOOK_TIMEOUT_SECONDS = 5


def look(repository: Repository, config: ServiceConfig) -> None:
    """One look at the decisions so far, which stops the scoring if it finds a breach."""
    now = time.time()
    status = repository.monitor.status()
    reason = ""
    if not status.stop_reason:
        reason = " ".join(find_breaches(repository, config, status, now))
    with repository.transaction():
        repository.monitor.set_looked_at(now)
        # If a stop was cleared during this look, its evidence is from before that and is dropped.
        if reason and repository.monitor.stop(reason, cleared_at=status.cleared_at):
            repository.trail.append("monitor", Action.STOPPED, reason=reason)
    if config.webhook:
        _announce_stop(repository, config.webhook)


def why_not_scoring(repository: Repository) -> str | None:
    """None if scoring is allowed."""
    status = repository.monitor.status()
    if status.stop_reason:
        return status.stop_reason
    if time.time() - status.looked_at > STALE_SECONDS:
        return "The monitor has not looked lately."
    return None


def clear_stop(repository: Repository, actor: str, reason: str) -> None:
    """The watch starts afresh, with the coming decisions as the new reference."""
    reason = reason.strip()[:LONGEST_REASON]
    if not reason:
        raise Invalid("Clearing the stop needs a reason.")
    with repository.transaction():
        if not repository.monitor.clear_stop(time.time()):
            raise Conflict("There is no stop to clear.")
        repository.trail.append(actor, Action.CLEARED, reason=reason)


def _announce_stop(repository: Repository, webhook: str) -> None:
    status = repository.monitor.status()
    if not status.stop_reason or status.stop_announced:
        return
    event = {"event": "stopped", "text": f"samecase stopped scoring. {status.stop_reason}"}
    headers = {"Content-Type": "application/json"}
    try:
        request = urllib.request.Request(webhook, json.dumps(event).encode(), headers)
        urllib.request.urlopen(request, timeout=_WEBHOOK_TIMEOUT_SECONDS).close()
    except (OSError, ValueError):
        return  # The next look tries again.
    repository.monitor.set_stop_announced()
