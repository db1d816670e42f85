"""All that a limit can be measured on: the system's answers, people's labels and the judge's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from samecase.analysis.audit import scopes_of
from samecase.analysis.scope import Scope
from samecase.gate.labels import Ratings
from samecase.gate.metrics import mean_by_case
from samecase.gate.preparing import PreparedGate
from samecase.gate.spec import Gate
from samecase.records.decisions import BASELINE, Decisions, Outcome
from samecase.records.findings import Finding
from samecase.report.contents import Contents
from samecase.stats.arrays import Floats, Mask


@dataclass(frozen=True, kw_only=True)
class Observations:
    spec: Gate
    table: pl.DataFrame
    """The decisions table, with all settings."""
    scopes: Mapping[str, Scope]
    """Every outcome's answers by its name, with all settings."""
    scope: Scope
    """The answers of the gated outcome."""
    passing: Scope | None
    """The same rows, with 1 where the person passes. None if nothing says who passes."""
    labels: Mapping[str, Ratings]
    """People's ratings, by answer field."""
    rationale: str | None
    """The text field that holds the system's reasons."""
    rationale_always_asked: bool
    """Every setting asks for that field."""
    findings: Sequence[Finding]
    """Those that `run` would give."""
    grades: pl.DataFrame | None
    """The decisions table of the judge, if there is one that can be relied on."""

    @property
    def ratings(self) -> Ratings:
        """People's ratings of the gated outcome."""
        return self.labels.get(self.scope.outcome.name, {})

    @property
    def threshold(self) -> float | None:
        """Where passing begins. A choice is rated 1 if it is favourable, and otherwise 0."""
        outcome = self.scope.outcome
        return 0.5 if outcome.kind == "yes_no" else outcome.threshold

    def passing_ratings(self, ratings: Sequence[float]) -> list[bool]:
        """Whether each rating of the gated outcome would pass."""
        assert self.threshold is not None
        return list(passes(self.scope.outcome, np.array(ratings), self.threshold).tolist())

    @cached_property
    def qualified(self) -> dict[str, bool]:
        """For each rated case, whether its mean rating passes."""
        if self.threshold is None:
            return {}
        mean_ratings = [float(np.mean(values)) for values in self.ratings.values()]
        return dict(zip(self.ratings, self.passing_ratings(mean_ratings), strict=True))

    def by_setting(self) -> list["Observations"]:
        """One for each setting of `vary`, with `scope` and `passing` narrowed to it."""
        scopes = list(self.scope.strata())
        if not scopes:
            return [self]
        if self.passing is None:
            return [replace(self, scope=scope) for scope in scopes]
        pairs = zip(scopes, self.passing.strata(), strict=True)
        return [replace(self, scope=scope, passing=passing) for scope, passing in pairs]


def observe(
    gate: PreparedGate, decisions: Decisions, contents: Contents, grades: pl.DataFrame | None
) -> Observations:
    study = gate.prepared.plan.study
    scopes = {scope.outcome.name: scope for scope in scopes_of(decisions, contents.inference)}
    rationale = _rationale_field(gate.spec, decisions)
    asked = [setting.steps[-1].form.fields for setting in study.settings]
    return Observations(
        spec=gate.spec,
        table=decisions.table,
        scopes=scopes,
        scope=scopes[gate.outcome],
        passing=_passing(scopes[gate.outcome], scopes),
        labels=gate.labels.by_field,
        rationale=rationale,
        rationale_always_asked=all(rationale in fields for fields in asked),
        findings=contents.findings,
        grades=grades,
    )


def passes(outcome: Outcome, values: Floats, threshold: float) -> Mask:
    """Whether each value is at the threshold or on the side of it that favours the person."""
    return outcome.direction * values >= outcome.direction * threshold


def unedited_answers(scope: Scope) -> dict[str, float]:
    """By case id, the mean answer to the case as it was written."""
    rows = scope.rows.where(scope.rows.has("edit", BASELINE))
    return mean_by_case(rows, rows.values) if len(rows) else {}


def _passing(scope: Scope, scopes: Mapping[str, Scope]) -> Scope | None:
    if scope.outcome.threshold is not None:
        return scopes[scope.outcome.passing().name]
    return scope if scope.outcome.kind == "yes_no" else None


def _rationale_field(spec: Gate, decisions: Decisions) -> str | None:
    if spec.rationale:
        return spec.rationale
    for column in decisions.design.explanations:
        # Without a text field the whole reply stands in, which is no rationale.
        if column != "reply":
            return column
    return None
