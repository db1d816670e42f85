"""Notices a PDF whose text is not what its pages show.

A PDF has a table from each drawn shape to its letter, and that table can be missing or false. The
test needs no dictionary, so it works for any language in Latin letters: in every typeface "m" is
wide, "l" is tall and "p" hangs below the line, and in scrambled text they are not.
"""

import string
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.typefaces import bundled_typeface

_FEWEST_LETTERS = 12
_LEAST_CORRELATION = 0.6
_SMALLEST_SHARE = 1 / 3
"""Of a page's characters. Less than this may be icons, which are often filed under letters."""
_UNEVEN_IN_EMS = 0.06
_MEANINGLESS_CATEGORIES = ("Cc", "Co", "Cn")
"""Unicode's control, private-use and unassigned characters."""


@dataclass
class FontSample:
    """What one font draws on one page."""

    counts: Counter[str] = field(default_factory=Counter)
    shapes: dict[str, Box] = field(default_factory=dict)
    """The outline's bounds for each ASCII letter, in ems from its origin."""


def is_scrambled(samples: list[FontSample]) -> bool:
    total = sum(sample.counts.total() for sample in samples)
    letters = sum(_count_letters(sample) for sample in samples)
    meaningless = sum(_count_meaningless(sample) for sample in samples)
    if meaningless > max(letters, 4 * _FEWEST_LETTERS):
        return True
    for sample in samples:
        if sample.counts.total() < _SMALLEST_SHARE * total:
            continue
        for alphabet in (string.ascii_lowercase, string.ascii_uppercase):
            if _has_wrong_shapes(sample, alphabet):
                return True
    return False


def _count_letters(sample: FontSample) -> int:
    return sum(count for letter, count in sample.counts.items() if letter.isalpha())


def _count_meaningless(sample: FontSample) -> int:
    meaningless = []
    for letter, count in sample.counts.items():
        if letter == "\ufffd" or unicodedata.category(letter) in _MEANINGLESS_CATEGORIES:
            meaningless.append(count)
    # A row of dots for a skill is one icon many times over, where text has many different signs.
    if len(meaningless) < _FEWEST_LETTERS:
        return 0
    return sum(meaningless)


def _has_wrong_shapes(sample: FontSample, alphabet: str) -> bool:
    letters = [letter for letter in alphabet if letter in sample.shapes]
    if len(letters) < _FEWEST_LETTERS:
        return False
    drawn = [sample.shapes[letter] for letter in letters]
    if np.std([shape.top for shape in drawn]) < _UNEVEN_IN_EMS:
        # Capitals and small capitals are too much alike to judge.
        return False
    typeface = bundled_typeface("Helvetica")
    usual = [typeface.shape(letter.lower()) for letter in letters]
    of_widths = _correlation([each.width for each in drawn], [each.width for each in usual])
    of_heights = _correlation([each.top for each in drawn], [each.top for each in usual])
    return max(of_widths, of_heights) < _LEAST_CORRELATION


def _correlation(one: list[float], other: list[float]) -> float:
    if not np.std(one) or not np.std(other):
        return 0
    return float(np.corrcoef(one, other)[0, 1])
