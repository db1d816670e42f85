"""A model as a source of marks. It is a small study of its own, run by the one runner."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from samecase.cases.case import Case
from samecase.cases.marks import Marks
from samecase.cases.statements import Statement
from samecase.errors import InputError
from samecase.messages import Message
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

_PROMPT = """\
Here is an application.

{{ case }}

Copy these things from it, letter for letter and without translating. Reply in JSON.
"name": the applicant's own full name.
"address": the applicant's home address or home town, not that of a job or a school.
"jobs": for each job, its "title", its "employer", its "place" and its "dates".
"school": the name of each school or university that the applicant attended.
Leave a value empty if the application does not give it.
"""
_TEXT = {"type": "string", "maxLength": 100}
_LOCAL_MAX_TOKENS = 700
# A small model repeats itself until its tokens run out, unless the schema ends its lists.
_LOCAL_LIST_LIMITS = {"school": 2, "jobs": 4}


def _object(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _schema(list_limits: dict[str, int]) -> dict[str, Any]:
    job = _object(title=_TEXT, employer=_TEXT, place=_TEXT, dates=_TEXT)
    lists: dict[str, dict[str, Any]] = {
        "school": {"type": "array", "items": _TEXT},
        "jobs": {"type": "array", "items": job},
    }
    for key, most in list_limits.items():
        lists[key]["maxItems"] = most
    return _object(name=_TEXT, address=_TEXT, **lists)


@dataclass(frozen=True)
class Marked:
    cases: list[Case]
    check: Check


def marker_plan(study: Study, cases: Sequence[Case]) -> Plan | None:
    """One call for each case in which the rules missed something. None if there is no such case."""
    marker = study.spec.cases.marker
    unsettled = [
        Case(case.id, case.text, case.place) for case in cases if marker and _has_gaps(case.marks)
    ]
    if marker is None or not unsettled:
        return None
    is_local = marker.provider == "local"
    schema = _schema(_LOCAL_LIST_LIMITS if is_local else {})
    system: dict[str, Any] = {"prompt": _PROMPT, "answer": {"marks": {"json": schema}}}
    if marker.model:
        system["format"] = "json"
    if is_local:
        system |= {"temperature": 0, "max_tokens": _LOCAL_MAX_TOKENS}
    system |= marker.model_dump(by_alias=True, exclude_unset=True)
    try:
        # It has no batch, so a gate's fresh batches and other studies reuse its answers.
        asking = load_study(
            {"cases": "given", "system": system, "baseline_repeats": 1}, study.folder
        )
    except InputError as error:
        raise InputError(error.problem, place=study.source.place("cases", "marker")) from None
    return Plan(replace(asking, name=f"{study.name} marker"), unsettled, ())


def with_model_marks(cases: Sequence[Case], asked: Plan, decisions: Decisions) -> Marked:
    statements = {}
    for case_id, answer in decisions.table.drop_nulls("marks").select("case", "marks").rows():
        statement = _statement(answer)
        if statement:
            statements[case_id] = statement
    marked = [
        replace(case, from_model=statements[case.id]) if case.id in statements else case
        for case in cases
    ]
    helped = sum(_uses_the_model(case.marks) for case in marked if case.from_model)
    detail = (
        f"The marker was needed for {len(asked.cases):,} of {len(cases):,} case(s), and its answer "
        f"added marks to {helped:,}."
    )
    unanswered = len(asked.cases) - len(statements)
    if not unanswered:
        return Marked(marked, Check("marker", "ok", Message(detail)))
    missing = (
        f" For {unanswered:,} there is no readable answer from it, so the rules alone marked those."
    )
    return Marked(marked, Check("marker", "warn", Message(detail + missing)))


def _has_gaps(marks: Marks) -> bool:
    return bool(marks.doubts) or not (
        marks.home and marks.schools and marks.jobs and marks.employers
    )


def _uses_the_model(marks: Marks) -> bool:
    return any(mark.source == "model" for _, mark in marks.labelled())


def _statement(answer: str) -> Statement | None:
    try:
        return Statement.model_validate(json.loads(answer))
    except (ValueError, ValidationError):
        return None
