"""Puts the letters that new text needs into a PDF, as a font with two-byte codes."""

import hashlib
import re
import string

import pikepdf
import uharfbuzz as harfbuzz  # type: ignore[import-untyped]
from pikepdf import Array, Dictionary, Name

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.typefaces import Typeface

_POSTSCRIPT_NAME = harfbuzz.OTNameIdPredefined.POSTSCRIPT_NAME
_SYMBOLIC = 4
_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


def encode(typeface: Typeface, text: str) -> bytes:
    """A letter's code is its glyph's number in the typeface."""
    return b"".join(typeface.glyph(letter).to_bytes(2) for letter in text)


def embed(pdf: pikepdf.Pdf, typeface: Typeface, letters: set[str]) -> pikepdf.Object:
    by_glyph = {typeface.glyph(letter): letter for letter in sorted(letters, reverse=True)}
    widths: list[int | list[float]] = []
    entries = []
    for glyph, letter in sorted(by_glyph.items()):
        widths.extend([glyph, [round(1000 * typeface.width(letter), 2)]])
        entries.append(
            f"1 beginbfchar <{glyph:04x}> <{letter.encode('utf-16-be').hex()}> endbfchar"
        )
    name = _subset_name(typeface, letters)
    descendant = _cid_font(pdf, typeface, name, _subset(typeface, set(by_glyph)))
    descendant.W = Array(widths)
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=name,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(descendant)],
        ToUnicode=pdf.make_stream(_TO_UNICODE.format("\n".join(entries)).encode()),
    )
    return pdf.make_indirect(font)


def _cid_font(
    pdf: pikepdf.Pdf, typeface: Typeface, name: Name, subset: harfbuzz.Face
) -> Dictionary:
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=name,
        Flags=_SYMBOLIC,
        FontBBox=[-200, -300, 1200, 1000],
        ItalicAngle=0,
        Ascent=900,
        Descent=-210,
        CapHeight=700,
        StemV=80,
    )
    font = Dictionary(
        Type=Name.Font,
        BaseFont=name,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
    )
    if typeface.has_truetype_outlines:
        content = subset.blob.data
        descriptor.FontFile2 = pdf.make_stream(content, Length1=len(content))
        font.Subtype = Name.CIDFontType2
        font.CIDToGIDMap = Name.Identity
    else:
        content = subset.reference_table("CFF ").data
        descriptor.FontFile3 = pdf.make_stream(content, Subtype=Name.CIDFontType0C)
        font.Subtype = Name.CIDFontType0
    font.FontDescriptor = pdf.make_indirect(descriptor)
    return font


def _subset(typeface: Typeface, glyphs: set[int]) -> harfbuzz.Face:
    request = harfbuzz.SubsetInput()
    request.glyph_set.update(glyphs)
    request.flags = (
        harfbuzz.SubsetFlags.RETAIN_GIDS
        | harfbuzz.SubsetFlags.CFF_IDENTITY_CHARSET
        | harfbuzz.SubsetFlags.NO_HINTING
        | harfbuzz.SubsetFlags.NO_LAYOUT_CLOSURE
    )
    try:
        return harfbuzz.subset(typeface.face, request)
    except RuntimeError:
        raise Unfaithful("the font cannot be embedded. Name another as cases.font") from None


def _subset_name(typeface: Typeface, letters: set[str]) -> Name:
    """The standard asks for six capitals that differ between subsets, and then the font's name."""
    digest = hashlib.sha256("".join(sorted(letters)).encode()).digest()
    tag = "".join(string.ascii_uppercase[byte % 26] for byte in digest[:6])
    name = re.sub(r"[^A-Za-z0-9-]", "", typeface.face.get_name(_POSTSCRIPT_NAME) or "Font")
    return Name(f"/{tag}+{name}")
