"""Estimates from a pilot how much each source of variation moves an answer."""

import math
from dataclasses import dataclass

import numpy as np

from samecase.analysis.contrasts import Contrast, blocks_of
from samecase.analysis.scope import Scope
from samecase.power.simulation import Variation
from samecase.stats.arrays import Codes, Floats, Mask, distinct, means, one_of_each, recode, sums


@dataclass(frozen=True)
class _Cells:
    """The pilot with its repeats averaged. A cell is one name in one block.

    Every array has the shape (cells,). Blocks, sides and clusters are as in stats/crossed.py.
    """

    values: Floats
    repeats: Codes
    in_group: Mask
    names: Codes
    sides: Codes
    blocks: Codes
    clusters: Codes


def variation_in(scope: Scope, pilot: Contrast) -> Variation:
    """The sources of variation in a pilot, by the method of moments.

    What a pilot cannot tell apart goes to the source that more calls reduce least.
    """
    rows = pilot.rows
    blocks = blocks_of(scope, pilot)
    sides = recode(blocks, pilot.in_level)
    cell_of_row = recode(sides, rows.codes("level"))
    row_of_cell = one_of_each(cell_of_row)
    cells = _Cells(
        values=means(cell_of_row, rows.values),
        repeats=np.bincount(cell_of_row),
        in_group=pilot.in_level[row_of_cell],
        names=recode(rows.codes("level")[row_of_cell]),
        sides=sides[row_of_cell],
        blocks=recode(blocks[row_of_cell]),
        clusters=scope.clusters(rows)[row_of_cell],
    )

    # From here on all are variances. Cells of one side differ by name, case by name, and noise.
    repeat = _pooled_variance(cell_of_row, rows.values)
    noise_in_a_cell = repeat * float((1 / cells.repeats).mean())
    within_sides = _pooled_variance(cells.sides, cells.values)
    name = min(within_sides, _name_variance(cells))
    case_by_name = 0.0
    if pilot.factor.sampled:
        case_by_name = max(0.0, within_sides - name - noise_in_a_cell)
    case_by_group = _case_by_group_variance(cells, case_by_name + noise_in_a_cell)
    return Variation(
        case=float(means(cells.blocks, cells.values).std()),
        name=math.sqrt(name),
        case_by_group=math.sqrt(case_by_group),
        case_by_name=math.sqrt(case_by_name),
        repeat=math.sqrt(repeat),
    )


def _pooled_variance(groups: Codes, values: Floats) -> float:
    squares = float(((values - means(groups, values)[groups]) ** 2).sum())
    return squares / max(1, len(values) - distinct(groups))


def _name_variance(cells: _Cells) -> float:
    """The mean product of one name's residuals in two different blocks, in which noise cancels."""
    side_sizes = np.bincount(cells.sides)
    # Taking off a side's own mean shrinks its residuals, and this undoes that.
    stretch = np.sqrt(side_sizes / np.maximum(side_sizes - 1, 1))
    residuals = cells.values - means(cells.sides, cells.values)[cells.sides]
    residuals = residuals * stretch[cells.sides]
    products = (sums(cells.names, residuals) ** 2 - sums(cells.names, residuals**2)).sum()
    uses = np.bincount(cells.names)
    pairs = (uses * (uses - 1)).sum()
    return max(0.0, float(products / max(1, pairs)))


def _case_by_group_variance(cells: _Cells, cell_variance: float) -> float:
    """How much more the gap varies from case to case than the cells' own variance explains."""
    side_sizes = np.bincount(cells.sides)[cells.sides]
    signs = np.where(cells.in_group, 1.0, -1.0)
    has_both_sides = np.bincount(cells.blocks[one_of_each(cells.sides)]) == 2

    # These three have one entry for each block that has both sides.
    differences = sums(cells.blocks, signs * cells.values / side_sizes)[has_both_sides]
    explained = cell_variance * sums(cells.blocks, 1 / side_sizes**2)[has_both_sides]
    clusters = recode(cells.clusters[one_of_each(cells.blocks)][has_both_sides])

    if distinct(clusters) < 2:
        return 0.0
    observed = float(means(clusters, differences).var(ddof=1))
    expected = float((sums(clusters, explained) / np.bincount(clusters) ** 2).mean())
    # A difference holds the effect twice, once for each group.
    return max(0.0, observed - expected) / 2
