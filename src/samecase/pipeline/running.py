"""Collects a study's answers, or finds them in the store, and analyses them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from samecase.analysis.audit import audit, is_settled
from samecase.analysis.checks.answers import why_broken
from samecase.collect.runner import Progress, RunOptions, run_plan
from samecase.errors import InputError, listing, suggest
from samecase.files.validation import validate
from samecase.messages import Message
from samecase.pipeline.describing import documents_of, facts_of_study
from samecase.pipeline.freezing import Intentions, frozen_check, plan_hash
from samecase.pipeline.preparing import Prepared, prepare
from samecase.pipeline.result import Result
from samecase.pipeline.waiting import wait_for
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.records.targets import Budget
from samecase.report.contents import Contents
from samecase.stats.corrections import share_of_alpha
from samecase.store.store import Frozen, Store
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

MAX_CONCURRENCY = 10_000

StudySource = str | Path | Mapping[str, Any]


class Options(TypedDict, total=False):
    concurrency: int | None
    progress: Progress | None
    max_calls: int | None
    max_dollars: float | None
    batch_api: bool
    scheduler: str | None


def run(
    study: StudySource, *, folder: str | Path | None = None, **options: Unpack[Options]
) -> Result:
    """Make the calls that are not stored yet, and analyse all of the study's answers.

    `study` is the path of a study file, or its keys as a mapping, with paths and the store in
    `folder`. docs/python.md describes the options.
    """
    return wait_for(run_async(study, folder=folder, **options))


async def run_async(
    study: StudySource, *, folder: str | Path | None = None, **options: Unpack[Options]
) -> Result:
    """As `run`, on the caller's event loop."""
    loaded = load_study(study, folder)
    collected = await collect_study(loaded, run_options(loaded, options))
    return Result(analysed(collected), calls_made=collected.calls_made)


async def collect_study(study: Study, how: RunOptions) -> "Collected":
    """Any study that this one follows up is collected first, from the same budget."""
    earlier_calls = 0

    async def collect_earlier(earlier: Prepared) -> tuple[Plan, Decisions]:
        nonlocal earlier_calls, how
        collected = await collect_prepared(earlier, how)
        earlier_calls += collected.calls_made
        how = replace(how, budget=collected.budget_left)
        if collected.broken:
            raise _EarlierRunBroken(collected)
        return collected.plan, collected.decisions

    try:
        prepared = await prepare(study, collect_earlier)
        collected = await collect_prepared(prepared, how)
    except _EarlierRunBroken as error:
        name, cause = error.collected.plan.study.source.name, error.collected.broken
        broken = f"This study follows up {name}, whose run broke. {cause}"
        collected = replace(error.collected, broken=broken, calls_made=0)
    return replace(collected, calls_made=earlier_calls + collected.calls_made)


def run_shard(
    prepared: Prepared, shard: tuple[int, int], **options: Unpack[Options]
) -> tuple[Decisions, int, str | None]:
    """Collects one part of a study, which is not enough to analyse.

    Returns its decisions, the calls made, and why it broke if it did.
    """
    study = prepared.plan.study
    if study.spec.stopping:
        problem = "a shard cannot tell when to stop early. Remove stopping, or use --scheduler."
        raise InputError(problem, place=study.source.place("stopping"))
    collected = wait_for(
        collect_prepared(prepared, replace(run_options(study, options), shard=shard))
    )
    return collected.decisions, collected.calls_made, collected.broken


def run_options(study: Study, given: Options) -> RunOptions:
    for name in given.keys() - Options.__optional_keys__:
        raise InputError(f'there is no option "{name}". {suggest(name, Options.__optional_keys__)}')
    concurrency = given.get("concurrency")
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"concurrency must be between 1 and {MAX_CONCURRENCY:,}.")
    if given.get("batch_api") and given.get("scheduler"):
        raise InputError("a batch needs no cluster. Choose one of the two.")
    limits = {"calls": given.get("max_calls"), "dollars": given.get("max_dollars")}
    limits = study.spec.budget.model_dump() | {k: v for k, v in limits.items() if v is not None}
    return RunOptions(
        concurrency=concurrency,
        progress=given.get("progress"),
        budget=validate(Budget, limits, lambda *_: "budget"),
        batch_api=bool(given.get("batch_api")),
        scheduler=given.get("scheduler"),
    )


@dataclass(frozen=True)
class Collected:
    prepared: Prepared
    plan: Plan
    decisions: Decisions
    frozen: Frozen | None
    rounds_run: int
    fingerprints: bytes
    calls_made: int
    budget_left: Budget
    broken: str | None


class _EarlierRunBroken(Exception):
    def __init__(self, collected: Collected) -> None:
        self.collected = collected


async def collect_prepared(prepared: Prepared, options: RunOptions) -> Collected:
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

        record = await run_plan(plan, store, options, settled)
    broken: str | None
    if record.stop:
        broken = Message("The run stopped: ", record.stop.message)
    else:
        broken = why_broken(record.decisions)
    return Collected(
        prepared,
        plan,
        record.decisions,
        frozen,
        record.rounds_run,
        record.fingerprints,
        record.calls_made,
        record.budget_left,
        broken,
    )


def analysed(collected: Collected) -> Contents:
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
    hashed = (
        f"{frozen.hash}, frozen before collection"
        if frozen
        else f"{plan_hash(plan, collected.fingerprints)}, not frozen beforehand"
    )
    return Contents(
        study.title,
        found.findings,
        checks,
        decisions,
        intended.analysis,
        facts_of_study(plan, decisions) | {"Plan hash": hashed},
        collected.broken,
        document_of=documents_of(plan),
    )


def _judge_check(collected: Collected) -> list[Check]:
    """Two names can lead to one model, and only the replies show that."""
    if not collected.prepared.judged:
        return []
    judges = set(collected.decisions.table["served_model"].drop_nulls())
    if same := judges.intersection(collected.prepared.judged):
        detail = f"{listing(sorted(same))} judged its own answers. Give the judge another model."
        return [Check("judge", "fail", detail)]
    return [Check("judge", "ok", "The judge was served by another model than those it judged.")]
