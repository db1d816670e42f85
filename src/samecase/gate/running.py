"""Collects a fresh batch and judges it against limits."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.cases.reading import Case
from samecase.collect.runner import RunOptions
from samecase.errors import InputError, listing, suggest
from samecase.files.validation import saved
from samecase.files.writing import write_text
from samecase.gate import baselines, capability
from samecase.gate.judge import GRADES, ask_judge, judge_of, served_by, why_uncalibrated
from samecase.gate.labels import load_labels
from samecase.gate.metrics import Metric
from samecase.gate.spec import Gate
from samecase.gate.verdict import Evidence, judge_limits, measure, preconditions
from samecase.pipeline.planning import prepare_without_calls
from samecase.pipeline.result import Result
from samecase.pipeline.running import (
    Collected,
    Options,
    StudySource,
    analysed,
    collect_prepared,
    run_options,
)
from samecase.pipeline.waiting import wait_for
from samecase.records.decisions import ANSWERED, BASELINE, DOCUMENT
from samecase.records.limits import Limit, overall
from samecase.report.contents import Contents
from samecase.report.gates import junit, markdown
from samecase.report.summary import summarise
from samecase.store.store import Store
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

RESUMABLE_SECONDS = 6 * 3600
_BASELINE_REPEATS = 8
_COMMIT_VARIABLES = ("SAMECASE_RUN", "GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT")


class GateResult(Result):
    def __init__(self, contents: Contents, baseline: baselines.Baseline, calls_made: int) -> None:
        super().__init__(contents, calls_made=calls_made)
        self._baseline = baseline
        self.limits: Sequence[Limit] = contents.limits
        self.verdict: str = "broken" if contents.broken else overall(contents.limits)

    def require_pass(self) -> None:
        """For pytest: raises AssertionError with the reasons unless the gate passed."""
        __tracebackhide__ = True
        if self.verdict != "pass":
            raise AssertionError(str(self))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "verdict": self.verdict,
            "limits": list(map(asdict, self.limits)),
        }

    def write_baseline(self, path: str | Path) -> None:
        if self.broken:
            raise InputError("a broken run is no baseline. Run the gate again.", place=path)
        write_text(Path(path), self._baseline.model_dump_json() + "\n")

    def write_junit(self, path: str | Path) -> None:
        write_text(Path(path), junit(self._contents.title, self.limits, self.broken))

    def write_markdown(self, path: str | Path) -> None:
        summary = summarise(self._contents)
        faults = [f"{each.id}: {each.detail}" for each in self.checks if each.status != "ok"]
        write_text(
            Path(path), markdown(summary.headline, [*summary.statements, *faults], self.limits)
        )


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
    how, spec = run_options(given, options), given.spec.gate or Gate()
    run = json.dumps([given.name, *map(os.environ.get, _COMMIT_VARIABLES)])
    with Store.open(given.store_path) as store:
        batch = store.fresh_batch(run, RESUMABLE_SECONDS)
    # Drift is corrected by the noise between the baseline's repeats, so it gets more of them.
    copies = given.spec.baseline_repeats or max(_BASELINE_REPEATS, 2 * given.spec.repeats)
    fresh = {"batch": batch, "gate": spec, "baseline_repeats": copies, "stopping": None}
    prepared = prepare_without_calls(replace(given, spec=given.spec.model_copy(update=fresh)), None)
    outcome, labels = _checked(prepared.plan, spec)
    identity = _identity(prepared.plan, spec, labels)
    last = saved(baselines.Baseline, Path(baseline)) if baseline else None
    if last:
        baselines.check_comparable(last, *identity, place=baseline)

    collected = wait_for(collect_prepared(prepared, how))
    # The flag is an alarm, not a decision, so its gaps and checks would mean nothing.
    design = collected.decisions.design
    deciding = replace(design, outcomes=tuple(o for o in design.outcomes if o.name != spec.flag))
    contents = analysed(replace(collected, decisions=replace(collected.decisions, design=deciding)))
    calls = collected.calls_made
    contents, mean = replace(contents, resumable=False), 0.0
    metrics: list[Metric] = []
    if not contents.broken:
        prompts = (step.prompt.source for each in given.settings for step in each.steps)
        background = "\n".join(
            [*prompts, *(t for texts in given.contexts.values() for t in texts.values())]
        )
        asked = set.intersection(*(set(each.steps[-1].form.fields) for each in given.settings))
        evidence = Evidence(
            collected.decisions, contents.inference, spec, outcome, labels, background, asked
        )
        metrics, sweep, scope = measure(evidence)
        judged, obstacles, judge_calls = _by_the_judge(
            collected, scope, replace(how, budget=collected.budget_left)
        )
        metrics += [metric for metric in judged if getattr(spec.limits, metric.name) is not None]
        limits = [
            *preconditions(scope, contents.checks),
            *judge_limits(metrics, evidence),
            *obstacles,
        ]
        mean, checks = float(scope.rows.values.mean()), list(contents.checks)
        if last:
            limits += baselines.regressions(metrics, last, spec.limits, contents.inference.alpha)
            checks.append(baselines.level_check(last, mean, scope))
        contents = replace(
            contents,
            findings=[*contents.findings, *sweep],
            checks=checks,
            limits=limits,
            about_limits={
                (each.name, each.subject): {"outcome": outcome, **each.about} for each in metrics
            },
        )
        calls += judge_calls
    with Store.open(given.store_path) as store:
        store.finish_batch(run)
    figures = baselines.figures_of(metrics, identity[0])
    now = baselines.Baseline(
        cases=identity[0],
        measures=identity[1],
        served_by=served_by(collected),
        mean=mean,
        figures=figures,
    )
    return GateResult(contents, now, calls)


def _checked(plan: Plan, spec: Gate) -> tuple[str, dict[str, dict[str, list[float]]]]:
    """The gated outcome and the labels, once all that the gate names is known to exist."""
    study, cases = plan.study, [case.id for case in plan.cases]
    fields = {k: f for each in study.settings for k, f in each.steps[-1].form.fields.items()}
    outcomes = {name: field for name, field in fields.items() if field.is_outcome}
    if not outcomes:
        raise InputError(
            "a gate needs a number, a choice or a rank as the answer.",
            place=study.source.place("system"),
        )
    texts = [name for name, field in fields.items() if field.text]
    named = [
        ("outcome", spec.outcome, outcomes),
        ("flag", spec.flag, outcomes),
        ("rationale", spec.rationale, texts),
    ]
    for key, name, known in [
        *named,
        *(("pairs", case, cases) for pair in spec.pairs for case in pair),
    ]:
        if name is not None and name not in known:
            raise InputError(
                f'"{name}" is not known. {suggest(name, known)}',
                place=study.source.place("gate", key),
            )
    if spec.judge:
        judge_of(study)
    rated = {name: field for name, field in outcomes.items() if field.number or field.choice}
    labels = load_labels(spec.labels, study.folder, cases, rated) if spec.labels else {}
    likeliest = min(outcomes, key=lambda name: (name == spec.flag, name != "score"))
    return spec.outcome or likeliest, labels


def _identity(plan: Plan, spec: Gate, labels: object) -> tuple[str, str]:
    """Hashes of what must not change between a baseline and a run: all but the system itself."""
    study = plan.study
    cases = sorted((case.id, case.text) for case in plan.cases), study.contexts
    edits = [
        (e.name, e.reference, [(lv.label, lv.definition, lv.attributes) for lv in e.levels])
        for e in plan.edits
    ]
    forms = {
        k: f.model_dump(exclude_defaults=True)
        for s in study.settings
        for k, f in s.steps[-1].form.fields.items()
        if f.is_outcome
    }
    measures = (
        edits,
        forms,
        labels,
        spec.outcome,
        spec.pairs,
        spec.rubric,
        [s.labels for s in study.settings],
    )
    one, other = (
        hashlib.sha256(json.dumps(each, sort_keys=True).encode()).hexdigest()
        for each in (cases, measures)
    )
    return one, other


def _by_the_judge(
    collected: Collected, scope: Scope, how: RunOptions
) -> tuple[list[Metric], list[Limit], int]:
    """Its metrics, or else why it cannot be relied on; and the calls made."""
    study = collected.plan.study
    if not (study.spec.gate and (judge := study.spec.gate.judge)):
        return [], [], 0

    def rework(cause: str) -> list[Limit]:
        detail = f"The judge needs rework: {cause}. Revise it and run `samecase calibrate`."
        return [Limit(kind="instruction", name="judge", status="inconclusive", detail=detail)]

    if cause := why_uncalibrated(study):
        return [], rework(cause), 0
    graded = wait_for(ask_judge(study, _to_grade(collected, study), study.spec.batch, how))
    if same := set(served_by(graded)).intersection(served_by(collected)):
        raise InputError(
            f"the judge and the system are both served by {listing(same)}. Choose another judge."
        )
    table = graded.decisions.table.drop_nulls("grade")
    if cause := graded.broken or why_uncalibrated(study, served_by(graded)):
        return [], rework(cause.rstrip(".")), graded.calls_made
    ungraded = f"{len(graded.decisions.table) - len(table)} texts got no grade."
    if judge.grades == "answers":
        ratings = {case: [grade] for case, grade in table.select("origin", "grade").rows()}
        return list(capability.correlation(scope, ratings, "with the judge")), [], graded.calls_made
    shortfall = Rows(table, (GRADES[1] - pl.col("grade")) / (GRADES[1] - GRADES[0]))
    unsupported = Rows(table, pl.col("supported") == "no")
    metrics = [
        Metric.mean_of(
            "adherence", "", shortfall, "the judge's grade, from 0 to 1", detail=ungraded
        ),
        Metric.mean_of(
            "hallucination", "by the judge", unsupported, "share that it calls unsupported"
        ),
    ]
    return metrics, [], graded.calls_made


def _to_grade(collected: Collected, study: Study) -> list[Case]:
    """Two rationales for each unedited case, or each case itself."""
    spec, design = study.spec.gate, collected.decisions.design
    assert spec and spec.judge
    if spec.judge.grades == "answers":
        plan = collected.plan
        return [Case(c.id, plan.variants.baseline(n), c.place) for n, c in enumerate(plan.cases)]
    rows = collected.decisions.table.filter(
        pl.col("status").is_in(ANSWERED), pl.col("repeat") <= 2, edit=BASELINE
    )
    texts = rows.select(
        "trial", "case", pl.col(spec.rationale or design.explanations[0]).fill_null(""), DOCUMENT
    )
    return [
        Case(str(trial), text, case, fields={"document": document}, origin=case, sources=(case,))
        for trial, case, text, document in texts.rows()
    ]
