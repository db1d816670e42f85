"""A call with everything that is stored about it, free of any one store's row numbers."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from samecase.records.calls import Call, Request
from samecase.store.packing import unpacked

RECORDS = """
    SELECT key, target.body, cases, base.body, request, time, reply, error, seconds, checksum
    FROM calls JOIN texts AS target ON target = target.id JOIN texts AS base ON base = base.id"""


class Record(NamedTuple):
    key: bytes
    target: str
    cases: Sequence[str]
    request: bytes
    call: Call
    seconds: float = 0.0

    @classmethod
    def of(cls, request: Request, target: str, call: Call, seconds: float = 0.0) -> "Record":
        return cls(request.key, target, request.cases, request.body, call, seconds)

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.call.reply or b"", zlib.crc32(self.request, zlib.crc32(self.key)))


def unpack(row: Sequence[Any]) -> Record:
    """From a row of RECORDS."""
    key, target, cases, base, packed, time, reply, error, seconds, _ = row
    request = unpacked(packed, base)
    return Record(
        key, target.decode(), json.loads(cases), request, Call(time, reply, error), seconds
    )
