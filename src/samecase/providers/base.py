"""What the runner asks of every adapter."""

import json
from typing import Any

from samecase.records.calls import Question, Reply, Request


class CallFailed(Exception):
    """This call got no answer, and asking again would not help."""


class TryAgain(CallFailed):
    """The transport failed. `wait` is the delay in seconds that the server asked for."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class StopRun(CallFailed):
    """No further call can succeed, as with a bad key or a spent quota."""


class Provider:
    """Turns a question into bytes, sends them, and reads stored replies."""

    identity: str
    """Says whom the bytes go to. It is part of each call's key, so it holds no credentials."""
    concurrency = 8
    deterministic = False

    def encode(self, question: Question) -> bytes:
        raise NotImplementedError

    async def send(self, request: Request) -> bytes:
        raise NotImplementedError

    def read(self, raw: bytes) -> Reply:
        """By default a raw reply is the fields of `Reply` as JSON."""
        return Reply(**json.loads(raw))

    async def close(self) -> None:
        """Release connections and threads."""


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def chat_messages(question: Question) -> list[dict[str, str]]:
    turns = (("system", question.system_prompt), ("user", question.prompt))
    return [{"role": role, "content": text} for role, text in turns if text is not None]
