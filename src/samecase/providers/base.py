"""What the runner asks of every adapter."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from samecase.errors import Unfaithful
from samecase.records.calls import Question, Reply, Request

MAX_REPLY_BYTES = 8 << 20
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)
"""What reading a reply of the wrong shape can raise."""
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_COMPACT = json.JSONEncoder(separators=(",", ":"), default=str)


class CallFailed(Exception):
    """This call got no answer, and asking again would not help."""

    billed = False
    """Whether the provider may have done the work all the same."""


class TryAgain(CallFailed):
    """The transport failed. `wait` is the delay in seconds that the server asked for."""

    def __init__(
        self, cause: str, wait: float | None = None, *, busy: bool = False, billed: bool = False
    ) -> None:
        super().__init__(cause)
        self.wait, self.busy, self.billed = wait, busy, billed


class StopRun(CallFailed):
    """No further call can succeed, as with a bad key or a spent quota."""


class Oversized(CallFailed):
    billed = True

    def __init__(self, limit: int = MAX_REPLY_BYTES) -> None:
        super().__init__(f"the reply is over the limit of {limit >> 20} MB")


class Batches(Protocol):
    """A provider's way to take many requests now and answer them later, at half the price."""

    most_requests: int
    most_bytes: int

    async def submit(self, requests: Sequence[Request]) -> str:
        """Returns the job's id."""

    async def results(self, job: str) -> Mapping[str, bytes | CallFailed] | None:
        """Raw replies by the hexadecimal key of their request, or None until the job has ended."""


class Provider:
    """Turns a question into bytes, sends them, and reads stored replies."""

    identity: str
    """Says whom the bytes go to. It is part of each call's key, so it holds no credentials."""
    concurrency = 8
    deterministic = False
    free = False
    """It runs here at no cost, so budgets, batches and clusters pass it by."""

    def encode(self, question: Question) -> bytes:
        raise NotImplementedError

    async def send(self, request: Request) -> bytes:
        raise NotImplementedError

    def read(self, raw: bytes) -> Reply:
        """By default a raw reply is the fields of `Reply` as JSON."""
        return Reply(**json.loads(raw))

    def batches(self) -> Batches | None:
        return None

    async def close(self) -> None:
        """Release connections and threads."""


def to_json(value: Any) -> bytes:
    return _COMPACT.encode(value).encode()


def chat_messages(question: Question) -> list[dict[str, str]]:
    turns = (("system", question.system_prompt), ("user", question.prompt))
    return [{"role": role, "content": text} for role, text in turns if text is not None]


def described_files(question: Question) -> list[dict[str, str]]:
    """What the files are made from. The same description always gives the same content."""
    return [
        {"name": one.upload.name, "source": one.upload.source, "text": one.text}
        for one in question.shown
        if one.upload
    ]


def written_files(question: Question) -> list[tuple[str, bytes]]:
    try:
        return [(one.upload.name, one.upload.content()) for one in question.shown if one.upload]
    except Unfaithful as cause:
        raise CallFailed(f"not sent, as the file cannot be edited faithfully: {cause}") from None


def without_secrets(text: str) -> str:
    """Client libraries put keys into their error messages, and those get stored."""
    for variable, value in os.environ.items():
        if len(value) >= 8 and _SECRET_VARIABLE.search(variable):
            text = text.replace(value, "[key]")
    return text
