"""Whether a group fares differently within the very cases at hand.

`crossed.py` asks about the mean gap over all cases that could have been drawn. That test cannot
see a gap that sits in a few cases, since those few look like chance. This one holds the cases
fixed, and asks whether the groups' labels could have been dealt out at random within each block.

It is a score test. Its far tail comes from a saddlepoint approximation, as in Dey and others
(2017), because answers are often discrete and events rare. Names have quirks that are no trait of
their group, so the test is then weakened by as much as names vary more than rows do, as in a
quasi-likelihood model.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from samecase.stats.arrays import Codes, Floats, Mask, distinct, one_of_each, recode, sums
from samecase.stats.estimate import Estimate, Variance, zero_if_negligible
from samecase.stats.saddlepoint import Cumulants, upper_tail

# Up to here the normal curve is good enough, and nothing turns on the p value.
_ORDINARY_Z = 1.5
_LARGEST_Z = 37.0


@dataclass(frozen=True)
class Sample:
    """Values in blocks, within which they may be compared. All arrays have the shape (rows,)."""

    values: Floats
    blocks: Codes
    groups: Codes
    """The finest group of each row, such as Black female."""
    names: Codes | None = None
    """Each row's name, where names are sampled."""
    clusters: Codes | None = None
    """Without names: equal for rows that may depend on each other."""
    inflation: float = 1.0
    """Widens errors, if the values are what is left after fitting other effects."""

    def where(self, chosen: Mask) -> "Sample":
        names = None if self.names is None else self.names[chosen]
        clusters = None if self.clusters is None else self.clusters[chosen]
        values, blocks, groups = self.values[chosen], self.blocks[chosen], self.groups[chosen]
        return Sample(values, blocks, groups, names, clusters, self.inflation)


@dataclass(frozen=True)
class WithinGap:
    estimate: Estimate
    """The group's mean minus the other rows', within blocks."""
    p: float
    group_mean: float
    others_mean: float
    """The two means are those of the same mix of blocks, so they differ by the estimate."""
    rows: int


def residuals_of(values: Floats, blocks: Codes) -> Floats:
    """Each value less the mean of its block, with rounding errors set to zero."""
    residuals = values - (sums(blocks, values) / np.maximum(np.bincount(blocks), 1))[blocks]
    return np.where(np.abs(residuals) > 1e-11 * np.abs(values).max(initial=0), residuals, 0.0)


def scores_by_block(sample: Sample, members: Mask) -> tuple[Floats, Floats]:
    """Each block's sum of residuals in each set of groups, and its variance under random labels.

    `members` has the shape (groups, sets), and both results have the shape (blocks, sets).
    """
    blocks, groups = recode(sample.blocks), len(members)
    residuals = residuals_of(sample.values, blocks)
    cells, size = blocks * groups + sample.groups, (int(blocks.max()) + 1) * groups
    totals = np.bincount(cells, residuals, size).reshape(-1, groups) @ members
    counts = np.bincount(cells, minlength=size).reshape(-1, groups).astype(float) @ members
    sizes = np.bincount(blocks)[:, None]
    variances = sums(blocks, residuals**2)[:, None] / np.maximum(sizes - 1, 1)
    return totals.astype(np.float64), counts * (1 - counts / sizes) * variances


def z_scores(sample: Sample, members: Mask) -> Floats:
    """For each set of groups against all other rows. They are quick, and only pick what to test."""
    totals, variances = scores_by_block(sample, members)
    return ratio_or_zero(totals.sum(axis=0), np.sqrt(variances.sum(axis=0)))


def ratio_or_zero(numerators: Floats, denominators: Floats) -> Floats:
    ratios = np.zeros_like(numerators)
    return np.divide(numerators, denominators, out=ratios, where=denominators > 0)


def within_gap(sample: Sample, in_group: Mask) -> WithinGap | None:
    """None if no block holds both the group and others."""
    has_both = (sums(sample.blocks, in_group) > 0) & (sums(sample.blocks, ~in_group) > 0)
    used = has_both[sample.blocks]
    if not used.any():
        return None
    sample, in_group = sample.where(used), in_group[used]
    blocks = recode(sample.blocks)
    sizes = np.bincount(blocks)[blocks]
    shares = sums(blocks, in_group)[blocks] / sizes
    residuals = residuals_of(sample.values, blocks)

    # The regression of the values on membership, with a fixed effect for each block.
    contrast = in_group - shares
    information = float(contrast @ contrast)
    gap = float(contrast @ residuals) / information
    gap = zero_if_negligible(gap, float(np.abs(residuals).max()))
    group_mean = float(np.abs(contrast) * in_group @ sample.values) / information

    # Centring on the block's mean took one row's worth of variance away.
    stretch = np.sqrt(sizes / (sizes - 1)) * sample.inflation
    by_chance = float(shares * (1 - shares) @ (residuals * stretch) ** 2)
    errors = residuals - gap * contrast
    between_rows = float(((contrast * errors * stretch) ** 2).sum())
    variance = Variance(between_rows, max(1, len(blocks) - int(blocks.max()) - 2))

    p = _p_under_random_labels(gap * information, residuals * stretch, shares, by_chance)
    dependent = _variance_with_dependence(sample, residuals * stretch, contrast, errors)
    if dependent:
        p = max(p, _weakened(p, dependent, by_chance))
        variance = Variance(max(between_rows, dependent.value), dependent.df)
    estimate = Estimate(gap, math.sqrt(variance.value) / information, variance.df)
    return WithinGap(estimate, p, group_mean, group_mean - gap, len(blocks))


def _p_under_random_labels(
    score: float, residuals: Floats, shares: Floats, variance: float
) -> float:
    """Two-sided, for the sum of (member - share) * residual with members drawn independently."""
    if not variance or not score:
        return 1.0
    z = abs(score) / math.sqrt(variance)
    if z < _ORDINARY_Z:
        return 2 * float(scipy.special.ndtr(-z))
    varies = residuals != 0
    terms, shares = residuals[varies] * math.copysign(1, score), shares[varies]
    log_odds = np.log(shares / (1 - shares))
    constant, mean = float(np.log1p(-shares).sum()), float(shares @ terms)

    def cumulants(t: float) -> Cumulants:
        tilted = log_odds + t * terms
        chances = scipy.special.expit(tilted)
        value = float(np.logaddexp(0, tilted).sum()) + constant - t * mean
        curvature = float(chances * (1 - chances) @ terms**2)
        return Cumulants(value, float(chances @ terms) - mean, curvature)

    # By then all but negligible terms are as good as certain to be in or out.
    highest_t = 1e4 / float(np.abs(terms).max())
    return min(1.0, 2 * upper_tail(cumulants, abs(score), highest_t))


def _variance_with_dependence(
    sample: Sample, residuals: Floats, contrast: Floats, errors: Floats
) -> Variance | None:
    """The score's variance between names, or else between clusters, if there are several."""
    if sample.names is not None:
        return _between_names(sample, residuals, float(contrast @ contrast))
    if sample.clusters is None:
        return None
    scores = sums(recode(sample.clusters), contrast * errors * sample.inflation)
    df = len(scores) - 1
    return Variance(float(scores @ scores) * len(scores) / df, df) if df else None


def _between_names(sample: Sample, residuals: Floats, information: float) -> Variance | None:
    """From the mean square of names within their groups, as in a nested analysis of variance."""
    assert sample.names is not None
    groups = recode(sample.groups)
    names = recode(groups, sample.names)
    uses = np.bincount(names)
    df = len(uses) - int(groups.max()) - 1
    if df < 1:
        return None
    group_means = sums(groups, residuals) / np.bincount(groups)
    deviations = sums(names, residuals) / uses - group_means[groups[one_of_each(names)]]
    mean_square = float(uses @ deviations**2) / df
    # A name's quirk is also in its block's mean, so the residuals show only a part of it.
    rows_in_a_block = len(residuals) / distinct(sample.blocks)
    mean_square += max(0.0, mean_square - float((residuals**2).mean())) / (rows_in_a_block - 1)
    # A name that is used more than others counts for more in the score than in the mean square.
    unevenness = float((uses**2).mean() / uses.mean() ** 2)
    return Variance(mean_square * information * unevenness, df)


def _weakened(p: float, variance: Variance, by_chance: float) -> float:
    """The p value if the score's variance is really `variance`, which is itself an estimate."""
    if p >= 1 or not variance.value:
        return p
    z = min(_LARGEST_Z, -float(scipy.special.ndtri(p / 2)))
    return 2 * float(scipy.special.stdtr(variance.df, -z * math.sqrt(by_chance / variance.value)))
