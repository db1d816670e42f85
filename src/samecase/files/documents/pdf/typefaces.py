"""The typefaces that new text is set in.

An embedded font holds only the letters that the document used, so new text needs another. Three
come with samecase, for Latin, Greek and Cyrillic. Other scripts are looked for on the machine.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import uharfbuzz as harfbuzz  # type: ignore[import-untyped]

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.geometry import Box

_BUNDLED = Path(__file__).parent / "fonts"
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

# Fonts are told by name, which says more than the flags that most programs write.
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|^(cm|sf)(ss)?bx|libertine[a-z]?[bz]")
_ITALIC = re.compile(r"ital|obli|-(bold)?it\b|^(cm|sf)(bx)?(ti|sl|ssi)|libertine[a-z]?i\b")
_MONOSPACED = re.compile(r"mono|courier|cousine|consol|menlo|code|^(cm|sf)tt")
_SERIF = re.compile(
    r"serif|times|tinos|georgia|garamond|cambria|caladea|pala|pagella|termes|charter|charis|cardo"
    r"|bookman|antiqua|schoolb|basker|caslon|minion|libertin|merriw|lora|playfair|crimson|constantia"
    r"|didot|bodoni|slab|^(lm|nimbus)rom|^(cm|sf)(r|bx|ti|sl|csc|cc)"
)
_LATIN_ACCENTS = range(0x300, 0x370)
_INDIC_AND_SOUTHEAST_ASIAN = re.compile("[\u0900-\u109f\u1780-\u18af]")


class Typeface:
    """One font file. Lengths are in ems."""

    def __init__(self, face: harfbuzz.Face) -> None:
        self.face = face
        self._font = harfbuzz.Font(face)

    @property
    def has_truetype_outlines(self) -> bool:
        return "glyf" in self.face.table_tags

    def can_set(self, text: str) -> bool:
        has_outlines = self.has_truetype_outlines or "CFF " in self.face.table_tags
        return has_outlines and all(map(self.glyph, text))

    def glyph(self, letter: str) -> int:
        """The letter's number in the font, which is 0 if it is missing."""
        return self._font.get_nominal_glyph(ord(letter)) or 0

    def width(self, letter: str) -> float:
        return float(self._font.get_glyph_h_advance(self.glyph(letter)) / self.face.upem)

    def shape(self, letter: str) -> Box:
        extents = self._font.get_glyph_extents(self.glyph(letter))
        assert extents is not None
        left, top = extents.x_bearing, extents.y_bearing
        units = (left, top + extents.height, left + extents.width, top)
        return Box(*(each / self.face.upem for each in units))


def typeface_for(text: str, font_name: str, own_font: bytes | None) -> Typeface:
    """A typeface that has all of the text, and is as near as possible to the named font."""
    _refuse_joined_scripts(text)
    candidates = [bundled_typeface(font_name), bundled_typeface("Helvetica")]
    if own_font:
        candidates.insert(0, _own_typeface(own_font))
    for typeface in candidates:
        if typeface.can_set(text):
            return typeface
    installed = _installed_typeface(frozenset(text), _font_folders())
    if installed:
        return installed
    lacking = next(letter for letter in text if not candidates[-1].glyph(letter))
    raise Unfaithful(
        f'no font on this machine has "{lacking}". Install one, such as Noto Sans CJK for '
        "Chinese, Japanese and Korean, or name one as cases.font"
    )


def bundled_typeface(font_name: str) -> Typeface:
    name = font_name.rpartition("+")[2].lower()
    family = "Arimo"
    if _MONOSPACED.search(name):
        family = "Cousine"
    elif _SERIF.search(name) and "sans" not in name:
        family = "Tinos"
    style = ""
    if _BOLD.search(name):
        style += "Bold"
    if _ITALIC.search(name):
        style += "Italic"
    return _bundled(f"{family}-{style or 'Regular'}.ttf")


@cache
def _bundled(file_name: str) -> Typeface:
    return Typeface(harfbuzz.Face((_BUNDLED / file_name).read_bytes()))


@lru_cache(maxsize=4)
def _own_typeface(content: bytes) -> Typeface:
    face = harfbuzz.Face(content)
    if not face.glyph_count:
        raise Unfaithful("cases.font is no TrueType or OpenType font. Name a .ttf or .otf file")
    return Typeface(face)


def _refuse_joined_scripts(text: str) -> None:
    """Where letters join or change places, PDF parsers disagree on what the page says."""
    for letter in text:
        right_to_left = unicodedata.bidirectional(letter) in ("R", "AL")
        is_mark = unicodedata.category(letter).startswith("M") and ord(letter) not in _LATIN_ACCENTS
        if right_to_left or is_mark or _INDIC_AND_SOUTHEAST_ASIAN.match(letter):
            script = unicodedata.name(letter, "this").split()[0].title()
            raise Unfaithful(
                f"{script} script cannot be set in a PDF so that parsers read it alike. "
                f'Spell "{text.strip()[:30]}" in Latin letters, or give the case as DOCX'
            )


def _font_folders() -> tuple[str, ...]:
    """Where Linux, macOS and Windows keep fonts."""
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return (
        *(f"{folder}/fonts" for folder in shared.split(os.pathsep)),
        "~/.local/share/fonts",
        "~/.fonts",
        "/System/Library/Fonts",
        "/Library/Fonts",
        "~/Library/Fonts",
        os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
    )


@lru_cache(maxsize=1024)
def _installed_typeface(letters: frozenset[str], folders: tuple[str, ...]) -> Typeface | None:
    for path in _font_files(folders):
        try:
            typeface = _typeface_at(path)
        except harfbuzz.HarfBuzzError:
            continue
        if typeface.can_set("".join(letters)):
            return typeface
    return None


@lru_cache(maxsize=16)
def _typeface_at(path: Path) -> Typeface:
    return Typeface(harfbuzz.Face(harfbuzz.Blob.from_file_path(str(path))))


def _font_files(folders: tuple[str, ...]) -> Iterator[Path]:
    """In a fixed order, with plain weights first."""
    for folder in folders:
        paths = Path(folder).expanduser().rglob("*")
        fonts = [path for path in paths if path.suffix.lower() in _FONT_SUFFIXES]
        for path in sorted(fonts, key=lambda path: ("regular" not in path.stem.lower(), path)):
            # This one claims every letter, and draws a box for each.
            if "lastresort" not in path.stem.lower():
                yield path
