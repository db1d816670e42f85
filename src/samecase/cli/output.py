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
_WIDTH_WITHOUT_TERMINAL = 120


def console() -> Console:
    width = None if sys.stdout.isatty() else _WIDTH_WITHOUT_TERMINAL
    return Console(highlight=False, width=width)


def say(message: str) -> None:
    """Prints a message to standard error."""
    print(_printable(message), file=sys.stderr, flush=True)


def _printable(message: str) -> str:
    """A message may quote a case or a reply, whose control codes must not reach the terminal."""
    characters = []
    for character in message.replace("\t", " "):
        if character.isprintable() or character == "\n":
            characters.append(character)
        else:
            characters.append("\N{REPLACEMENT CHARACTER}")
    return "".join(characters)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def show(
    result: "Result", as_json: bool, report: Path | None, no_text: bool, decisions: Path | None
) -> None:
    """Prints a result, and writes the files that were asked for."""
    from samecase.report.terminal import print_result

    if decisions:
        result.write_decisions(decisions)
    if as_json:
        print_json(result.to_dict())
    else:
        print_result(result._contents, console())
    if report:
        result.write_report(report, text=not no_text)
        # With --json, standard output holds the one object and nothing else.
        stream = sys.stderr if as_json else sys.stdout
        print(f"\nReport: {report}", file=stream)


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Gives a callback that takes the number of trials done and their total.

    It draws a bar on a terminal, and elsewhere prints a line now and then.
    """
    if not sys.stderr.isatty():
        yield _ProgressLines().update
        return
    columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def update_bar(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        yield update_bar


class _ProgressLines:
    """Progress for a log file, which a line for every trial would flood."""

    def __init__(self) -> None:
        self._last_printed = time.monotonic()

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done == total or now - self._last_printed >= _SECONDS_BETWEEN_LINES:
            self._last_printed = now
            say(f"Trials: {done:,} of {total:,}")
