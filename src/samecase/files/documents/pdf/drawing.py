"""What a page's content streams draw, with the instruction that draws each thing.

These records hold no open file, so one reading serves every variant. Nothing changes them.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pikepdf import Matrix

from samecase.files.documents.pdf.geometry import Box, Point, PositionIndex
from samecase.files.documents.pdf.metrics import FontMetrics


@dataclass(eq=False)
class Content:
    """A page's content stream, or that of a form XObject with text, for one use of it."""

    instructions: list[bytes] = field(default_factory=list)
    shows: dict[int, "Show"] = field(default_factory=dict)
    """By the index of their instruction, as are the next three."""
    line_starts: dict[int, "LineStart"] = field(default_factory=dict)
    labels: dict[int, "Label"] = field(default_factory=dict)
    forms: dict[int, "Form"] = field(default_factory=dict)


class Form(NamedTuple):
    name: str
    content: Content
    to_page: Matrix


class LineStart(NamedTuple):
    """Where an instruction such as Td leads, and the leading from then on."""

    matrix: Matrix
    leading: float


@dataclass(eq=False)
class Label:
    """The start of marked content, with text for screen readers or for copying."""

    tag: bytes
    properties: bytes
    stands_for_glyphs: bool = False
    """Whether its /ActualText is read in place of some glyphs."""


class Segment(NamedTuple):
    operator: str
    points: list[Point]
    """On the page. For a rectangle, its four corners."""


@dataclass(eq=False)
class Graphic:
    """A path, or something that is placed as a whole, such as a picture."""

    content: Content
    indexes: list[int]
    to_page: Matrix
    box: Box
    segments: list[Segment]
    """Empty unless it is a path."""
    is_clip: bool = False

    @property
    def position(self) -> Point:
        return self.box.centre


class Annotation(NamedTuple):
    index_on_page: int
    box: Box

    @property
    def position(self) -> Point:
        return self.box.centre


class State(NamedTuple):
    """The part of the graphics state that bears on text."""

    to_page: Matrix
    font: FontMetrics = FontMetrics("", 1, {}, 0)
    font_name: bytes = b""
    size: float = 0
    character_spacing: float = 0
    word_spacing: float = 0
    stretch: float = 1
    leading: float = 0
    rise: float = 0
    render_mode: int = 0
    fill_space: bytes = b"/DeviceGray cs"
    """The instruction that set it, as is the next."""
    fill: bytes = b"0 g"
    clips: tuple[Graphic, ...] = ()


@dataclass(eq=False)
class Show:
    """An instruction that shows text."""

    state: State
    matrix: Matrix
    """The text matrix at its start."""
    label: Label | None
    """The marked content whose /ActualText stands for it."""
    glyphs: list["Glyph"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Glyph:
    show: Show
    code: bytes
    kerning: float
    """The adjustment that stands before it in a TJ array."""
    offset: float
    """From the start of the show, in text space. This and the position are as PDFium has them."""
    position: Point
    right: float
    """Where its own width ends on the page, without any spacing."""


@dataclass(eq=False)
class Drawing:
    content: Content = field(default_factory=Content)
    glyphs: list[Glyph] = field(default_factory=list)
    graphics: list[Graphic] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)

    @cached_property
    def glyph_index(self) -> PositionIndex[Glyph]:
        return PositionIndex(self.glyphs)

    @cached_property
    def order(self) -> dict[Glyph, int]:
        return {glyph: index for index, glyph in enumerate(self.glyphs)}

    @cached_property
    def graphic_index(self) -> PositionIndex[Graphic]:
        return PositionIndex(self.graphics)

    @cached_property
    def annotation_index(self) -> PositionIndex[Annotation]:
        return PositionIndex(self.annotations)

    def glyphs_at(self, point: Point) -> list[Glyph]:
        """There are several where text is drawn twice, or after a glyph without width."""
        return self.glyph_index.within(Box.around([point]).padded(SAME_PLACE, SAME_PLACE))

    def copies_of(self, glyph: Glyph) -> list[Glyph]:
        """The glyph and its repeats, which make a shadow or thicken it, from the bottom up."""
        reach = 0.25 * (glyph.right - glyph.position.x)
        nearby = self.glyph_index.within(Box.around([glyph.position]).padded(reach, reach))
        copies = {each for each in nearby if each.code == glyph.code} | {glyph}
        return sorted(copies, key=self.order.__getitem__)


SAME_PLACE = 0.15
"""In points. PDFium computes with fewer digits."""
