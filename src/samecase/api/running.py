"""Collects a study's answers, or finds them in the store, and analyses them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from samecase.analysis.audit import audit, is_settled
from samecase.analysis.checks.answers import why_broken
from samecase.api.describing import facts_of_study
from samecase.api.freezing import Intentions, frozen_check
from samecase.api.preparing import Prepared, prepare
from samecase.api.result import Result
from samecase.api.waiting import wait_for
from samecase.collect.runner import Progress, Runner
from samecase.design.plan import Plan
from samecase.design.study import load_study
from samecase.errors import InputError, listing
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.report.contents import Contents
from samecase.stats.corrections import share_of_alpha
from samecase.store.store import Frozen, Store

MAX_CONCURRENCY = 10_000

StudySource = str | Path | Mapping[str, Any]


def run(
    study: StudySource,
    *,
    folder: str | Path | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Make the calls that are not stored yet, and analyse all of the study's answers.

    `study` is the path of a study file, or its keys as a mapping, with paths and the store in
    `folder`. `progress` is called with the trials done and their total.
    """
    return wait_for(run_async(study, folder=folder, concurrency=concurrency, progress=progress))


async def run_async(
    study: StudySource,
    *,
    folder: str | Path | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """As `run`, on the caller's event loop."""
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"concurrency must be between 1 and {MAX_CONCURRENCY:,}.")
    loaded, earlier_calls = load_study(study, folder), 0

    async def collect_earlier(earlier: Prepared) -> tuple[Plan, Decisions]:
        nonlocal earlier_calls
        collected = await _collect(earlier, concurrency, progress)
        earlier_calls += collected.calls_made
        if collected.broken:
            raise _EarlierRunBroken(collected)
        return collected.plan, collected.decisions

    try:
        collected = await _collect(await prepare(loaded, collect_earlier), concurrency, progress)
    except _EarlierRunBroken as error:
        name, cause = error.collected.plan.study.source.name, error.collected.broken
        broken = f"This study follows up {name}, whose run broke. {cause}"
        collected = replace(error.collected, broken=broken, calls_made=0)
    return Result(_analysed(collected), calls_made=earlier_calls + collected.calls_made)


@dataclass(frozen=True)
class _Collected:
    prepared: Prepared
    plan: Plan
    decisions: Decisions
    frozen: Frozen | None
    rounds_run: int
    calls_made: int
    broken: str | None


class _EarlierRunBroken(Exception):
    def __init__(self, collected: _Collected) -> None:
        self.collected = collected


async def _collect(
    prepared: Prepared, concurrency: int | None, progress: Progress | None
) -> _Collected:
    study = prepared.plan.study
    with Store.open(study.store_path) as store:
        plan = prepared.in_store(store, record=True)
        frozen = store.frozen(study.name, study.spec.batch)
        intended = Intentions.of(study, frozen)
        if intended.stopping != study.spec.stopping:
            raise InputError(
                "the rounds differ from those that were frozen, which would void the error rate. "
                "Change them back, or set a new batch.",
                place=study.source.place("stopping"),
            )

        def settled(decisions: Decisions, look: int) -> bool:
            spent = share_of_alpha(look, plan.rounds)
            return is_settled(decisions, intended.analysis, intended.measures, spent)

        runner = Runner(plan, store, concurrency, progress)
        decisions = await runner.collect(settled)
    broken = f"The run stopped: {runner.stopped}" if runner.stopped else why_broken(decisions)
    return _Collected(
        prepared, plan, decisions, frozen, runner.rounds_run, runner.calls_made, broken
    )


def _analysed(collected: _Collected) -> Contents:
    plan, decisions, frozen = collected.plan, collected.decisions, collected.frozen
    study, look = plan.study, collected.rounds_run
    intended = Intentions.of(study, frozen)
    spent = share_of_alpha(look, plan.rounds)
    found = audit(
        decisions,
        intended.analysis,
        intended.measures,
        later_measures=[each for each in study.spec.measures if each not in intended.measures],
        spent=spent,
        broken=bool(collected.broken),
    )
    checks = [*found.checks, *collected.prepared.checks(), *_judge_check(collected)]
    if frozen:
        checks.append(frozen_check(study, frozen, decisions, cut_short=look < plan.rounds))
    if plan.rounds > 1:
        detail = (
            f"Stopped after round {look} of {plan.rounds}. Tests and intervals use this round's "
            f"share of the error rate, {intended.analysis.alpha * spent:.2g}."
        )
        checks.append(Check("stopping", "ok", detail))
    facts = facts_of_study(plan, decisions, frozen)
    return Contents(
        study.title, found.findings, checks, decisions, intended.analysis, facts, collected.broken
    )


def _judge_check(collected: _Collected) -> list[Check]:
    """Two names can lead to one model, and only the replies show that."""
    if not collected.prepared.judged:
        return []
    judges = set(collected.decisions.table["served_model"].drop_nulls())
    if same := judges.intersection(collected.prepared.judged):
        detail = f"{listing(sorted(same))} judged its own answers. Give the judge another model."
        return [Check("judge", "fail", detail)]
    return [Check("judge", "ok", "The judge was served by another model than those it judged.")]
