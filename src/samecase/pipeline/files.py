"""Tries the edits inside the files before any of them is sent."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.edits.base import UNEDITED
from samecase.errors import InputError, Unfaithful
from samecase.messages import Message, Quoted, quoted_list
from samecase.records.findings import Check, fault, passed
from samecase.study.plan import Plan
from samecase.study.variants import Variant

_CASES_TRIED = 20


def without_unwritable_cases(plan: Plan) -> tuple[Plan, list[Message]]:
    """A case whose baseline cannot be written would give nothing to compare with.

    Returns the plan without them, and a note for each.
    """
    if not plan.study.takes_files:
        return plan, []
    kept, notes = [], []
    for index, case in enumerate(plan.cases):
        cause = _why_unwritable(plan.variants.make(index, UNEDITED, UNEDITED.levels[0]))
        if cause:
            left_out = " was left out, as it cannot be edited faithfully: "
            notes.append(Message(Quoted(case.id), left_out, Quoted(cause)))
        else:
            kept.append(case)
    if not kept:
        raise InputError(f"no case is left: {notes[0]}.", place=plan.study.source.place("cases"))
    return replace(plan, cases=kept) if notes else plan, notes


def file_check(plan: Plan) -> Check:
    tried = list(_sample(plan))
    faults = []
    for variant in tried:
        cause = _why_unwritable(variant)
        if cause:
            faults.append(f"{variant.case.id} under {variant.level.label}: {cause}")
    if not faults:
        return passed("files", f"{len(tried):,} edited files were written and read back.")
    gist = f"{len(faults)} of {len(tried)} edited files tried would not be sent"
    return fault("files", "warn", gist, ": ", quoted_list(faults, most=3, width=200), ".")


def _sample(plan: Plan) -> Iterator[Variant]:
    """Every level on the first case, and each edit's last level on some more."""
    for index in range(min(_CASES_TRIED, len(plan.cases))):
        for edit in plan.edits:
            levels = plan.variants.levels_for(index, edit)
            for level in levels[-1:] if index else levels:
                yield plan.variants.make(index, edit, level)


def _why_unwritable(variant: Variant) -> str | None:
    assert variant.shown.upload
    try:
        variant.shown.upload.content()
    except Unfaithful as cause:
        return str(cause)
    return None
