"""The changes to make to one page, as they are planned and before any is written."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pikepdf import Matrix

from samecase.files.documents.pdf.drawing import Annotation, Glyph, Graphic
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.typefaces import Typeface

PointMap = Callable[[Point], Point]


@dataclass(frozen=True)
class Lettering:
    """Some text in a font, but not yet in a place."""

    text: str
    size: float
    tracking: float
    """The extra space after each letter."""
    font: Typeface | dict[str, Glyph]
    """Or, to stay in the document's font, a glyph to copy for each letter."""

    def advances(self) -> list[float]:
        """For each letter, how far it takes the pen."""
        if isinstance(self.font, Typeface):
            ems = [self.font.width(letter) for letter in self.text]
        else:
            glyphs = [self.font[letter] for letter in self.text]
            ems = [glyph.show.state.font.width(glyph.code) for glyph in glyphs]
        return [em * self.size + self.tracking for em in ems]

    @property
    def width(self) -> float:
        return max(0, sum(self.advances()) - self.tracking)


@dataclass(frozen=True)
class NewText:
    lettering: Lettering
    origin: Point
    across: float = 1
    """How much it is narrowed, as a factor."""
    up: float = 1
    colour: tuple[int, ...] | None = None
    """None to look like the glyph beside which it is drawn."""
    is_hidden: bool = False
    is_beside_transparent: bool = False
    """If so, it has to be made opaque to be seen."""

    @property
    def box(self) -> Box:
        height = self.lettering.size * self.up
        x, y = self.origin
        return Box(x, y - 0.2 * height, x + self.across * self.lettering.width, y + 0.75 * height)

    def places_of_ink(self) -> list[Box]:
        """Boxes that each must hold ink: the four sides of each letter whose shape is known."""
        lettering = self.lettering
        places = []
        x = self.origin.x
        for letter, advance in zip(lettering.text, lettering.advances(), strict=True):
            if letter.isalnum() and isinstance(lettering.font, Typeface):
                to_page = Matrix(
                    lettering.size * self.across, 0, 0, lettering.size * self.up, x, self.origin.y
                )
                shape = Box.around(map(to_page.transform, lettering.font.shape(letter).corners()))
                places += _sides(shape)
            elif letter.isalnum():
                places.append(self.box._replace(left=x, right=x + advance * self.across))
            x += advance * self.across
        return places


def _sides(box: Box) -> list[Box]:
    across, up = box.width / 4, box.height / 4
    return [
        box._replace(right=box.left + across),
        box._replace(left=box.right - across),
        box._replace(top=box.bottom + up),
        box._replace(bottom=box.top - up),
    ]


class Reshaping(NamedTuple):
    move: PointMap
    erased: list[Box]
    """A path loses each of its parts whose centre lies in one of these."""


@dataclass
class PageEdits:
    removed: set[Glyph] = field(default_factory=set)
    moved: dict[Glyph, Matrix] = field(default_factory=dict)
    """Each matrix is applied to the page's space."""
    before: dict[Glyph, list[NewText]] = field(default_factory=lambda: defaultdict(list))
    """Parsers read in drawing order, so new text is drawn next to the glyph it belongs with."""
    after: dict[Glyph, list[NewText]] = field(default_factory=lambda: defaultdict(list))
    graphics: dict[Graphic, Reshaping] = field(default_factory=dict)
    annotations: dict[Annotation, PointMap] = field(default_factory=dict)
    zones: list[Box] = field(default_factory=list)
    """Where the page's picture may change."""
    taken: list[Box] = field(default_factory=list)
    """Where longer text now stands, and nothing may have stood before."""
    backgrounds: list[Box] = field(default_factory=list)
    """Where text moves down over a picture that cannot move with it."""

    def new_texts(self) -> list[NewText]:
        return [text for texts in (*self.before.values(), *self.after.values()) for text in texts]
