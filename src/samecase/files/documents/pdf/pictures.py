"""Pages as grey pictures: with their text, and without it."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samecase.files.documents.pdf.geometry import Box

Pixels = NDArray[np.int16]
"""Rows from the top of the page, with 0 for black and 255 for white."""

# Not a round number: text at whole points would lie on a pixel's edge, and jump on any rounding.
_PIXELS_PER_POINT = 1.53
_MOST_PIXELS = 3000
FAINTEST_EDGE = 8
"""The smallest step in grey between two pixels that is an edge, not part of a gradient."""
_SHARP_EDGE = 48
_SHARE_OF_EDGES_IN_A_DRAWING = 0.1


@dataclass(frozen=True)
class Picture:
    page: Box
    pixels: Pixels

    @property
    def scale(self) -> float:
        """Pixels per point, downwards."""
        return len(self.pixels) / self.page.height

    @property
    def _scale_across(self) -> float:
        return float(self.pixels.shape[1] / self.page.width)

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns that the box touches. They are empty off the page."""
        top = floor((self.page.top - box.top) * self.scale)
        bottom = ceil((self.page.top - box.bottom) * self.scale)
        left = floor((box.left - self.page.left) * self._scale_across)
        right = ceil((box.right - self.page.left) * self._scale_across)
        return slice(max(0, top), max(0, bottom)), slice(max(0, left), max(0, right))

    def crop(self, box: Box) -> Pixels:
        return self.pixels[self.window(box)]

    def largest(self, box: Box) -> int:
        """The largest value in the box, or 0 off the page."""
        return int(self.crop(box).max(initial=0))

    def edges(self, box: Box) -> list[float]:
        """From left to right, each x in the box at which something begins or ends."""
        steps = np.abs(np.diff(self.crop(box), axis=1)).max(axis=0, initial=0)
        columns = np.flatnonzero(steps > FAINTEST_EDGE) + self.window(box)[1].start + 1
        return [self.page.left + column / self._scale_across for column in columns.tolist()]

    def has_drawing(self, box: Box) -> bool:
        """Whether the box holds shapes as dense as letters. A border or an underline is none."""
        sharp = np.abs(np.diff(self.crop(box), axis=1)) > _SHARP_EDGE
        return bool(sharp.sum() > max(_SHARE_OF_EDGES_IN_A_DRAWING * sharp.size, 2 * len(sharp)))

    def sharp_steps(self, box: Box) -> NDArray[np.bool_]:
        """For each pixel of the box, whether the one below it is much lighter or darker."""
        return np.asarray(np.abs(np.diff(self.crop(box), axis=0)) > _SHARP_EDGE)

    def claim(self, box: Box) -> None:
        """Hatches the box, so that it has edges throughout and no longer counts as free."""
        area = self.crop(box)
        area[:, 0::2] = 0
        area[:, 1::2] = 255


@dataclass(frozen=True)
class Rendering:
    """A page's two pictures, compressed so that many files can stay in the cache."""

    page: Box
    rows: int
    full: bytes
    backdrop: bytes

    @classmethod
    def of(cls, page: Box, full: NDArray[np.uint8], backdrop: NDArray[np.uint8]) -> "Rendering":
        return cls(page, len(full), zlib.compress(full.data, 1), zlib.compress(backdrop.data, 1))


class PagePictures:
    """Fresh copies of a rendering's pictures, unpacked when first needed. They may be drawn on."""

    def __init__(self, rendering: Rendering) -> None:
        self._rendering = rendering

    @cached_property
    def full(self) -> Picture:
        return self._unpacked(self._rendering.full)

    @cached_property
    def backdrop(self) -> Picture:
        """The page without its text."""
        return self._unpacked(self._rendering.backdrop)

    @cached_property
    def ink(self) -> Picture:
        """How much the text changes each pixel."""
        return Picture(self._rendering.page, np.abs(self.full.pixels - self.backdrop.pixels))

    def _unpacked(self, packed: bytes) -> Picture:
        pixels = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(self._rendering.rows, -1)
        return Picture(self._rendering.page, pixels.astype(np.int16))


def render(page: Any) -> NDArray[np.uint8]:
    """A PDFium page in grey, in its own space even if viewers are told to turn it."""
    scale = min(_PIXELS_PER_POINT, _MOST_PIXELS / max(page.get_size()))
    rotation = -page.get_rotation() % 360
    bitmap = page.render(scale=scale, rotation=rotation, grayscale=True)
    pixels = np.array(bitmap.to_numpy(), order="C").reshape(bitmap.height, bitmap.width)
    # Left to the garbage collector, it would be freed outside the lock around PDFium.
    bitmap.close()
    return pixels
