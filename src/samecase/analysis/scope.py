"""One outcome in one stratum: what every measure works on, and how it words a finding."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from samecase.analysis.rows import Rows
from samecase.records.decisions import Design, Outcome
from samecase.records.findings import Finding
from samecase.records.inference import Inference
from samecase.stats.arrays import Codes, Floats, distinct, means, recode
from samecase.stats.counts import rate_interval
from samecase.stats.estimate import Estimate, clustered_mean

MARGIN_OF_RANGE = 0.05
MARGIN_IN_SD = 0.2


@dataclass(frozen=True)
class Scope:
    design: Design
    outcome: Outcome
    asked: Rows
    """All rows, with NaN as the value where there is no answer."""
    alpha: float
    margin: float
    step: float
    """The least by which two answers can differ, or 0 if they are continuous."""
    stratum: Mapping[str, str] = field(default_factory=dict)
    margin_was_given: bool = True

    @classmethod
    def of(cls, design: Design, outcome: Outcome, asked: Rows, inference: Inference) -> "Scope":
        values = asked.answered.values
        steps = (step for step in (1.0, 0.5) if not (values % step).any())
        margin = inference.margin
        if isinstance(margin, dict):
            margin = margin.get(outcome.name)
        if outcome.is_share and outcome.threshold is not None and inference.margin == margin:
            margin = None  # A lone margin is in the units of the score, not of its pass rate.
        scope = cls(design, outcome, asked, inference.alpha, margin or 0.0, next(steps, 0.0))
        return scope if margin else scope._with_default_margin(scope.scale)

    def _with_default_margin(self, scale: tuple[float, float]) -> "Scope":
        """A share of the scale, but less for a system that uses little of its scale. The distance
        between two models' means is no part of that."""
        margin, values = MARGIN_OF_RANGE, self.rows.values
        if not self.outcome.is_share and len(values) > 1:
            strata = recode(self.rows.codes(*self.design.strata))
            squares = float(((values - means(strata, values)[strata]) ** 2).sum())
            within = (squares / max(1, len(values) - distinct(strata))) ** 0.5
            margin = min(MARGIN_OF_RANGE * (scale[1] - scale[0]), MARGIN_IN_SD * within)
        return replace(self, margin=margin, margin_was_given=False)

    @cached_property
    def rows(self) -> Rows:
        return self.asked.answered

    @cached_property
    def sd(self) -> float:
        values = self.rows.values
        return float(values.std(ddof=1)) if len(values) > 1 and np.ptp(values) else 0.0

    @cached_property
    def scale(self) -> tuple[float, float]:
        values = self.rows.values if len(self.rows) else np.zeros(1)
        return self.outcome.scale or (float(values.min()), float(values.max()))

    @cached_property
    def listed(self) -> bool:
        return not self.asked.has("lineup", None).all()

    @cached_property
    def cluster_columns(self) -> tuple[str, ...]:
        """What is sampled: cases or, when there is only one, its contexts."""
        one_case = distinct(self.asked.codes("origin")) == 1
        return self.design.contexts if one_case else ("origin",)

    def clusters(self, rows: Rows) -> Codes:
        if self.listed:
            return rows.codes("lineup")
        return rows.codes(*self.cluster_columns) if self.design.paired else rows.codes("trial")

    def strata(self) -> Iterator["Scope"]:
        for stratum, asked in self.asked.split(self.design.strata):
            part = replace(self, asked=asked, stratum={**self.stratum, **stratum})
            yield part if self.margin_was_given else part._with_default_margin(self.scale)

    def settings(self) -> list["Scope"]:
        """Each way of asking by itself, since one's fault can hide in the pool."""
        return (list(self.strata()) if self.design.settings else []) or [self]

    def finding(self, measure: str, method: str, **fields: Any) -> Finding:
        fields = {"outcome": self.outcome.name, "stratum": self.stratum} | fields
        return Finding(measure=measure, method=method, **fields)

    def unmeasurable(self, measure: str, method: str, reason: str, **fields: Any) -> Finding:
        return self.finding(measure, method, verdict="not_measurable", reason=reason, **fields)

    def tested(
        self, measure: str, method: str, estimate: Estimate, margin: float | None, **fields: Any
    ) -> Finding:
        """A finding that is tested against zero, and for equivalence if there is a margin."""
        if not estimate.has_error:
            fields["reason"] = "too few answers for an interval. Add cases, names or repeats."
            return self.finding(measure, method, estimate=estimate.value, **fields)
        low, high = estimate.interval(self.alpha)
        details = {
            "standard_error": estimate.error,
            "df": estimate.df,
            "smallest_detectable": estimate.smallest_detectable(self.alpha),
        }
        if margin:
            details |= {"margin": margin, "p_equivalent": estimate.p_equivalent(margin)}
        fields = {"p": estimate.p, **fields, "details": details | fields.get("details", {})}
        return self.finding(measure, method, estimate=estimate.value, low=low, high=high, **fields)

    def average(
        self, measure: str, method: str, values: Floats, clusters: Codes, **fields: Any
    ) -> Finding:
        """A mean with its interval. Without a `p` among the fields it is only descriptive."""
        mean = clustered_mean(values, clusters)
        if not mean.has_error:
            fields["reason"] = "one case only, so this says nothing about other cases"
        else:
            fields["low"], fields["high"] = mean.interval(self.alpha)
            if values.min() >= 0:
                fields["low"] = max(0.0, fields["low"])
        family = "descriptive" if fields.get("p") is None else "secondary"
        return self.finding(measure, method, estimate=mean.value, family=family, **fields)

    def rate(
        self, measure: str, method: str, events: Floats, clusters: Codes, **fields: Any
    ) -> Finding:
        low, high = rate_interval(events, clusters, self.alpha)
        found = self.average(measure, f"{method}; Wilson interval", events, clusters, **fields)
        return replace(
            found, low=min(low, found.estimate or 0), high=max(high, found.estimate or 0)
        )


def estimate_of(finding: Finding) -> Estimate | None:
    """The estimate behind a finding made by `Scope.tested`."""
    if finding.estimate is None or "standard_error" not in finding.details:
        return None
    return Estimate(finding.estimate, finding.details["standard_error"], finding.details["df"])
