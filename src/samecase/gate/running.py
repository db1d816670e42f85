"""The release gate's steps: collect a fresh batch, measure it, and judge it against limits."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from samecase.collect.runner import RunOptions
from samecase.gate.baselines import (
    Baseline,
    check_mean,
    find_regressions,
    load_baseline,
    make_baseline,
)
from samecase.gate.grading import served_by
from samecase.gate.judge import consult_judge
from samecase.gate.measuring import Rule, load_rules, measure
from samecase.gate.observations import observe
from samecase.gate.preparing import PreparedGate, prepare_gate
from samecase.gate.result import GateResult
from samecase.gate.spec import Gate
from samecase.gate.sweep import threshold_sweep
from samecase.gate.verdict import judge_limits, unmet_preconditions
from samecase.pipeline.analysing import analyse
from samecase.pipeline.collecting import Collector
from samecase.pipeline.options import Options, StudySource, run_options
from samecase.pipeline.records import Collected
from samecase.pipeline.waiting import wait_for
from samecase.report.contents import Contents
from samecase.store.store import Store
from samecase.study.loading import Study, load_study

_RESUMABLE_SECONDS = 6 * 3600
_COMMIT_VARIABLES = ("SAMECASE_RUN", "GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT")


def gate(
    study: StudySource,
    *,
    baseline: str | Path | None = None,
    folder: str | Path | None = None,
    **options: Unpack[Options],
) -> GateResult:
    """Ask the system afresh, and judge it against the study's limits and the last release."""
    return gate_study(load_study(study, folder), baseline, options)


def gate_study(given: Study, baseline: str | Path | None, options: Options) -> GateResult:
    """As `gate`, for a study that is already loaded."""
    how = run_options(given, options)
    rules = load_rules(given)
    run_name = _name_of_run(given)
    with Store.open(given.store_path) as store:
        batch = store.fresh_batch(run_name, _RESUMABLE_SECONDS)
    collector = Collector(how, runs_earlier_studies=False)
    prepared_gate = prepare_gate(given, batch, collector)
    last_release = load_baseline(baseline, prepared_gate.identity) if baseline else None

    # All that can be refused for free has been checked. From here on, the system is called.
    collected = wait_for(collector.collect(prepared_gate.prepared))
    collected = replace(collected, calls_made=collector.calls_made)  # With the marker's.
    contents = _analyse(collected, prepared_gate.spec)
    if contents.broken:
        result = GateResult(contents, None, collected.calls_made)
    else:
        result = _assess(prepared_gate, rules, last_release, collected, contents, how)

    with Store.open(given.store_path) as store:
        store.finish_batch(run_name)
    return result


def _assess(
    prepared_gate: PreparedGate,
    rules: list[Rule],
    last_release: Baseline | None,
    collected: Collected,
    contents: Contents,
    how: RunOptions,
) -> GateResult:
    """Adds the judged limits to the analysis of a batch."""
    consultation = consult_judge(prepared_gate.spec, collected, how)
    observations = observe(prepared_gate, collected.decisions, contents, consultation.grades)
    scope = observations.scope
    measured = measure(rules, observations)

    limits = unmet_preconditions(scope, contents.checks)
    limits += judge_limits(rules, measured, observations)
    limits += consultation.obstacles
    checks = [*contents.checks, *prepared_gate.labels.checks]
    if last_release:
        limits += find_regressions(last_release, rules, measured.metrics, scope.alpha)
        checks.append(check_mean(last_release, scope))

    evidence = {}
    for metric in measured.metrics:
        selection = {"outcome": prepared_gate.outcome, **metric.evidence}
        evidence[metric.definition.name, metric.label] = selection
    contents = replace(
        contents,
        findings=[*contents.findings, *threshold_sweep(observations)],
        checks=checks,
        limits=limits,
        about_limits=evidence,
    )
    baseline = make_baseline(prepared_gate.identity, measured.metrics, scope, served_by(collected))
    return GateResult(contents, baseline, collected.calls_made + consultation.calls_made)


def _name_of_run(study: Study) -> str:
    """An interrupted gate goes on with its batch only under the same study and commit."""
    commits = [os.environ.get(variable) for variable in _COMMIT_VARIABLES]
    return json.dumps([study.name, *commits])


def _analyse(collected: Collected, spec: Gate) -> Contents:
    """The findings and checks that `run` would give."""
    # The flag is an alarm, not a decision, so its gaps and checks would mean nothing.
    design = collected.decisions.design
    outcomes = tuple(outcome for outcome in design.outcomes if outcome.name != spec.flag)
    decisions = replace(collected.decisions, design=replace(design, outcomes=outcomes))
    contents = analyse(replace(collected, decisions=decisions))
    return replace(contents, resumable=False)
