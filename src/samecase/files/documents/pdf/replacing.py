"""Plans the replacement of words within lines.

Only the changed words are set anew. The rest of their phrase keeps its glyphs and moves aside.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pikepdf import Matrix

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.drawing import SAME_PLACE, Glyph, Graphic
from samecase.files.documents.pdf.edits import NewText, PageEdits, Reshaping
from samecase.files.documents.pdf.fitting import OVERHANG, Fit, fit, surroundings
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.layout import Line
from samecase.files.documents.pdf.page import PHRASE_GAP_IN_EMS, Page
from samecase.files.documents.pdf.typefaces import Typeface
from samecase.files.documents.pdf.words import Replacement, replacements_in

_ROW_GAP_IN_EMS = 3.5
"""The widest gap between the items of one row, such as the contact details under a name."""
_HARDLY_NARROWED = 0.85
_BADLY_NARROWED = 0.65


class _Trial(NamedTuple):
    across: float
    """That of the most narrowed of the fits."""
    fits: list[Fit]
    use_margins: bool


def _wider(one: _Trial, other: _Trial) -> _Trial:
    return max(one, other, key=lambda trial: trial.across)


class Replacer:
    def __init__(
        self, page: Page, cells: Sequence[str], chosen: set[int], own_font: bytes | None
    ) -> None:
        """`cells` is what each character becomes, and `chosen` the offsets to be set anew."""
        self._page, self._cells, self._chosen, self._own_font = page, cells, chosen, own_font
        self._edits = PageEdits()
        self._clip_boxes: dict[Graphic, Box] = {}

    def plan(self) -> PageEdits:
        for line in self._page.lines:
            if self._has_changes(line):
                self._plan_line(line)
        return self._edits

    def _has_changes(self, line: Line) -> bool:
        return not self._chosen.isdisjoint(range(line.start, line.end))

    def _plan_line(self, line: Line) -> None:
        """Tries ever more room: the phrase's own, then the row's, then the page's margins."""
        best = self._try(line, PHRASE_GAP_IN_EMS, use_margins=False)
        if best.across < _HARDLY_NARROWED:
            best = _wider(best, self._try(line, _ROW_GAP_IN_EMS, use_margins=False))
        for gap in (PHRASE_GAP_IN_EMS, _ROW_GAP_IN_EMS):
            if best.across < _BADLY_NARROWED:
                best = _wider(best, self._try(line, gap, use_margins=True))
        for index, each in enumerate(best.fits):
            if index:
                # The part before it may have taken some of its room.
                each = fit(each.part, each.replacements, self._page, best.use_margins)
            self._apply(each)

    def _try(self, line: Line, gap_in_ems: float, use_margins: bool) -> _Trial:
        page = self._page
        fits = []
        for part in filter(self._has_changes, line.split(gap_in_ems)):
            replacements = replacements_in(part, page, self._cells, self._chosen, self._own_font)
            fits.append(fit(part, replacements, page, use_margins))
        return _Trial(min((each.across for each in fits), default=1), fits, use_margins)

    def _apply(self, fitted: Fit) -> None:
        if not fitted.is_legible:
            longest = max((each.lettering.text for each in fitted.replacements), key=len)
            raise Unfaithful(f'"{longest[:40]}" does not fit on its line')
        glyphs = _glyphs_of(fitted, self._page)
        for glyph in glyphs:
            for copy in self._page.drawing.copies_of(glyph):
                if _is_replaced(glyph, fitted):
                    self._edits.removed.add(copy)
                else:
                    self._move(copy, fitted)
        for replacement in fitted.replacements:
            if replacement.lettering.text:
                self._edits.before[replacement.glyph].append(_new_text(replacement, fitted))
        self._move_decorations(fitted)
        self._record_zone(fitted)
        self._widen_clips(glyphs, fitted)

    def _move(self, glyph: Glyph, fitted: Fit) -> None:
        x, y = glyph.position
        new = fitted.move(glyph.position)
        if math.dist(new, glyph.position) > 0.001 or fitted.across < 1:
            # Rounded, so that neighbours get the very same matrix and stay in one string.
            shift = (round(new.x - fitted.across * x, 4), round(new.y - fitted.up * y, 4))
            self._edits.moved[glyph] = Matrix(fitted.across, 0, 0, fitted.up, *shift)

    def _move_decorations(self, fitted: Fit) -> None:
        part = fitted.part
        around = surroundings(part)
        outlines = [
            around._replace(left=each.left, right=each.right)
            for each in fitted.replacements
            if each.first.style.outlined
        ]
        is_deleted = not "".join(self._cells[part.start : part.end]).strip()
        for graphic in fitted.decorations:
            erased = []
            if is_deleted:
                erased = [around]
            elif graphic.box.height > 0.3 * part.largest.style.size:
                # Anything lower is an underline.
                erased = outlines
            self._edits.graphics.setdefault(graphic, Reshaping(fitted.move, erased))
        for annotation in self._page.drawing.annotation_index.within(part.box.padded(0, 2)):
            self._edits.annotations[annotation] = fitted.move

    def _widen_clips(self, glyphs: list[Glyph], fitted: Fit) -> None:
        """A clip is often drawn tightly around text, with no room for more of it or for accents."""
        size = fitted.part.largest.style.size
        needed = Box.around(map(fitted.move, fitted.part.box.corners())).padded(0, 0.25 * size)
        for clip in {clip for glyph in glyphs for clip in glyph.show.state.clips}:
            box = self._clip_boxes.get(clip, clip.box)
            if clip in fitted.decorations:
                box = box.union(fitted.new)
            if clip in fitted.decorations or not box.padded(0.01, 0).encloses(needed):
                self._clip_boxes[clip] = box = box.union(needed)
                self._edits.graphics[clip] = Reshaping(partial(clip.box.stretch_to, box), [])

    def _record_zone(self, fitted: Fit) -> None:
        old, new = fitted.old, fitted.new
        size, baseline = fitted.part.largest.style.size, fitted.part.largest.baseline
        zone = old.union(new)._replace(bottom=baseline - 0.5 * size, top=baseline + 1.2 * size)
        for graphic in fitted.decorations:
            if not graphic.is_clip:
                zone = zone.union(graphic.box)
        self._edits.zones.append(zone.padded(OVERHANG + 0.25 * size, OVERHANG))
        on_left = new._replace(right=old.left - OVERHANG)
        on_right = new._replace(left=old.right + OVERHANG)
        for strip in (on_left, on_right):
            if strip.width > 0:
                self._edits.taken.append(strip)
                self._page.pictures.full.claim(strip)


def _glyphs_of(fitted: Fit, page: Page) -> list[Glyph]:
    """By place and not by letter, which also finds spaces, accents and text that is drawn twice."""
    part = fitted.part
    # Spaces at the line's ends are not in the text, but must get out of its way.
    extent = part.box.union(Box.around(map(fitted.move, part.box.corners())))
    left, right = extent.left - SAME_PLACE, extent.right + 0.15 * part.letters[-1].style.size
    glyphs: dict[Glyph, None] = {}
    for baseline in sorted({round(each.baseline, 2) for each in part.letters}):
        strip = Box(left, baseline - SAME_PLACE, right, baseline + SAME_PLACE)
        glyphs.update(dict.fromkeys(page.drawing.glyph_index.within(strip)))
    return list(glyphs)


def _is_replaced(glyph: Glyph, fitted: Fit) -> bool:
    x = glyph.position.x + SAME_PLACE
    return any(each.left <= x < each.right for each in fitted.replacements)


def _new_text(replacement: Replacement, fitted: Fit) -> NewText:
    lettering = replacement.lettering
    x, y = fitted.move(Point(replacement.left, replacement.first.baseline))
    # TeX draws no spaces, and a parser may not take the gap beside another font for one.
    if isinstance(lettering.font, Typeface):
        if replacement.gap_after:
            lettering = replace(lettering, text=lettering.text + " ")
        if replacement.gap_before:
            lettering = replace(lettering, text=" " + lettering.text)
            x -= fitted.across * lettering.advances()[0]
    return NewText(
        lettering,
        Point(x, y),
        fitted.across,
        fitted.up,
        is_hidden=replacement.is_hidden,
        is_beside_transparent=replacement.first.style.outlined,
    )
