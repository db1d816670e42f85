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
_SHARE_OF_SPACED_LETTERS = 0.7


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
    width = abs(this.left - last.right)
    gap = last._replace(left=last.right, right=this.left)
    if width - 2 * tracking > _TAB_IN_EMS * this.style.size:
        return [gap._replace(letter="\t")]
    is_within_word = tracking > 0 and width < tracking + 0.15 * this.style.size
    if found.space_is_drawn or (found.spaced and not is_within_word):
        return [gap._replace(letter=" ")]
    return []


def _letter_spacing(run: list[Found]) -> float:
    """The usual gap in a run that PDFium would read as "J O H N", and 0 for any other run."""
    letters = sum(each.character.letter.isalpha() for each in run)
    if letters < _FEWEST_SPACED_LETTERS:
        return 0
    pairs = [pair for pair in pairwise(run) if not pair[1].space_is_drawn]
    gaps = [this.character.left - last.character.right for last, this in pairs if this.spaced]
    if len(gaps) < max(2, _SHARE_OF_SPACED_LETTERS * len(pairs)):
        return 0
    usual = median(gaps)
    if usual > _TAB_IN_EMS * run[0].character.style.size:
        return 0
    return max(0, usual)
