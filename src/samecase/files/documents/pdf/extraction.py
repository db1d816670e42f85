"""Asks PDFium for a page's characters."""

import ctypes
import math
import string
from collections import defaultdict
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw

from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.layout import Character, Style
from samecase.files.documents.pdf.objects import TextObjects, address_of, colour_of
from samecase.files.documents.pdf.scrambling import FontSample
from samecase.files.documents.pdf.spacing import Found

_LINE_END_HYPHENS = (0x02, 0xFFFE)
_SURROGATES = range(0xD800, 0xE000)


class PageText:
    """A page's characters, in the order they are drawn."""

    def __init__(self, page: Any, number: int, objects: TextObjects) -> None:
        self.found: list[Found] = []
        self.samples: dict[int, FontSample] = defaultdict(FontSample)
        self._number = number
        self._objects = objects
        self._styles: dict[int, Style] = {}
        self._indexes: list[int] = []
        with closing(page.get_textpage()) as text:
            self._read(text.raw)
            self._sample_fonts(text.raw)

    def _read(self, text: Any) -> None:
        x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        new_line = spaced = space_is_drawn = False
        for index in range(raw.FPDFText_CountChars(text)):
            letter = _letter(raw.FPDFText_GetUnicode(text, index))
            owner = raw.FPDFText_GetTextObject(text, index)
            if letter.isspace() or not owner:
                new_line = new_line or letter in "\r\n"
                spaced = True
                space_is_drawn = space_is_drawn or not raw.FPDFText_IsGenerated(text, index)
                continue
            address = address_of(owner)
            if address not in self._styles:
                self._styles[address] = _style(text, index, owner, self._objects)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetLooseCharBox(text, index, box)
            style = self._styles[address]
            character = Character(letter, self._number, x.value, box.right, y.value, style)
            if self._objects.in_forms:
                character = self._objects.on_page(character, owner)
            self.found.append(Found(character, new_line, spaced, space_is_drawn))
            self._indexes.append(index)
            new_line = spaced = space_is_drawn = False

    def _sample_fonts(self, text: Any) -> None:
        for at, found in enumerate(self.found):
            letter, style = found.character.letter, found.character.style
            if style.transparent or style.rotated or not style.size:
                continue
            sample = self.samples[style.font]
            sample.counts[letter] += 1
            is_wanted = letter in string.ascii_letters and letter not in sample.shapes
            if is_wanted and not self._is_in_ligature(at):
                sample.shapes[letter] = _shape(text, self._indexes[at], found.character)

    def _is_in_ligature(self, at: int) -> bool:
        nearby = [each.character.position for each in self.found[max(0, at - 1) : at + 2]]
        return nearby.count(self.found[at].character.position) > 1


def _letter(code: int) -> str:
    if code in _LINE_END_HYPHENS:
        return "-"
    if not 0 < code < 0x110000 or code in _SURROGATES:
        return "\ufffd"
    return chr(code)


def _style(text: Any, index: int, owner: Any, objects: TextObjects) -> Style:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return Style(
        font=address_of(raw.FPDFTextObj_GetFont(owner)),
        size=round(size, 2),
        colour=tuple(colour_of(owner)[:3]),
        rotated=abs(matrix.b) > 0.01 * abs(matrix.a) or matrix.a <= 0,
        transparent=address_of(owner) in objects.transparent,
        outlined=address_of(owner) in objects.outlined,
    )


def _shape(text: Any, index: int, character: Character) -> Box:
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
    size = character.style.size
    return Box(
        (left.value - character.left) / size,
        (bottom.value - character.baseline) / size,
        (right.value - character.left) / size,
        (top.value - character.baseline) / size,
    )
