"""Writes calls to the store as they end."""

import asyncio
from typing import NamedTuple, Protocol

from samecase.records.calls import Call
from samecase.store.records import Record
from samecase.store.store import Store


class Writer(Protocol):
    def write(self, record: Record) -> asyncio.Future[Call]:
        """Once the record is committed, gives the call that counts under its key."""


class _PendingWrite(NamedTuple):
    record: Record
    stored: asyncio.Future[Call]


class CallWriter:
    """Calls that end in the same turn of the event loop share one commit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[_PendingWrite] = []

    def write(self, record: Record) -> asyncio.Future[Call]:
        loop = asyncio.get_running_loop()
        if not self._pending:
            loop.call_soon(self._commit)
        write = _PendingWrite(record, loop.create_future())
        self._pending.append(write)
        return write.stored

    def _commit(self) -> None:
        writes = self._pending
        self._pending = []
        try:
            with self._store.transaction():
                calls = [self._store.add(write.record) for write in writes]
        except Exception as error:
            for write in writes:
                if not write.stored.done():
                    write.stored.set_exception(error)
            return
        for write, call in zip(writes, calls, strict=True):
            # A future is done already if the run was cancelled.
            if not write.stored.done():
                write.stored.set_result(call)
