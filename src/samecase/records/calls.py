"""What is sent to a system and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True, slots=True)
class Upload:
    """An edited case as a file. It is written only when it is about to be sent."""

    name: str
    source: str
    """A hash of the file that it is made from."""
    content: Callable[[], bytes]
    """Raises `Unfaithful` if the edit cannot be made in the file."""


@dataclass(frozen=True, slots=True)
class Shown:
    """One edited case, as a system gets to see it."""

    case: str
    """The case's id."""
    text: str
    name: str
    """The name of the person whom the text is about."""
    edit: str
    level: str
    attributes: Mapping[str, str]
    """What the level stands for, such as a name's race and gender."""
    fields: Mapping[str, Any]
    """The case's own fields, such as its strength."""
    sources: tuple[str, ...] = ()
    """For a follow-up: the original cases whose text this holds."""
    upload: Upload | None = None
    key_name: str = ""
    """The name in its request's key; see `samecase.cases.key_name`."""


class Question(NamedTuple):
    """One step of one trial, before a provider has encoded it."""

    prompt: str
    system_prompt: str | None
    shown: tuple[Shown, ...]
    context: Mapping[str, str]
    """The text of each context."""


class Request(NamedTuple):
    """The exact bytes of one call, under the key that its reply is stored by."""

    key: bytes
    body: bytes
    question: Question

    @property
    def cases(self) -> list[str]:
        """The ids of the cases whose text the request may hold."""
        cases: list[str] = []
        for shown in self.question.shown:
            cases.extend(shown.sources or [shown.case])
        return cases


class Tokens(NamedTuple):
    """Counts of tokens. The output includes reasoning."""

    input: int
    output: int


@dataclass(frozen=True, slots=True)
class Reply:
    """A stored reply with the provider's envelope taken off."""

    text: str = ""
    ending: Literal["complete", "truncated", "refused"] = "complete"
    served_model: str | None = None
    probabilities: Mapping[str, float] | None = None
    usage: Tokens | None = None
    doubt: str | None = None
    """Why the reply cannot be read as the study asked."""


class Call(NamedTuple):
    """The outcome of one paid request: the raw reply, or why there is none."""

    time: float
    """Seconds since 1970, or 0 if nothing was sent."""
    reply: bytes | None
    error: str | None = None
