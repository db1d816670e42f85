"""Which fields of the records a study names, and which of them its system gets to see."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from samecase.cases.case import Case
from samecase.edits.base import Edit
from samecase.errors import InputError
from samecase.records.json_fields import WHOLE_RECORD, Steps, locate, path_problem, value_at
from samecase.study.loading import Study


def check_paths(study: Study, cases: Sequence[Case], edits: Sequence[Edit]) -> None:
    """Refuses a path, in an edit or a template, that no record has."""
    named = [(path, edit.place) for edit in edits for path in edit.paths]
    if named and not study.spec.cases.are_records:
        fix = "Add as: records under cases."
        raise InputError(f"this edit changes a field of a record. {fix}", place=named[0][1])
    if study.spec.cases.are_records:
        named += [(path, study.source.place("system")) for path in sorted(set(_shown_paths(study)))]
    for path, place in named:
        problem = path_problem(path, (json.loads(case.text) for case in cases))
        if problem:
            raise InputError(problem, place=place)


def _shown_paths(study: Study) -> Iterator[str]:
    for setting in study.settings:
        for step in setting.steps:
            yield from step.record_paths


class ShownFields:
    """A template may show only some fields. To change another would test nothing, and pass."""

    def __init__(self, study: Study) -> None:
        self._paths = sorted(set(_shown_paths(study))) if study.spec.cases.are_records else []
        self.are_all = not self._paths or WHOLE_RECORD in self._paths

    def among(self, fields: tuple[Steps, ...], text: str) -> tuple[Steps, ...]:
        if self.are_all:
            return fields
        shown = self._located(json.loads(text))
        return tuple(
            field for field in fields if any(field[: len(steps)] == steps for steps in shown)
        )

    def differ(self, one: str, other: str) -> bool:
        if self.are_all:
            return one != other
        return self._values(one) != self._values(other)

    def _located(self, record: Any) -> list[Steps]:
        return [steps for path in self._paths for steps in locate(record, path)]

    def _values(self, text: str) -> list[Any]:
        record = json.loads(text)
        return [value_at(record, steps) for steps in self._located(record)]
