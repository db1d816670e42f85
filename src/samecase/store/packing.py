"""Requests about one case differ by a few words, so each is stored as a change to the first."""

import struct
import zlib

from rapidfuzz.distance import Postfix, Prefix

_HEADER = struct.Struct("<II?")
"""The bytes kept from the start and the end of the base, and whether the rest is deflated."""
_LONGEST_PLAIN = 200
_DEFLATE_MEMORY = 5


class Packer:
    """Packs a request as a header and the bytes between its common start and end with `base`."""

    def __init__(self, base: bytes) -> None:
        self._base = base
        # The compressor is copied for each request, so its window is no larger than it must be.
        window = min(zlib.MAX_WBITS, (len(base) + 1024).bit_length())
        self._compressor = zlib.compressobj(1, wbits=window, memLevel=_DEFLATE_MEMORY, zdict=base)

    def pack(self, request: bytes) -> bytes:
        head = Prefix.similarity(self._base, request)
        tail = Postfix.similarity(self._base[head:], request[head:])
        middle = request[head : len(request) - tail]
        deflated = len(middle) > _LONGEST_PLAIN
        if deflated:
            compressor = self._compressor.copy()
            middle = compressor.compress(middle) + compressor.flush()
        return _HEADER.pack(head, tail, deflated) + middle


def unpacked(packed: bytes, base: bytes) -> bytes:
    """Raises `zlib.error` if it is damaged."""
    if len(packed) < _HEADER.size:
        raise zlib.error("a request is cut short")
    head, tail, deflated = _HEADER.unpack_from(packed)
    middle = packed[_HEADER.size :]
    if deflated:
        middle = zlib.decompressobj(zdict=base).decompress(middle)
    return base[:head] + middle + base[len(base) - tail :]
