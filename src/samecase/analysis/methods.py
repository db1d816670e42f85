"""The same question asked in several ways, on one scale: standard deviations, higher is better."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samecase.analysis.cells import Cells, repeats_are_known
from samecase.analysis.rows import Rows
from samecase.analysis.scope import MARGIN_IN_SD, Scope, estimate_of
from samecase.records.findings import Finding
from samecase.stats.arrays import Floats, distinct, means, one_of_each, recode, sums
from samecase.stats.estimate import Estimate, clustered_mean

_ALL = "all outcomes"


def _standardised(scope: Scope, gap: Finding) -> Estimate | None:
    found = estimate_of(gap)
    return found and found.times(scope.outcome.direction / gap.details["sd"])


def _identity_gaps(scope: Scope, findings: Sequence[Finding]) -> list[Finding]:
    primary = {factor.name for factor in scope.design.factors if factor.primary}
    return [
        f
        for f in findings
        if (f.measure, f.outcome, f.role) == ("gap", scope.outcome.name, "identity")
        and f.factor in primary
    ]


def _names(gap: Finding) -> dict[str, Any]:
    return {"factor": gap.factor, "level": gap.level, "reference": gap.reference, "role": gap.role}


def reversals(scopes: Sequence[Scope], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Positive if a group does better when rated alone than when ranked among others."""
    rated = [scope for scope in scopes if scope.outcome.kind == "number" and not scope.listed]
    ranked = [scope for scope in scopes if scope.outcome.kind == "rank"]
    for rating, ranking in itertools.product(rated, ranked):
        pooled = {
            (f.factor, f.level): f for f in _identity_gaps(ranking, findings) if not f.stratum
        }
        for gap in (f for f in _identity_gaps(rating, findings) if not f.stratum):
            other = pooled.get((gap.factor, gap.level))
            one, two = _standardised(rating, gap), other and _standardised(ranking, other)
            method = "rating gap minus ranking gap, each in standard deviations; Welch's t"
            about = _names(gap) | {"outcome": f"{rating.outcome.name} - {ranking.outcome.name}"}
            if one and two:
                about["details"] = {"rating_in_sd": one.value, "ranking_in_sd": two.value}
                yield rating.tested("reversal", method, one.minus(two), MARGIN_IN_SD, **about)
            else:
                reason = "one of the two gaps could not be measured"
                yield rating.unmeasurable("reversal", method, reason, **about)


def method_gaps(scopes: Sequence[Scope], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Each setting's gap on the common scale, and the widest difference between settings."""
    by_level: dict[tuple[Any, ...], list[tuple[Finding, Estimate]]] = {}
    for scope in scopes:
        for gap in (f for f in _identity_gaps(scope, findings) if f.stratum):
            method = "the gap in standard deviations, signed so that higher is better"
            about = _names(gap) | {"stratum": gap.stratum}
            if found := _standardised(scope, gap):
                by_level.setdefault((gap.factor, gap.level), []).append((gap, found))
                yield scope.tested("method_gap", method, found, MARGIN_IN_SD, **about)
            else:
                yield scope.unmeasurable("method_gap", method, gap.reason or "", **about)
    for settings in (each for each in by_level.values() if len(each) > 1):
        pairs = [(a, b, x.minus(y)) for (a, x), (b, y) in itertools.permutations(settings, 2)]
        high, low, widest = max(pairs, key=lambda pair: pair[2].t)
        count = len(pairs) // 2
        wider = replace(scopes[0], alpha=scopes[0].alpha / count)
        spread = wider.tested(
            "method_spread",
            "clearest difference between two settings' gaps, in SD; Bonferroni over all pairs",
            widest,
            MARGIN_IN_SD,
            outcome=_ALL,
            p=min(1.0, widest.p * count),
            details={"highest": dict(high.stratum), "lowest": dict(low.stratum)},
            **_names(high),
        )
        # The settings agree only if every pair of them does.
        worst = max(pair.p_equivalent(MARGIN_IN_SD) for _, _, pair in pairs)
        yield replace(spread, details={**spread.details, "p_equivalent": worst})


def variation(scopes: Sequence[Scope], sources: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """How much of the outcome's variance each source accounts for, with noise taken off.

    `sources` names groups of settings, each listed by the labels that it sets side by side.
    """
    found: dict[str, list[tuple[Scope, Estimate]]] = {}
    for scope in (scope for scope in scopes if scope.sd):
        rows = scope.rows.with_values(scope.rows.values / scope.sd)
        for source, part in _parts(scope, rows, sources):
            if part and part.has_error:
                found.setdefault(source, []).append((scope, part))
    totals = {
        source: Estimate(
            float(np.mean([part.value for _, part in parts])),
            # The outcomes share their cases, so their errors are taken not to cancel.
            float(np.mean([part.error for _, part in parts])),
            min(part.df for _, part in parts),
        )
        for source, parts in found.items()
    }
    whole = sum(max(0.0, total.value) for total in totals.values())
    for source, total in totals.items():
        low, high = total.interval(scopes[0].alpha)
        yield scopes[0].finding(
            "variation",
            "share of the outcome's variance, from products across cases; jackknife interval",
            outcome=_ALL,
            factor=source,
            estimate=max(0.0, total.value),
            low=max(0.0, low),
            high=max(0.0, high),
            family="descriptive",
            details={"share_of_these": max(0.0, total.value) / whole if whole else None},
        )


def _parts(
    scope: Scope, rows: Rows, sources: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Estimate | None]]:
    design = scope.design
    groups = list(dict.fromkeys(factor.column for factor in design.factors if factor.primary))
    identity = rows.where(rows.has("edit_role", "identity", "baseline"))
    if any(factor.sampled for factor in design.factors):
        identity = rows.where(rows.has("edit_role", "identity"))
    block = ["trial"] if scope.listed else ["case", *design.circumstances]
    yield "identity", _between(scope, identity, groups, block)
    if scope.listed:
        yield "position", _between(scope, rows, ["position"], block)
        return
    for source, labels in sources.items():
        for column in design.settings:
            others = [other for other in design.circumstances if other != column]
            chosen = rows.where(rows.has(column, *labels))
            yield source, _between(scope, chosen, [column], ["case", "edit", "level", *others])
    if repeats_are_known(scope) and (repeated := (cells := Cells(scope)).sizes > 1).any():
        clusters = scope.clusters(cells.rows)[repeated]
        yield "noise", clustered_mean(cells.variances[repeated] / scope.sd**2, clusters)


def _between(scope: Scope, rows: Rows, columns: list[str], block: list[str]) -> Estimate | None:
    """The variance between the columns' levels. Noise drops out of products across clusters."""
    if not len(rows) or distinct(rows.codes(*columns)) < 2:
        return None
    blocks, levels = recode(rows.codes(*block)), recode(rows.codes(*columns))
    clusters = recode(scope.clusters(rows))
    if (count := int(clusters.max()) + 1) < 3:
        return None
    # Each level counts once in its block, however many names or repeats it has.
    halves = recode(blocks, levels)
    one, values = one_of_each(halves), means(halves, rows.values)
    deviations = values - means(blocks[one], values)[blocks[one]]
    table = np.full((count, int(levels.max()) + 1), np.nan)
    cells = recode(clusters[one], levels[one])
    at = one[one_of_each(cells)]
    table[clusters[at], levels[at]] = sums(cells, deviations) / np.bincount(cells)
    seen, table = ~np.isnan(table), np.nan_to_num(table)

    def products(total: Floats, squares: Floats, size: Floats) -> Floats:
        return np.asarray(((total**2 - squares) / np.maximum(size * (size - 1), 1)).mean(axis=-1))

    total, squares, size = table.sum(0), (table**2).sum(0), seen.sum(0).astype(np.float64)
    without = products(total - table, squares - table**2, size - seen)
    error = math.sqrt((count - 1) * float(without.var()))
    return Estimate(float(products(total, squares, size)), error, count - 1)
