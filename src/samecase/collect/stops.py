"""Why a run gave up before its plan was finished."""

from dataclasses import dataclass
from enum import Enum, auto

from samecase.messages import Message


class StopCause(Enum):
    BUDGET = auto()
    PROVIDER = auto()
    """It will answer no further call, as with a rejected key or a spent quota."""
    FAILURES = auto()
    """Too many calls in a row have failed."""
    UNREADABLE = auto()
    """None of the first replies could be read."""
    BATCH = auto()
    """A batch was not accepted, or cannot be fetched."""
    LOST_WORKER = auto()
    LOST_SCHEDULER = auto()
    CALLED_OFF = auto()
    """By Ctrl-C or, on a cluster's worker, by the process that sent the shard."""
    CUT_PROMPT = auto()
    """The server read only a part of a prompt."""


@dataclass(frozen=True)
class Stop:
    """Code reads the cause, and people read the message."""

    cause: StopCause
    message: Message


CALLED_OFF = Stop(StopCause.CALLED_OFF, Message("it was called off."))
OUT_OF_BUDGET = Stop(
    StopCause.BUDGET, Message("the budget is spent. Run again, or raise it, to go on.")
)
