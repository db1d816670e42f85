"""Which rows a level is compared with, and the estimate of that comparison."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.decisions import BASELINE, Factor
from samecase.stats.additive import additive_effects
from samecase.stats.arrays import Codes, Floats, Mask, distinct, means, one_of_each, recode, sums
from samecase.stats.crossed import Draws, Gap, crossed_gap

# Holding other attributes fixed must not cost more than a tenth of the rows.
_LEAST_KEPT = 0.9
_FEWEST_SIGHTINGS = 3


@dataclass(frozen=True)
class Contrast:
    """The rows of one level and of its reference."""

    factor: Factor
    level: str
    rows: Rows
    in_level: Mask

    @property
    def answered(self) -> "Contrast":
        known = ~np.isnan(self.rows.values)
        return self if known.all() else self.where(known)

    def where(self, chosen: Mask | Codes) -> "Contrast":
        return replace(self, rows=self.rows.where(chosen), in_level=self.in_level[chosen])

    def with_values(self, values: Floats) -> "Contrast":
        return replace(self, rows=self.rows.with_values(values))

    @property
    def role(self) -> str:
        return str(self.rows.label_at("edit_role", int(self.in_level.argmax())))

    @property
    def names(self) -> dict[str, str]:
        return {"factor": self.factor.name, "level": self.level, "reference": self.factor.reference}


def contrasts(rows: Rows, factor: Factor) -> Iterator[Contrast]:
    if factor.edits:
        rows = rows.where(rows.has("edit", *factor.edits))
    if not len(rows):
        return
    is_reference = rows.has(factor.column, factor.reference)
    for level in rows.labels(factor.column):
        if level != factor.reference:
            in_level = rows.has(factor.column, level)
            chosen = in_level | is_reference
            yield Contrast(factor, str(level), rows.where(chosen), in_level[chosen])


def blocks_of(scope: Scope, contrast: Contrast) -> Codes:
    """Rows are compared only with rows of the same block."""
    if scope.listed:
        return contrast.rows.codes("trial")
    waves = ["wave"] if contrast.factor.reference == BASELINE else []
    return contrast.rows.codes("case", *scope.design.circumstances, *waves)


def estimate(scope: Scope, contrast: Contrast, *, discrete: bool = True) -> Gap | None:
    """The gap of a contrast whose rows all have values. Its `used` and `weights` are by row."""
    rows, in_level = contrast.rows, contrast.in_level
    if not in_level.any() or in_level.all():
        return None
    step = scope.step if discrete else 0.0
    blocks = blocks_of(scope, contrast)
    if scope.listed:
        return list_gap(rows, in_level, contrast.factor.sampled, step)
    clusters = rows.codes(*scope.cluster_columns)
    if contrast.factor.sampled:
        gap = _between_names(contrast, blocks, clusters, step)
        if gap is None or gap.estimate.has_error:
            return gap
    return crossed_gap(rows.values, in_level, blocks, clusters, step=step)


def _between_names(contrast: Contrast, blocks: Codes, clusters: Codes, step: float) -> Gap | None:
    """Repeats of one name on one case are averaged first: they are not more people."""
    rows, in_level = contrast.rows, contrast.in_level
    names, pools = recode(in_level, rows.codes("level")), in_level.astype(np.int64)
    if contrast.factor.alongside:
        others = rows.codes(*contrast.factor.alongside)
        finer, finer_pools = recode(blocks, others), recode(in_level, others)
        matched = (sums(finer, in_level) > 0) & (sums(finer, ~in_level) > 0)
        enough_names = np.bincount(finer_pools[one_of_each(recode(finer_pools, names))]).min() > 1
        if enough_names and matched[finer].mean() >= _LEAST_KEPT:
            blocks, pools = finer, finer_pools
    cells = recode(blocks, names)
    one = one_of_each(cells)
    gap = crossed_gap(
        means(cells, rows.values),
        in_level[one],
        blocks[one],
        clusters[one],
        [Draws(names[one], pools[one])],
        step=step * len(one) / len(rows),
    )
    if gap is None:
        return None
    weights = np.zeros(len(one))
    weights[gap.used] = gap.weights
    used = gap.used[cells]
    return replace(gap, used=used, weights=(weights / np.bincount(cells))[cells][used])


def list_gap(rows: Rows, in_level: Mask, sampled: bool, step: float) -> Gap | None:
    """A gap within lists, whose rows depend on each other while names and cases recur."""
    lists, cases = recode(rows.codes("trial")), recode(rows.codes("origin"))
    one_case = (np.bincount(lists[one_of_each(recode(lists, cases))]) == 1)[lists]
    one_case &= distinct(cases) > 1
    clusters = recode(one_case, np.where(one_case, cases, rows.codes("lineup")))
    draws = [Draws(rows.codes("level"), in_level.astype(np.int64))] if sampled else []
    if distinct(cases) > 1 and not one_case.any():
        draws.append(Draws(cases, np.zeros_like(cases)))
    return crossed_gap(rows.values, in_level, lists, clusters, draws, step=step)


@dataclass(frozen=True)
class NetOfOthers:
    """List rows with what else moves a rank taken out."""

    for_groups: Rows
    for_position: Rows
    inflation: float
    """Widens errors for the effects that were fitted to these same rows."""


def net_of_others(scope: Scope) -> NetOfOthers:
    rows = scope.rows
    groups = rows.codes("edit", *dict.fromkeys(factor.column for factor in scope.design.factors))
    cases = rows.codes("case", *scope.design.contexts)
    if len(rows) < _FEWEST_SIGHTINGS * distinct(cases):
        cases = np.zeros_like(cases)
    terms = [rows.codes("trial"), cases, rows.codes("position"), groups]
    _, case, position, group = additive_effects(rows.values, terms)
    free = len(rows) - distinct(terms[0])
    fitted = sum(distinct(term) - 1 for term in terms[1:3])
    return NetOfOthers(
        rows.with_values(rows.values - case - position),
        rows.with_values(rows.values - case - group),
        math.sqrt(free / max(1, free - fitted)) if free else 1.0,
    )
