"""One page as the planning of edits sees it: its text, its instructions and its pictures."""

from functools import cached_property

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.drawing import Drawing, Glyph
from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.layout import Character, Layout, Line, Visibility
from samecase.files.documents.pdf.pictures import PagePictures

PHRASE_GAP_IN_EMS = 0.9
"""A wider gap than this is a tab stop or a gutter, and no space between words."""
PAGE_EDGE = 8.0
"""How near to the paper's edge text may come."""


class Page:
    def __init__(self, layout: Layout, number: int, drawing: Drawing) -> None:
        self.layout = layout
        self.number = number
        self.drawing = drawing
        self.lines = layout.lines[number]
        self.box = layout.renderings[number].page

    @cached_property
    def pictures(self) -> PagePictures:
        return PagePictures(self.layout.renderings[self.number])

    @cached_property
    def phrases(self) -> list[Line]:
        return [phrase for line in self.lines for phrase in line.split(PHRASE_GAP_IN_EMS)]

    @cached_property
    def margins(self) -> Box:
        """The part of the page that the text keeps to."""
        corners = [corner for line in self.lines for corner in line.box.corners()]
        text = Box.around(corners)
        margin = max(PAGE_EDGE, min(text.left - self.box.left, self.box.right - text.right))
        return self.box.padded(-margin, -PAGE_EDGE)

    @cached_property
    def figures(self) -> dict[int, dict[str, Glyph]]:
        """For each font, the digits and signs that the page draws in it."""
        found: dict[int, dict[str, Glyph]] = {}
        for line in self.lines:
            for character in line.letters:
                known = found.setdefault(character.style.font, {})
                if character.letter.isalpha() or character.letter in known:
                    continue
                glyphs = self.drawing.glyphs_at(character.position)
                if len(glyphs) == 1 and not glyphs[0].show.label:
                    known[character.letter] = glyphs[0]
        return found

    def is_seen(self, line: Line) -> bool:
        """Whether it has words that a reader sees, which an icon has not."""
        has_words = any(each.letter.isalnum() for each in line.letters)
        return has_words and self.layout.visibility[line.start] is Visibility.SEEN

    def glyph_of(self, character: Character) -> Glyph:
        if character.style.rotated:
            raise Unfaithful("the text is rotated")
        glyphs = self.drawing.glyphs_at(character.position)
        if not glyphs:
            raise Unfaithful(
                f'the instruction that draws "{character.letter}" on page {self.number + 1} was '
                "not found. Print it to a new PDF"
            )
        return max(glyphs, key=lambda glyph: glyph.right)

    def end_of(self, character: Character) -> float:
        """Where the character's advance ends. PDFium's box is wider for slanted letters."""
        glyph = self.glyph_of(character)
        if glyph.show.label:
            # One label may stand for several glyphs, and PDFium gives them all the first's origin.
            return max(glyph.right, character.right)
        return glyph.right
