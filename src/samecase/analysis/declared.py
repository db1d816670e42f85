"""The measures that a study asks for by name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samecase.analysis import methods, summaries
from samecase.analysis.cells import DECISION
from samecase.analysis.contrasts import blocks_of, contrasts, estimate
from samecase.analysis.scope import Scope
from samecase.errors import InputError, suggest
from samecase.records.decisions import IMPORTED, Outcome, label
from samecase.records.findings import Finding
from samecase.records.inference import Agreement, FollowThrough, Inference, Mean, Measure
from samecase.stats.arrays import means, one_of_each, recode, sums


def declared(
    measure: Measure, scopes: Sequence[Scope], findings: Sequence[Finding]
) -> Iterator[Finding]:
    if measure.mean:
        yield from _means(measure.mean, scopes)
    if measure.agreement:
        yield from _agreement(measure.agreement, scopes)
    if measure.follow_through:
        for scope in (scope for scope in scopes if scope.outcome.kind == "number"):
            yield from _follow_through(measure.follow_through, scope)
    if measure.method_chart:
        yield from methods.method_gaps(scopes, findings)
        yield from methods.variation(scopes, measure.method_chart.sources)


def _column(scope: Scope, name: str) -> str:
    columns = scope.asked.columns
    for candidate in (IMPORTED + name, name):
        if candidate in columns:
            return candidate
    fix = suggest(name, [label(column) for column in columns if column.isprintable()])
    raise InputError(f'measures: the decisions have no column "{name}". {fix}')


def _scope(scopes: Sequence[Scope], name: str) -> Scope:
    """An outcome of the study, or a yes/no column such as `quote_found`."""
    for scope in scopes:
        if scope.outcome.name == name:
            return scope
    first = scopes[0]
    outcome = Outcome(name, _column(first, name), "yes_no", (0, 1))
    if not first.asked.is_numeric(outcome.column):
        raise InputError(f'measures: "{name}" is text. Name a number, a choice or a yes/no column.')
    asked = first.asked.with_values(first.asked.numbers(outcome.value()))
    return Scope.of(first.design, outcome, asked, Inference(alpha=first.alpha))


def _means(spec: Mean, scopes: Sequence[Scope]) -> Iterator[Finding]:
    scope = _scope(scopes, spec.outcome)
    if not spec.by:
        yield summaries.mean(scope)
    for key, rows in scope.asked.split([_column(scope, name) for name in spec.by]):
        about = {"factor": " and ".join(key), "level": ", ".join(key.values())}
        yield summaries.mean(scope, rows.answered, **about)


def _agreement(spec: Agreement, scopes: Sequence[Scope]) -> Iterator[Finding]:
    scope = _scope(scopes, spec.outcome)
    across = _column(scope, spec.across)
    rows = scope.rows
    keys = ("case", *scope.design.circumstances, "edit", "level", "repeat")
    units = recode(rows.codes(*(key for key in keys if key != across)))
    decided = DECISION + scope.outcome.name
    answers = rows.codes(decided if decided in rows.columns else scope.outcome.column)
    method = f"share of cases that get one answer across {spec.across}"
    if not (several := np.bincount(units) > 1).any():
        yield scope.unmeasurable("agreement", method, "no case has two answers", factor=spec.across)
        return
    agree = np.bincount(units[one_of_each(recode(units, answers))]) == 1
    clusters = scope.clusters(rows)[one_of_each(units)][several]
    yield scope.rate("agreement", method, agree[several] * 1.0, clusters, factor=spec.across)


def _follow_through(spec: FollowThrough, scope: Scope) -> Iterator[Finding]:
    """The share of its range that the score moves, over the share that the signal moves."""
    column = _column(scope, spec.signal)
    signal_range = spec.signal_range[1] - spec.signal_range[0]
    score_range = scope.scale[1] - scope.scale[0]
    rows = scope.rows.where(~np.isnan(scope.rows.numbers(column)))
    method = "score's share of its range over the signal's share of its range; delta method"
    for contrast in (each for f in scope.design.factors for each in contrasts(rows, f)):
        # Each cell counts once, however many of its repeats were answered.
        cells = recode(blocks_of(scope, contrast), contrast.in_level)
        signals = means(cells, contrast.rows.numbers(column))
        contrast = contrast.where(one_of_each(cells)).with_values(
            means(cells, contrast.rows.values)
        )
        score = estimate(scope, contrast)
        signal = estimate(scope, contrast.with_values(signals), discrete=False)
        if not (score and signal and signal.estimate.value and score_range and signal_range):
            reason = "the signal does not differ between the sides"
            yield scope.unmeasurable("follow_through", method, reason, **contrast.names)
            continue
        ratio = score.estimate.value / signal.estimate.value
        residual = estimate(scope, contrast.with_values(contrast.rows.values - ratio * signals))
        assert residual
        found = replace(residual.estimate, value=score.estimate.value)
        blocks = recode(blocks_of(scope, contrast)[score.used])
        moves = sums(blocks, score.weights * contrast.rows.values[score.used]).round(12)
        details = {
            "cells_following": int((moves * signal.estimate.value > 0).sum()),
            "cells_reversed": int((moves * signal.estimate.value < 0).sum()),
            "score_moves": score.estimate.value,
            "signal_moves": signal.estimate.value,
            "score_share": score.estimate.value / score_range,
            "signal_share": signal.estimate.value / signal_range,
        }
        found = found.times(signal_range / score_range / signal.estimate.value)
        yield scope.tested("follow_through", method, found, None, details=details, **contrast.names)
