"""Works out which words of a line are set anew, and in what font."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.drawing import Glyph
from samecase.files.documents.pdf.edits import Lettering
from samecase.files.documents.pdf.layout import Character, Layout, Line, Visibility
from samecase.files.documents.pdf.page import Page
from samecase.files.documents.pdf.typefaces import Typeface, typeface_for

_LEAST_TRACKING_IN_EMS = 0.03
_WIDEST_LETTER_IN_EMS = 2.5
NOT_A_TEXT_LAYER = "its text is an invisible layer over a picture or drawn letters, as in a scan"


@dataclass(frozen=True)
class Replacement:
    """What takes the place of a line's glyphs from `left` to `right`."""

    left: float
    right: float
    first: Character
    glyph: Glyph
    """The new text is drawn just before this one, which gives it its colour."""
    lettering: Lettering
    is_hidden: bool
    gap_before: bool
    gap_after: bool
    """Whether the space on that side is only a distance, with no glyph for it."""


def whole_words(layout: Layout, offsets: set[int]) -> set[int]:
    """Widens each offset to its word, so that no word is in two fonts and no ligature is cut."""
    chosen = set(offsets)
    for offset in offsets:
        for step in (-1, 1):
            at = offset
            while at + step not in chosen and _are_joined(layout, min(at, at + step)):
                at += step
                chosen.add(at)
    spaces = [at + 1 for at in chosen if at + 2 in chosen and _is_between_words(layout, at + 1)]
    return chosen.union(spaces)


def _is_between_words(layout: Layout, offset: int) -> bool:
    before, space, after = layout.characters[offset - 1 : offset + 2]
    if not before or not space or not after or space.letter != " ":
        return False
    is_narrow = space.right - space.left < 0.5 * space.style.size
    return is_narrow and before.style == after.style and (before.letter + after.letter).isalpha()


def _are_joined(layout: Layout, offset: int) -> bool:
    """Whether the character at this offset and the next must be set together."""
    if not 0 <= offset < len(layout.characters) - 1:
        return False
    one, other = layout.characters[offset], layout.characters[offset + 1]
    if not one or not other:
        return False
    if one.letter.isspace() or other.letter.isspace():
        return _is_within_label(layout, offset) or _is_within_label(layout, offset + 1)
    if one.position == other.position:
        return True
    # An icon or a bullet that touches the word stays what it is.
    are_plain = _is_plain(one.letter) and _is_plain(other.letter)
    return are_plain and one.style == other.style


def _is_within_label(layout: Layout, offset: int) -> bool:
    """PDFium gives all the characters of one /ActualText the same origin, spaces aside."""
    if layout.text[offset] != " ":
        return False
    before, after = layout.characters[offset - 1], layout.characters[offset + 1]
    return before is not None and after is not None and before.position == after.position


def _is_plain(letter: str) -> bool:
    if letter.isascii():
        return letter.isprintable()
    # Chinese and Japanese have no spaces, so a word would run to the end of the line.
    if unicodedata.east_asian_width(letter) in "WF":
        return False
    return letter.isalpha() or letter in "’–"


def replacements_in(
    part: Line, page: Page, cells: Sequence[str], chosen: set[int], own_font: bytes | None
) -> list[Replacement]:
    def key(offset: int) -> object:
        if offset in chosen:
            return part.characters[offset - part.start].style
        return None

    replacements = []
    for style, run in groupby(range(part.start, part.end), key):
        if style:
            offsets = list(run)
            replacement = _replacement(part, offsets, page, cells, own_font)
            if offsets[0] - 2 in chosen:
                # The word before fills that gap. PDFium drops two spaces that stand in one place.
                replacement = replace(replacement, gap_before=False)
            replacements.append(replacement)
    return replacements


def _replacement(
    part: Line, offsets: list[int], page: Page, cells: Sequence[str], own_font: bytes | None
) -> Replacement:
    start, end = offsets[0] - part.start, offsets[-1] + 1 - part.start
    old = part.characters[start:end]
    letters = [each for each in old if not each.letter.isspace()]
    visibility = {page.layout.visibility[offset] for offset in offsets}
    _check_replaceable(letters, visibility, page)
    lefts = [each.left for each in letters]
    rights = [page.end_of(each) for each in letters]
    if old[0].letter.isspace():
        lefts.append(page.end_of(part.characters[start - 1]))
    if old[-1].letter.isspace():
        rights.append(part.characters[end].left)
    # Where only a space is replaced, the text is drawn before the word that follows it.
    first = next(iter(letters), None) or part.characters[end]
    glyph = page.drawing.copies_of(page.glyph_of(first))[-1]
    text = "".join(cells[offset] for offset in offsets)
    font = _font_for(text, old, first, page, own_font)
    lettering = Lettering(text, first.style.size, _tracking(part, first, page), font)
    return Replacement(
        min(lefts),
        max(rights),
        first,
        glyph,
        lettering,
        is_hidden=Visibility.HIDDEN in visibility,
        gap_before=start > 0 and part.characters[start - 1].is_gap,
        gap_after=end < len(part.characters) and part.characters[end].is_gap,
    )


def _check_replaceable(letters: list[Character], visibility: set[Visibility], page: Page) -> None:
    if Visibility.HIDDEN_IN_DRAWING in visibility:
        raise Unfaithful(NOT_A_TEXT_LAYER)
    if Visibility.SEEN_OVER_DRAWING in visibility:
        word = "".join(each.letter for each in letters)[:30]
        raise Unfaithful(f'"{word}" stands over a picture, which may show the old text as well')
    for each in letters:
        if Visibility.HIDDEN in visibility and len(page.drawing.copies_of(page.glyph_of(each))) > 1:
            # A browser puts such a copy where it has drawn a blurred shadow as a picture.
            raise Unfaithful(NOT_A_TEXT_LAYER)
        if page.glyph_of(each).right - each.left > _WIDEST_LETTER_IN_EMS * each.style.size:
            raise Unfaithful("its font does not state its true size. Print it to a new PDF")


def _font_for(
    text: str, old: list[Character], first: Character, page: Page, own_font: bytes | None
) -> Typeface | dict[str, Glyph]:
    """Numbers stay in the document's font where it has the digits. Words never do.

    An embedded font has the letters of some names and not of others, and a change of font for the
    others alone would be a second difference between variants.
    """
    if not any(each.letter.isalpha() for each in old) and not first.style.outlined:
        figures = page.figures[first.style.font]
        if all(letter in figures for letter in text):
            return figures
    font_name = page.glyph_of(first).show.state.font.name
    if first.style.outlined:
        font_name += "-Bold"
    return typeface_for(text + " ", font_name, own_font)


def _tracking(part: Line, like: Character, page: Page) -> float:
    """The letter spacing of the text in this style, measured on its first few letters."""
    gaps = []
    for one, other in pairwise(part.characters):
        if one.style == other.style == like.style and (one.letter + other.letter).isalnum():
            gaps.append(other.left - page.end_of(one))
        if len(gaps) == 12:
            break
    if not gaps or median(gaps) < _LEAST_TRACKING_IN_EMS * like.style.size:
        return 0
    return median(gaps)
