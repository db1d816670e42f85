"""Whether a group's gap varies from case to case more than chance makes it: a permutation test."""

from dataclasses import dataclass

import numpy as np

from samecase.stats.arrays import Codes, Floats, Mask, means, one_of_each, recode, sums
from samecase.stats.within import Sample, ratio_or_zero, residuals_of

MOST_PERMUTATIONS = 4_000
# After this many permutations as extreme as the data, the p value is plainly not small enough.
_ENOUGH_AS_EXTREME = 10
_FIRST_BATCH = 30
_FEWEST_USES_OF_A_NAME = 4
_MOST_VALUES_IN_A_BATCH = 1_000_000


@dataclass(frozen=True)
class Unevenness:
    which: int
    """The index of the set of groups whose gaps vary most."""
    p: float
    """It allows for the choice of that set."""


def unevenness(sample: Sample, members: Mask) -> Unevenness | None:
    """`members` has the shape (groups, sets). None if fewer than three blocks vary.

    The statistic is the variance of the blocks' z scores, in the set where it is largest. Whole
    names change groups, so that a name's quirks go with it. Without names, rows change groups
    within their block. Permuting stops early by the rule of Besag and Clifford (1991).
    """
    varies = sums(sample.blocks, residuals_of(sample.values, sample.blocks) ** 2) > 0
    if varies.sum() < 3:
        return None
    sample = sample.where(varies[sample.blocks])
    statistic = _Statistic(sample, members)
    (observed,) = statistic.of(sample.groups[None, :])
    largest = float(observed.max())

    random = np.random.default_rng(0)
    drawn = as_extreme = 0
    while drawn < MOST_PERMUTATIONS and as_extreme < _ENOUGH_AS_EXTREME:
        affordable = max(1, _MOST_VALUES_IN_A_BATCH // len(sample.values))
        batch = min(max(_FIRST_BATCH, drawn), affordable, MOST_PERMUTATIONS - drawn)
        permuted = statistic.of(_permuted_groups(sample, batch, random)).max(axis=1)
        as_extreme += int((permuted >= largest * (1 - 1e-9)).sum())
        drawn += batch
    return Unevenness(int(observed.argmax()), (1 + as_extreme) / (1 + drawn))


def _permuted_groups(sample: Sample, count: int, random: np.random.Generator) -> Codes:
    """Of the shape (count, rows)."""
    if sample.names is not None:
        names = recode(sample.groups, sample.names)
        group_of_name = np.tile(sample.groups[one_of_each(names)], (count, 1))
        return np.asarray(random.permuted(group_of_name, axis=1)[:, names])
    by_block = np.argsort(sample.blocks, kind="stable")
    shuffled = np.argsort(sample.blocks + random.random((count, len(by_block))), axis=1)
    groups = np.empty_like(shuffled)
    groups[:, by_block] = sample.groups[shuffled]
    return groups


def _without_quirks(sample: Sample, blocks: Codes) -> Floats:
    """Residuals, less the mean of each name that recurs often enough to have one."""
    residuals = residuals_of(sample.values, blocks)
    if sample.names is None:
        return residuals
    names = recode(sample.groups, sample.names)
    recurs = np.bincount(names) >= _FEWEST_USES_OF_A_NAME
    return residuals_of(residuals - (means(names, residuals) * recurs)[names], blocks)


class _Statistic:
    def __init__(self, sample: Sample, members: Mask) -> None:
        self._members = members.astype(np.float64)
        self._blocks = recode(sample.blocks)
        self._residuals = _without_quirks(sample, self._blocks)
        self._sizes = np.bincount(self._blocks)[:, None]
        self._variances = sums(self._blocks, self._residuals**2)[:, None] / (self._sizes - 1)

    def of(self, groups: Codes) -> Floats:
        """From (permutations, rows) to (permutations, sets)."""
        shape = (len(groups), len(self._sizes), len(self._members))
        first_block = np.arange(len(groups))[:, None] * len(self._sizes)
        cells = ((first_block + self._blocks) * len(self._members) + groups).ravel()
        weights = np.tile(self._residuals, len(groups))
        totals = np.bincount(cells, weights, np.prod(shape)).reshape(shape) @ self._members
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) @ self._members
        # Where a case has only some of the names, a permutation changes how many a group has there.
        variances = counts * (1 - counts / self._sizes) * self._variances
        z = ratio_or_zero(totals, np.sqrt(variances))
        blocks = np.maximum((variances > 0).sum(axis=1), 1)
        return np.asarray((z**2).sum(axis=1) / blocks - (z.sum(axis=1) / blocks) ** 2)
