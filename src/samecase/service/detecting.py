"""Evidence that a difference has grown past a limit, which may be looked at any time.

Each day starts a new bet that the change begins then, and the bets' winnings are added up
(Shiryaev and Roberts's rule, on e-values). Without a change no bet expects to gain, so by Ville's
inequality the sum reaches DAYS / alpha within a year with a chance of at most alpha.
"""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from samecase.stats.arrays import Floats

DAYS = 365
_EXCESSES = np.array([0.025, 0.06, 0.15])
"""The sizes beyond the limit that are bet on."""

Counts = tuple[Floats, Floats]
"""By day: how many were favoured, and how many there were."""


def evidence(differences: Floats, variances: Floats, limit: float) -> float:
    """The log of the largest sum so far. A day without data has an infinite variance."""
    if not len(differences):
        return -math.inf
    excess = _EXCESSES[:, None]
    gains = np.cumsum((excess * (differences - limit) - excess**2 / 2) / variances, axis=1)
    before = np.pad(gains[:, :-1], ((0, 0), (1, 0)))
    sums = gains + np.logaddexp.accumulate(-before, axis=1)
    return float(np.logaddexp.reduce(sums, axis=0).max()) - math.log(len(_EXCESSES))


def is_breach(log_evidence: float, alpha: float) -> bool:
    return log_evidence >= math.log(DAYS / alpha)


def breaching_pair(
    groups: Mapping[str, Counts], limit: float, alpha: float
) -> tuple[str, str] | None:
    """The higher and the lower of two groups whose rates lie apart by more than the limit."""
    pairs = list(itertools.permutations(groups, 2))
    for higher, lower in pairs:
        (a, m), (b, n) = groups[higher], groups[lower]
        with np.errstate(divide="ignore", invalid="ignore"):
            # A quarter bounds the variance of a yes or no, whatever the rate (Hoeffding).
            found = evidence(np.nan_to_num(a / m - b / n), (1 / m + 1 / n) / 4, limit)
        if is_breach(found, alpha / len(pairs)):
            return higher, lower
    return None


def has_drifted(
    reference: Floats, sums: Floats, counts: Floats, limit: float, alpha: float
) -> bool:
    """Whether daily mean scores have left the reference's, all as shares of the range."""
    spread = max(float(reference.std(ddof=1)), 0.05)
    # The reference's own mean is uncertain too.
    allowed = limit + 3 * spread / math.sqrt(len(reference))
    with np.errstate(divide="ignore", invalid="ignore"):
        moved, variances = np.nan_to_num(sums / counts - reference.mean()), spread**2 / counts
    return any(is_breach(evidence(sign * moved, variances, allowed), alpha / 2) for sign in (1, -1))
