"""What is known about a PDF once it is read: its text, and where and how each character stands."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.pictures import Rendering


class Style(NamedTuple):
    font: int
    """Tells the fonts of one page apart."""
    size: float
    colour: tuple[int, ...]
    """Red, green and blue, up to 255."""
    rotated: bool
    transparent: bool
    outlined: bool
    """Transparent, but with its letters drawn as one path, which can be edited with it."""


class Character(NamedTuple):
    letter: str
    page: int
    left: float
    right: float
    baseline: float
    style: Style
    is_gap: bool = False
    """For a space: nothing is drawn for it, and it is only inferred from the distance."""

    @property
    def position(self) -> Point:
        return Point(self.left, self.baseline)

    @property
    def box(self) -> Box:
        size = self.style.size
        return Box(self.left, self.baseline - 0.2 * size, self.right, self.baseline + 0.75 * size)


class Visibility(Enum):
    SEEN = auto()
    SEEN_OVER_DRAWING = auto()
    HIDDEN = auto()
    HIDDEN_IN_DRAWING = auto()
    """What is seen in its place is a picture, or letters drawn as shapes."""
    SCANNED = auto()
    """Part of the text layer of a scanned page."""


@dataclass(frozen=True)
class Layout:
    text: str
    characters: list[Character | None]
    """One for each letter of the text; None for line breaks. A tab stands for a wide gap."""
    visibility: list[Visibility]
    """One for each letter of the text."""
    renderings: list[Rendering]
    """One for each page."""

    def hidden(self) -> list[bool]:
        unseen = (Visibility.HIDDEN, Visibility.HIDDEN_IN_DRAWING)
        return [each in unseen for each in self.visibility]

    @cached_property
    def lines(self) -> list[list["Line"]]:
        """For each page, its lines in reading order."""
        pages: list[list[Line]] = [[] for _ in self.renderings]
        current: list[Character] = []
        for offset, character in enumerate([*self.characters, None]):
            if character:
                current.append(character)
            elif current:
                pages[current[0].page].append(Line(offset - len(current), current))
                current = []
        return pages


@dataclass(frozen=True)
class Line:
    """A line, or a part of one. It neither begins nor ends with a space."""

    start: int
    """The offset of its first character in the text."""
    characters: list[Character]

    @property
    def end(self) -> int:
        return self.start + len(self.characters)

    @cached_property
    def letters(self) -> list[Character]:
        return [each for each in self.characters if not each.letter.isspace()]

    @cached_property
    def largest(self) -> Character:
        return max(self.letters, key=lambda each: each.style.size)

    @cached_property
    def box(self) -> Box:
        """From the baseline to the top of the capitals, where neighbours would be in the way."""
        baseline, size = self.largest.baseline, self.largest.style.size
        left = min(each.left for each in self.letters)
        right = max(each.right for each in self.letters)
        return Box(left, baseline, right, baseline + 0.72 * size)

    def split(self, gap_in_ems: float) -> list["Line"]:
        """The parts between gaps wider than this."""
        parts = []
        first = 0
        for index, character in enumerate(self.characters):
            if not character.letter.isspace():
                continue
            gap = character.right - character.left
            jumps_back = gap < -character.style.size
            if jumps_back or gap - 2 * self._tracking(index) > gap_in_ems * character.style.size:
                parts.append(Line(self.start + first, self.characters[first:index]))
                first = index + 1
        parts.append(Line(self.start + first, self.characters[first:]))
        return parts

    def _tracking(self, space: int) -> float:
        """The gap between the two letters before a space. Letter spacing widens spaces too."""
        if space < 2 or self.characters[space - 2].letter.isspace():
            return 0
        return max(0, self.characters[space - 1].left - self.characters[space - 2].right)
