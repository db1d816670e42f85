"""PDF and DOCX: their text, and the same file with other text.

The modules for each format are imported when first needed, because their libraries load slowly.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samecase.errors import InputError, Unfaithful
from samecase.files.text import MEGABYTE

MAX_DOCUMENT_BYTES = 25 * MEGABYTE
SMALLEST_LEGIBLE = 4
"""In points."""
DOCUMENT_SUFFIXES = (".pdf", ".docx")

Rename = Callable[[str], str]
Disguise = Literal["white", "tiny"]


@dataclass(frozen=True)
class Revision:
    text: str
    """What the document should say."""
    rename: Rename
    """Applied to links and metadata."""
    other_name: str
    """The original text under some other name. Where they differ is where the name stands."""
    font: bytes | None = None
    """A TrueType or OpenType font for new text in a PDF, tried before all others."""
    disguise: Disguise | None = None
    """How added lines are kept from being seen."""


def is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def read_document(data: bytes, path: Path) -> tuple[str, tuple[str, ...]]:
    """The text, and those passages of it that a reader of the page does not see.

    Raises `Unfaithful` for a file that opens, but whose text is missing, scrambled or incomplete.
    """
    if is_pdf(data):
        from samecase.files.documents.pdf.reading import read_pdf

        layout = read_pdf(data, path)
        text, hidden = layout.text, layout.hidden()
    elif data.startswith(b"PK"):
        from samecase.files.documents.word.hidden import hidden_characters
        from samecase.files.documents.word.reading import read_docx

        document = read_docx(data, path)
        text, hidden = document.text, hidden_characters(document)
    else:
        raise InputError("is no PDF or DOCX, or has a password. Save it again as one.", place=path)
    if not _has_letters(text):
        raise Unfaithful("it has no text, as with a scan")
    return text, _hidden_passages(text, hidden)


def revised(data: bytes, path: Path, revision: Revision) -> bytes:
    """The edited file, once it has been read back and found to differ only as intended."""
    if is_pdf(data):
        from samecase.files.documents.pdf.writing import revise_pdf

        return revise_pdf(data, path, revision)
    from samecase.files.documents.word.writing import revise_docx

    return revise_docx(data, path, revision)


def _has_letters(text: str) -> bool:
    return any(letter.isalpha() for letter in text)


def _hidden_passages(text: str, hidden: Sequence[bool]) -> tuple[str, ...]:
    passages = []
    start = 0
    for is_hidden, run in itertools.groupby(hidden):
        end = start + len(list(run))
        if is_hidden and _has_letters(text[start:end]):
            passages.append(text[start:end].strip())
        start = end
    return tuple(passages)
