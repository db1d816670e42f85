"""Compares an edited PDF with what it was made from, as pictures."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.edits import NewText, PageEdits
from samecase.files.documents.pdf.geometry import Box, PositionIndex
from samecase.files.documents.pdf.layout import Character, Layout, Visibility
from samecase.files.documents.pdf.pictures import FAINTEST_EDGE, PagePictures, Picture, Pixels

_SMALLEST_CHANGE = 16
"""In levels of grey."""
_ROUNDING = 24
Indexes = NDArray[np.intp]


def check_pictures(old: Layout, new: Layout, edits: list[PageEdits]) -> None:
    """Raises `Unfaithful` unless each page changed where its edits are, and nowhere else."""
    for number, page_edits in enumerate(edits):
        if not page_edits.zones and old.renderings[number] == new.renderings[number]:
            continue
        before, after = old.renderings[number].pictures(), new.renderings[number].pictures()
        _check_rest_is_unchanged(before.full, after.full, page_edits.zones, number)
        _check_room_was_free(before.full, page_edits.taken, number)
        letters = PositionIndex(letter for line in new.lines[number] for letter in line.letters)
        for text in page_edits.new_texts():
            _check_new_text(text, after, letters)
        _check_nothing_is_covered(old, new, page_edits, number)


def _check_rest_is_unchanged(old: Picture, new: Picture, zones: list[Box], number: int) -> None:
    differs = np.abs(old.pixels - new.pixels) > _SMALLEST_CHANGE
    for zone in zones:
        differs[old.window(zone)] = False
    rows, columns = np.nonzero(differs)
    changed = _is_new(old.pixels, new.pixels, rows, columns)
    changed |= _is_new(new.pixels, old.pixels, rows, columns)
    if changed.any():
        depth = rows[changed][0] / len(old.pixels)
        raise Unfaithful(f"page {number + 1} changes away from the edit, {depth:.0%} of the way down")


def _is_new(one: Pixels, other: Pixels, rows: Indexes, columns: Indexes) -> NDArray[np.bool_]:
    """Whether each pixel of the other picture is unlike all the nine around it in the one.

    Rounding can shift an untouched letter by a part of a pixel, which is no change.
    """
    padded = np.pad(one, 1, mode="edge")
    around = np.array([padded[rows + down, columns + right] for down, right in np.ndindex(3, 3)])
    value = other[rows, columns]
    is_darker = value < around.min(axis=0) - _ROUNDING
    is_lighter = value > around.max(axis=0) + _ROUNDING
    return np.asarray(is_darker | is_lighter)


def _check_room_was_free(old: Picture, taken: list[Box], number: int) -> None:
    for strip in taken:
        if not old.page.encloses(strip):
            raise Unfaithful(f"the new text runs off page {number + 1}")
        if old.edges(strip):
            raise Unfaithful(f"the new text runs over its neighbour on page {number + 1}")
        old.claim(strip)


def _check_new_text(text: NewText, page: PagePictures, letters: PositionIndex[Character]) -> None:
    if text.is_hidden:
        return
    written = text.lettering.text
    quoted = f'"{written.strip()[:30]}"'
    boxes = text.letter_boxes()
    for letter, box in zip(written, boxes, strict=True):
        if letter.isalnum() and not page.full.page.encloses(box):
            raise Unfaithful(f"{quoted} runs off the page")
        if letter.isalnum() and page.ink.largest(box) <= FAINTEST_EDGE:
            raise Unfaithful(f"{quoted} would be cut off or covered")
    last = boxes[max(0, len(written.rstrip()) - 1)]
    area = boxes[0]._replace(right=last.centre.x)
    if page.backdrop.has_drawing(area):
        raise Unfaithful(f"{quoted} runs over a picture")
    # The baselines of text that would cross this line's small letters.
    reach = 0.45 * area.height
    crossing = area._replace(bottom=text.origin.y - reach, top=text.origin.y + reach)
    found = [each for each in letters.within(crossing.padded(0.01, 0)) if not each.style.transparent]
    if len(found) > len("".join(written.split())):
        raise Unfaithful(f"{quoted} runs over other text")


def _check_nothing_is_covered(old: Layout, new: Layout, edits: PageEdits, number: int) -> None:
    """Text that only moved must be as plain to see as it was."""
    before, after = _letters_by_visibility(old, number), _letters_by_visibility(new, number)
    hidden_on_purpose = sum(len(text.lettering.text) for text in edits.new_texts() if text.is_hidden)
    obscured_before = before.total() - before[Visibility.SEEN]
    obscured_after = after.total() - after[Visibility.SEEN]
    if obscured_after > obscured_before + hidden_on_purpose:
        raise Unfaithful(f"text on page {number + 1} would be cut off or run over a picture")


def _letters_by_visibility(layout: Layout, number: int) -> Counter[Visibility]:
    counts: Counter[Visibility] = Counter()
    for line in layout.lines[number]:
        for offset in range(line.start, line.end):
            if layout.text[offset].isalnum():
                counts[layout.visibility[offset]] += 1
    return counts
