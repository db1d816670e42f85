"""Writes a variant of a PDF, and checks it by its text and its pictures.

Words are replaced first, and lines are added to the result, so each step has one kind of change.
The words of the name are set anew in every variant, the baseline too, so that the font never tells
variants apart.
"""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import pikepdf

from samecase.errors import Unfaithful
from samecase.files.documents import Rename, Revision
from samecase.files.documents.changes import (
    Insertion,
    changes,
    check_read_back,
    line_starts,
    spliced,
)
from samecase.files.documents.pdf.checking import check_pictures
from samecase.files.documents.pdf.drawing import Drawing
from samecase.files.documents.pdf.edits import PageEdits
from samecase.files.documents.pdf.inserting import Addition, Inserter
from samecase.files.documents.pdf.interpreting import drawings_of
from samecase.files.documents.pdf.layout import Layout, Visibility
from samecase.files.documents.pdf.metadata import rename_metadata
from samecase.files.documents.pdf.page import Page
from samecase.files.documents.pdf.reading import read_layout, read_pdf
from samecase.files.documents.pdf.replacing import Replacer
from samecase.files.documents.pdf.rewriting import rewrite
from samecase.files.documents.pdf.words import NOT_A_TEXT_LAYER, whole_words


@dataclass(frozen=True)
class _File:
    data: bytes
    layout: Layout

    @cached_property
    def drawings(self) -> list[Drawing]:
        drawings = drawings_of(self.data)
        if len(drawings) != len(self.layout.renderings):
            raise Unfaithful("its list of pages is damaged. Print it to a new PDF")
        return drawings

    def pages(self) -> Iterator[Page]:
        """One at a time, since a page holds its pictures."""
        for number, drawing in enumerate(self.drawings):
            yield Page(self.layout, number, drawing)


def revise_pdf(data: bytes, path: Path, revision: Revision) -> bytes:
    original = _File(data, read_pdf(data, path))
    text = original.layout.text
    if Visibility.SCANNED in original.layout.visibility:
        raise Unfaithful(NOT_A_TEXT_LAYER)
    splices, insertions = changes(text, revision.text)
    editable = [each is not None and each.letter != "\t" for each in original.layout.characters]
    cells = spliced(text, editable, splices)
    try:
        edits = _replacements(original, cells, revision)
        result = _written(original, edits, revision.rename, path)
        check_read_back("".join(cells), result.layout.text)
        check_pictures(original.layout, result.layout, edits)
        if insertions:
            additions = _additions(insertions, text, cells, result.layout)
            result = _with_added_lines(result, additions, revision, path)
    except (pikepdf.PdfError, pikepdf.PasswordError):
        raise Unfaithful("its structure is damaged. Print it to a new PDF") from None
    check_read_back(revision.text, result.layout.text)
    return result.data


def _replacements(file: _File, cells: list[str], revision: Revision) -> list[PageEdits]:
    layout = file.layout
    offsets = {offset for offset, cell in enumerate(cells) if cell != layout.text[offset]}
    for name in changes(layout.text, revision.other_name)[0]:
        offsets.update(range(name.start, name.end))
    chosen = whole_words(layout, offsets)
    return [Replacer(page, cells, chosen, revision.font).plan() for page in file.pages()]


def _additions(
    insertions: list[Insertion], old_text: str, cells: list[str], layout: Layout
) -> dict[int, list[Addition]]:
    """By page. Replacing may have emptied lines, so a place is known by the letters before it."""
    lines = [line for page in layout.lines for line in page]
    if not lines:
        raise Unfaithful("no text would be left to put the new lines beside")
    letters_before_line = [0, *accumulate(len(line.letters) for line in lines[:-1])]
    letters_before_cell = [0, *accumulate(len("".join(cell.split())) for cell in [*cells, ""])]
    starts = line_starts(old_text)
    additions = defaultdict(list)
    for insertion in insertions:
        letters = letters_before_cell[starts[insertion.after + 1]]
        line = lines[max(0, bisect_right(letters_before_line, letters - 1) - 1)]
        is_first = letters == 0
        is_last = letters == letters_before_cell[-1]
        addition = Addition(line, insertion.lines, is_first, is_last)
        additions[line.characters[0].page].append(addition)
    return additions


def _with_added_lines(
    file: _File, additions: dict[int, list[Addition]], revision: Revision, path: Path
) -> _File:
    edits = [
        Inserter(page, revision.disguise, revision.font).plan(additions.get(page.number, []))
        for page in file.pages()
    ]
    result = _written(file, edits, None, path)
    check_pictures(file.layout, result.layout, edits)
    if revision.disguise and _count_seen(result.layout) > _count_seen(file.layout):
        raise Unfaithful("the added line would be seen, as its place has a background")
    return result


def _count_seen(layout: Layout) -> int:
    pairs = zip(layout.text, layout.hidden(), strict=True)
    return sum(letter.isalnum() and not is_hidden for letter, is_hidden in pairs)


def _written(file: _File, edits: list[PageEdits], rename: Rename | None, path: Path) -> _File:
    """`rename` is None if the metadata has been renamed already."""
    saved = io.BytesIO()
    with pikepdf.open(io.BytesIO(file.data)) as pdf:
        if "/ID" in pdf.trailer:
            del pdf.trailer["/ID"]
        if rename:
            rename_metadata(pdf, rename)
        rewrite(pdf, file.drawings, edits, rename or str)
        pdf.save(saved, deterministic_id=True, fix_metadata_version=False)
    return _File(saved.getvalue(), read_layout(saved.getvalue(), path))
