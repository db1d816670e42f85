"""What a reader has to say about a file, such as which rows it left out."""

from typing import Self

from samecase.messages import Message, Quoted


class Note(Message):
    """A remark without a full stop. Cells and file names in it are `Quoted`."""

    routine: bool
    """True if nobody needs to look, as for a title above the header."""

    def __new__(cls, *parts: str, routine: bool = False) -> Self:
        note = super().__new__(cls, *parts)
        note.routine = routine
        return note

    def in_file(self, name: str) -> "Note":
        """The same note, after the name of the file that it is about."""
        return Note(Quoted(name), ": ", self, routine=self.routine)
