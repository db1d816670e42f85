"""The ways in which a call can fail, each of which the runner treats differently."""

import os
import re

from samecase.messages import Message

MAX_REPLY_BYTES = 8 << 20
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)
"""What reading a reply of the wrong shape can raise."""
SHORTEST_SECRET = 8
"""A placeholder key such as "none" is no secret, and blanking it would damage replies."""

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class CallFailed(Exception):
    """This call got no answer, and asking again would not help.

    `parts` are those of a `Message`. `billed` says that the provider may have done the work.
    """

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


class StopRun(CallFailed):
    """No further call can succeed, as with a bad key or a spent quota."""


class Oversized(CallFailed):
    def __init__(self, limit: int = MAX_REPLY_BYTES) -> None:
        super().__init__(f"the reply is over the limit of {limit >> 20} MB", billed=True)


def without_secrets(text: str) -> str:
    """Client libraries put keys into their error messages, and those get stored."""
    for variable, value in os.environ.items():
        if len(value) >= SHORTEST_SECRET and _SECRET_VARIABLE.search(variable):
            text = text.replace(value, "[key]")
    return text
