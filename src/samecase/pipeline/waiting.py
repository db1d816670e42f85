"""Runs a coroutine from ordinary code, even where an event loop is running, as in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_another_thread(work)
    return asyncio.run(work)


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
