"""What the runner asks of every adapter, and what several adapters share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from samecase.errors import Unfaithful
from samecase.messages import Quoted
from samecase.providers.batch_results import ListedJob
from samecase.providers.failures import CallFailed
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request
from samecase.records.provider_kinds import Options, ProviderKind, RequestSettings

_COMPACT = json.JSONEncoder(separators=(",", ":"), default=str)


class Batches(Protocol):
    """A provider's way to take many requests now and answer them later, at half the price."""

    most_requests: int
    most_bytes: int

    async def submit(self, requests: Sequence[Request]) -> str:
        """Returns the job's id."""

    async def results(self, job: str) -> Mapping[bytes, bytes | CallFailed] | None:
        """Raw replies by the key of their request, or None until the job has ended."""

    async def latest(self) -> Sequence[ListedJob]:
        """The account's newest jobs."""


class Adapter(ABC):
    """Makes the calls of one step: encodes a question, sends it, and reads stored replies."""

    identity: str
    """Says whom the bytes go to. It is part of each call's key, so it holds no credentials."""
    concurrency = 8
    deterministic = False
    batch_route = ""
    """Requests to one model can share a batch only if their adapters agree on this."""

    @abstractmethod
    def encode(self, question: Question) -> bytes:
        """The request's body. It is part of the call's key, so its bytes must never change.

        What only concerns how the request travels, such as a cache hint, is added by `send`.
        """

    @abstractmethod
    async def send(self, request: Request) -> bytes:
        """The raw reply. Raises `CallFailed` if there is none."""

    def read(self, raw: bytes) -> Reply:
        """By default a raw reply is the fields of `Reply` as JSON."""
        return Reply(**json.loads(raw))

    def batches(self) -> Batches:
        """Needed only where the kind says that it `has_batches`."""
        raise NotImplementedError

    async def close(self) -> None:  # noqa: B027 (most adapters hold nothing)
        """Release connections and threads."""


class BuiltInKind(ProviderKind[Options], ABC):
    """A provider with an adapter of its own. Its entry point names the subclass."""

    @abstractmethod
    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        """Nothing is contacted before the adapter's first call. `folder` is the study's."""


class WrittenFile(NamedTuple):
    name: str
    content: bytes


def to_json(value: Any) -> bytes:
    return _COMPACT.encode(value).encode()


def chat_messages(question: Question) -> list[dict[str, str]]:
    user = {"role": "user", "content": question.prompt}
    if question.system_prompt is None:
        return [user]
    return [{"role": "system", "content": question.system_prompt}, user]


def described_files(question: Question) -> list[dict[str, str]]:
    """What the files are made from. The same description always gives the same content."""
    files = []
    for shown in question.shown:
        upload = shown.upload
        if upload:
            files.append({"name": upload.name, "source": upload.source, "text": shown.text})
    return files


def written_files(question: Question) -> list[WrittenFile]:
    files = []
    try:
        for shown in question.shown:
            if shown.upload:
                files.append(WrittenFile(shown.upload.name, shown.upload.content()))
    except Unfaithful as cause:
        problem = "not sent, as the file cannot be edited faithfully: "
        raise CallFailed(problem, Quoted(cause)) from None
    return files
