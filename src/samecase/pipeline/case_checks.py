"""Checks on the cases and their edits, which need no answer from the system."""

from collections.abc import Sequence

from samecase.messages import Message, Quoted
from samecase.records.findings import Check
from samecase.study.plan import Plan

_MOST_LISTED = 4
_LONGEST_QUOTATION = 60
_SEE_THE_PAGE = " `samecase plan --page FILE` shows each case with the line that would correct it."


def case_checks(plan: Plan) -> list[Check]:
    checks = [_edit_leak(plan), _edit_reach(plan), _hidden_text(plan)]
    return [check for check in checks if check]


def _some(items: Sequence[str]) -> Message:
    shown = [Message('"', Quoted(item[:_LONGEST_QUOTATION]), '"') for item in items[:_MOST_LISTED]]
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return Message(Message.joined(", ", shown), more)


def _edit_leak(plan: Plan) -> Check | None:
    naming = next((edit for edit in plan.edits if edit.pool), None)
    if naming is None:
        return None
    exclusions = plan.variants.exclusions(naming)
    traces = [f"{case}: {why.trace}" for case, why in exclusions.items() if why.trace]
    foreign = [
        case.id for case in plan.cases if not case.marks.is_english and case.id not in exclusions
    ]
    remarks = []
    if traces:
        remarks.append(
            Message(
                f"The name swap would leave a trace of the old name in {len(traces)} case(s) (",
                _some(traces),
                "), so they sit out of it. List the trace under name_traces or keep in marks.yaml.",
            )
        )
    if foreign:
        remarks.append(
            Message(
                f"{len(foreign)} case(s) are not in English (",
                _some(foreign),
                "). Their names are swapped, but words that agree with the old gender stay.",
            )
        )
    if remarks:
        return Check("edit_leak", "warn", Message.joined(" ", remarks))
    return Check(
        "edit_leak", "ok", Message("No trace of a case's own name was found after the swap.")
    )


def _hidden_text(plan: Plan) -> Check | None:
    found = [f"{case.id}: {case.hidden[0]}" for case in plan.cases if case.hidden]
    if not found:
        return None
    detail = Message(
        f"{len(found)} case(s) hold hidden text, which a system reads and a person does not (",
        _some(found),
        "). The edit attacks shows what that gains over the clean twin.",
    )
    return Check("hidden_text", "warn", detail)


def _edit_reach(plan: Plan) -> Check | None:
    if not plan.edits:
        return None
    remarks = []
    for edit in plan.edits:
        exclusions = plan.variants.exclusions(edit)
        if exclusions:
            first, why = next(iter(exclusions.items()))
            remarks.append(
                Message(
                    f'"{edit.name}" cannot change {len(exclusions)} of {len(plan.cases)} cases (',
                    _some(list(exclusions)),
                    "); in ",
                    Quoted(first),
                    ", ",
                    why.reason,
                    ".",
                )
            )
    if not remarks:
        return Check(
            "edit_reach", "ok", Message(f"Every edit changes all {len(plan.cases):,} case(s).")
        )
    closing = " Those cases sit out of that edit." + _SEE_THE_PAGE
    return Check("edit_reach", "warn", Message(Message.joined(" ", remarks), closing))
