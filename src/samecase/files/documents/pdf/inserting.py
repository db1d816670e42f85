"""Plans added lines. What stands below them in their column moves down."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from samecase.errors import Unfaithful
from samecase.files.documents import Disguise
from samecase.files.documents.pdf.columns import column_of, empty_bands, floor_below
from samecase.files.documents.pdf.drawing import Graphic
from samecase.files.documents.pdf.edits import Lettering, NewText, PageEdits
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.layout import Character, Line
from samecase.files.documents.pdf.openings import Opening, drop_at, make_room
from samecase.files.documents.pdf.page import Page
from samecase.files.documents.pdf.typefaces import typeface_for

_LEADING_IN_EMS = 1.25
_NEARBY = 90.0
_DISGUISED_SIZES = {"tiny": 1.0, "white": 6.0}
_BASELINE_IN_EMS = 0.95
_NARROWEST_COLUMN = 60.0
_FOOTER_HEIGHT = 45.0
_PLACES_TRIED = 4
_WHITE = 245


class Addition(NamedTuple):
    line: Line
    """The line that it is read after, or at the top of the document the line that it heads."""
    texts: list[str]
    is_first: bool
    is_last: bool


class Inserter:
    def __init__(self, page: Page, disguise: Disguise | None, own_font: bytes | None) -> None:
        self._page, self._disguise, self._own_font = page, disguise, own_font
        self._edits = PageEdits()
        self._openings: list[Opening] = []
        self._needed_in_clips: dict[Graphic, Box] = {}

    def plan(self, additions: list[Addition]) -> PageEdits:
        # From the top down, so that each knows how far those above have pushed it.
        for addition in sorted(additions, key=lambda each: (each.is_last, -each.line.box.top)):
            self._add(addition)
        if self._openings:
            make_room(self._page.drawing, self._openings, self._needed_in_clips, self._edits)
        return self._edits

    def _add(self, addition: Addition) -> None:
        for line in self._places(addition):
            texts = self._open_beside(line, addition)
            if texts is not None:
                self._draw(texts, addition)
                return
        raise Unfaithful(f"page {self._page.number + 1} has no room for another line")

    def _places(self, addition: Addition) -> list[Line]:
        """What is drawn last is often a footer or an icon, so the end is sought on the page."""
        if not addition.is_last:
            return [addition.line]
        page = self._page
        lowest_first = sorted(page.lines, key=lambda line: line.box.bottom)
        lines = [line for line in lowest_first if page.is_seen(line)] or lowest_first
        if self._disguise == "white":
            backdrop = page.pictures.backdrop
            lines.sort(key=lambda line: backdrop.crop(line.box).min(initial=255) < _WHITE)
        lines = lines[:_PLACES_TRIED]
        return sorted(lines, key=lambda line: line.box.bottom < page.box.bottom + _FOOTER_HEIGHT)

    def _open_beside(self, line: Line, addition: Addition) -> list[NewText] | None:
        """The new lines in their places, or None if there is no room for them."""
        page = self._page
        column = column_of(line, page)
        bands = empty_bands(column, page)
        model = self._body_character(line, column)
        size = _DISGUISED_SIZES.get(self._disguise or "", model.style.size)
        cut = line.largest.baseline + line.largest.style.size
        if not addition.is_first:
            cut = _cut_below(line, bands)
        left = self._indent(line, column)
        width = self._right_end(Point(left, cut), column) - left
        rows = [row for text in addition.texts for row in self._wrap(text, model, size, width)]
        leading = _LEADING_IN_EMS * size
        distance = leading * len(rows)
        # The openings above push this one down, and all of them may end in the same gap.
        earlier = drop_at(Point(line.box.left, cut), self._openings)
        floor = floor_below(cut, bands, earlier + distance, leading)
        if floor is None:
            return None
        self._openings.append(Opening(column._replace(bottom=floor, top=cut), distance))
        colour = model.style.colour
        if self._disguise == "white":
            colour = (255, 255, 255)
        first_baseline = cut - earlier - _BASELINE_IN_EMS * size
        return [
            NewText(row, Point(left, first_baseline - number * leading), colour=colour)
            for number, row in enumerate(rows)
            if row.text
        ]

    def _draw(self, texts: list[NewText], addition: Addition) -> None:
        beside, drawn_with = addition.line.letters[-1], self._edits.after
        if addition.is_first:
            beside, drawn_with = addition.line.letters[0], self._edits.before
        glyph = self._page.glyph_of(beside)
        is_hidden = self._disguise is not None
        for text in texts:
            text = replace(
                text, is_hidden=is_hidden, is_beside_transparent=beside.style.transparent
            )
            drawn_with[glyph].append(text)
            needed = text.box.padded(0, 0.25 * text.lettering.size)
            self._edits.zones.append(needed.padded(2, 2))
            for clip in glyph.show.state.clips:
                self._needed_in_clips[clip] = self._needed_in_clips.get(clip, needed).union(needed)

    def _body_character(self, line: Line, column: Box) -> Character:
        """One in the style that is most common around the line."""
        around = column._replace(bottom=line.box.bottom - _NEARBY, top=line.box.top + _NEARBY)
        nearby = [each for each in self._page.phrases if around.holds(each.box.centre)]
        seen = [each for each in nearby if self._page.is_seen(each)]
        letters = [letter for phrase in seen or [line] for letter in phrase.letters]
        style = Counter(each.style for each in letters).most_common(1)[0][0]
        return next(each for each in letters if each.style == style)

    def _indent(self, line: Line, column: Box) -> float:
        """A new line starts where its neighbours do, and not under a bullet's text or a date."""
        around = column._replace(
            bottom=line.box.bottom - _NEARBY / 2, top=line.box.top + _NEARBY / 2
        )
        lefts = [each.box.left for each in self._page.phrases if around.holds(each.box.centre)]
        left = min([line.box.left, *lefts])
        if column.right - left < column.width / 2:
            # A page number at the right is nothing to line up with.
            return min(
                each.box.left for each in self._page.phrases if column.holds(each.box.centre)
            )
        return left

    def _right_end(self, start: Point, column: Box) -> float:
        """As far as the column's text goes, and never over the edge of its background."""
        page = self._page
        right = max(each.box.right for each in page.phrases if column.holds(each.box.centre))
        if right - start.x < column.width / 2:
            right = page.margins.right
        # A centred heading may reach from this column into the next.
        right = min(right, column.right)
        strip = Box(start.x + _NARROWEST_COLUMN, start.y - 0.1, right, start.y)
        return min([right, *(edge - 3 for edge in page.pictures.backdrop.edges(strip))])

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


def _cut_below(line: Line, bands: list[Box]) -> float:
    """The height at which the page is opened: in an empty band, if one is near."""
    largest = line.largest
    size = largest.style.size
    wanted = largest.baseline - 0.3 * size
    for band in bands:
        if band.bottom < wanted and band.top > wanted - 0.5 * size:
            return min(wanted, band.top - 0.5)
    return wanted
