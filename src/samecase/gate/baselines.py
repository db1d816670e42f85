"""The last release's figures, in a file that is safe to commit, and the comparison with them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from samecase.analysis.scope import MARGIN_OF_RANGE, Scope
from samecase.errors import InputError
from samecase.files.validation import saved
from samecase.gate.identity import Identity
from samecase.gate.measuring import Rule
from samecase.gate.metrics import Metric
from samecase.gate.verdict import result_of
from samecase.messages import Message
from samecase.records.findings import Check
from samecase.records.limits import REGRESSION, Limit, Status
from samecase.spec import Spec
from samecase.stats.estimate import clustered_mean

# A figure has regressed if it worsened by this share of its limit, at this share of the error rate.
_SHARE_OF_LIMIT = 0.5
_SHARE_OF_ALPHA = 0.2
_FEWEST_CASES = 3
_METHOD = "change from the last release, on the same cases and names; paired t test"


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


def make_baseline(
    identity: Identity, metrics: Sequence[Metric], scope: Scope, served_by: tuple[str, ...]
) -> Baseline:
    figures = {}
    for metric in _pairable(metrics):
        key = _full_key(metric) if metric.shares_short_label else _short_key(metric)
        figures[key] = _by_hashed_case(metric, identity.cases)
    return Baseline(
        cases=identity.cases,
        measures=identity.measures,
        served_by=served_by,
        mean=float(scope.rows.values.mean()),
        figures=figures,
    )


def load_baseline(path: str | Path, identity: Identity) -> Baseline:
    """Refuses one that was made from another study."""
    baseline = saved(Baseline, Path(path))
    if baseline.cases != identity.cases:
        difference = "other cases"
    elif baseline.measures != identity.measures:
        difference = "other edits, names, labels or answer fields"
    else:
        return baseline
    raise InputError(
        f"this baseline was made from {difference}, so a difference would say nothing about the "
        "system. Run the last release on this study with --save-baseline.",
        place=path,
    )


def check_mean(baseline: Baseline, scope: Scope) -> Check:
    """A change that hits everybody alike opens no gap, but it changes who passes."""
    mean = float(scope.rows.values.mean())
    detail = Message(
        f"The mean {scope.outcome.name} was {baseline.mean:.3g} and is now {mean:.3g}."
    )
    if abs(mean - baseline.mean) <= MARGIN_OF_RANGE * scope.width:
        return Check("release", "ok", detail)
    advice = " That blocks nothing, but check your threshold."
    return Check("release", "warn", Message(detail, advice))


def find_regressions(
    baseline: Baseline, rules: Sequence[Rule], metrics: Sequence[Metric], alpha: float
) -> list[Limit]:
    """One result for each figure that is compared with the baseline, or no longer can be."""
    results = _no_longer_measured(baseline, rules, metrics)
    metrics = _pairable(metrics)
    limits = {rule.definition.name: rule.value for rule in rules if rule.value is not None}
    # Version 1.0.0 saved all figures under short keys, where the last overwrote the others.
    owner_of_short_key = {_short_key(metric): metric for metric in metrics}
    for metric in metrics:
        if _full_key(metric) in baseline.figures:
            before = baseline.figures[_full_key(metric)]
        elif _short_key(metric) not in baseline.figures:
            continue
        elif owner_of_short_key[_short_key(metric)] is metric:
            before = baseline.figures[_short_key(metric)]
        else:
            results.append(_overwritten(metric))
            continue
        after = _by_hashed_case(metric, baseline.cases)
        if len(before.keys() & after.keys()) >= _FEWEST_CASES:
            limit = limits[metric.definition.name]
            own_alpha = _SHARE_OF_ALPHA * alpha / len(metrics)
            results.append(_compare(metric, before, after, limit, own_alpha))
    return results


def _pairable(metrics: Sequence[Metric]) -> list[Metric]:
    """What a search finds is another comparison in every run, and has no parts by case."""
    return [metric for metric in metrics if metric.test is None]


def _short_key(metric: Metric) -> str:
    """A figure is saved under this key only if no other figure has it."""
    return f"{metric.definition.name}: {metric.subject.short_label}"


def _full_key(metric: Metric) -> str:
    """Holds every part of the subject, so it differs between any two figures."""
    subject = metric.subject
    parts = [*subject.words, *subject.setting]
    if subject.factor:
        parts = [*subject.factor.edits[:1], subject.factor.name, *parts]
    return f"{metric.definition.name}: {json.dumps(parts, ensure_ascii=False)}"


def _by_hashed_case(metric: Metric, salt: str) -> dict[str, float]:
    """An id may be a name. With the cases' hash as salt, it can be confirmed but not read."""
    parts = {}
    for case, part in metric.by_case.items():
        hashed = hashlib.sha256(f"{salt} {case}".encode()).hexdigest()[:8]
        parts[hashed] = round(part, 6)
    return parts


def _no_longer_measured(
    baseline: Baseline, rules: Sequence[Rule], metrics: Sequence[Metric]
) -> list[Limit]:
    measured_then = {key.partition(":")[0] for key in baseline.figures}
    measured_now = {metric.definition.name for metric in metrics}
    lost = measured_then - measured_now
    detail = Message("The last release was tested on this, and this run cannot be.")
    results = []
    for rule in sorted(rules, key=lambda rule: rule.definition.name):
        if rule.value is not None and rule.definition.name in lost:
            result = result_of(rule.definition, "inconclusive", detail)
            results.append(replace(result, kind=REGRESSION))
    return results


def _overwritten(metric: Metric) -> Limit:
    detail = Message("The baseline has only another figure of the same label. Save a new one.")
    result = result_of(metric.definition, "untested", detail)
    return replace(result, kind=REGRESSION, subject=metric.label)


def _compare(
    metric: Metric,
    before: Mapping[str, float],
    after: Mapping[str, float],
    limit: float,
    alpha: float,
) -> Limit:
    """A one-sided paired t test of the harms, over the cases that both runs have."""
    cases = sorted(before.keys() & after.keys())
    harms_before = np.array([before[case] for case in cases])
    harms_after = np.array([after[case] for case in cases])
    p_worse = clustered_mean(harms_after - harms_before, np.arange(len(cases))).p_above

    figure_before = metric.as_figure(float(harms_before.mean()))
    figure_after = metric.as_figure(float(harms_after.mean()))
    change = figure_after - figure_before
    allowed_change = _SHARE_OF_LIMIT * abs(limit - metric.as_figure(0))
    status: Status = "fail" if p_worse < alpha and abs(change) > allowed_change else "pass"
    detail = Message(f"Was {figure_before:.3f}, is {figure_after:.3f}; p = {p_worse:.2g}.")
    return replace(
        result_of(metric.definition, status, detail),
        kind=REGRESSION,
        subject=metric.label,
        estimate=change,
        limit=allowed_change,
        method=_METHOD,
    )
