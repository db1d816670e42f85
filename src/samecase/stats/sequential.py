"""Boundaries for a test that is repeated as its data grow (Lan and DeMets 1983).

Successive looks share most of their data, so their statistics are correlated, and each look can use
a higher level than its own part of the error rate. Under the null hypothesis the score moves like
a Brownian motion in the information. The distribution of the paths that have not yet crossed is
carried from look to look on a grid (Armitage, McPherson and Rowe 1969).
"""

import math

import numpy as np
import scipy

from samecase.stats.arrays import Floats

_CELLS = 160
_FAR_Z = 7.0
_BISECTIONS = 22


class Boundary:
    """One test's levels, worked out a look at a time."""

    def __init__(self, alpha: float, *, two_sided: bool) -> None:
        self._alpha, self._two_sided = alpha, two_sided
        self._information = 0.0
        # The paths that are still going on: their scores, and the chance of each.
        self._scores: Floats = np.zeros(1)
        self._chances: Floats = np.ones(1)

    def next_level(self, growth: float, share: float) -> float:
        """The p value under which this look rejects.

        `growth` is this look's information over the last one's, and is ignored at the first.
        `share` is the part of the error rate that may be spent up to and including this look.
        """
        is_first = not self._information
        information = 1.0 if is_first else self._information * growth
        step, scale = math.sqrt(information - self._information), math.sqrt(information)
        allowed = self._alpha * share - (1 - float(self._chances.sum()))

        low, high = 0.0, _FAR_Z
        for _ in range(_BISECTIONS):
            z = (low + high) / 2
            if self._chance_of_crossing(z * scale, step) > allowed:
                low = z
            else:
                high = z

        lowest = -high if self._two_sided else -_FAR_Z
        edges = np.linspace(lowest, high, _CELLS + 1) * scale
        below = scipy.special.ndtr((edges[:, None] - self._scores) / step) @ self._chances
        self._scores, self._chances = (edges[1:] + edges[:-1]) / 2, np.diff(below)
        self._information = information
        if is_first:
            return self._alpha * share
        return float(scipy.special.ndtr(-high)) * (2 if self._two_sided else 1)

    def _chance_of_crossing(self, bound: float, step: float) -> float:
        tails = scipy.special.ndtr((self._scores - bound) / step)
        if self._two_sided:
            tails = tails + scipy.special.ndtr((-bound - self._scores) / step)
        return float(tails @ self._chances)
