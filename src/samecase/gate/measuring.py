"""Chooses the limits that a study is held to, and measures them."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from samecase.gate.definitions import LIMITS, GateLimit, LimitDefinition
from samecase.gate.metrics import Metric
from samecase.gate.observations import Observations
from samecase.gate.plugin_limits import PluginFailed, define
from samecase.messages import Message
from samecase.study.loading import Study


@dataclass(frozen=True)
class Rule:
    """A limit, and the value that the study holds it to."""

    definition: LimitDefinition
    value: float | None
    """None if the limit is switched off."""
    set_by_study: bool


@dataclass(frozen=True)
class Measurements:
    metrics: Sequence[Metric]
    """Those of the limits that are switched on."""
    failures: Mapping[str, Message]
    """By a limit's name, why its plug-in gave no figure."""


def load_rules(study: Study) -> list[Rule]:
    """Every built-in limit and the plug-ins that the study switches on, in the order of results."""
    given = study.spec.gate.limits if study.spec.gate else {}
    rules = []
    for name in LIMITS.names():
        if given.get(name) is None and not LIMITS.is_built_in(name):
            continue
        limit = LIMITS.get(name, study.source.place("gate", "limits", name))
        definition = define(name, limit) if isinstance(limit, GateLimit) else limit
        default = definition.default
        if definition.follows:
            default = given.get(definition.follows, default)
        rules.append(Rule(definition, given.get(name, default), name in given))
    return sorted(rules, key=lambda rule: rule.definition.position)


def measure(rules: Sequence[Rule], observations: Observations) -> Measurements:
    # One function can measure several limits, so it runs even if some of them are switched off.
    by_function: dict[object, LimitDefinition] = {}
    for rule in rules:
        by_function.setdefault(rule.definition.measure, rule.definition)

    metrics: list[Metric] = []
    failures = {}
    # Neighbouring limits that are measured per setting list their figures setting by setting.
    neighbours = itertools.groupby(by_function.values(), key=lambda each: each.per_setting)
    for per_setting, definitions in neighbours:
        parts = observations.by_setting() if per_setting else [observations]
        for part, definition in itertools.product(parts, definitions):
            try:
                metrics.extend(definition.measure(part))
            except PluginFailed as failure:
                failures[definition.name] = failure.reason

    switched_on = {rule.definition.name for rule in rules if rule.value is not None}
    wanted = [metric for metric in metrics if metric.definition.name in switched_on]
    return Measurements(_mark_shared_labels(wanted), failures)


def _mark_shared_labels(metrics: Sequence[Metric]) -> list[Metric]:
    """Edits number their long texts, so the first level of each can be called "1"."""
    uses = Counter((metric.definition.name, metric.subject.short_label) for metric in metrics)
    marked = []
    for metric in metrics:
        shared = uses[metric.definition.name, metric.subject.short_label] > 1
        marked.append(replace(metric, shares_short_label=shared))
    return marked
