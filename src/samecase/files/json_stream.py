"""Reads JSON a piece at a time, so that a file may be far larger than the memory it takes."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from samecase.errors import InputError
from samecase.files.text import MEGABYTE

MAX_RECORD_CHARACTERS = 64 * MEGABYTE

_DECODER = json.JSONDecoder(strict=False)
# Commas count as space, since people join objects with them, or leave one at the end.
_SPACE = re.compile(r"[ \t\r\n,\ufeff]*")
_LOOK_AHEAD = 4096
"""So much is always read ahead, since a number that a chunk cuts in two would look whole."""
_LONGEST_TOKEN = len("-Infinity")


class JsonStream:
    """A cursor in JSON text. Wherever a loop stops, its body has to read or skip one value."""

    def __init__(
        self, chunks: Iterable[str], source: object, decoder: json.JSONDecoder = _DECODER
    ) -> None:
        self._chunks = iter(chunks)
        self.source = source
        self._decoder = decoder
        self._text = ""
        self._at = 0
        self._is_all_read = False
        self._line = 1
        self._counted_up_to = 0

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted_up_to, self._at)
        self._counted_up_to = self._at
        return self._line

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}"

    def peek(self) -> str:
        """The first character of what comes next, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._at = space.end()
            if self._is_all_read or len(self._text) - self._at > _LOOK_AHEAD:
                return self._text[self._at : self._at + 1]
            self._read_more()

    def value(self) -> Any:
        """The next value, whole."""
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if self._is_all_read or not _is_cut_off(error):
                    raise self._not_json(error) from None
                self._check_size(len(self._text))
                self._read_more()
                continue
            except RecursionError:
                problem = "is nested too deeply. Flatten the objects."
                raise InputError(problem, place=self.place) from None
            except ValueError:
                problem = "holds a number with thousands of digits. Put it in quotes."
                raise InputError(problem, place=self.place) from None
            self._check_size(end)
            self._at = end
            return value

    def documents(self) -> Iterator[None]:
        """Stops at each outermost value. JSON Lines has one on each line."""
        while self.peek():
            yield

    def items(self) -> Iterator[None]:
        """Stops at each item of the list that comes next. Any other value is skipped."""
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        """Stops at each value of the object that comes next. Any other value is skipped."""
        for _ in self._members("{", "}"):
            key = self.value()
            if not isinstance(key, str) or self.peek() != ":":
                problem = "not valid JSON (a key and a colon are expected). Export it again."
                raise InputError(problem, place=self.place)
            self._at += 1
            yield key

    def items_under(self, keys: Sequence[str]) -> Iterator[None]:
        """Stops at each item of the list that these keys lead to."""
        if not keys:
            yield from self.items()
            return
        for key in self.keys():
            if key == keys[0]:
                yield from self.items_under(keys[1:])
            else:
                self.skip()

    def skip(self, levels: int = 3) -> None:
        """Passes a value. Its outer `levels` are not held whole, as they may be very large."""
        opening = self.peek()
        if not levels or opening not in ("[", "{"):
            self.value()
            return
        for _ in self.items() if opening == "[" else self.keys():
            self.skip(levels - 1)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        if self.peek() != opening:
            self.value()
            return
        line = self.line
        self._at += 1
        while (ahead := self.peek()) != closing:
            if not ahead:
                raise InputError(
                    f'not valid JSON (the "{opening}" on this line never closes). The file may be '
                    "cut off; export it again.",
                    place=f"{self.source}:{line}",
                )
            yield
        self._at += 1

    def _read_more(self) -> None:
        """At least doubles what is waiting, so that a long value is parsed in linear time."""
        self._line = self.line
        waiting = self._text[self._at :]
        pieces = [waiting] if waiting else []
        added = 0
        while added <= len(waiting) and not self._is_all_read:
            chunk = next(self._chunks, None)
            if chunk is None:
                self._is_all_read = True
            else:
                pieces.append(chunk)
                added += len(chunk)
        self._text = "".join(pieces)
        self._at = self._counted_up_to = 0

    def _check_size(self, end: int) -> None:
        if end - self._at > MAX_RECORD_CHARACTERS:
            raise InputError(
                f"one record is over the limit of {MAX_RECORD_CHARACTERS // MEGABYTE} MB. Export "
                "it without images and attachments.",
                place=self.place,
            )

    def _not_json(self, error: json.JSONDecodeError) -> InputError:
        line = self.line
        # For an object that is cut off, its start says more than the end of the file.
        if error.pos < len(self._text) - 1:
            line += self._text.count("\n", self._at, error.pos)
        problem = f"not valid JSON ({error.msg}). Each line must be one whole object."
        return InputError(problem, place=f"{self.source}:{line}")


def _is_cut_off(error: json.JSONDecodeError) -> bool:
    is_at_end = error.pos >= len(error.doc) - _LONGEST_TOKEN
    return is_at_end or error.msg.startswith("Unterminated string")


def first_object(opening: str) -> dict[str, Any]:
    """As much of the first object as the opening of a file holds, even inside a list."""
    text = opening.lstrip(" \t\r\n[\ufeff")
    if not text.startswith("{"):
        return {}
    with suppress(ValueError, RecursionError):
        return dict(_DECODER.raw_decode(text)[0])
    with suppress(ValueError):
        return dict(from_json(text.encode(errors="replace"), allow_partial=True))
    return {}
