"""The gap between two groups when cases and names are both samples.

Rows are compared inside blocks (one case under one set of circumstances), and the blocks'
differences are averaged with the weights n1 * n0 / (n1 + n0). That is the coefficient of a
regression with a fixed effect for each block.

Its variance is that of the differences between clusters (cases), plus the covariance between
clusters that share a draw (a name), found from products of their residuals. In a balanced design
the sum is the denominator of the quasi-F test (Clark 1973), and the degrees of freedom are
Satterthwaite's. No step needs balance, equal variances or normal answers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samecase.stats.arrays import Codes, Floats, Mask, one_of_each, recode, sums
from samecase.stats.estimate import Estimate, effective_count, welch_df, without_dust


@dataclass(frozen=True)
class Draws:
    """Which sampled thing each row has, and which pool it was drawn from."""

    codes: Codes
    pools: Codes


@dataclass(frozen=True)
class Gap:
    estimate: Estimate
    used: Mask
    """Rows in a block that has both groups."""
    weights: Floats
    """The estimate is these times the used values, summed."""
    clusters: int
    without_one_cluster: tuple[float, float] | None
    """The lowest and highest estimate with one cluster left out."""


Part = tuple[float, float]
"""A mean square and its degrees of freedom."""


@dataclass(frozen=True)
class _Shared:
    """The covariance is the draws' squares minus the residuals'."""

    covariance: float
    squares: list[Part]
    residuals: list[Part]


def crossed_gap(
    values: Floats,
    in_group: Mask,
    blocks: Codes,
    clusters: Codes,
    draws: Sequence[Draws] = (),
    *,
    step: float = 0.0,
) -> Gap | None:
    """The group's mean minus the other rows', or None if no block holds both.

    Each block lies in one cluster and has each draw at most once. With a single cluster the
    variance comes from the first of `draws`, or else from the rows. For discrete answers, `step`
    is the least that one value could change: the error is never put below the effect of one such
    change, so a sample that happens to hold no difference does not claim certainty.
    """
    blocks = recode(blocks)
    used = ((sums(blocks, in_group) > 0) & (sums(blocks, ~in_group) > 0))[blocks]
    if not used.any():
        return None
    values, in_group = values[used], in_group[used]
    blocks, clusters = recode(blocks[used]), recode(clusters[used])
    draws = [Draws(recode(d.pools[used], d.codes[used]), d.pools[used]) for d in draws]

    halves = 2 * blocks + in_group
    counts = np.bincount(halves)
    half_means = sums(halves, values) / counts
    differences = half_means[1::2] - half_means[::2]
    shares = counts[1::2] * counts[::2] / (counts[1::2] + counts[::2])
    shares = shares / shares.sum()
    size = float(np.abs(values).max())
    value = without_dust(float(shares @ differences), size)

    signed = np.where(in_group, 1.0, -1.0) * shares[blocks]
    peers = counts[halves]
    block_scores = shares * (differences - value)
    # A row is set against the rest of its half; a row alone in its half, against other blocks.
    within = signed * (values - half_means[halves]) / np.maximum(peers - 1, 1)
    scores = np.where(peers > 1, within, block_scores[blocks])

    cluster_of_block = clusters[one_of_each(blocks)]
    cluster_shares = sums(cluster_of_block, shares)
    left_out = None
    if len(cluster_shares) == 1:
        if draws:
            variance, df = _between_draws(within, peers, draws[0])
        else:
            variance, df = _between_rows(values - half_means[halves], halves, shares)
    else:
        cluster_scores = sums(cluster_of_block, block_scores)
        moved = value - cluster_scores / (1 - cluster_shares)
        left_out = float(moved.min()), float(moved.max())
        between = float((cluster_scores**2 / (1 - cluster_shares)).sum())
        cluster_df = max(1.0, effective_count(cluster_shares) - 1)
        alone = np.where(peers > 1, 0.0, shares[blocks])
        shared = [_shared(scores, alone, clusters, d, (between, cluster_df)) for d in draws]
        variance, df = _combine((between, cluster_df), shared, float((peers == 1).mean()))

    weights = signed / peers
    error = without_dust(math.sqrt(variance), size)
    if math.isfinite(error):
        error = max(error, step * float(np.abs(weights).mean()))
    return Gap(Estimate(value, error, df), used, weights, len(cluster_shares), left_out)


def _between_rows(residuals: Floats, halves: Codes, shares: Floats) -> Part:
    """Welch's test on the rows. A half with one row borrows the variance of the others."""
    counts = np.bincount(halves)
    squares, df = sums(halves, residuals**2), counts - 1
    if not df.any():
        return math.nan, math.nan
    spread = np.where(df > 0, squares / np.maximum(df, 1), squares.sum() / df.sum())
    parts = np.repeat(shares, 2) ** 2 * spread / counts
    variance = float(parts.sum())
    with_df = zip(parts.tolist(), np.maximum(df, 1).tolist(), strict=True)
    return variance, min(welch_df(variance, with_df), float(df.sum()))


def _between_draws(scores: Floats, peers: Codes, draws: Draws) -> Part:
    """Welch's test on the draws."""
    pools = recode(draws.pools[one_of_each(draws.codes)])
    sizes = np.bincount(pools)
    if sizes.min() < 2 or (peers < 2).mean() > 0.1:
        return math.nan, math.nan
    parts = sums(pools, sums(draws.codes, scores) ** 2) * (sizes - 1) / sizes
    variance = float(parts.sum())
    return variance, welch_df(variance, zip(parts.tolist(), (sizes - 1).tolist(), strict=True))


def _shared(scores: Floats, alone: Floats, clusters: Codes, draws: Draws, between: Part) -> _Shared:
    """The covariance between clusters that share a draw."""
    pools = recode(draws.pools[one_of_each(draws.codes)])
    sizes = np.bincount(pools)
    # Residuals are centred on their pool, which shrinks or stretches their products.
    centring = np.sqrt((sizes - 1) / sizes)[pools][draws.codes]
    stretch = np.divide(1, centring, out=np.zeros_like(centring), where=centring > 0)
    scores = scores * np.where(alone > 0, stretch, centring)

    cells = recode(draws.codes, clusters)
    draw_of_cell = draws.codes[one_of_each(cells)]
    seen_in = np.bincount(draw_of_cell)

    def products(values: Floats) -> tuple[Floats, Floats]:
        """By pool: the draws' squared totals, and the part that pairs different clusters."""
        squares = sums(draws.codes, values) ** 2 * (seen_in > 1)
        own = sums(draw_of_cell, sums(cells, values) ** 2) * (seen_in > 1)
        return sums(pools, squares), sums(pools, squares - own)

    squares, crossed = products(scores)
    # Block scores are centred on the estimate too, which takes its variance off each product.
    crossed = crossed + products(alone * stretch)[1] * between[0]
    crossed = crossed * (between[1] + 1) / between[1]
    recurring = sums(pools, seen_in > 1)
    draw_df = np.maximum(recurring - 1, 1)
    residual_df = np.maximum(sums(pools, seen_in - 1.0) * draw_df / np.maximum(recurring, 1), 1)
    return _Shared(
        float(crossed.sum()),
        list(zip(squares.tolist(), draw_df.tolist(), strict=True)),
        list(zip((squares - crossed).tolist(), residual_df.tolist(), strict=True)),
    )


def _combine(between: Part, shared: Sequence[_Shared], share_alone: float) -> tuple[float, float]:
    """The variance and its degrees of freedom, kept from collapsing by chance.

    Subtracting mean squares can leave almost nothing of either. Both floors were set by the
    simulations in benchmarks/calibration.py.
    """
    variance = max(between[0] + sum(part.covariance for part in shared), 0.75 * between[0])
    fewest_df = between[1]
    for part in shared:
        if total := sum(square for square, _ in part.squares):
            # A row alone in its half shares its residual with the other group's row.
            fewest_df = min(fewest_df, welch_df(total, part.squares) * (1 - share_alone / 2))
    parts = [between, *(each for part in shared for each in (*part.squares, *part.residuals))]
    return variance, max(welch_df(variance, parts), fewest_df)
