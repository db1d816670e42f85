"""Carries calls from a cluster's worker to the process that owns the store, as they end.

A trial does not go on until its call has been acknowledged. So whichever process is lost, only the
calls in flight are, and a worker that nobody hears spends nothing more.
"""

import asyncio
import contextlib
import pickle
from collections.abc import Callable
from typing import Any

from samecase.records.calls import Call
from samecase.store.records import Record

_SECONDS_BETWEEN_REPORTS = 0.5


class Unheard(Exception):
    """The scheduler, or the process that sent the shard, is gone."""


async def _queues(task: str, client: Any) -> tuple[Any, Any]:
    """One for the reports, and one for whether to go on."""
    from distributed import Queue

    reports: Any = Queue(f"{task}-reports", client)  # type: ignore[no-untyped-call]
    answers: Any = Queue(f"{task}-answers", client)  # type: ignore[no-untyped-call]
    await asyncio.gather(reports, answers)
    return reports, answers


class Listener:
    """The store's end, for one shard."""

    def __init__(self, client: Any, task: str) -> None:
        self._client = client
        self._task = task
        self._ends: tuple[Any, ...] = ()

    async def open(self) -> None:
        self._ends = await _queues(self._task, self._client)

    async def listen(self, take: Callable[[list[Record]], bool]) -> None:
        """Until `finish`. `take` stores the records, and says whether the shard may go on."""
        reports, answers = self._ends
        while report := await reports.get():
            await answers.put(take(pickle.loads(report)))

    async def finish(self) -> None:
        await self._ends[0].put(b"")

    def close(self) -> None:
        for queue in self._ends:
            queue.close()


class Reporter:
    """The worker's end, which stands in for the store's writer. Make it in the task's thread."""

    def __init__(self, task: str) -> None:
        import distributed

        self._task = task
        self._worker = distributed.get_worker()
        self._client: Any = distributed.get_client()
        self._ends: tuple[Any, ...] = ()
        self._pending: list[tuple[Record, asyncio.Future[Call]]] = []
        self._has_news = asyncio.Event()

    def write(self, record: Record) -> asyncio.Future[Call]:
        stored = asyncio.get_running_loop().create_future()
        self._pending.append((record, stored))
        self._has_news.set()
        return stored

    async def keep_reporting(self, call_off: Callable[[], None]) -> None:
        """Ends only by raising `Unheard`. It reports even without news, to hear of a stop."""
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_BETWEEN_REPORTS):
                    await self._has_news.wait()
            self._has_news.clear()
            writes, self._pending = self._pending, []
            if not await self._report([record for record, _ in writes]):
                call_off()
            for record, stored in writes:
                if not stored.done():
                    stored.set_result(record.call)

    async def _report(self, records: list[Record]) -> bool:
        # The queues belong to the worker's own event loop, which runs in another thread.
        sent = asyncio.run_coroutine_threadsafe(
            self._exchange(pickle.dumps(records)), self._client.loop.asyncio_loop
        )
        answer = asyncio.wrap_future(sent)
        try:
            while not answer.done():
                if not self._is_still_wanted():
                    raise Unheard
                await asyncio.wait([answer], timeout=_SECONDS_BETWEEN_REPORTS)
        finally:
            answer.cancel()
        if answer.cancelled() or answer.exception():
            raise Unheard
        return answer.result()

    async def _exchange(self, report: bytes) -> bool:
        self._ends = self._ends or await _queues(self._task, self._client)
        reports, answers = self._ends
        await reports.put(report)
        return bool(await answers.get())

    def _is_still_wanted(self) -> bool:
        """Dask cancels the task of a client that is gone, but cannot stop its thread."""
        state = self._worker.state.tasks.get(self._task)
        is_closing = self._worker.status.name.startswith("clos")
        return state is not None and state.state != "cancelled" and not is_closing

    def close(self) -> None:
        for queue in self._ends:
            queue.close()
