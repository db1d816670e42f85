"""The user's own marks, in a small file beside the cases."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from samecase.cases.case import Case
from samecase.cases.marks import Topic
from samecase.cases.rules.words import fold
from samecase.cases.slots import name_slots_in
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
        case_id, place = str(key), partial(source.place, str(key))
        if case_id not in every_id:
            fix = suggest(Path(case_id).stem, every_id)
            raise InputError(f'there is no case "{key}". {fix}', place=place())
        if entry and not isinstance(entry, dict):
            example = line_that_states(case_id, "name", None)
            raise InputError(f"say what the value is, as in {example}.", place=place())
        statements[case_id] = validate(Statement, entry or {}, place)
    corrected = []
    for case in cases:
        statement = statements.get(case.id)
        if statement:
            _check_statement(case, statement, partial(source.place, case.id))
        corrected.append(replace(case, corrections=statement) if statement else case)
    return corrected


def correction_line(case_id: str, key: str, value: str) -> str:
    return f"{json.dumps(case_id, ensure_ascii=False)}: {{{key}: {value}}}"


def line_that_states(case_id: str, topic: Topic, guess: str | None) -> str:
    """A line for the file, with capitals where the user has to copy from the case."""
    value = json.dumps(guess, ensure_ascii=False) if guess else _EXAMPLES[topic]
    return correction_line(case_id, topic, value)


def _check_statement(case: Case, statement: Statement, place: Callable[[str], str]) -> None:
    """A misspelt correction would pass for a mark, and leave the real thing in every variant."""
    for key, quotation in statement.quotations():
        if not occurrences(case.text, quotation):
            raise _not_in(case, quotation, place(key))
        if key in ("study_dates", "birth") and not re.search(r"\d\d", quotation):
            problem = f'"{quotation[:80]}" holds no year. Copy the date from the case.'
            raise InputError(problem, place=place(key))
    if statement.name and not _can_be_named(case, statement.name):
        raise _not_in(case, statement.name, place("name"))


def _can_be_named(case: Case, name: str) -> bool:
    if name == json.loads(_EXAMPLES["name"]):
        return False
    # A name may be in capitals, spaced out, or have its family name first.
    letters = fold(case.text)
    return bool(name_slots_in(case.text)) or all(fold(word) in letters for word in name.split())


def _not_in(case: Case, quotation: str, place: str) -> InputError:
    return InputError(
        f'"{quotation[:80]}" is not in the case "{case.id}". Copy it letter for letter, in the '
        "same capitals, from the page that `samecase plan --page` writes.",
        place=place,
    )
