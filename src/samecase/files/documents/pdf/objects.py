"""Asks PDFium about a page's text objects, of which there is one for each showing instruction."""

import ctypes
import math
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import pypdfium2.raw as raw
from pikepdf import Matrix

from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.layout import Character
from samecase.files.documents.pdf.spacing import Blank

_FAINTEST_ALPHA = 20
_FEWEST_SEGMENTS_IN_OUTLINES = 6
"""A rectangle has five."""


@dataclass
class TextObjects:
    handles: list[Any] = field(default_factory=list)
    blanks: list[Blank] = field(default_factory=list)
    in_forms: dict[int, Matrix] = field(default_factory=dict)
    """For those within a form XObject, by address: from its space to the page's."""
    transparent: set[int] = field(default_factory=set)
    """By address."""
    outlined: set[int] = field(default_factory=set)
    """Those of the transparent ones whose letters are drawn by the path just before them.

    This is how Chromium prints bold text in a font that has no bold.
    """

    @classmethod
    def of(cls, page: Any) -> "TextObjects":
        found = cls()
        count = raw.FPDFPage_CountObjects(page)
        found._add([raw.FPDFPage_GetObject(page, index) for index in range(count)], Matrix())
        return found

    def on_page(self, character: Character, handle: Any) -> Character:
        """PDFium reports /ActualText within a form in the form's space. This puts it right."""
        to_page = self.in_forms.get(address_of(handle))
        if to_page is None:
            return character
        own = _matrix(handle)
        left, baseline = to_page.transform((own.e, own.f))
        in_form_space = math.dist(character.position, (own.e, own.f)) < 0.001
        if not in_form_space or math.dist(character.position, (left, baseline)) < 0.01:
            return character
        right = Box.around(map(to_page.transform, _bounds(handle).corners())).right
        return character._replace(left=left, right=right, baseline=baseline)

    def switch_off(self) -> None:
        """Leaves them out of the page's next picture."""
        for handle in self.handles:
            raw.FPDFPageObj_SetIsActive(handle, False)

    def _add(self, handles: list[Any], to_page: Matrix) -> None:
        after_path: list[list[Any]] = [[]]
        is_in_form = to_page != Matrix()
        for handle in handles:
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                count = raw.FPDFFormObj_CountObjects(handle)
                inner = [raw.FPDFFormObj_GetObject(handle, index) for index in range(count)]
                self._add(inner, _matrix(handle) @ to_page)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                after_path.append([handle])
            elif kind == raw.FPDF_PAGEOBJ_TEXT:
                self.handles.append(handle)
                if is_in_form:
                    self.in_forms[address_of(handle)] = to_page
                if _bounds(handle).width < 0.01:
                    matrix = _matrix(handle) @ to_page
                    self.blanks.append(Blank(Point(matrix.e, matrix.f)))
                elif _is_transparent(handle):
                    self.transparent.add(address_of(handle))
                    after_path[-1].append(handle)
        for path, *texts in after_path[1:]:
            if texts and _outlines(path, texts):
                self.outlined.update(map(address_of, texts))


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def colour_of(handle: Any) -> list[int]:
    """Red, green, blue and alpha."""
    parts = [ctypes.c_uint(0), ctypes.c_uint(0), ctypes.c_uint(0), ctypes.c_uint(255)]
    if raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_STROKE:
        raw.FPDFPageObj_GetStrokeColor(handle, *parts)
    else:
        raw.FPDFPageObj_GetFillColor(handle, *parts)
    return [part.value for part in parts]


def _is_transparent(handle: Any) -> bool:
    if raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return True
    return colour_of(handle)[3] < _FAINTEST_ALPHA


def _outlines(path: Any, texts: list[Any]) -> bool:
    if raw.FPDFPath_CountSegments(path) < _FEWEST_SEGMENTS_IN_OUTLINES:
        return False
    text = reduce(Box.union, map(_bounds, texts))
    misfits = [abs(one - other) for one, other in zip(text, _bounds(path), strict=True)]
    return max(misfits) < 0.25 * text.height


def _bounds(handle: Any) -> Box:
    left, bottom = ctypes.c_float(), ctypes.c_float()
    right, top = ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    return Box(left.value, bottom.value, right.value, top.value)


def _matrix(handle: Any) -> Matrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return Matrix(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)
