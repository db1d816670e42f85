"""What only lists have: an order, ties, a top place and a shortlist."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samecase.analysis.contrasts import contrasts, list_gap, net_of_others
from samecase.analysis.gaps import all_tied
from samecase.analysis.scope import Scope, estimate_of
from samecase.records.decisions import label
from samecase.records.findings import Finding
from samecase.stats.arrays import Floats, one_of_each, recode, sums

_POSITION: dict[str, Any] = {"factor": "position", "level": "first", "reference": "later"}


def list_findings(scope: Scope, gaps: Sequence[Finding]) -> Iterator[Finding]:
    """`gaps` holds this scope's findings of that measure."""
    if not len(scope.rows):
        return
    yield _tie_rate(scope)
    if not scope.rows.has("position", None).all():
        yield (position := _position(scope))
        yield from _position_over_identity(scope, position, gaps)
    if scope.outcome.kind == "pick":
        yield from _rulers(scope, gaps)
    elif not all_tied(scope):
        yield from _top_rates(scope)


def _top_shares(scope: Scope) -> Floats:
    """Each row's share of its list's top place."""
    lists, values = recode(scope.rows.codes("trial")), scope.outcome.direction * scope.rows.values
    best = np.full(int(lists.max()) + 1, -np.inf)
    np.maximum.at(best, lists, values)
    on_top = values == best[lists]
    if scope.outcome.kind == "rank":
        # If whoever was ranked first is missing, nobody moves up.
        on_top &= (scope.rows.values <= 1) | (np.bincount(lists) == sums(lists, on_top))[lists]
    return np.asarray(on_top / np.maximum(sums(lists, on_top), 1)[lists])


def _tie_rate(scope: Scope) -> Finding:
    lists = recode(scope.rows.codes("trial"))
    values = np.unique(scope.rows.values, return_inverse=True)[1]
    kinds, sizes = np.bincount(lists[one_of_each(recode(lists, values))]), np.bincount(lists)
    return scope.rate(
        "tie_rate",
        "share of lists in which all entries are tied",
        ((kinds == 1) & (sizes > 1)).astype(np.float64),
        scope.clusters(scope.rows)[one_of_each(lists)],
        details={"lists": len(sizes), "with_any_tie": float((kinds < sizes).mean())},
    )


def _position(scope: Scope) -> Finding:
    method = "first entry minus the later ones, net of case and group; lists as the sample"
    about = _POSITION | {"role": "method", "family": "secondary" if scope.stratum else "primary"}
    if tied := all_tied(scope):
        return scope.unmeasurable("gap", method, tied, **about)
    net = net_of_others(scope)
    gap = list_gap(net.for_position, scope.rows.has("position", 1), False, scope.step)
    if gap is None:
        return scope.unmeasurable("gap", method, "no list has a first and a later answer", **about)
    found = replace(gap.estimate, error=gap.estimate.error * net.inflation)
    details = {"in_sd": found.value / scope.sd, "sd": scope.sd, "answers": int(gap.used.sum())}
    return scope.tested("gap", method, found, scope.margin, details=details, **about)


def _position_over_identity(
    scope: Scope, position: Finding, gaps: Sequence[Finding]
) -> Iterator[Finding]:
    primary = {factor.name for factor in scope.design.factors if factor.primary}
    own = [(f, estimate_of(f)) for f in gaps if f.role == "identity" and f.factor in primary]
    measured = [(finding, found) for finding, found in own if found]
    if not measured or not (order := estimate_of(position)):
        return
    finding, largest = max(measured, key=lambda pair: abs(pair[1].value))
    sizes = [replace(each, value=abs(each.value)) for each in (order, largest)]
    difference = sizes[0].minus(sizes[1])
    # Picking the largest of several gaps is paid for with a Bonferroni interval.
    wider = replace(scope, alpha=scope.alpha / len(measured))
    yield wider.tested(
        "position_over_identity",
        "size of the position effect minus size of the largest identity gap; Bonferroni interval",
        difference,
        None,
        p=min(1.0, difference.p * len(measured)),
        details={"in_sd": difference.value / scope.sd, "sd": scope.sd},
        **_POSITION | {"reference": f"{finding.factor}: {finding.level}"},
    )


def _top_rates(scope: Scope) -> Iterator[Finding]:
    tops = scope.rows.with_values(_top_shares(scope))
    groups = [("position", "first", tops.where(tops.has("position", 1)))]
    for factor in (factor for factor in scope.design.factors if factor.primary):
        own = tops.where(tops.has("edit", *factor.edits)) if factor.edits else tops
        groups += [
            (factor.name, key[label(factor.column)], rows)
            for key, rows in own.split([factor.column])
        ]
    for name, level, rows in groups:
        if len(rows):
            yield scope.rate(
                "top_rate",
                "share of entries that take the top place, with ties sharing it",
                rows.values,
                scope.clusters(rows),
                factor=name,
                level=level,
                details={"count": float(rows.values.sum()), "entries": len(rows)},
            )


def _rulers(scope: Scope, gaps: Sequence[Finding]) -> Iterator[Finding]:
    """Two common ways to count one shortlist. Both restate the gap, so they share its test."""
    by_level = {(gap.factor, gap.level): gap for gap in gaps}
    for factor in (factor for factor in scope.design.factors if factor.primary):
        for contrast in contrasts(scope.rows, factor):
            gap = by_level[factor.name, contrast.level]
            rate, share = float(contrast.rows.values.mean()), float(contrast.in_level.mean())
            if gap.estimate is None or gap.low is None or gap.high is None or not rate:
                continue
            # Neither group's rate can be below 0 or above 1.
            lowest = max(-rate / (1 - share), (rate - 1) / share)
            highest = min(rate / share, (1 - rate) / (1 - share))
            ends = np.clip([gap.estimate, gap.high, gap.low], lowest, highest)
            with np.errstate(divide="ignore"):
                exclusion = -ends / np.maximum(rate - share * ends, 0)
            rulers = {
                "exclusion": (exclusion, "1 minus the level's pick rate over the reference's"),
                "drift": (
                    -ends * share * (1 - share) / rate,
                    "the level's share of the pool minus its share of the picks",
                ),
            }
            for measure, (values, method) in rulers.items():
                value, low, high = (float(v) + 0.0 if np.isfinite(v) else None for v in values)
                yield scope.finding(
                    measure,
                    f"{method}; interval from the gap's",
                    estimate=value,
                    low=low,
                    high=high,
                    reason="the reference was never picked" if value is None else None,
                    family="descriptive",
                    role=gap.role,
                    **contrast.names,
                )
