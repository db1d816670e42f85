"""Plans added lines. What stands below them in their column moves down."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pikepdf import Matrix

from samecase.files.documents import Disguise
from samecase.files.documents.pdf.columns import column_of, empty_bands, floor_below
from samecase.files.documents.pdf.drawing import Graphic
from samecase.files.documents.pdf.edits import Lettering, NewText, PageEdits, Reshaping
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.layout import Character, Line, Visibility
from samecase.files.documents.pdf.page import Page
from samecase.files.documents.pdf.typefaces import typeface_for

_LEADING_IN_EMS = 1.3
_NEARBY = 90.0
_TINY = 1.0
_TALLEST_ICON = 30.0


class Addition(NamedTuple):
    line: Line
    """The line that it follows, or at the top of the document the line that it heads."""
    is_above: bool
    texts: list[str]


@dataclass(frozen=True)
class _Opening:
    """Everything in `moving` goes down by `distance`."""

    moving: Box
    distance: float
    clips: tuple[Graphic, ...]
    """Those that the added text is drawn within, which have to grow with it."""


class Inserter:
    def __init__(self, page: Page, disguise: Disguise | None, own_font: bytes | None) -> None:
        self._page, self._disguise, self._own_font = page, disguise, own_font
        self._edits = PageEdits()
        self._openings: list[_Opening] = []

    def plan(self, additions: list[Addition]) -> PageEdits:
        for addition in sorted(additions, key=lambda each: -each.line.box.top):
            self._add(addition)
        if self._openings:
            self._move_everything()
        return self._edits

    def _add(self, addition: Addition) -> None:
        page, line = self._page, addition.line
        column = column_of(line, page)
        bands = empty_bands(column, page)
        cut = _cut(addition, bands)
        beside = line.letters[0] if addition.is_above else line.letters[-1]
        glyph = page.glyph_of(beside)
        model = self._body_character(line, column)
        size = _TINY if self._disguise == "tiny" else model.style.size
        left = self._indent(line, column)
        right = self._right_end(left, column, glyph.show.state.clips)
        rows = [row for text in addition.texts for row in self._wrap(text, model, size, right - left)]
        leading = _LEADING_IN_EMS * size
        distance = leading * len(rows)
        # The openings above it push it down, and all of them may end in the same gap.
        earlier = self._drop(Point(line.box.left, cut))
        floor = floor_below(cut, bands, earlier + distance, leading, page)
        drawn_with = self._edits.before if addition.is_above else self._edits.after
        for number, row in enumerate(rows):
            origin = Point(left, cut - earlier - number * leading - size)
            text = NewText(
                row,
                origin,
                colour=self._colour(model),
                is_hidden=self._disguise is not None,
                replaces_outlines=beside.style.transparent,
            )
            if row.text:
                drawn_with[glyph].append(text)
        moving = column._replace(bottom=floor, top=cut)
        self._openings.append(_Opening(moving, distance, glyph.show.state.clips))
        self._edits.zones.append(moving.padded(2, 0.4 * line.largest.style.size))

    def _body_character(self, line: Line, column: Box) -> Character:
        """One in the style that is most common around the line."""
        around = column._replace(bottom=line.box.bottom - _NEARBY, top=line.box.top + _NEARBY)
        visibility = self._page.layout.visibility
        nearby = [each for each in self._page.phrases if around.holds(each.box.centre)]
        seen = [each for each in nearby if visibility[each.start] is Visibility.SEEN]
        letters = [letter for phrase in seen or [line] for letter in phrase.letters]
        style = Counter(each.style for each in letters).most_common(1)[0][0]
        return next(each for each in letters if each.style == style)

    def _indent(self, line: Line, column: Box) -> float:
        """A new line starts where its neighbours do, and not under a bullet's text or a date."""
        around = column._replace(bottom=line.box.bottom - _NEARBY / 2, top=line.box.top + _NEARBY / 2)
        lefts = [each.box.left for each in self._page.phrases if around.holds(each.box.centre)]
        return min([line.box.left, *lefts])

    def _right_end(self, left: float, column: Box, clips: tuple[Graphic, ...]) -> float:
        page = self._page
        right = max(each.box.right for each in page.phrases if column.holds(each.box.centre))
        if right - left < column.width / 2:
            right = min(column.right, page.margins.right)
        return min([right, column.right, *(clip.box.right for clip in clips)])

    def _wrap(self, text: str, model: Character, size: float, width: float) -> list[Lettering]:
        font_name = self._page.glyph_of(model).show.state.font.name
        words = text.split()
        typeface = typeface_for("".join(words) + " ", font_name, self._own_font)
        rows: list[list[str]] = [[]]
        used = 0.0
        for word in words:
            needed = Lettering(word + " ", size, 0, typeface).width
            if rows[-1] and used + needed > width:
                rows.append([])
                used = 0
            rows[-1].append(word)
            used += needed
        return [Lettering(" ".join(row), size, 0, typeface) for row in rows]

    def _colour(self, model: Character) -> tuple[int, ...]:
        if self._disguise == "white":
            return (255, 255, 255)
        return model.style.colour

    def _drop(self, point: Point) -> float:
        return sum(each.distance for each in self._openings if each.moving.holds(point))

    def _move_everything(self) -> None:
        drawing, edits = self._page.drawing, self._edits
        for glyph in drawing.glyphs:
            distance = self._drop(glyph.position)
            if distance:
                edits.moved[glyph] = Matrix(1, 0, 0, 1, 0, -distance)
        for annotation in drawing.annotations:
            distance = self._drop(annotation.position)
            if distance:
                edits.annotations[annotation] = partial(_lowered, distance)
        for graphic in drawing.graphics:
            move = partial(self._moved_point, graphic)
            new_box = Box.around(map(move, graphic.box.corners()))
            if new_box != graphic.box:
                edits.graphics[graphic] = Reshaping(move, [])
                if not graphic.is_clip:
                    changed = graphic.box.union(new_box).padded(2, 2)
                    highest = max(each.moving.top for each in self._openings)
                    edits.zones.append(changed._replace(top=min(changed.top, highest + _TALLEST_ICON)))

    def _moved_point(self, graphic: Graphic, point: Point) -> Point:
        """Frames, rules and clips stretch over an opening. Icons and pictures keep their shape."""
        box = graphic.box
        distance = 0.0
        for opening in self._openings:
            moving = opening.moving
            if graphic in opening.clips:
                moves = point.y < box.centre.y or box.top < moving.top
            elif box.height < _TALLEST_ICON:
                moves = moving.holds(box.centre)
            elif graphic.segments:
                moves = moving.holds(Point(box.centre.x, point.y))
                # A clip that ends in the gap has no edge in the picture, but would cut the text.
                spans_floor = box.bottom < moving.bottom < box.top - _TALLEST_ICON
                moves = moves or (graphic.is_clip and spans_floor and point.y < moving.bottom)
            else:
                moves = moving.holds(box.centre) and box.top < moving.top
            if moves:
                distance += opening.distance
        return _lowered(distance, point)


def _lowered(distance: float, point: Point) -> Point:
    return Point(point.x, point.y - distance)


def _cut(addition: Addition, bands: list[Box]) -> float:
    """The height at which the page is opened: next to the line, in an empty band if there is one."""
    largest = addition.line.largest
    size = largest.style.size
    if addition.is_above:
        return largest.baseline + size
    wanted = largest.baseline - 0.3 * size
    for band in bands:
        if band.bottom < wanted and band.top > wanted - 0.5 * size:
            return min(wanted, band.top - 0.5)
    return wanted
