"""Calls somebody else's Python code, plain or async, without blocking the event loop."""

import asyncio
import contextlib
import ctypes
import inspect
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from samecase.messages import Quoted
from samecase.providers.failures import CallFailed, RateLimited
from samecase.providers.http_failures import is_out_of_money, retry_delay
from samecase.providers.secrets import without_secrets

GRACE = 5.0
"""The seconds that a late call gets to end by itself, before it is made to."""
_SECONDS_TO_UNWIND = 0.2
_LONGEST_ERROR = 300


class _TookTooLong(BaseException):
    """Raised inside a call that hangs. It is no `Exception`, so retry loops let it through."""


class _Outcome(NamedTuple):
    """A future cannot carry every exception: SystemExit, for one, would end the event loop."""

    value: Any = None
    error: BaseException | None = None


class _Job(NamedTuple):
    function: Callable[[], Any]
    outcome: asyncio.Future[_Outcome]


class _CallingThread(threading.Thread):
    """A daemon, so that a call that never returns does not keep the process alive."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()

    def run(self) -> None:
        try:
            while job := self.jobs.get():
                try:
                    outcome = _Outcome(job.function())
                except BaseException as error:
                    outcome = _Outcome(error=error)
                with contextlib.suppress(RuntimeError):  # The run is over, and its loop closed.
                    job.outcome.get_loop().call_soon_threadsafe(_settle, job.outcome, outcome)
        except _TookTooLong:
            pass  # The call ended by itself just as it was interrupted.

    def interrupt(self) -> None:
        """Ends the call at its next line of Python. A call into C has to return first."""
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(self.ident or 0), ctypes.py_object(_TookTooLong)
        )
        self.jobs.put(None)


def _settle(future: asyncio.Future[_Outcome], outcome: _Outcome) -> None:
    if not future.done():
        future.set_result(outcome)


class PythonCaller:
    """`billed` says whether a budget counts a call that raises in full."""

    calls_given_up = 0
    """In this process. Each may have left a thread behind."""

    def __init__(self, timeout: float, *, billed: bool = False) -> None:
        self._timeout = timeout
        self._billed = billed
        self._idle: list[_CallingThread] = []
        self._grace = GRACE

    async def call(self, function: Callable[[], Any]) -> Any:
        """Raises `CallFailed` whatever the function raises, since `sys.exit(0)` in it must not
        look like a gate that has passed."""
        outcome = await self._in_a_thread(function)
        # An async function has only made its coroutine so far.
        if inspect.isawaitable(outcome.value):
            outcome = await self._awaited(outcome.value)
        if outcome.error is not None:
            raise failure_from(outcome.error, billed=self._billed)
        return outcome.value

    async def _in_a_thread(self, function: Callable[[], Any]) -> _Outcome:
        thread = self._idle_thread()
        outcome: asyncio.Future[_Outcome] = asyncio.get_running_loop().create_future()
        thread.jobs.put(_Job(function, outcome))
        try:
            await asyncio.wait([outcome], timeout=self._timeout)
            if outcome.done():
                self._idle.append(thread)
                return outcome.result()
            # The next call waits meanwhile, since the function may not be safe to run twice.
            await asyncio.wait([outcome], timeout=self._grace)
        except asyncio.CancelledError:
            PythonCaller.calls_given_up += 1
            thread.interrupt()
            raise
        if outcome.done():
            self._idle.append(thread)
        else:
            self._grace = 0  # This function hangs for good, so waiting for it is no use.
            thread.interrupt()
            await asyncio.wait([outcome], timeout=_SECONDS_TO_UNWIND)
        raise self._too_late()

    def _idle_thread(self) -> _CallingThread:
        if self._idle:
            return self._idle.pop()
        thread = _CallingThread()
        thread.start()
        return thread

    async def _awaited(self, coroutine: Any) -> _Outcome:
        limit = asyncio.timeout(self._timeout)
        try:
            async with limit:
                return _Outcome(await coroutine)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if task and task.cancelling():
                PythonCaller.calls_given_up += 1
                raise asyncio.CancelledError from None
            if limit.expired():
                raise self._too_late() from None
            return _Outcome(error=error)

    def _too_late(self) -> CallFailed:
        PythonCaller.calls_given_up += 1
        return CallFailed(f"no answer within {self._timeout:g} s", billed=True)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().jobs.put(None)


def failure_from(error: BaseException, *, billed: bool = False) -> CallFailed:
    described = without_secrets(f"{type(error).__name__}: {error}")
    cause = Quoted(described[:_LONGEST_ERROR])
    response = getattr(error, "response", None)
    if _is_a_429(error, response) and not is_out_of_money(described):
        headers = getattr(response, "headers", None) or getattr(error, "headers", None)
        return RateLimited(cause, wait=retry_delay(_in_lower_case(headers), described))
    return CallFailed(cause, billed=billed)


def _is_a_429(error: BaseException, response: Any) -> bool:
    """By where the vendors' SDKs, requests, httpx, aiohttp, urllib and boto3 put the status."""
    if not isinstance(error, Exception):
        return False
    statuses = [getattr(error, name, None) for name in ("status_code", "status", "code")]
    statuses.append(getattr(response, "status_code", None))
    if isinstance(response, dict):
        statuses.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    return 429 in statuses


def _in_lower_case(headers: Any) -> Mapping[str, str]:
    if not hasattr(headers, "items"):
        return {}
    return {str(name).lower(): str(value) for name, value in headers.items()}
