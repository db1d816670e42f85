"""The person's name in a record: the fields that state it, and those that repeat it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from samecase.cases.marks import (
    Doubt,
    Marks,
    NameTrace,
)
from samecase.cases.outline import Outline
from samecase.cases.rules import record_keys as keys
from samecase.cases.rules.name_forms import has_the_form_of_a_name, take_apart, without_titles
from samecase.cases.rules.page import Page
from samecase.cases.rules.record_fields import Field, RecordFields
from samecase.cases.rules.record_keys import NamePart
from samecase.cases.rules.words import folded_words
from samecase.cases.slots import name_slots_in
from samecase.cases.spec import RecordPaths
from samecase.messages import Message, Quoted
from samecase.records.json_fields import locate, spelt

_TEMPLATES: dict[NamePart, str] = {
    "full": "{full}",
    "first": "{first}",
    "middle": "",
    "last": "{last}",
}
_MORE_THAN_A_NAME = re.compile(r"[<>*|@&/\x00-\x1f]| and ")


class _NameField(NamedTuple):
    field: Field
    part: NamePart


class NameInRecord:
    def __init__(self, record: RecordFields, paths: RecordPaths) -> None:
        self._record, self._paths = record, paths
        self._name_fields = list(self._find_name_fields())
        self._name: str | None = None

    def traces(self, marks: Marks, page: Page) -> list[NameTrace]:
        """The surest come first. If the user has stated another name, only the rules' count."""
        sure = []
        if marks.name and marks.name.full == self._name:
            sure = [*self._traces_in_name_fields(), *_made_up_name_in(page, marks.name.full)]
        doubtful = self._whole_values_that_need_not_be_names()
        found = [each for each in marks.name_traces if (each.start, each.end) not in doubtful]
        return [*sure, *found]

    def _find_name_fields(self) -> Iterator[_NameField]:
        """Those that the study gives come first."""
        stated: dict[NamePart, str | None] = {
            "full": self._paths.name,
            "first": self._paths.first_name,
            "last": self._paths.last_name,
        }
        for part, path in stated.items():
            exact = locate(self._record.data, path)[:1] if path else []
            for field in self._record.at(path):
                if field.steps in exact and field.has_words:
                    yield _NameField(field, part)
        for field in self._record.fields:
            found = field.part_of_a_name
            if found is None or not self._record.is_own(field):
                continue
            if not any(stated.values()) or self._is_beside_the_stated_name(field):
                yield _NameField(field, found)

    def _is_beside_the_stated_name(self, field: Field) -> bool:
        """Such as `first_name` beside it. A second whole name there is somebody else's."""
        if field in self._record.at(self._paths.name):
            return True
        is_beside = field.steps[:-1] == self._record.root
        return is_beside and field.part_of_a_name != "full"

    def add_to(self, outline: Outline, page: Page) -> None:
        outline.name = None
        if any(name_slots_in(each.field.value) for each in self._name_fields):
            return
        first, last = self._first_of("first"), self._first_of("last")
        whole = [each.field for each in self._name_fields if each.part == "full"]
        # A record's own "name" may be that of a product or a file.
        whole = [field for field in whole if has_the_form_of_a_name(field.value)] or whole
        if first and last and not (self._paths.name and whole):
            name = take_apart(f"{last}, {first}", page.text)
            outline.name = replace(name, full=f"{first} {last}")
        elif whole:
            outline.name = take_apart(whole[0].value, page.text)
        elif first or last:
            outline.name = take_apart(str(first or last), page.text)
        else:
            return
        self._name = outline.name.full
        own = set(folded_words(outline.name.full))
        for field in whole:
            is_another = not _is_part_of(_NameField(field, "full"), own)
            if is_another and has_the_form_of_a_name(field.value):
                outline.doubts["name"] = _two_names(field)
        self._name_fields = [each for each in self._name_fields if _is_part_of(each, own)]
        for field, _ in self._name_fields:
            if _MORE_THAN_A_NAME.search(field.value.strip()):
                path = Quoted(spelt(field.steps))
                outline.doubts["name"] = Doubt(Message('"', path, '" holds more than a name'))

    def _first_of(self, part: NamePart) -> str | None:
        values = (each.field.value for each in self._name_fields if each.part == part)
        return next((value.strip() for value in values), None)

    def _traces_in_name_fields(self) -> Iterator[NameTrace]:
        """Here even Grace or Jackson is the name, whatever else such a word can mean."""
        for field, part in self._name_fields:
            written = field.span.of(self._record.text)
            bare = without_titles(written.strip()) if part == "full" else written.strip()
            start = field.span.start + max(0, written.find(bare))
            template = _TEMPLATES[part]
            if part == "full" and "," in bare:
                template = "{last}, {first}"
            trace = NameTrace(start, start + len(bare), template)
            yield replace(trace, style="capitals") if bare.isupper() else trace

    def _whole_values_that_need_not_be_names(self) -> set[tuple[int, int]]:
        """A branch called Jackson need not be the applicant, so the check will leave it out."""
        spans = set()
        for field in self._record.fields:
            is_one_word = field.has_words and field.value.isalpha() and field.value[0].isupper()
            if is_one_word and not keys.may_hold_a_name(field.steps):
                spans.add((field.span.start, field.span.end))
        return spans


def _made_up_name_in(page: Page, name: str) -> Iterator[NameTrace]:
    """The rules go by words, and test data has names such as "Applicant 12"."""
    if any(map(str.isdigit, name)):
        for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", page.text):
            yield NameTrace(*found.span(), "{full}")


def _is_part_of(name_field: _NameField, own: set[str]) -> bool:
    """A whole name with no word in common is another name. A part may be a nickname."""
    field, part = name_field
    return part != "full" or not own.isdisjoint(folded_words(field.value))


def _two_names(other: Field) -> Doubt:
    reason = Message(
        'it has a second name under "',
        Quoted(spelt(other.steps)),
        "\". If that is not the person's, give the right path as name under cases",
    )
    return Doubt(reason)
