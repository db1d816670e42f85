"""Finds the part of a page that has to move down when a line is added."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.layout import Line
from samecase.files.documents.pdf.page import Page
from samecase.files.documents.pdf.pictures import FAINTEST_EDGE


@dataclass
class _Block:
    """Phrases with no gutter between them."""

    left: float
    right: float
    start: int
    """The offsets of its first and last text."""
    end: int


def column_of(line: Line, page: Page) -> Box:
    """The line's column, out to the middle of its gutters, over the page's whole height.

    Dates at the side of their jobs are read in turn with them, and so belong to the same column.
    A sidebar is read before or after, and does not.
    """
    blocks = _blocks([each for each in page.phrases if each.box.bottom < line.box.top])

    # The stretch of the text that the blocks directly below the line cover.
    start, end = line.start, line.end
    for block in blocks:
        if block.left < line.box.right and block.right > line.box.left:
            start = min(start, block.start)
            end = max(end, block.end)

    # The column takes in every block that is read within that stretch.
    left, right = line.box.left, line.box.right
    for block in blocks:
        if block.start < end and block.end > start:
            left = min(left, block.left)
            right = max(right, block.right)

    gutters_left = [(each.right + left) / 2 for each in blocks if each.right < left]
    gutters_right = [(each.left + right) / 2 for each in blocks if each.left > right]
    return page.box._replace(
        left=max(gutters_left, default=page.box.left),
        right=min(gutters_right, default=page.box.right),
    )


def _blocks(phrases: list[Line]) -> list[_Block]:
    blocks: list[_Block] = []
    for phrase in sorted(phrases, key=lambda each: each.box.left):
        if blocks and phrase.box.left <= blocks[-1].right:
            block = blocks[-1]
            block.right = max(block.right, phrase.box.right)
            block.start, block.end = min(block.start, phrase.start), max(block.end, phrase.end)
        else:
            blocks.append(_Block(phrase.box.left, phrase.box.right, phrase.start, phrase.end))
    return blocks


def empty_bands(column: Box, page: Page) -> list[Box]:
    """From the top down, the stretches of the column in which nothing begins or ends."""
    picture = page.pictures.full
    steps = np.abs(np.diff(picture.crop(column), axis=0)).max(axis=1, initial=0)
    rows = [-1, *np.flatnonzero(steps > FAINTEST_EDGE).tolist(), len(steps)]
    bands = []
    for above, below in pairwise(rows):
        if below - above > 2:
            top = page.box.top - (above + 1) / picture.scale
            bands.append(column._replace(bottom=page.box.top - below / picture.scale, top=top))
    return bands


def floor_below(cut: float, bands: list[Box], distance: float, leading: float) -> float | None:
    """The height of the first gap that can lose this much and still look like a gap."""
    # On a full page, a gap that is left tight is better than no edit.
    for to_spare in (1.5 * leading, 0.5 * leading):
        for band in bands:
            top = min(band.top, cut)
            if top - band.bottom >= distance + to_spare:
                return top - distance - to_spare / 2
    return None
