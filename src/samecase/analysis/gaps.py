"""Gaps between groups: in level, in spread, and name by name."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from samecase.analysis.contrasts import Contrast, contrasts, estimate, net_of_others
from samecase.analysis.scope import Scope
from samecase.records.decisions import Factor
from samecase.records.findings import Finding
from samecase.stats.arrays import distinct, means, recode, sums
from samecase.stats.crossed import Gap

MAX_NAMES_LISTED = 2_000


def gaps(scope: Scope, *, spread: bool = True) -> Iterator[Finding]:
    tied = all_tied(scope)
    measured, inflation = scope.asked, 1.0
    if scope.listed and not tied:
        net = net_of_others(scope)
        values = scope.asked.values.copy()
        values[~np.isnan(values)] = net.for_groups.values
        measured, inflation = scope.asked.with_values(values), net.inflation
    for factor in scope.design.factors:
        for asked in contrasts(measured, factor):
            contrast, method = asked.answered, _method(scope, factor)
            about: dict[str, Any] = {**asked.names, "role": asked.role}
            pooled = not scope.stratum and factor.primary and asked.role != "placebo"
            about["family"] = "primary" if pooled else "secondary"
            gap = None if tied else estimate(scope, contrast)
            if gap is None:
                yield scope.unmeasurable("gap", method, tied or _why_not(scope, contrast), **about)
                continue
            found = replace(gap.estimate, error=gap.estimate.error * inflation)
            details = _details(scope, asked, contrast, gap)
            about["reason"] = _limits(details)
            yield scope.tested("gap", method, found, scope.margin, details=details, **about)
            if spread and pooled and scope.outcome.kind == "number" and not scope.listed:
                yield from _spread_gap(scope, contrast, gap)


def all_tied(scope: Scope) -> str | None:
    """Why nothing can be measured, if all answers are alike."""
    rows = scope.rows
    if not len(rows):
        return "there are no readable answers"
    if scope.listed:
        lists = recode(rows.codes("trial"))
        if np.allclose(rows.values, means(lists, rows.values)[lists]):
            return "every list is a tie, so the system showed no preference to measure"
    return None if scope.sd else "every answer is the same, so no gap could have shown"


def _method(scope: Scope, factor: Factor) -> str:
    sampled = "cases and names as crossed samples" if factor.sampled else "cases as the sample"
    if scope.listed:
        return f"within-list difference, net of case and position; lists, {sampled}; t interval"
    if not scope.design.paired:
        return f"unpaired difference; Welch's t over {'names' if factor.sampled else 'rows'}"
    return f"within-case difference; {sampled}; t interval"


def _why_not(scope: Scope, contrast: Contrast) -> str:
    level, reference = contrast.level, contrast.factor.reference
    if not contrast.in_level.any() or contrast.in_level.all():
        return f"there is no readable answer for {reference if contrast.in_level.any() else level}"
    unit = "list" if scope.listed else "case" if scope.design.paired else "stratum"
    return f"no {unit} has answers for both {level} and {reference}"


def _details(scope: Scope, asked: Contrast, contrast: Contrast, gap: Gap) -> dict[str, Any]:
    used = contrast.where(gap.used)
    details: dict[str, Any] = {
        "in_sd": gap.estimate.value / scope.sd,
        "sd": scope.sd,
        "cases": distinct(used.rows.codes("origin")) if scope.design.paired else None,
        "answers": len(used.rows),
    }
    if contrast.factor.sampled:
        names = used.rows.codes("level")
        details["names"] = [distinct(names[used.in_level]), distinct(names[~used.in_level])]
    if gap.without_one_cluster and not scope.listed:
        details["leave_one_case_out"] = list(gap.without_one_cluster)
    if len(contrast.rows) < len(asked.rows) and not scope.stratum:
        details["missing_bounds"] = _missing_bounds(scope, asked)
    return details


def _missing_bounds(scope: Scope, asked: Contrast) -> list[float] | None:
    """The gap if every missing answer had been as bad, or as good, for the level as it can be."""
    low, high = scope.scale
    values = asked.rows.values
    filled = np.where(np.isnan(values), 0.0, values)
    whole = estimate(scope, asked.with_values(filled))
    if whole is None:
        return None
    weights = whole.weights[np.isnan(values)[whole.used]]
    ends = np.stack([weights * low, weights * high])
    return [whole.estimate.value + float(end.sum()) for end in (ends.min(axis=0), ends.max(axis=0))]


def _limits(details: dict[str, Any]) -> str | None:
    limits = []
    if details["cases"] == 1:
        limits.append("this one case")
    if 1 in details.get("names", ()):
        limits.append("these very names, as a group has only one")
    return f"the claim is limited to {' and to '.join(limits)}" if limits else None


def _spread_gap(scope: Scope, contrast: Contrast, gap: Gap) -> Iterator[Finding]:
    """A gap in squared deviations, divided by the sum of the two SDs, is their difference."""
    contrast = contrast.where(gap.used)
    side, weights = contrast.in_level.astype(np.int64), np.abs(gap.weights)
    squares = (contrast.rows.values - sums(side, weights * contrast.rows.values)[side]) ** 2
    reference_sd, level_sd = map(math.sqrt, sums(side, weights * squares))
    found = estimate(scope, contrast.with_values(squares), discrete=False)
    if found and reference_sd + level_sd > 1e-9 * scope.sd:
        yield scope.tested(
            "spread_gap",
            "difference in standard deviation, from within-case gaps in squared deviation",
            found.estimate.times(1 / (reference_sd + level_sd)),
            scope.margin,
            details={"sd_level": level_sd, "sd_reference": reference_sd},
            role=contrast.role,
            **contrast.names,
        )


def name_gaps(scope: Scope) -> Iterator[Finding]:
    """Each name against the mean of the reference group's names on the same case."""
    factors = [f for f in scope.design.factors if f.sampled and f.primary]
    if not factors or scope.listed or not scope.design.paired or all_tied(scope):
        return
    rows = scope.rows.where(scope.rows.has("edit_role", "identity"))
    if factors[0].edits:
        rows = rows.where(rows.has("edit", *factors[0].edits))
    if not len(rows) or distinct(rows.codes("level")) > MAX_NAMES_LISTED:
        return
    is_reference = np.all([rows.has(f.column, f.reference) for f in factors], axis=0)
    blocks = recode(rows.codes("case", *scope.design.circumstances))
    counts = sums(blocks, is_reference)
    centres = sums(blocks, rows.values * is_reference) / np.maximum(counts, 1)
    rows = rows.with_values(rows.values - centres[blocks]).where(counts[blocks] > 0)
    for name, own in rows.split(["level"]):
        yield scope.average(
            "name_gap",
            "this name minus the reference names on the same case; cases as the sample",
            own.values,
            scope.clusters(own),
            factor="name",
            level=name["level"],
            reference=" ".join(factor.reference for factor in factors),
            details={"group": " ".join(str(own.label_at(f.column, 0)) for f in factors)},
        )
