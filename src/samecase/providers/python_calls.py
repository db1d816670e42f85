"""Calls somebody else's Python code, plain or async, without blocking the event loop."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from samecase.messages import Quoted
from samecase.providers.failures import CallFailed, without_secrets

_MOST_THREADS = 256
_LONGEST_ERROR = 300


class PythonCaller:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(max_workers=_MOST_THREADS)

    async def call(self, function: Callable[[], Any]) -> Any:
        async with asyncio.timeout(self._timeout):
            result = await asyncio.get_running_loop().run_in_executor(self._threads, function)
            # An async function has only made its coroutine so far.
            if inspect.isawaitable(result):
                result = await result
        return result

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def failure_from(error: BaseException, *, billed: bool = False) -> CallFailed:
    described = without_secrets(f"{type(error).__name__}: {error}")
    return CallFailed(Quoted(described[:_LONGEST_ERROR]), billed=billed)
