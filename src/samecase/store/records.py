"""A call with everything that is stored about it, free of any one store's row numbers."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from samecase.records.calls import Call, Request
from samecase.store.packing import unpacked

SELECT_RECORDS = """
    SELECT key, target.body, cases, base.body, request, time, reply, error, seconds, checksum
    FROM calls JOIN texts AS target ON target = target.id JOIN texts AS base ON base = base.id"""


class Record(NamedTuple):
    key: bytes
    target: str
    """The identity of the adapter that made the call."""
    cases: Sequence[str]
    """The ids of the cases whose text the request may hold."""
    request: bytes
    call: Call
    seconds: float = 0.0
    """How long the call took, with its retries."""

    @classmethod
    def of(cls, request: Request, target: str, call: Call, seconds: float = 0.0) -> "Record":
        return cls(request.key, target, request.cases, request.body, call, seconds)

    @property
    def checksum(self) -> int:
        """CRC-32 of the key, the request and the reply, one after another."""
        checksum = zlib.crc32(self.key)
        checksum = zlib.crc32(self.request, checksum)
        return zlib.crc32(self.call.reply or b"", checksum)


def record_from_row(row: Sequence[Any]) -> Record:
    """From a row of SELECT_RECORDS."""
    key, target, cases, base, packed, time, reply, error, seconds, _checksum = row
    call = Call(time, reply, error)
    return Record(key, target.decode(), json.loads(cases), unpacked(packed, base), call, seconds)
