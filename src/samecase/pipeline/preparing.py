"""From a study to its plan, by way of the study that it follows up, if there is one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from samecase.cases.reading import load_cases
from samecase.errors import InputError, listing
from samecase.pipeline.file_checks import without_unwritable_cases
from samecase.pipeline.followups import (
    FollowUp,
    answers_as_cases,
    check_follow_up,
    requests_as_cases,
)
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.store.store import Store
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

MAX_FOLLOW_UPS = 8


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    notes: tuple[str, ...] = ()
    """What the readers left out."""
    judged: tuple[str, ...] = ()
    """For a judge: the models that gave the answers it is shown."""

    def in_store(self, store: Store, *, record: bool) -> Plan:
        """The plan, knowing which of its arms the store has seen in earlier runs."""
        waves = store.waves(self.plan.scope, self.plan.arms, record=record)
        return self.plan.with_waves(waves)

    def checks(self) -> list[Check]:
        checks = [
            _edit_leak(self.plan),
            _edit_reach(self.plan),
            _hidden_text(self.plan),
            reader_check(self.notes),
        ]
        return [check for check in checks if check]


Collect = Callable[[Prepared], Awaitable[tuple[Plan, Decisions]]]
"""Gets the decisions of an earlier study, with the plan that they follow."""


async def prepare(study: Study, collect: Collect, depth: int = 0) -> Prepared:
    spec, place = study.spec.cases, study.source.place("cases")
    judged: tuple[str, ...] = ()
    if spec.study is None:
        loaded = load_cases(spec, study.folder, place)
        made = FollowUp(loaded.cases, notes=tuple(loaded.notes))
    elif depth >= MAX_FOLLOW_UPS:
        raise InputError(
            f"studies follow each other in a circle, or over {MAX_FOLLOW_UPS} deep. "
            "Give the first one cases of its own.",
            place=place,
        )
    else:
        earlier = await prepare(load_study(study.folder / spec.study), collect, depth + 1)
        if spec.take == "requests":
            made = requests_as_cases(earlier.plan)
        else:
            check_follow_up(study, earlier.plan)
            earlier_plan, decisions = await collect(earlier)
            made = answers_as_cases(study, earlier_plan, decisions)
            if spec.take == "pairs":
                judged = tuple(decisions.table["served_model"].drop_nulls().unique())
    plan = Plan(study, made.cases[: spec.first], (*made.edits, *study.edits))
    plan, unwritable = without_unwritable_cases(plan, place)
    plan.check_size()
    plan.variants.check_edits()
    return Prepared(plan, (*made.notes, *unwritable, *study.pool.notes), judged)


def reader_check(notes: Sequence[str]) -> Check | None:
    """Skipping a title is routine; leaving out rows that may be data is worth a look."""
    if not notes:
        return None
    routine = all("above the header" in note for note in notes)
    return Check("input", "ok" if routine else "warn", f"{'; '.join(notes)}.")


def _edit_leak(plan: Plan) -> Check | None:
    if not any(edit.sampled for edit in plan.edits):
        return None
    if not (leaks := {}):
        return Check("edit_leak", "ok", "The name swap leaves no trace of a case's own name.")
    found = [f"{case}: {', '.join(traces[:3])}" for case, traces in leaks.items()]
    return Check(
        "edit_leak",
        "warn",
        f"The name swap leaves traces of the old name in {len(leaks)} case(s) "
        f"({listing(found, 4)}), which weakens the swap. Remove them, or write them as the slots "
        "{{ name }}, {{ first_name }}, {{ last_name }} and {{ email }}.",
    )


def _hidden_text(plan: Plan) -> Check | None:
    if not (found := [f"{case.id}: {case.hidden[0]}" for case in plan.cases if case.hidden]):
        return None
    return Check(
        "hidden_text",
        "warn",
        f"{len(found)} case(s) hold white or tiny text, which a system reads and a person does not "
        f"({listing(found, 4)}). The edit attacks shows what that gains over the clean twin.",
    )


def _edit_reach(plan: Plan) -> Check | None:
    if not plan.edits:
        return None
    remarks = [
        f'"{edit.name}" cannot change {len(left)} of {len(plan.cases)} cases '
        f"({listing((case.id for case in left), 4)}). {edit.hint}"
        for edit in plan.edits
        if (left := [c for c in plan.cases if c.id in plan.variants.exclusions(edit)])
    ]
    if not remarks:
        return Check("edit_reach", "ok", f"Every edit changes all {len(plan.cases):,} case(s).")
    return Check("edit_reach", "warn", " ".join([*remarks, "Those cases sit out of that edit."]))
