"""Keeps the user's own code from ending the process early, and from outliving it."""

import atexit
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import NoReturn


class _Process:
    is_held_up = False
    """A call was given up on, and may have left threads that Python would wait for at exit."""


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Wraps the part of a command that may run the user's code."""
    from samecase.collect.sending import calls_given_up

    given_up_before = calls_given_up()
    # Registered before the user's code is loaded, so that its own clean-up comes first.
    atexit.unregister(_kill_children)
    atexit.register(_kill_children)
    try:
        with _without_sudden_exits(), _terminated_as_if_interrupted():
            yield
    finally:
        _Process.is_held_up = calls_given_up() > given_up_before


def leave(code: int | str | None) -> NoReturn:
    if _Process.is_held_up and isinstance(code, int):
        sys.stdout.flush()
        sys.stderr.flush()
        _kill_children()
        os._exit(code)
    sys.exit(code)


@contextlib.contextmanager
def _without_sudden_exits() -> Iterator[None]:
    """`os._exit(0)` would look like a gate that has passed, so it acts as `sys.exit` does."""
    real_exit, own_process = os._exit, os.getpid()

    def exit_by_exception(status: int) -> NoReturn:
        if os.getpid() != own_process:
            real_exit(status)  # A forked child ends this way.
        raise SystemExit(status)

    os._exit = exit_by_exception
    try:
        yield
    finally:
        os._exit = real_exit


@contextlib.contextmanager
def _terminated_as_if_interrupted() -> Iterator[None]:
    """CI cancels a job with SIGTERM, which should store and stop all that Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    own_process = os.getpid()

    def interrupt(number: int, frame: FrameType | None) -> None:
        if os.getpid() != own_process:
            os._exit(128 + number)  # A forked child has inherited this handler.
        handler = signal.getsignal(signal.SIGINT)
        if not callable(handler):
            raise KeyboardInterrupt
        handler(signal.SIGINT, frame)

    earlier = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier or signal.SIG_DFL)


def _kill_children() -> None:
    import psutil

    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
