"""Keeps the monitor and the canary running in the background."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from samecase.service.config import ServiceConfig
from samecase.service.monitor import canary, stops
from samecase.service.repository import Repository

_log = logging.getLogger("samecase")

_Task = Callable[[Repository, ServiceConfig], None]


@contextmanager
def monitoring(repository: Repository, config: ServiceConfig) -> Iterator[None]:
    """Looks once before the block starts, so that the first request finds a fresh status."""
    stops.look(repository, config)
    # Each task has a thread of its own, so that a long canary run does not hold up the looks.
    tasks: list[_Task] = [stops.look]
    if config.canary:
        tasks.append(canary.run_if_due)
    shutdown = threading.Event()
    for task in tasks:
        arguments = (task, repository.path, config, shutdown)
        threading.Thread(target=_repeat, args=arguments, daemon=True).start()
    try:
        yield
    finally:
        shutdown.set()


def _repeat(task: _Task, database: Path, config: ServiceConfig, shutdown: threading.Event) -> None:
    with Repository(database) as repository:
        while not shutdown.wait(config.look_seconds):
            try:
                task(repository, config)
            except Exception:
                # If looks keep failing, the status goes stale and guards stop scoring.
                _log.exception("The monitor failed, and will try again.")
