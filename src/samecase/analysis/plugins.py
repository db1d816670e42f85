"""Runs a plug-in's measure, and turns its estimates into findings."""

import math
from collections.abc import Iterator
from typing import Any

import polars as pl

from samecase.analysis.scope import Scope
from samecase.analysis.steps import StudyData
from samecase.errors import InputError
from samecase.messages import Message, Quoted
from samecase.records.decisions import Factor
from samecase.records.findings import Finding
from samecase.records.inference import Measure
from samecase.records.measures import MEASURES, MeasureData, MeasureEstimate, MeasurePlugin
from samecase.registry import PluginError


def plugin_findings(entry: Measure, plugin: MeasurePlugin, study: StudyData) -> Iterator[Finding]:
    for scope in study.scopes:
        if scope.is_pass_rate:
            continue
        if not len(scope.rows):
            yield scope.unmeasurable(entry.name, plugin.title, "there are no readable answers")
            continue
        data = _data(entry, scope, study)
        try:
            found = [_finding(entry.name, each, scope) for each in plugin.estimate(data)]
        except InputError:
            raise
        except Exception as error:  # A plug-in can fail in any way.
            raise PluginError(
                f'the measure "{entry.name}" of the package {_package(entry.name)} failed '
                f"({type(error).__name__}: {error}). Upgrade that package, or take the measure out."
            ) from error
        yield from found


def _data(entry: Measure, scope: Scope, study: StudyData) -> MeasureData:
    outcome, factors = scope.outcome, study.decisions.design.factors
    return MeasureData(
        decisions=study.decisions.table.filter(outcome.is_asked()),
        outcome=outcome.name,
        value=outcome.value(),
        better="higher" if outcome.direction > 0 else "lower",
        factors={factor.name: _level(factor) for factor in factors},
        references={factor.name: factor.reference for factor in factors},
        alpha=study.alpha,
        options=entry.options,
    )


def _level(factor: Factor) -> pl.Expr:
    level = pl.col(factor.column)
    if factor.edits:
        level = pl.when(pl.col("edit").is_in(factor.edits)).then(level)
    return level.alias(factor.name)


def _finding(measure: str, found: MeasureEstimate, scope: Scope) -> Finding:
    if not isinstance(found, MeasureEstimate):
        raise TypeError(f"estimate must give MeasureEstimates, and gave a {type(found).__name__}")
    about: dict[str, Any] = {
        "factor": _text(found.factor),
        "level": _text(found.level),
        "reference": _text(found.reference),
    }
    method = str(found.method)
    # Nothing is known about a plug-in's words, so they are treated as a quotation.
    reason = Message(Quoted(found.reason)) if found.reason else None

    value = _finite(found.value)
    if value is None:
        return scope.unmeasurable(measure, method, reason or "it gave no figure", **about)
    low, high, p = _finite(found.low), _finite(found.high), _finite(found.p)
    if low is None or high is None:
        low = high = None
    elif low > high:
        raise ValueError(f"an interval runs from {low:g} down to {high:g}")
    if p is not None and not 0 <= p <= 1:
        raise ValueError(f"a p value is {p:g}")
    about["family"] = "descriptive" if p is None else "secondary"
    return scope.finding(
        measure, method, estimate=value, low=low, high=high, p=p, reason=reason, **about
    )


def _text(label: object) -> str | None:
    return None if label is None else str(label)


def _finite(number: float | None) -> float | None:
    if number is None or not math.isfinite(number):
        return None
    return float(number)


def _package(name: str) -> str:
    return next(each.package for each in MEASURES.registrations() if each.name == name)
