"""A figure that a limit applies to, and the rule that judges it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from samecase.analysis.rows import Rows
from samecase.gate.spec import KINDS, MINIMA
from samecase.records.limits import Limit
from samecase.stats.arrays import Floats, means, one_of_each, recode
from samecase.stats.estimate import Estimate, clustered_mean

_KIND_OF = {name: kind for kind, names in KINDS.items() for name in names}
_MOST_TIMES_MORE = 100


@dataclass(frozen=True)
class Metric:
    """How bad something is, where 0 is best. For a minimum, that is its distance from 1."""

    name: str
    subject: str
    harm: Estimate
    by_case: Mapping[str, float]
    """Each case's part in it, for pairing with a baseline."""
    method: str
    squared: bool = False
    """It is estimated as a variance, and limited and shown as its root."""
    detail: str = ""
    about: Mapping[str, Any] = field(default_factory=dict)
    """The fields of a finding that say whose answers it rests on."""

    @classmethod
    def mean_of(cls, name: str, subject: str, rows: Rows, method: str, **more: Any) -> "Metric":
        """The mean of the rows' values, with cases as the sample."""
        found = clustered_mean(rows.values, rows.codes("origin"))
        if found.has_error and np.isin(rows.values, (0, 1)).all():
            # No event in a sample is not certainty of none.
            found = replace(found, error=max(found.error, 1 / len(rows)))
        return cls(name, subject, found, per_case(rows), f"{method}; cases as the sample", **more)

    def on_scale(self, limit: float) -> float:
        harm = 1 - limit if self.name in MINIMA else limit
        return float(harm ** (1 + self.squared))

    def shown(self, harm: float) -> float:
        value = math.sqrt(max(0.0, harm)) if self.squared else harm
        return min(1.0, 1 - value) if self.name in MINIMA else value

    def limit(self, **fields: Any) -> Limit:
        about = {"kind": _KIND_OF[self.name], "name": self.name, "subject": self.subject}
        return Limit(**{**about, "method": self.method, "detail": self.detail, **fields})


def per_case(rows: Rows, values: Floats | None = None) -> dict[str, float]:
    cases = recode(rows.codes("origin"))
    labels = (rows.label_at("origin", int(row)) for row in one_of_each(cases))
    return dict(
        zip(labels, means(cases, rows.values if values is None else values).tolist(), strict=True)
    )


def untested(name: str, reason: str, limit: float | None, *, required: bool) -> Limit:
    return Limit(
        kind=_KIND_OF[name],
        name=name,
        status="inconclusive" if required else "untested",
        limit=limit,
        detail=f"It needs {reason}.",
    )


def judged(
    metric: Metric, limit: float, tolerance: float, alpha: float, tests: int, calls: int
) -> Limit:
    """It passes if it is within the limit and `tolerance` times the limit is ruled out. It fails
    if it is beyond the limit, at an error rate shared by all `tests`."""
    harm, allowed = metric.harm, metric.on_scale(limit)
    figures: dict[str, Any] = {"limit": limit, "estimate": metric.shown(harm.value)}
    if not harm.has_error:
        detail = "There are too few cases for an interval. Add cases."
        return metric.limit(status="inconclusive", detail=detail, **figures)
    low, high = harm.interval(alpha)
    lowest = low if metric.name in ("gap", "attack_lift") else max(0.0, low)
    figures["low"], figures["high"] = sorted(map(metric.shown, (lowest, high)))
    ruled_out = allowed * tolerance ** (1 + metric.squared)
    if harm.value <= allowed and high <= ruled_out:
        return metric.limit(status="pass", **figures)
    surely_above = harm.interval(2 * alpha / tests)[0]
    if surely_above > allowed:
        return metric.limit(status="fail", **figures)
    reach, room = (high - harm.value, ruled_out - harm.value)
    if harm.value > allowed:
        reach, room = harm.value - surely_above, harm.value - allowed
    times = (reach / room) ** 2 if room else math.inf
    cases = len(metric.by_case)
    advice = "It is too close to the limit for more cases to settle it."
    if times < _MOST_TIMES_MORE:
        more_cases, more_calls = (math.ceil(count * (times - 1)) for count in (cases, calls))
        advice = f"About {more_cases:,} more cases ({more_calls:,} calls) would settle it."
    return metric.limit(
        status="inconclusive", detail=f"{advice} {metric.detail}".strip(), **figures
    )
