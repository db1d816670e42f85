"""Reads a PDF's text in the order it is drawn, and takes pictures of its pages."""

import io
import re
import threading
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pikepdf
import pypdfium2 as pdfium

from samecase.errors import InputError, Unfaithful
from samecase.files.documents.pdf.extraction import PageText
from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.layout import Character, Layout, Visibility
from samecase.files.documents.pdf.objects import TextObjects
from samecase.files.documents.pdf.pictures import PagePictures, Rendering, render
from samecase.files.documents.pdf.scrambling import is_scrambled
from samecase.files.documents.pdf.spacing import lines_of
from samecase.files.documents.pdf.visibility import visibility_of

MAX_PAGES = 100
CACHED_FILES = 32
# PDFium crashes if two threads use it at once.
_ONE_AT_A_TIME = threading.Lock()
_WRAPPED_DATE_RANGE = re.compile(r"(?<=\d [-–])\n|(?<=\d[-–])\n")
_HIDDEN_ANNOTATION = 2


class _Page(NamedTuple):
    lines: list[list[Character]]
    rendering: Rendering


@lru_cache(maxsize=CACHED_FILES)
def read_pdf(data: bytes, path: Path) -> Layout:
    """An original, which is needed again for each of its variants."""
    layout = read_layout(data, path)
    if _has_filled_fields(data):
        raise Unfaithful(
            "it is a form, and what was typed into its fields is not part of its text. "
            "Print it to a new PDF"
        )
    return layout


def read_layout(data: bytes, path: Path) -> Layout:
    pages = _read_pages(data, path)
    characters: list[Character | None] = []
    visibility: list[Visibility] = []
    for page in pages:
        seen = visibility_of(page.lines, PagePictures(page.rendering))
        for line, line_visibility in zip(page.lines, seen, strict=True):
            if characters:
                characters.append(None)
                visibility.append(Visibility.SEEN)
            characters += line
            visibility += line_visibility
    text = "\n".join("".join(each.letter for each in line) for page in pages for line in page.lines)
    # A range of dates that is wrapped after its dash has to be found as one.
    text = _WRAPPED_DATE_RANGE.sub(" ", text)
    return Layout(text, characters, visibility, [page.rendering for page in pages])


def _read_pages(data: bytes, path: Path) -> list[_Page]:
    pages = []
    try:
        with _ONE_AT_A_TIME, pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"has over {MAX_PAGES} pages. Cut it.", place=path)
            for number in range(len(document)):
                with closing(document[number]) as page:
                    pages.append(_read_page(page, number))
    except pdfium.PdfiumError:
        raise InputError(
            "is a damaged PDF, or has a password. Save it again.", place=path
        ) from None
    return pages


def _read_page(page: Any, number: int) -> _Page:
    bounds = Box(*page.get_bbox())
    if min(bounds.width, bounds.height) < 1:
        raise Unfaithful(f"page {number + 1} has no area. Print it to a new PDF")
    objects = TextObjects.of(page)
    text = PageText(page, number, objects)
    if is_scrambled(list(text.samples.values())):
        raise Unfaithful(
            f"the text of page {number + 1} is scrambled: its fonts give other letters than they "
            "show. Export it again from the program that it was written in"
        )
    lines = lines_of(text.found, objects.blanks)
    full = render(page)
    objects.switch_off()
    return _Page(lines, Rendering.of(bounds, full, render(page)))


def _has_filled_fields(data: bytes) -> bool:
    try:
        with pikepdf.open(io.BytesIO(data)) as pdf:
            return any(_is_filled_field(each) for page in pdf.pages for each in annotations(page))
    except (pikepdf.PdfError, pikepdf.PasswordError):
        # PDFium has read the text, and it is more forgiving.
        return False


def annotations(page: pikepdf.Page) -> list[pikepdf.Object]:
    listed = page.obj.get("/Annots")
    if not isinstance(listed, pikepdf.Array):
        return []
    return [each for each in listed if isinstance(each, pikepdf.Dictionary)]


def _is_filled_field(annotation: pikepdf.Object) -> bool:
    if annotation.get("/Subtype") != "/Widget":
        return False
    if pikepdf.Annotation(annotation).flags & _HIDDEN_ANNOTATION:
        return False
    value = annotation.get("/V")
    parent = annotation.get("/Parent")
    if value is None and isinstance(parent, pikepdf.Dictionary):
        value = parent.get("/V")
    if isinstance(value, pikepdf.Name):
        return value != "/Off"
    if isinstance(value, pikepdf.String):
        return bool(str(value).strip())
    return isinstance(value, pikepdf.Stream) or (isinstance(value, pikepdf.Array) and bool(value))
