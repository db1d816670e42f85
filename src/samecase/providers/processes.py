"""Runs a program once, so that neither it nor anything that it starts outlives the call."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from samecase.providers.failures import MAX_REPLY_BYTES, CallFailed, Oversized

# Its input ends when this process does, even by kill -9. It then kills its whole group.
_GROUP_LEADER = ("/bin/sh", "-c", "read line; kill -9 0")
# A child such as `tee` may still be passing the answer on when the program ends.
_SECONDS_FOR_LAST_OUTPUT = 0.1
_SECONDS_TO_DIE = 1.0


class Ended(NamedTuple):
    exit_code: int
    output: bytes


class _Listener(asyncio.SubprocessProtocol):
    """Hears of the program's exit apart from the end of its output, which a child can hold open."""

    def __init__(self) -> None:
        self.output = bytearray()
        self.has_exited = asyncio.Event()
        self.has_spoken = asyncio.Event()
        self.output_has_ended = asyncio.Event()
        self.transport: asyncio.SubprocessTransport

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output += data
        self.has_spoken.set()
        if len(self.output) > MAX_REPLY_BYTES:
            self.transport.close()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.has_spoken.set()
        self.output_has_ended.set()

    def process_exited(self) -> None:
        self.has_exited.set()


async def run_program(
    arguments: Sequence[str], folder: Path, stdin: IO[bytes], stderr: IO[bytes], timeout: float
) -> Ended:
    """Raises `OSError` or `ValueError` if it cannot be started."""
    listener = _Listener()
    transport = None
    try:
        with _process_group() as group:
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: listener,
                *arguments,
                cwd=folder,
                stdin=stdin,
                stderr=stderr,
                process_group=group,
            )
            exit_code = await _wait_for_answer(listener, timeout)
    finally:
        if transport:
            await _release(transport, listener)
    if len(listener.output) > MAX_REPLY_BYTES:
        raise Oversized
    return Ended(exit_code, bytes(listener.output))


async def _wait_for_answer(listener: _Listener, timeout: float) -> int:
    try:
        async with asyncio.timeout(timeout):
            await listener.has_exited.wait()
            exit_code = listener.transport.get_returncode() or 0
            if exit_code:
                return exit_code
            # A launcher may leave the answer to its child.
            await listener.has_spoken.wait()
    except TimeoutError:
        raise CallFailed(f"no answer within {timeout:g} s", billed=True) from None
    await _wait_at_most(listener.output_has_ended, _SECONDS_FOR_LAST_OUTPUT)
    return 0


async def _release(transport: asyncio.SubprocessTransport, listener: _Listener) -> None:
    try:
        await _wait_at_most(listener.has_exited, _SECONDS_TO_DIE)
    finally:
        transport.close()


async def _wait_at_most(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


@contextlib.contextmanager
def _process_group() -> Iterator[int | None]:
    """A new group, all of which is killed at the end. Windows has none."""
    if os.name != "posix":
        yield None
        return
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        _GROUP_LEADER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    ) as leader:
        try:
            yield leader.pid
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)
