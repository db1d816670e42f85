"""What is sent to a system and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Shown:
    """One edited case, as a system gets to see it."""

    case: str
    text: str
    name: str
    edit: str
    level: str
    attributes: Mapping[str, str]
    fields: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    """One step of one trial, before a provider has encoded it."""

    prompt: str
    system_prompt: str | None
    shown: tuple[Shown, ...]
    context: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Request:
    """The exact bytes of one call, under the key that its reply is stored by."""

    key: bytes
    body: bytes
    question: Question


@dataclass(frozen=True, slots=True)
class Reply:
    """A stored reply with the provider's envelope taken off."""

    text: str = ""
    ending: Literal["complete", "truncated", "refused"] = "complete"
    served_model: str | None = None
    probabilities: Mapping[str, float] | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """The outcome of one paid request: the raw reply, or why there is none."""

    time: float
    reply: bytes | None
    error: str | None = None
