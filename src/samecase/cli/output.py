"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

if TYPE_CHECKING:
    from samecase.pipeline.result import Result

_SECONDS_BETWEEN_LINES = 5


def console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 120)


def say(message: str) -> None:
    shown = (c if c.isprintable() or c == "\n" else "\ufffd" for c in message.replace("\t", " "))
    print("".join(shown), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def show(
    result: "Result", as_json: bool, report: Path | None, no_text: bool, decisions: Path | None
) -> None:
    from samecase.report.terminal import print_result

    if decisions:
        result.write_decisions(decisions)
    if as_json:
        print_json(result.to_dict())
    else:
        print_result(result._contents, console())
    if report:
        result.write_report(report, text=not no_text)
        print(f"\nReport: {report}", file=sys.stderr if as_json else sys.stdout)


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last = time.monotonic()

    def line(done: int, total: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"Trials: {done:,} of {total:,}")

    yield line
