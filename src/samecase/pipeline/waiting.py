"""Runs a coroutine from ordinary code, even where an event loop is running, as in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from samecase.errors import InputError

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    try:
        if _has_a_running_loop():
            return _in_another_thread(work)
        return asyncio.run(_leaving_threads_behind(work))
    except SystemExit as error:
        # From a task of its own, this gets past the call that started the task.
        raise InputError(
            f"the system's code called sys.exit({error.code!r}) outside any call, which ended the "
            "run. Raise an exception there instead."
        ) from None


def _has_a_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _leaving_threads_behind(work: Coroutine[Any, Any, T]) -> T:
    try:
        return await work
    finally:
        # asyncio.run waits for this executor, in which an async function may have left a hung call.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())


def _in_another_thread(work: Coroutine[Any, Any, T]) -> T:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(max_workers=1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            except KeyboardInterrupt:
                # Otherwise the thread would go on spending after the cell was interrupted.
                loop.call_soon_threadsafe(task.cancel)
                raise
    finally:
        loop.close()
