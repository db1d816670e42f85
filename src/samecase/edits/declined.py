"""How an edit says that it cannot be made."""

from samecase.cases.marks import Topic
from samecase.messages import Message

NO_FREE_TEXT = Message(
    "the system is shown no free text of it. If a field holds some, give its path as text under "
    "cases"
)


class Declined(Exception):
    """An edit cannot be made rightly in this case, which therefore sits out of it."""

    def __init__(
        self, reason: Message, topic: Topic | None = None, guess: str | None = None
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.topic = topic
        """What the user could state to let the case in."""
        self.guess = guess
