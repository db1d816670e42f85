"""Reads a Word document's text, and remembers which element holds each piece of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from samecase.errors import InputError, Unfaithful
from samecase.files.documents.word.package import Element, Package, open_package
from samecase.files.text import MAX_TEXT_BYTES, MEGABYTE

_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_TEXT_PARTS = ("header", "document", "footer", "footnotes", "endnotes", "comments")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


class Piece(NamedTuple):
    text: str
    holder: Element | None
    """None for the breaks between paragraphs and between cells."""


Line = list[Piece]


@dataclass(frozen=True)
class Document:
    package: Package
    w: str
    """The namespace of its elements, in braces, to put before their names."""
    text: str
    pieces: list[Piece]

    def holders(self) -> list[Element | None]:
        """One for each character of the text."""
        holders: list[Element | None] = []
        for piece in self.pieces:
            holders += [piece.holder] * len(piece.text)
        return holders


def read_docx(data: bytes, path: Path) -> Document:
    package = open_package(data, path)
    trees = _text_parts(package)
    if not trees or etree.QName(trees[0]).namespace not in _NAMESPACES:
        raise InputError("is not a Word document. Save it as DOCX.", place=path)
    w = f"{{{etree.QName(trees[0]).namespace}}}"
    for tree in trees:
        # A text box is stored twice, the second time for old versions of Word.
        etree.strip_elements(tree, _FALLBACK, with_tail=False)
    _check_readable(trees, w, path)
    reader = _Reader(w)
    lines: list[Line] = []
    for tree in trees:
        lines += reader.lines(tree)
    pieces = _joined(lines, "\n")
    return Document(package, w, _text_of(pieces), pieces)


def _text_parts(package: Package) -> list[Element]:
    trees = []
    for kind in _TEXT_PARTS:
        names = [name for name in package.trees if re.fullmatch(rf"word/{kind}\d*\.xml", name)]
        trees += [package.trees[name] for name in sorted(names)]
    return trees


def _check_readable(trees: list[Element], w: str, path: Path) -> None:
    length = 0
    for tree in trees:
        for holder in tree.iter(f"{w}t"):
            length += len(holder.text or "")
    if length > MAX_TEXT_BYTES:
        raise InputError(f"has over {MAX_TEXT_BYTES // MEGABYTE} MB of text. Cut it.", place=path)
    if any(tree.find(f".//{w}altChunk") is not None for tree in trees):
        raise Unfaithful(
            "some of its text is in a web page or another file inside it. "
            "Open it in Word and save it again"
        )


def _text_of(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _joined(lines: list[Line], separator: str) -> list[Piece]:
    pieces: list[Piece] = []
    for line in lines:
        if pieces:
            pieces.append(Piece(separator, None))
        pieces += line
    return pieces


class _Reader:
    def __init__(self, w: str) -> None:
        self._w = w
        self._signs = {w + name: text for name, text in _SIGNS.items()}

    def lines(self, parent: Element) -> Iterator[Line]:
        """The paragraphs and rows that have any text."""
        for child in parent:
            if child.tag == f"{self._w}p":
                yield from self._paragraph(child)
            elif child.tag == f"{self._w}tr":
                yield from self._row(child)
            elif child.tag != f"{self._w}moveFrom":
                yield from self.lines(child)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        boxes: list[Element] = []
        line = list(self._pieces(paragraph, boxes))
        if _text_of(line).strip():
            yield line
        for box in boxes:
            yield from self.lines(box)

    def _row(self, row: Element) -> Iterator[Line]:
        """A row of short cells is one line. Cells with more in them are columns, read in turn."""
        cells = [list(self.lines(cell)) for cell in row]
        lines = list(chain.from_iterable(cells))
        if any(len(cell) > 1 for cell in cells):
            yield from lines
        elif lines:
            yield _joined(lines, "\t")

    def _pieces(self, parent: Element, boxes: list[Element]) -> Iterator[Piece]:
        """Text boxes are not entered, but added to `boxes`."""
        for child in parent:
            if child.tag == f"{self._w}t":
                yield Piece(child.text or "", child)
            elif child.tag in self._signs:
                yield Piece(self._signs[str(child.tag)], child)
            elif child.tag == f"{self._w}txbxContent":
                boxes.append(child)
            elif child.tag not in (f"{self._w}pPr", f"{self._w}moveFrom"):
                yield from self._pieces(child, boxes)
