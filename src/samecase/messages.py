"""Sentences for people, which keep our own words apart from the text that they quote.

A report without applicants' text can then leave the quotations out, with no search for them.
"""

from collections.abc import Iterable, Sequence
from typing import Self

LEFT_OUT = "[left out]"


class Quoted(str):
    """Text from a case, a reply, a log, a file's name or a system's error."""


class Message(str):
    """A sentence made of parts. Plain strings are our own words, and `Quoted` ones are not.

    It is a `str`, so it prints and compares as one. Formatting or adding it gives a plain `str`
    that has forgotten its parts, so join messages by making a new `Message` of them.
    """

    parts: tuple[str, ...]

    def __new__(cls, *parts: str) -> Self:
        flat: list[str] = []
        for part in parts:
            if isinstance(part, Message):
                flat.extend(part.parts)
            else:
                flat.append(part)
        message = super().__new__(cls, "".join(flat))
        message.parts = tuple(flat)
        return message

    @classmethod
    def joined(cls, separator: str, parts: Iterable[str]) -> Self:
        separated: list[str] = []
        for part in parts:
            separated += [separator, part]
        return cls(*separated[1:])


def without_quotes(text: str, otherwise: str = LEFT_OUT) -> str:
    """Our own words in a message. A plain string may hold anything, so it becomes `otherwise`."""
    if not isinstance(text, Message):
        return otherwise
    return Message(*(LEFT_OUT if isinstance(part, Quoted) else part for part in text.parts))


def quoted_list(values: Sequence[str], most: int = 4, width: int = 60) -> Message:
    """A few of the values in quotation marks, and how many more there are."""
    shown = [Message('"', Quoted(value[:width]), '"') for value in values[:most]]
    more = f" and {len(values) - most} more" if len(values) > most else ""
    return Message(Message.joined(", ", shown), more)
