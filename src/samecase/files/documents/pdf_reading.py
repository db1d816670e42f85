"""A PDF's text in the order it is drawn, with where and how each character stands."""

import ctypes
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from samecase.errors import InputError
from samecase.files.documents import SMALLEST_LEGIBLE

MAX_PAGES = 100
ONE_AT_A_TIME = threading.Lock()
"""PDFium crashes if two threads use it at once."""
_GAP_IN_EMS = 1.2
_WHITE = 235
_MOST_PIXELS = 2000
_LINE_END_HYPHENS = ("\x02", "\ufffe")


class Style(NamedTuple):
    font: str
    """The standard font that comes closest."""
    size: float
    colour: tuple[int, ...]
    obstacle: str | None
    """Why text in this style cannot be replaced, if it cannot."""


class Glyph(NamedTuple):
    page: int
    owner: int
    """The index of its text object on the page."""
    left: float
    right: float
    baseline: float
    style: Style
    unseen: bool


@dataclass(frozen=True)
class Layout:
    text: str
    glyphs: list[Glyph | None]
    """One for each character; None for line breaks and for the tabs that stand for wide gaps."""


@lru_cache(maxsize=8)
def read_pdf(data: bytes, path: Path) -> Layout:
    try:
        with ONE_AT_A_TIME, pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"has over {MAX_PAGES} pages. Cut it.", place=path)
            lines = [line for number, page in enumerate(document) for line in _lines(page, number)]
    except pdfium.PdfiumError:
        raise InputError(
            "is a damaged PDF, or has a password. Save it again.", place=path
        ) from None
    cells = [cell for line in lines if line for cell in (("\n", None), *line)][1:]
    # A range of dates that is wrapped after its dash has to be found as one.
    text = re.sub(r"(?<=\d [-–])\n|(?<=\d[-–])\n", " ", "".join(letter for letter, _ in cells))
    return Layout(text, [glyph for _, glyph in cells])


def _lines(page: Any, number: int) -> Iterator[list[tuple[str, Glyph | None]]]:
    line: list[tuple[str, Glyph | None]] = []
    last, spaced = None, False
    for letter, glyph in _glyphs(page, number):
        if glyph is None:
            spaced = True
            if letter in "\r\n":
                yield line
                line, last = [], None
            continue
        if last and abs(glyph.baseline - last.baseline) > max(glyph.style.size, last.style.size):
            yield line
            line, last = [], None
        if last and abs(glyph.left - last.right) > _GAP_IN_EMS * glyph.style.size:
            line.append(("\t", None))
        elif last and spaced:
            line.append((" ", last._replace(left=last.right, right=glyph.left)))
        line.append(("-" if letter in _LINE_END_HYPHENS else letter, glyph))
        last, spaced = glyph, False
    yield line


def _glyphs(page: Any, number: int) -> Iterator[tuple[str, Glyph | None]]:
    """White space comes without a glyph."""
    count = raw.FPDFPage_CountObjects(page)
    owners = {_address(raw.FPDFPage_GetObject(page, index)): index for index in range(count)}
    text, styles = page.get_textpage(), {}
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    scale = min(1.0, _MOST_PIXELS / max(page.get_size()))
    picture = cache(lambda: page.render(scale=scale, grayscale=True).to_numpy().copy())

    def is_blank(at: Any) -> bool:
        """White text on a dark banner is in plain sight."""
        height = page.get_height()
        top, bottom, left, right = (
            max(0, round(scale * v))
            for v in (height - at.top, height - at.bottom, at.left, at.right)
        )
        return (
            bool(picture()[top : bottom + 1, left : right + 1].mean() >= _WHITE)
            if top < len(picture()) and left < picture().shape[1]
            else True
        )

    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = (
            chr(code) if code and not 0xD800 <= code <= 0xDFFF and code < 0x110000 else "\ufffd"
        )
        if letter.isspace() or not (owner := raw.FPDFText_GetTextObject(text, index)):
            yield letter, None
            continue
        if (address := _address(owner)) not in styles:
            styles[address] = _style(text, index, owner, nested=address not in owners)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        style = styles[address]
        unseen = style.size < SMALLEST_LEGIBLE or (
            min(style.colour[:3]) >= _WHITE and is_blank(box)
        )
        yield (
            letter,
            Glyph(number, owners.get(address, -1), x.value, box.right, y.value, style, unseen),
        )


def _address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value


def _style(text: Any, index: int, owner: Any, nested: bool) -> Style:
    matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(256), ctypes.c_int()
    colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), flags)
    raw.FPDFText_GetFillColor(text, index, *colour)
    obstacle = None
    if raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        obstacle = "its text is an invisible layer over a picture, as in a scan"
    elif nested:
        obstacle = "the text lies inside an embedded drawing"
    elif abs(matrix.b) > 0.01 * abs(matrix.a) or matrix.a <= 0:
        obstacle = "the text is rotated"
    size = raw.FPDFText_GetFontSize(text, index) * (matrix.c**2 + matrix.d**2) ** 0.5
    font = _standard_font(name.value.decode(errors="replace"))
    return Style(font, round(size, 2), tuple(part.value for part in colour), obstacle)


def _standard_font(name: str) -> str:
    """By name, which tells more than the flags that most programs write."""
    name = name.rpartition("+")[2].lower()
    bold = "Bold" * bool(re.search(r"bold|black|heavy|demi|^(cm|sf)(ss)?bx|medi", name))
    slanted = bool(re.search(r"ital|obli|^(cm|sf)(bx)?(ti|sl)", name))
    serif = r"serif|times|roman|georgia|garamond|cambria|palatino|charter|book|rom|^(cm|sf)(?!ss)"
    if re.search(r"mono|courier|consol|^(cm|sf)tt", name):
        family = "Courier"
    elif re.search(serif, name) and "sans" not in name:
        return f"Times-{bold + 'Italic' * slanted or 'Roman'}"
    else:
        family = "Helvetica"
    return f"{family}-{bold}{'Oblique' * slanted}".rstrip("-")
