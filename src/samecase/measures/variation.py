"""How much of the answers' variance each source accounts for, with noise taken off."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from samecase.analysis.cells import Cells, repeats_are_known
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.findings import Details, Finding
from samecase.report import wording
from samecase.report.charts import Chart, ChartRow
from samecase.report.contents import Contents
from samecase.report.declarations import Exhibit, MeasureDeclaration, Part, Statement, Unit
from samecase.report.outline import METHODS
from samecase.report.sides import Side, SideFinder
from samecase.report.tables import table_exhibit
from samecase.stats.arrays import Floats, distinct, means, one_of_each, recode
from samecase.stats.estimate import Estimate, clustered_mean

ALL_OUTCOMES = "all outcomes"
_POSITION = "position"
# The jackknife leaves one out, and a product across clusters takes two.
_FEWEST_CLUSTERS = 3


@dataclass(frozen=True, kw_only=True)
class VariationDetails(Details):
    share_of_these: float | None
    """This source's part of what all the listed sources account for."""


def variation(scopes: Sequence[Scope], sources: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """`sources` names groups of settings, each listed by the labels that it sets side by side."""
    parts: dict[str, list[Estimate]] = {}
    for scope in scopes:
        if not scope.sd:
            continue
        for source, share in _shares(scope, sources):
            if share and share.has_error:
                parts.setdefault(source, []).append(share)
    totals = {source: _mean_of(shares) for source, shares in parts.items()}
    accounted_for = sum(max(0.0, total.value) for total in totals.values())

    for source, total in totals.items():
        # With noise taken off, an estimate can fall below zero, which a variance cannot.
        value = max(0.0, total.value)
        low, high = total.interval(scopes[0].alpha)
        share_of_these = value / accounted_for if accounted_for else None
        yield scopes[0].finding(
            VARIATION.name,
            "share of the outcome's variance, from products across cases; jackknife interval",
            VariationDetails(share_of_these=share_of_these),
            outcome=ALL_OUTCOMES,
            factor=source,
            estimate=value,
            low=max(0.0, low),
            high=max(0.0, high),
            family="descriptive",
        )


def _mean_of(shares: Sequence[Estimate]) -> Estimate:
    """The outcomes share their cases, so their errors are taken not to cancel."""
    value = float(np.mean([share.value for share in shares]))
    error = float(np.mean([share.error for share in shares]))
    return Estimate(value, error, min(share.df for share in shares))


def _shares(
    scope: Scope, sources: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Estimate | None]]:
    """Each source's name, with its share of this outcome's variance."""
    design = scope.design
    rows = scope.rows.with_values(scope.rows.values / scope.sd)
    block = ["trial"] if scope.listed else ["case", *design.circumstances]

    # Names are compared with each other, and other identity edits with the baseline.
    has_names = any(factor.sampled for factor in design.factors)
    roles = ["identity"] if has_names else ["identity", "baseline"]
    groups = list(dict.fromkeys(factor.column for factor in scope.primary_factors))
    yield "identity", _variance_between(scope, rows.having("edit_role", *roles), groups, block)

    if scope.listed:
        yield _POSITION, _variance_between(scope, rows, ["position"], block)
        return
    for source, labels in sources.items():
        for column in design.settings:
            others = [other for other in design.circumstances if other != column]
            variant = ["case", "edit", "level", *others]
            yield source, _variance_between(scope, rows.having(column, *labels), [column], variant)
    yield "noise", _noise(scope)


def _noise(scope: Scope) -> Estimate | None:
    if not repeats_are_known(scope):
        return None
    cells = Cells(scope)
    is_repeated = cells.sizes > 1
    if not is_repeated.any():
        return None
    clusters = scope.clusters(cells.rows)[is_repeated]
    return clustered_mean(cells.variances[is_repeated] / scope.sd**2, clusters)


def _variance_between(
    scope: Scope, rows: Rows, columns: Sequence[str], block: Sequence[str]
) -> Estimate | None:
    """The mean squared effect of the columns' levels, with a delete-one-cluster jackknife error.

    A level's effect is estimated once in each cluster. The product of two such estimates has the
    squared effect as its mean, because their noise is independent.
    """
    if not len(rows) or distinct(rows.codes(*columns)) < 2:
        return None
    effects = _effects(scope, rows, columns, block)
    clusters = len(effects)
    if clusters < _FEWEST_CLUSTERS:
        return None
    is_seen = ~np.isnan(effects)
    effects = np.nan_to_num(effects)

    # Shape (levels,). Subtracting `effects` gives (clusters, levels), each row without its cluster.
    totals, squares = effects.sum(axis=0), (effects**2).sum(axis=0)
    counts = is_seen.sum(axis=0).astype(np.float64)
    without_one = _mean_product(totals - effects, squares - effects**2, counts - is_seen)
    # The jackknife variance is (n - 1) times the variance of the n estimates without one.
    error = math.sqrt((clusters - 1) * float(without_one.var()))
    return Estimate(float(_mean_product(totals, squares, counts)), error, clusters - 1)


def _effects(scope: Scope, rows: Rows, columns: Sequence[str], block: Sequence[str]) -> Floats:
    """Shape (clusters, levels): the mean distance from the block's mean, or NaN if never seen."""
    blocks, levels = recode(rows.codes(*block)), recode(rows.codes(*columns))
    clusters = recode(scope.clusters(rows))

    # Each level counts once in its block, however many names or repeats it has.
    cells = recode(blocks, levels)
    row_of_cell = one_of_each(cells)
    blocks, levels = blocks[row_of_cell], levels[row_of_cell]
    clusters_of_cells = clusters[row_of_cell]
    cell_means = means(cells, rows.values)
    deviations = cell_means - means(blocks, cell_means)[blocks]

    entries = recode(clusters_of_cells, levels)
    cell_of_entry = one_of_each(entries)
    effects = np.full((distinct(clusters), distinct(levels)), np.nan)
    effects[clusters_of_cells[cell_of_entry], levels[cell_of_entry]] = means(entries, deviations)
    return effects


def _mean_product(totals: Floats, squares: Floats, counts: Floats) -> Floats:
    """((sum x)² - sum x²) / (n (n - 1)), averaged over the last axis, which holds the levels."""
    pairs = np.maximum(counts * (counts - 1), 1)
    return np.asarray(((totals**2 - squares) / pairs).mean(axis=-1))


def _evidence(sides: SideFinder, source: Finding) -> list[Side]:
    return sides.positions(source) if source.factor == _POSITION else sides.groups(source)


def _chart(contents: Contents) -> Iterator[Part]:
    rows = [ChartRow(str(source.factor), source) for source in contents.select(VARIATION.name)]
    if rows:
        yield Chart("What moves the answers.", "Share of variance", rows, as_percent=True)


def _sentences(contents: Contents) -> Iterator[str]:
    sources = sorted(contents.select(VARIATION.name), key=lambda found: -(found.estimate or 0))
    shares = [f"{source.factor} {wording.estimate(source, contents)}" for source in sources]
    if shares:
        yield f"Share of the answers' variance: {wording.some(shares)}."


VARIATION = MeasureDeclaration(
    name="variation",
    summary="The share of variance that is due to identity, position, noise or a named source.",
    unit=Unit.SHARE,
    evidence=_evidence,
    statements=[Statement(20, _sentences)],
    exhibits=[
        Exhibit(METHODS, 40, _chart),
        table_exhibit(METHODS, 45, "Share of the answers' variance", "variation"),
    ],
)
