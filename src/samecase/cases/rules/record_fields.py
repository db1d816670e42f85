"""The fields of a record, each with its place in the text, and which of them are the person's."""

import json
from typing import Any, NamedTuple

from samecase.cases.marks import (
    Mark,
)
from samecase.cases.rules import record_keys as keys
from samecase.cases.rules.json_resume import value_spans
from samecase.cases.rules.name_forms import has_the_form_of_a_name
from samecase.cases.rules.record_keys import NamePart
from samecase.cases.spec import RecordPaths
from samecase.records.json_fields import Steps, leaves, locate, value_at


class Field(NamedTuple):
    steps: Steps
    value: Any
    span: Mark
    """In the record's text, without the quotes."""

    @property
    def has_words(self) -> bool:
        return isinstance(self.value, str) and any(map(str.isalpha, self.value))

    @property
    def part_of_a_name(self) -> NamePart | None:
        return keys.name_part(self.steps, self.value) if self.has_words else None


class RecordFields:
    def __init__(self, text: str, paths: RecordPaths) -> None:
        self.text, self._paths = text, paths
        self.data = json.loads(text)
        plain = [each for each in leaves(self.data) if not isinstance(each[1], dict | list)]
        self.fields = []
        for (steps, value), span in zip(plain, value_spans(text), strict=True):
            self.fields.append(Field(steps, value, span))
        self.root = self._root_of_the_person()

    def at(self, path: str | None) -> list[Field]:
        """The fields at a path that the study gives, or under it."""
        found = []
        for steps in locate(self.data, path) if path else ():
            found += [field for field in self.fields if field.steps[: len(steps)] == steps]
        return found

    def _root_of_the_person(self) -> Steps:
        """The object that holds the name, if its key alone would not show that it is theirs."""
        path = self._paths.name or self._paths.last_name or self._paths.first_name
        if path:
            for steps in locate(self.data, path)[:1]:
                is_the_person = isinstance(value_at(self.data, steps), dict)
                return steps if is_the_person and not keys.name_part(steps) else steps[:-1]
            return ()
        if any(each.part_of_a_name and self.is_own(each, ()) for each in self.fields):
            return ()
        for field in self.fields:
            parent = field.steps[:-1]
            if field.steps[-1] == "name" and len(parent) == 1 and field.has_words:
                has_an_email = "email" in value_at(self.data, parent)
                is_a_persons = has_an_email and has_the_form_of_a_name(field.value)
                if is_a_persons and not keys.is_somebody_elses(parent):
                    return parent
        return ()

    def is_own(self, field: Field, root: Steps | None = None) -> bool:
        return keys.is_the_persons(field.steps, self.root if root is None else root)
