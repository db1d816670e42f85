"""Tests for a difference beyond a limit, which stay valid however often they are looked at.

They are e-detectors of the Shiryaev-Roberts kind (Shin, Ramdas and Rinaldo 2024, "E-detectors").
Day t has a difference d_t with variance v_t. For an excess x beyond the limit, the day's e-value is
the normal likelihood ratio of a mean of limit + x to a mean of limit:

    log e_t = (x * (d_t - limit) - x**2 / 2) / v_t

Any day s may be the one on which the change began, so the detector adds up the products from each:

    R_t = sum over s <= t of e_s * ... * e_t,    averaged over a few sizes x

While the true difference is within the limit, no e-value has a mean above 1. By Ville's inequality,
R_t then reaches YEAR_DAYS / alpha within a year with a chance of at most alpha.
"""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from samecase.stats.arrays import Floats

YEAR_DAYS = 365

# The chance of a false stop in a year is 5%, which is shared out like this.
PARITY_ALPHA = 0.02
EQUALISED_ODDS_ALPHA = 0.01
SCORE_DRIFT_ALPHA = 0.01
CANARY_ALPHA = 0.01

_EXCESSES = np.array([0.025, 0.06, 0.15])
"""The sizes x. A mixture finds a large change soon and a small one in the end."""
_SMALLEST_SPREAD = 0.05
"""Keeps a reference of nearly equal scores from making every later wobble look like evidence."""


class DailyCounts(NamedTuple):
    """One group's candidates by day. Both arrays have the shape (days,)."""

    advanced: Floats
    people: Floats


class GroupPair(NamedTuple):
    """The group with the higher rate of advancing, and the one with the lower."""

    higher: str
    lower: str


def breaching_pair(
    groups: Mapping[str, DailyCounts], limit: float, alpha: float
) -> GroupPair | None:
    """The first pair of groups whose rates lie further apart than the limit, if there is one."""
    pairs = list(itertools.permutations(groups, 2))
    for higher, lower in pairs:
        log_evidence = _log_evidence_of_gap(groups[higher], groups[lower], limit)
        if _is_breach(log_evidence, alpha / len(pairs)):
            return GroupPair(higher, lower)
    return None


def has_drifted(
    reference: Floats, totals: Floats, people: Floats, limit: float, alpha: float
) -> bool:
    """Whether the daily mean scores have moved further than the limit from the reference's mean.

    Scores are shares of their range. `reference` holds single scores, shape (candidates,). `totals`
    and `people` hold the sum and the number of each day's scores, shape (days,).
    """
    spread = max(float(reference.std(ddof=1)), _SMALLEST_SPREAD)
    # The reference's own mean is uncertain too, so three of its standard errors are added.
    allowed = limit + 3 * spread / math.sqrt(len(reference))
    with np.errstate(divide="ignore", invalid="ignore"):
        shifts = np.nan_to_num(totals / people - reference.mean())
        variances = spread**2 / people
    has_risen = _is_breach(_log_evidence(shifts, variances, allowed), alpha / 2)
    has_fallen = _is_breach(_log_evidence(-shifts, variances, allowed), alpha / 2)
    return has_risen or has_fallen


def _log_evidence_of_gap(higher: DailyCounts, lower: DailyCounts, limit: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        gaps = np.nan_to_num(higher.advanced / higher.people - lower.advanced / lower.people)
        # A quarter bounds the variance of a yes or no, whatever the rate (Hoeffding).
        variances = (1 / higher.people + 1 / lower.people) / 4
        return _log_evidence(gaps, variances, limit)


def _log_evidence(differences: Floats, variances: Floats, limit: float) -> float:
    """The log of the largest R_t so far. Both arrays have the shape (days,).

    A day without data has an infinite variance, so that its e-value is 1.
    """
    if len(differences) == 0:
        return -math.inf
    excess = _EXCESSES[:, None]
    # The next four arrays have the shape (excesses, days).
    log_e_values = (excess * (differences - limit) - excess**2 / 2) / variances
    log_products = np.cumsum(log_e_values, axis=1)
    # The product from day s to day t is the product up to t, divided by that up to s - 1.
    log_products_before = np.pad(log_products[:, :-1], ((0, 0), (1, 0)))
    log_sums = log_products + np.logaddexp.accumulate(-log_products_before, axis=1)
    log_mixture = np.logaddexp.reduce(log_sums, axis=0) - math.log(len(_EXCESSES))
    return float(log_mixture.max())


def _is_breach(log_evidence: float, alpha: float) -> bool:
    return log_evidence >= math.log(YEAR_DAYS / alpha)
