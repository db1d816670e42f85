"""The pipeline: from a study to its findings, one stage after another."""

from dataclasses import replace
from pathlib import Path

from samecase.cases.reading import load_cases
from samecase.errors import InputError
from samecase.importers.inputs import read_inputs
from samecase.pipeline import followups
from samecase.pipeline.analysing import analyse
from samecase.pipeline.collecting import Collector, EarlierRunBroken
from samecase.pipeline.files import without_unwritable_cases
from samecase.pipeline.marker import marker_plan, with_model_marks
from samecase.pipeline.options import StudySource
from samecase.pipeline.records import CaseSet, Prepared
from samecase.pipeline.result import Result
from samecase.pipeline.waiting import wait_for
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan
from samecase.study.record_fields import check_paths

MAX_FOLLOW_UPS = 8


async def run_study(study: Study, collector: Collector) -> Result:
    try:
        cases = await gather_cases(study, collector)
        marked = await mark_cases(study, cases, collector)
        prepared = plan_trials(study, marked)
        collected = await collector.collect(prepared)
    except EarlierRunBroken as earlier:
        collected = earlier.collected
    contents = analyse(collected)
    return Result(contents, calls_made=collector.calls_made)


async def prepare(study: Study, collector: Collector, depth: int = 0) -> Prepared:
    """The stages before the study's own calls, for all that looks at a plan without running it."""
    cases = await gather_cases(study, collector, depth)
    marked = await mark_cases(study, cases, collector)
    return plan_trials(study, marked)


def prepare_or_refuse(study: Study, collector: Collector) -> Prepared:
    """For a command that has no result to show if the marker's run is stopped."""
    try:
        return wait_for(prepare(study, collector))
    except EarlierRunBroken as earlier:
        raise InputError(str(earlier.collected.broken), place=study.source.name) from None


def prepare_without_calls(study: StudySource | Study, folder: str | Path | None) -> Prepared:
    """Whatever the plan rests on has to be in the store already."""
    loaded = study if isinstance(study, Study) else load_study(study, folder)
    collector = Collector()
    prepared = prepare_or_refuse(loaded, collector)
    if collector.marker_calls and not collector.marker_calls.stored:
        problem = "the marker has not been asked yet. `samecase plan --mark` asks it and no more."
        raise InputError(problem, place=loaded.source.place("cases", "marker"))
    return prepared


async def gather_cases(study: Study, collector: Collector, depth: int = 0) -> CaseSet:
    """From files, or from the study that this one follows up. `depth` counts such studies."""
    spec, place = study.spec.cases, study.source.place("cases")
    if spec.study is None:
        loaded = load_cases(spec, study.folder, place, read_inputs, study.spec.seed)
        return CaseSet(
            loaded.cases, notes=tuple(loaded.notes), corrections_file=loaded.corrections_file
        )
    if depth >= MAX_FOLLOW_UPS:
        raise InputError(
            f"studies follow each other in a circle, or over {MAX_FOLLOW_UPS} deep. "
            "Give the first one cases of its own.",
            place=place,
        )
    earlier = await prepare(load_study(study.folder / spec.study), collector, depth + 1)
    if spec.take == "requests":
        made = followups.requests_as_cases(earlier.plan)
    else:
        followups.check_follow_up(study, earlier.plan)
        answers = await collector.earlier_answers(earlier)
        made = followups.answers_as_cases(study, answers.plan, answers.decisions)
    return replace(made, cases=made.cases[: spec.first])


async def mark_cases(study: Study, cases: CaseSet, collector: Collector) -> CaseSet:
    """Each case is marked by the rules when it is first looked at. This adds a model's marks."""
    questions = marker_plan(study, cases.cases)
    if questions is None:
        return cases
    answers = await collector.marker_answers(questions)
    marked = with_model_marks(cases.cases, questions, answers)
    return replace(cases, cases=marked.cases, checks=(*cases.checks, marked.check))


def plan_trials(study: Study, cases: CaseSet) -> Prepared:
    """Tries every edit on every case, and refuses a study that could not be run."""
    plan = Plan(study, cases.cases, (*cases.edits, *study.edits))
    plan, left_out = without_unwritable_cases(plan)
    check_paths(study, plan.cases, plan.edits)
    plan.check_size()
    plan.variants.check_edits()
    return Prepared(plan, replace(cases, notes=(*cases.notes, *left_out, *study.pool.notes)))
