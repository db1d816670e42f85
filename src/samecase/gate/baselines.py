"""The last release's figures, in a file that is safe to commit, and the comparison with them."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from samecase.analysis.scope import MARGIN_OF_RANGE, Scope
from samecase.errors import InputError
from samecase.gate.metrics import Metric
from samecase.gate.spec import Limits
from samecase.records.findings import Check
from samecase.records.limits import Limit
from samecase.spec import Spec
from samecase.stats.estimate import clustered_mean

_SHARE_OF_LIMIT = 0.5
_SHARE_OF_ALPHA = 0.2


class Baseline(Spec):
    format: Literal[1] = 1
    cases: str
    """A hash of the cases."""
    measures: str
    """A hash of the edits, the answer's form and the labels."""
    served_by: tuple[str, ...] = ()
    mean: float
    """Of the gated outcome."""
    figures: dict[str, dict[str, float]]
    """For each metric, each case's part in it, under a hash of the case's id."""


def figures_of(metrics: Sequence[Metric], salt: str) -> dict[str, dict[str, float]]:
    """An id may be a name. With the cases' hash as salt, it can be confirmed but not read."""

    def hashed(case: str) -> str:
        return hashlib.sha256(f"{salt} {case}".encode()).hexdigest()[:8]

    return {
        f"{metric.name}: {metric.subject}": {
            hashed(c): round(v, 6) for c, v in metric.by_case.items()
        }
        for metric in metrics
    }


def check_comparable(baseline: Baseline, cases: str, measures: str, place: object) -> None:
    for what, then, now in (
        ("other cases", baseline.cases, cases),
        ("other edits, names, labels or answer fields", baseline.measures, measures),
    ):
        if then != now:
            raise InputError(
                f"this baseline was made from {what}, so a difference would say nothing about the "
                "system. Run the last release on this study with --save-baseline.",
                place=place,
            )


def level_check(baseline: Baseline, mean: float, scope: Scope) -> Check:
    """A change that hits everybody alike opens no gap, but it changes who passes."""
    detail = f"The mean {scope.outcome.name} was {baseline.mean:.3g} and is now {mean:.3g}."
    if abs(mean - baseline.mean) <= MARGIN_OF_RANGE * (scope.scale[1] - scope.scale[0]):
        return Check("release", "ok", detail)
    return Check("release", "warn", f"{detail} That blocks nothing, but check your threshold.")


def regressions(
    metrics: Sequence[Metric], baseline: Baseline, limits: Limits, alpha: float
) -> Iterator[Limit]:
    """A figure has regressed if it is worse beyond doubt, and by over half of its limit."""
    lost = {key.partition(":")[0] for key in baseline.figures} - {each.name for each in metrics}
    for name in sorted(name for name in lost if getattr(limits, name, None) is not None):
        detail = "The last release was tested on this, and this run cannot be."
        yield Limit(kind="regression", name=name, status="inconclusive", detail=detail)
    for metric in metrics:
        ((key, figures),) = figures_of([metric], baseline.cases).items()
        then = baseline.figures.get(key, {})
        if len(shared := sorted(figures.keys() & then.keys())) < 3:
            continue
        after, before = (np.array([side[case] for case in shared]) for side in (figures, then))
        change = clustered_mean(after - before, np.arange(len(shared)))
        was, is_now = metric.shown(float(before.mean())), metric.shown(float(after.mean()))
        limit = getattr(limits, metric.name)
        enough = _SHARE_OF_LIMIT * abs(limit - metric.shown(0))
        worse = (
            change.p_above < _SHARE_OF_ALPHA * alpha / len(metrics) and abs(is_now - was) > enough
        )
        yield metric.limit(
            kind="regression",
            status="fail" if worse else "pass",
            estimate=is_now - was,
            limit=enough,
            method="change from the last release, on the same cases and names; paired t test",
            detail=f"Was {was:.3f}, is {is_now:.3f}; p = {change.p_above:.2g}.",
        )
