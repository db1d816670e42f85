"""The widths of a PDF's own fonts, which say where each glyph of a string lands."""

import math
from dataclasses import dataclass
from typing import Any

import pikepdf

from samecase.files.documents.pdf.typefaces import bundled_typeface

_LAST_CODE = 0xFFFF
# These two standard fonts come without widths, and in practice only their bullets are used.
_BULLET_WIDTHS = {"Symbol": 0.46, "ZapfDingbats": 0.791}


@dataclass(frozen=True, eq=False)
class FontMetrics:
    name: str
    code_length: int
    """In bytes."""
    widths: dict[int, float]
    """In ems, by code."""
    default_width: float
    is_type_3: bool = False

    def codes(self, string: bytes) -> list[bytes]:
        length = self.code_length
        return [string[at : at + length] for at in range(0, len(string), length)]

    def width(self, code: bytes) -> float:
        return self.widths.get(int.from_bytes(code), self.default_width)

    def shortfall(self, code: bytes) -> float:
        """PDFium cuts widths to whole thousandths of an em, and so places text a little early."""
        thousandths = 1000 * self.width(code)
        if self.is_type_3:
            return (thousandths - round(thousandths)) / 1000
        return (thousandths - math.floor(thousandths + 1e-6)) / 1000


def metrics_of(font: Any) -> FontMetrics:
    descriptor = font.get("/FontDescriptor", {})
    name = str(font.get("/BaseFont", descriptor.get("/FontName", ""))).lstrip("/")
    if font.get("/Subtype") == "/Type0":
        descendant = font.DescendantFonts[0]
        default_width = float(descendant.get("/DW", 1000)) / 1000
        return FontMetrics(name, 2, _cid_widths(list(descendant.get("/W", []))), default_width)
    if name in _BULLET_WIDTHS and "/Widths" not in font:
        return FontMetrics(name, 1, {}, _BULLET_WIDTHS[name])
    if "/Widths" not in font:
        return FontMetrics(name, 1, _standard_widths(name), 0)
    unit = float(font.get("/FontMatrix", [0.001])[0])
    numbered = enumerate(font.Widths, start=int(font.get("/FirstChar", 0)))
    widths = {code: float(width) * unit for code, width in numbered}
    default_width = float(descriptor.get("/MissingWidth", 0)) * unit
    return FontMetrics(name, 1, widths, default_width, is_type_3="/FontMatrix" in font)


def _cid_widths(entries: list[Any]) -> dict[int, float]:
    """An entry is either `first [width ...]` or `first last width`."""
    widths = {}
    at = 0
    while at + 1 < len(entries):
        first = int(entries[at])
        if isinstance(entries[at + 1], pikepdf.Array):
            for code, width in enumerate(entries[at + 1], start=first):
                widths[code] = float(width) / 1000
            at += 2
        else:
            for code in range(max(0, first), min(int(entries[at + 1]), _LAST_CODE) + 1):
                widths[code] = float(entries[at + 2]) / 1000
            at += 3
    return widths


def _standard_widths(name: str) -> dict[int, float]:
    """The bundled typefaces have the widths of Helvetica, Times and Courier."""
    typeface = bundled_typeface(name)
    widths = {}
    for code in range(256):
        letter = bytes([code]).decode("cp1252", errors="replace")
        if letter in "\x7f\ufffd":
            # The standard draws a bullet for every code that its encoding leaves unused.
            letter = "•"
        widths[code] = round(typeface.width(letter), 3)
    return widths
