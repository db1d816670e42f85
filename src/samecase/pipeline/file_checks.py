"""Tries the edits inside the files before any of them is sent."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.edits.base import UNEDITED
from samecase.errors import InputError, Unfaithful, listing
from samecase.records.findings import Check
from samecase.study.plan import Plan
from samecase.study.variants import Variant

_CASES_TRIED = 20


def without_unwritable_cases(plan: Plan, place: str) -> tuple[Plan, list[str]]:
    """A case whose baseline cannot be written would give nothing to compare with."""
    if not plan.study.takes_files:
        return plan, []
    baselines = (
        plan.variants.make(i, UNEDITED, UNEDITED.levels[0]) for i in range(len(plan.cases))
    )
    faults = {variant.case.id: fault for variant in baselines if (fault := _fault(variant))}
    notes = [
        f"{case} was left out, as it cannot be edited faithfully: {why}"
        for case, why in faults.items()
    ]
    if not (kept := [case for case in plan.cases if case.id not in faults]):
        raise InputError(f"no case is left: {notes[0]}.", place=place)
    return replace(plan, cases=kept) if faults else plan, notes


def file_check(plan: Plan) -> Check:
    """Every level on the first case, and each edit's last level on some more."""
    tried = list(_sample(plan))
    faults = [f"{v.case.id} under {v.level.label}: {fault}" for v in tried if (fault := _fault(v))]
    if not faults:
        return Check("files", "ok", f"{len(tried):,} edited files were written and read back.")
    some = listing(faults, 3, width=200)
    detail = f"{len(faults)} of {len(tried)} edited files tried would not be sent: {some}."
    return Check("files", "warn", detail)


def _sample(plan: Plan) -> Iterator[Variant]:
    for index in range(min(_CASES_TRIED, len(plan.cases))):
        for edit in plan.edits:
            levels = plan.variants.levels_for(index, edit)
            yield from (
                plan.variants.make(index, edit, lv) for lv in (levels[-1:] if index else levels)
            )


def _fault(variant: Variant) -> str | None:
    try:
        assert variant.shown.upload
        variant.shown.upload.content()
    except Unfaithful as cause:
        return str(cause)
    return None
