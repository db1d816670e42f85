"""Compares an edited PDF with what it was made from, as pictures."""

from collections import Counter

import numpy as np

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.edits import NewText, PageEdits
from samecase.files.documents.pdf.geometry import Box, PositionIndex
from samecase.files.documents.pdf.layout import Character, Layout, Visibility
from samecase.files.documents.pdf.pictures import FAINTEST_EDGE, PagePictures, Picture, Pixels

_SMALLEST_CHANGE = 16
"""In levels of grey."""
_BODY_IN_EMS = 0.68
"""The height of a capital."""
_STRAY_PIXELS = 20
_SNAPPING = 0.6
"""In points. The renderer puts letters on whole pixels."""


def check_pictures(old: Layout, new: Layout, edits: list[PageEdits]) -> None:
    """Raises `Unfaithful` unless each page changed where its edits are, and nowhere else."""
    for number, page_edits in enumerate(edits):
        if not page_edits.zones and old.renderings[number] == new.renderings[number]:
            continue
        before, after = PagePictures(old.renderings[number]), PagePictures(new.renderings[number])
        _check_rest_is_unchanged(before.full, after.full, page_edits.zones, number)
        _check_room_was_free(before.full, page_edits.taken, number)
        _check_nothing_is_left_behind(before, after, page_edits.backgrounds, number)
        letters = PositionIndex(letter for line in new.lines[number] for letter in line.letters)
        for text in page_edits.new_texts():
            _check_new_text(text, after, letters)
        _check_nothing_is_covered(old, new, page_edits, number)


def _check_rest_is_unchanged(old: Picture, new: Picture, zones: list[Box], number: int) -> None:
    differs = np.abs(old.pixels - new.pixels) > _SMALLEST_CHANGE
    # The renderer puts letters on whole pixels, and spreads the rounding over their string. In a
    # string that an edit has cut in two, a letter that has not moved may be drawn two pixels aside.
    reach = np.ones(len(old.pixels), dtype=np.intp)
    for zone in zones:
        window = old.window(zone)
        differs[window] = False
        reach[window[0]] = 2
    for row, column in np.argwhere(differs).tolist():
        rows = slice(max(0, row - 1), row + 2)
        columns = slice(max(0, column - reach[row]), column + reach[row] + 1)
        appeared = _is_unlike(new.pixels[row, column], old.pixels[rows, columns])
        vanished = _is_unlike(old.pixels[row, column], new.pixels[rows, columns])
        if appeared or vanished:
            depth = row / len(old.pixels)
            raise Unfaithful(
                f"page {number + 1} changes away from the edit, {depth:.0%} of the way down"
            )


def _is_unlike(pixel: int, around: Pixels) -> bool:
    return not around.min() - _SMALLEST_CHANGE <= pixel <= around.max() + _SMALLEST_CHANGE


def _check_room_was_free(old: Picture, taken: list[Box], number: int) -> None:
    for strip in taken:
        if not old.page.encloses(strip):
            raise Unfaithful(f"the new text runs off page {number + 1}")
        if old.edges(strip):
            raise Unfaithful(f"the new text runs over its neighbour on page {number + 1}")
        old.claim(strip)


def _check_nothing_is_left_behind(
    old: PagePictures, new: PagePictures, backgrounds: list[Box], number: int
) -> None:
    """Bullets and rules that are part of a picture would stay where their text no longer is."""
    for box in backgrounds:
        stayed = old.backdrop.sharp_steps(box) & new.backdrop.sharp_steps(box)
        if stayed.sum() > _STRAY_PIXELS:
            raise Unfaithful(f"a picture behind the text of page {number + 1} cannot move with it")


def _check_new_text(text: NewText, page: PagePictures, letters: PositionIndex[Character]) -> None:
    if text.is_hidden:
        return
    written = text.lettering.text
    quoted = f'"{written.strip()[:30]}"'
    for place in text.places_of_ink():
        if not page.full.page.encloses(place):
            raise Unfaithful(f"{quoted} runs off the page")
        if page.ink.largest(place.padded(_SNAPPING, _SNAPPING)) <= FAINTEST_EDGE:
            raise Unfaithful(f"{quoted} would be cut off or covered")
    if page.backdrop.has_drawing(text.box):
        raise Unfaithful(f"{quoted} runs over a picture")
    if len(_letters_in_place_of(text, letters)) > len("".join(written.split())):
        raise Unfaithful(f"{quoted} runs over other text")


def _letters_in_place_of(text: NewText, letters: PositionIndex[Character]) -> list[Character]:
    """The text's own letters as they are read back, and any others that cross them."""
    written, advances = text.lettering.text, text.lettering.advances()
    size = text.lettering.size * text.up
    left, right = text.box.left - 0.01, text.box.right - 0.15 * size * text.across
    if written.startswith(" "):
        left += text.across * advances[0]
    if written.endswith(" "):
        right -= text.across * advances[-1]
    bottom, top = text.origin.y, text.origin.y + _BODY_IN_EMS * size
    # Anything larger is an ornament behind the text, such as a monogram.
    largest = 3 * size
    found = []
    for letter in letters.within(Box(left, bottom - largest, right, top)):
        style = letter.style
        reaches_up = letter.baseline + _BODY_IN_EMS * style.size > bottom
        if reaches_up and style.size < largest and not style.transparent:
            found.append(letter)
    return found


def _check_nothing_is_covered(old: Layout, new: Layout, edits: PageEdits, number: int) -> None:
    """Text that only moved must be as plain to see as it was."""
    before, after = _letters_by_visibility(old, number), _letters_by_visibility(new, number)
    hidden_on_purpose = sum(
        len(text.lettering.text) for text in edits.new_texts() if text.is_hidden
    )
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
