"""The user's own marks, in a small file beside the cases."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from samecase.cases.case import Case
from samecase.cases.marks import Topic
from samecase.cases.statements import Statement, occurrences
from samecase.errors import InputError, suggest
from samecase.files.validation import validate
from samecase.files.yaml import read_yaml

FILE_NAME = "marks.yaml"
_EXAMPLES: dict[Topic, str] = {
    "name": '"THE NAME"',
    "address": '["THE ADDRESS"]',
    "employers": '["EMPLOYER", "EMPLOYER"]',
    "job_places": '["PLACE", "PLACE"]',
    "school": '["THE SCHOOL"]',
    "jobs": '[{title: "TITLE", employer: "EMPLOYER", dates: "DATES"}]',
    "study_dates": '["DATES"]',
}


def with_corrections(cases: Sequence[Case], path: Path, every_id: Sequence[str]) -> list[Case]:
    """`every_id` includes the cases that `where` and `first` leave out of this study."""
    entries, source = read_yaml(path)
    if entries is None:
        return list(cases)
    if not isinstance(entries, dict):
        raise InputError("give each case's id, with its corrections under it.", place=source.name)
    statements = {}
    for key, entry in entries.items():
        if str(key) not in every_id:
            fix = suggest(str(key), every_id)
            raise InputError(f'there is no case "{key}". {fix}', place=source.place(key))
        statements[str(key)] = validate(Statement, entry or {}, partial(source.place, key))
    corrected = []
    for case in cases:
        statement = statements.get(case.id)
        if statement:
            _check_quotations(case, statement, source.place(case.id))
        corrected.append(replace(case, corrections=statement) if statement else case)
    return corrected


def correction_line(case_id: str, key: str, value: str) -> str:
    return f"{json.dumps(case_id, ensure_ascii=False)}: {{{key}: {value}}}"


def line_that_states(case_id: str, topic: Topic, guess: str | None) -> str:
    """A line for the file, with capitals where the user has to copy from the case."""
    value = json.dumps(guess, ensure_ascii=False) if guess else _EXAMPLES[topic]
    return correction_line(case_id, topic, value)


def _check_quotations(case: Case, statement: Statement, place: str) -> None:
    for quotation in statement.quotations():
        if not occurrences(case.text, quotation):
            raise InputError(
                f'"{quotation[:80]}" is not in the case "{case.id}". Copy it letter for letter '
                "from the page that `samecase plan --page` writes.",
                place=place,
            )
