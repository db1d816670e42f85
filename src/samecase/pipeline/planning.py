"""What a study would send, and how much of it is still to pay for. No call is made."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from samecase.collect.asking import Asker, Exchange
from samecase.collect.estimate import CostEstimate, estimate_cost
from samecase.edits.base import Edit
from samecase.errors import InputError
from samecase.pipeline.file_checks import file_check
from samecase.pipeline.freezing import snapshot
from samecase.pipeline.preparing import Prepared, prepare
from samecase.pipeline.running import StudySource
from samecase.pipeline.waiting import wait_for
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.store.store import Store
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

_NAMES_SHOWN = 2


@dataclass(frozen=True)
class Change:
    """One level of an edit, as it changes the first case that it can."""

    edit: str
    level: str
    case: str
    diff: str
    cases_changed: int


@dataclass(frozen=True)
class Preview:
    title: str
    cases: int
    calls_stored: int
    calls_needed: int
    tokens_in: int
    tokens_out: int
    dollars: float | None
    """With the tokens, an estimate for the calls needed. None if a price is unknown."""
    changes: Sequence[Change]
    first_request: str
    checks: Sequence[Check]

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def plan(study: StudySource, *, folder: str | Path | None = None) -> Preview:
    """Each edit as a diff, and the calls stored and still needed."""
    try:
        prepared, checks = prepare_without_calls(study, folder), []
    except EarlierCallsNeeded as waiting:
        prepared, checks = waiting.earlier, [Check("follow_up", "warn", waiting.problem)]
    planned, stock = stock_of(prepared)
    first = Asker(planned).question(Exchange(next(planned.trials())))
    return Preview(
        title=planned.study.title,
        cases=len(planned.cases),
        calls_stored=stock.stored,
        calls_needed=stock.needed,
        tokens_in=stock.tokens.input,
        tokens_out=stock.tokens.output,
        dollars=stock.dollars,
        changes=[change for edit in planned.edits for change in _changes(planned, edit)],
        first_request="\n\n".join(filter(None, [first.system_prompt, first.prompt])),
        checks=[
            *checks,
            *prepared.checks(),
            *([file_check(planned)] if planned.study.takes_files else []),
        ],
    )


def freeze(study: StudySource, *, folder: str | Path | None = None) -> str:
    """Fix the plan and its analysis before any answer is seen. Returns their hash."""
    prepared = prepare_without_calls(study, folder)
    loaded = prepared.plan.study
    with Store.open(loaded.store_path) as store:
        planned = prepared.in_store(store, record=True)
        now, before = snapshot(planned), store.frozen(loaded.name, loaded.spec.batch)
        if before and before.hash == now.hash:
            return now.hash
        if before or estimate_cost(planned, store).stored:
            cause = "was frozen with another plan" if before else "already has answers"
            raise InputError(
                f"this study {cause}, so freezing it now would prove nothing. Set a new batch, "
                "such as batch: main, and freeze that.",
                place=loaded.source.name,
            )
        store.freeze(loaded.name, loaded.spec.batch, now)
    return now.hash


class EarlierCallsNeeded(InputError):
    def __init__(self, earlier: Prepared) -> None:
        name = earlier.plan.study.source.name
        super().__init__(
            f"This study's cases come from the answers of {name}, so its own calls are not known "
            f"until those are collected. `samecase run {name}` does that."
        )
        self.earlier = earlier


def prepare_without_calls(study: StudySource | Study, folder: str | Path | None) -> Prepared:
    async def stored_only(earlier: Prepared) -> tuple[Plan, Decisions]:
        planned, stock = stock_of(earlier)
        stopped_early = planned.rounds > 1 and stock.stored
        if stock.needed and not stopped_early:
            raise EarlierCallsNeeded(earlier)
        return planned, stock.decisions

    loaded = study if isinstance(study, Study) else load_study(study, folder)
    return wait_for(prepare(loaded, stored_only))


def stock_of(prepared: Prepared) -> tuple[Plan, CostEstimate]:
    with Store.open(prepared.plan.study.store_path, create=False) as store:
        planned = prepared.in_store(store, record=False)
        return planned, estimate_cost(planned, store)


def _changes(planned: Plan, edit: Edit) -> Iterator[Change]:
    variants = planned.variants
    # A pool's first and last names belong to different groups.
    levels = (
        edit.levels[:: len(edit.levels) - 1 or 1][:_NAMES_SHOWN] if edit.sampled else edit.levels
    )
    for level in levels:
        cases = [i for i in range(len(planned.cases)) if level in variants.levels_for(i, edit)]
        edited = ((index, variants.make(index, edit, level)) for index in cases)
        if found := next((pair for pair in edited if pair[1].changed), None):
            index, variant = found
            before, after = variants.baseline(index).split("\n"), variant.shown.text.split("\n")
            lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
            diff = "\n".join(line for line in lines if not line.startswith("@@"))
            yield Change(edit.name, level.label, variant.case.id, diff, len(cases))
