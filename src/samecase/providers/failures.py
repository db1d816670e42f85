"""The ways in which a call can fail, each of which the runner treats differently."""

from samecase.messages import Message

MAX_REPLY_BYTES = 8 << 20
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)
"""What reading a reply of the wrong shape can raise."""


class CallFailed(Exception):
    """This call got no answer, and asking again would not help.

    `parts` are those of a `Message`. `billed` says that the provider may have done the work.
    """

    status: int | None = None
    """The HTTP status, if there was one."""
    body = b""
    """What the server sent with that status."""
    advice = ""
    """What to check if every call fails like this. It follows the message as it is."""

    def __init__(self, *parts: str, billed: bool = False) -> None:
        self.message = Message(*parts)
        self.billed = billed
        super().__init__(self.message)


class TryAgain(CallFailed):
    """The transport failed. `wait` is the delay in seconds that the server asked for."""

    def __init__(
        self, *parts: str, wait: float | None = None, busy: bool = False, billed: bool = False
    ) -> None:
        super().__init__(*parts, billed=billed)
        self.wait = wait
        self.busy = busy


class RateLimited(TryAgain):
    """The system did no work, because it has had too many calls."""

    def __init__(self, *parts: str, wait: float | None = None) -> None:
        super().__init__(*parts, wait=wait, busy=True)


class StopRun(CallFailed):
    """No further call can succeed, as with a bad key or a spent quota."""


class BatchRejected(CallFailed):
    """The provider has ended a whole batch without answering it."""


class Oversized(CallFailed):
    def __init__(self, limit: int = MAX_REPLY_BYTES) -> None:
        super().__init__(f"the reply is over the limit of {limit >> 20} MB", billed=True)
