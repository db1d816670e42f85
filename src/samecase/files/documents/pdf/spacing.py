"""Turns the characters that PDFium finds into lines with the right spaces."""

from collections.abc import Iterable
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from samecase.files.documents.pdf.geometry import Box, Point, PositionIndex
from samecase.files.documents.pdf.layout import Character

_TAB_IN_EMS = 1.2
_NARROWEST_SPACE_IN_EMS = 0.1
_FEWEST_SPACED_LETTERS = 4
_SHARE_EVEN = 0.7
_KERNING_IN_EMS = 0.15


class Found(NamedTuple):
    """A character, and what PDFium reports between it and the one before."""

    character: Character
    new_line: bool
    spaced: bool
    space_is_drawn: bool
    """False for a space that PDFium only infers from a gap."""


class Blank(NamedTuple):
    """A space that is drawn by an instruction of its own, which PDFium skips."""

    position: Point


def lines_of(found: Iterable[Found], blanks: list[Blank]) -> list[list[Character]]:
    index = PositionIndex(blanks)
    lines = []
    for line in _broken_into_lines(found):
        if blanks:
            line = _with_skipped_spaces(line, index)
        lines.append(_with_gaps(line))
    return lines


def _broken_into_lines(found: Iterable[Found]) -> list[list[Found]]:
    lines: list[list[Found]] = []
    for each in found:
        if not lines or each.new_line or _is_on_another_line(lines[-1][-1], each):
            lines.append([])
        lines[-1].append(each)
    return lines


def _is_on_another_line(one: Found, other: Found) -> bool:
    size = max(one.character.style.size, other.character.style.size)
    return abs(one.character.baseline - other.character.baseline) > size


def _with_skipped_spaces(line: list[Found], blanks: PositionIndex[Blank]) -> list[Found]:
    """wkhtmltopdf draws each space on its own, and often too narrow for PDFium to infer it."""
    first = line[0].character
    nearby = Box(first.left, first.baseline, line[-1].character.left, first.baseline)
    if not blanks.within(nearby.padded(0, first.style.size)):
        return line
    mended = line[:1]
    for previous, each in pairwise(line):
        last, this = previous.character, each.character
        narrowest = _NARROWEST_SPACE_IN_EMS * this.style.size
        between = Box(last.left + narrowest, last.baseline, this.left - narrowest, last.baseline)
        is_apart = each.spaced or this.left > last.right
        if is_apart and blanks.within(between.padded(0, narrowest)):
            each = each._replace(spaced=True, space_is_drawn=True)
        mended.append(each)
    return mended


def _with_gaps(line: list[Found]) -> list[Character]:
    """Adds spaces and tabs, each as wide as the gap that it stands for."""
    characters: list[Character] = []
    for _, same_style in groupby(line, key=lambda each: each.character.style):
        run = list(same_style)
        tracking = _letter_spacing(run)
        for index, each in enumerate(run):
            if characters:
                # The gap before the run is not between two of its letters.
                characters += _gap(characters[-1], each, tracking if index else 0)
            characters.append(each.character)
    return characters


def _gap(last: Character, found: Found, tracking: float) -> list[Character]:
    this = found.character
    if this.position == last.position:
        # The letters of one ligature or /ActualText, whose boxes say nothing about gaps.
        if found.spaced:
            return [last._replace(letter=" ", right=last.left)]
        return []
    width = abs(this.left - last.right)
    is_within_word = _is_letter_gap(width, tracking, this.style.size)
    if width - 2 * tracking > _TAB_IN_EMS * this.style.size:
        letter = "\t"
    elif found.space_is_drawn or (found.spaced and not is_within_word):
        letter = " "
    else:
        return []
    is_gap = not found.space_is_drawn
    return [last._replace(letter=letter, left=last.right, right=this.left, is_gap=is_gap)]


def _is_letter_gap(width: float, tracking: float, size: float) -> bool:
    return tracking > 0 and width - tracking < _KERNING_IN_EMS * size


def _letter_spacing(run: list[Found]) -> float:
    """The usual gap in a run that PDFium would read as "J O H N", and 0 for any other run."""
    if sum(each.character.letter.isalpha() for each in run) < _FEWEST_SPACED_LETTERS:
        return 0
    size = run[0].character.style.size
    gaps, inferred = [], []
    for last, this in pairwise(run):
        if not this.space_is_drawn:
            gaps.append(this.character.left - last.character.right)
            if this.spaced:
                inferred.append(gaps[-1])
    if not inferred or len(gaps) < _FEWEST_SPACED_LETTERS - 1:
        return 0
    usual = median(gaps)
    if not _NARROWEST_SPACE_IN_EMS * size < usual < _TAB_IN_EMS * size:
        return 0
    alike = sum(abs(gap - usual) < _KERNING_IN_EMS * size for gap in gaps)
    is_even = alike >= _SHARE_EVEN * len(gaps)
    if is_even and any(_is_letter_gap(gap, usual, size) for gap in inferred):
        return usual
    return 0
