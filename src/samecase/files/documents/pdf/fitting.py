"""Finds the room for a part of a line whose length changes, and its place in that room."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from samecase.files.documents.pdf.drawing import Graphic
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.layout import Line
from samecase.files.documents.pdf.page import PAGE_EDGE, Page
from samecase.files.documents.pdf.words import Replacement

_CLEARANCE_IN_EMS = 0.6
OVERHANG = 1.5
"""How far a letter's ink may reach beyond its box."""
_ALIGNED_WITHIN = 0.6
_NEIGHBOURS = 6
_PLEASANT_PROPORTION = 0.7
_NARROWEST_PROPORTION = 0.55
_SMALLEST_SIZE = 5.5


class Alignment(Enum):
    """The value is the share of any extra width that goes to the left."""

    LEFT = 0.0
    CENTRE = 0.5
    RIGHT = 1.0


@dataclass(frozen=True)
class Fit:
    """A part of a line with its replacements, and where it will stand."""

    part: Line
    replacements: list[Replacement]
    decorations: list[Graphic]
    """The underlines, icons and badges that move with it."""
    old: Box
    """The part with its decorations."""
    left: float
    across: float
    """How much it is narrowed, as a factor."""

    @cached_property
    def up(self) -> float:
        """Text that is narrowed a lot is made lower too, as long as it stays legible."""
        return min(1, max(self.across / _PLEASANT_PROPORTION, _SMALLEST_SIZE / _size(self.part)))

    @property
    def is_legible(self) -> bool:
        return self.across / self.up >= _NARROWEST_PROPORTION

    @property
    def new(self) -> Box:
        return self.old._replace(left=self.left, right=self.new_x(self.old.right))

    def new_x(self, x: float) -> float:
        growth = float(np.interp(x, *self._growth))
        return self.left + self.across * (x - self.old.left + growth)

    def move(self, point: Point) -> Point:
        baseline = self.part.largest.baseline
        return Point(self.new_x(point.x), baseline + self.up * (point.y - baseline))

    @cached_property
    def _growth(self) -> tuple[list[float], list[float]]:
        """The ends of the replacements, and how much the line has grown up to each."""
        ends, growths = [], [0.0]
        for each in sorted(self.replacements, key=lambda each: each.left):
            ends += [each.left, each.right]
            growths += [growths[-1], growths[-1] + _growth_of(each)]
        return ends, growths[1:]


def fit(part: Line, replacements: list[Replacement], page: Page, use_margins: bool) -> Fit:
    decorations = _decorations(part, page)
    left = min([part.box.left, *(each.box.left for each in decorations if not each.is_clip)])
    right = max([part.box.right, *(each.box.right for each in decorations if not each.is_clip)])
    old = part.box._replace(left=left, right=right)
    bounds = page.box.padded(-PAGE_EDGE, 0)
    if not use_margins:
        bounds = page.margins
        for clip in replacements[0].glyph.show.state.clips:
            if clip not in decorations:
                bounds = bounds.intersection(clip.box)
    room = _room(old, bounds, _size(part), page)
    alignment = _alignment(part, old, room, page)
    if alignment is Alignment.LEFT:
        room = room._replace(left=old.left)
    if alignment is Alignment.RIGHT and not use_margins:
        room = room._replace(right=old.right)
    natural_width = old.width + sum(map(_growth_of, replacements))
    width = min(natural_width, room.width)
    wanted_left = old.left - alignment.value * (width - old.width)
    left = max(room.left, min(wanted_left, room.right - width))
    across = 1.0
    if natural_width > room.width:
        across = width / natural_width
    return Fit(part, replacements, decorations, old, left, across)


def _size(part: Line) -> float:
    return max(0.01, part.largest.style.size)


def _growth_of(replacement: Replacement) -> float:
    return replacement.lettering.width - (replacement.right - replacement.left)


def surroundings(part: Line) -> Box:
    """Whatever lies wholly in here belongs to the text."""
    size, baseline = _size(part), part.largest.baseline
    # An icon comes before its text, and is no larger in front of a heading.
    before, after = min(2.2 * size, 26), min(size, 12)
    return Box(
        part.box.left - before,
        baseline - 0.75 * size,
        part.box.right + after,
        baseline + 1.4 * size,
    )


def _decorations(part: Line, page: Page) -> list[Graphic]:
    around = surroundings(part)
    size, baseline = _size(part), part.largest.baseline
    own_height = around._replace(bottom=baseline - 0.35 * size, top=baseline + 0.8 * size)
    nearby = page.drawing.graphic_index.within(own_height)
    return [graphic for graphic in nearby if around.encloses(graphic.box)]


def _room(old: Box, bounds: Box, size: float, page: Page) -> Box:
    """Out to whatever the picture shows next on each side: text, a border or another colour."""
    picture = page.pictures.full
    clearance = max(_CLEARANCE_IN_EMS * min(size, 12), 0.3 * size)
    on_left = picture.edges(old._replace(left=page.box.left, right=old.left - OVERHANG))
    on_right = picture.edges(old._replace(left=old.right + OVERHANG, right=page.box.right))
    left = max([bounds.left, *(edge + clearance for edge in on_left[-1:])])
    right = min([bounds.right, *(edge - clearance for edge in on_right[:1])])
    return old._replace(left=min(left, old.left), right=max(right, old.right))


def _alignment(part: Line, old: Box, room: Box, page: Page) -> Alignment:
    """A PDF does not say how text is aligned, so the neighbours and the margins vote."""
    at = bisect_left(page.phrases, part.start, key=lambda phrase: phrase.start)
    neighbours = page.phrases[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
    references = [page.margins, page.margins, *(each.box for each in neighbours)]
    votes = dict.fromkeys(Alignment, 0)
    for alignment in Alignment:
        own = [_anchor(part.box, alignment), _anchor(old, alignment)]
        for box in references:
            # A box of the same width agrees with every alignment.
            is_telling = abs(box.width - part.box.width) > 4 * _ALIGNED_WITHIN
            distance = min(abs(_anchor(box, alignment) - x) for x in own)
            if is_telling and distance < _tolerance(part, alignment):
                votes[alignment] += 1
    is_framed = room.width > old.width + 1 and abs(room.centre.x - old.centre.x) < 3
    if is_framed:
        votes[Alignment.CENTRE] += 1
    return max(Alignment, key=votes.__getitem__)


def _tolerance(part: Line, alignment: Alignment) -> float:
    """A space at the end of a line counts when it is centred, although nothing shows."""
    if alignment is Alignment.CENTRE:
        return _ALIGNED_WITHIN + 0.15 * _size(part)
    return _ALIGNED_WITHIN


def _anchor(box: Box, alignment: Alignment) -> float:
    return box.left + alignment.value * box.width
