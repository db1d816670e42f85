"""PDF and DOCX: their text, and the same file with other text."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samecase.errors import InputError, Unfaithful
from samecase.files.text import MEGABYTE

MAX_DOCUMENT_BYTES = 25 * MEGABYTE
SMALLEST_LEGIBLE = 4
"""In points."""
DOCUMENT_SUFFIXES = (".pdf", ".docx")


@dataclass(frozen=True)
class Revision:
    text: str
    """What the document should say."""
    rename: Callable[[str], str]
    """Applied to links and metadata."""
    other_name: str
    """The original text under some other name. Where they differ is where the name stands."""
    font: bytes | None = None
    disguise: Literal["white", "tiny"] | None = None
    """How added lines are kept from being seen."""


def is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def read_document(data: bytes, path: Path) -> tuple[str, tuple[str, ...]]:
    """The text, and those passages of it that are white or tiny.

    Raises `Unfaithful` for a file that opens but has no text, as a scan has none.
    """
    if is_pdf(data):
        from samecase.files.documents.pdf_reading import read_pdf

        layout = read_pdf(data, path)
        text, unseen = layout.text, [bool(glyph and glyph.unseen) for glyph in layout.glyphs]
    elif data.startswith(b"PK"):
        from samecase.files.documents.docx import Docx

        document = Docx(data, path)
        text, unseen = document.text, document.unseen()
    else:
        raise InputError("is no PDF or DOCX, or has a password. Save it again as one.", place=path)
    if not any(letter.isalpha() for letter in text):
        raise Unfaithful("it has no text, as with a scan")
    runs = itertools.groupby(zip(text, unseen, strict=True), lambda cell: cell[1])
    passages = ("".join(letter for letter, _ in run).strip() for hidden, run in runs if hidden)
    return text, tuple(passage for passage in passages if any(map(str.isalpha, passage)))


def revised(data: bytes, path: Path, revision: Revision) -> bytes:
    """The edited file, once its text has been read back and found to be as intended."""
    if is_pdf(data):
        from samecase.files.documents.pdf_writing import revise_pdf

        result = revise_pdf(data, path, revision)
    else:
        from samecase.files.documents.docx import Docx

        result = Docx(data, path).revised(revision)
    wanted, found = revision.text.split(), read_document(result, path)[0].split()
    if wanted != found:
        pairs = zip([*wanted, "nothing"], [*found, "nothing"], strict=False)
        one, other = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
        raise Unfaithful(f'it reads back as "{other[:30]}" where "{one[:30]}" was written')
    return result
