"""Marks in a record. It is read as any JSON résumé is, and its keys then settle the rest."""

import re
from collections.abc import Iterator
from dataclasses import replace

from samecase.cases.marks import GenderWord, HomePart, Marks, Pronoun, SectionKind
from samecase.cases.outline import Outline
from samecase.cases.rules import record_keys as keys
from samecase.cases.rules.json_resume import read_json
from samecase.cases.rules.page import Page
from samecase.cases.rules.record_fields import Field, RecordFields
from samecase.cases.rules.record_name import NameInRecord
from samecase.cases.rules.words import fold, is_english
from samecase.cases.spans import Coverage, starting_in, without_overlaps
from samecase.cases.spec import RecordPaths

_TITLE = re.compile(r"(?i)(?:mr|mrs|ms|miss|mx)(?=\.?$)")
_TITLES: dict[Pronoun, str] = {"he": "Mr", "she": "Ms", "they": "Mx"}


class RecordReader:
    """`outline` comes first, and `completed` last, once a model and the user have had their say."""

    def __init__(self, text: str, paths: RecordPaths) -> None:
        self._text, self._paths = text, paths
        self._record = RecordFields(text, paths)
        self._fields = self._record.fields
        self._name = NameInRecord(self._record, paths)

    def outline(self) -> tuple[Page, Outline]:
        unread = [field.span for field in self._fields if self._is_left_unread(field)]
        page, outline = read_json(self._text, unread, self._section_under)
        outline.birth = []
        for field in filter(self._record.is_own, self._fields):
            if keys.holds_the_birth(field.steps):
                outline.birth += starting_in(page.periods, field.span)
            if keys.holds_the_employer(field.steps) and field.has_words:
                outline.employers.insert(0, field.span)
        outline.home = self._without_lone_codes(outline.home)
        for field in self._record.at(self._paths.email):
            outline.zone.add(field.span)
        self._name.add_to(outline, page)
        return page, outline

    def completed(self, marks: Marks, page: Page) -> Marks:
        kept = Coverage(len(self._text), marks.kept)
        traces = [each for each in self._name.traces(marks, page) if not kept.touches(each)]
        titles = [each for each in self._titles() if not kept.touches(each)]
        free_text = self._free_text()
        return replace(
            marks,
            is_record=True,
            is_english=is_english(" ".join(field.value for field in free_text)),
            name_traces=without_overlaps(traces, len(self._text)),
            gender_words=without_overlaps([*marks.gender_words, *titles], len(self._text)),
            free_text=tuple(field.steps for field in free_text),
        )

    def _without_lone_codes(self, home: list[HomePart]) -> list[HomePart]:
        """A doubtful part of an address counts only beside a sure one, in the same object."""
        field_at = {field.span.start: field for field in self._fields}
        sure, doubtful = set(), {}
        for part in home:
            field = field_at.get(part.start)
            if field and keys.is_a_place_only_in_an_address(field.steps):
                doubtful[part] = field.steps[:-1]
            elif field:
                sure.add(field.steps[:-1])
        kept = [part for part in home if part not in doubtful or doubtful[part] in sure]
        if kept and not any(part.takes_value for part in kept):
            town = (part for part in kept if _is_a_town(field_at.get(part.start)))
            main = next(town, kept[0])
            return [replace(part, takes_value=part is main) for part in kept]
        return kept

    def _section_under(self, key: str) -> SectionKind | None:
        return "top" if key in self._record.root else keys.section_under(key)

    def _is_left_unread(self, field: Field) -> bool:
        """An amount of 2015 is no year, and a child's age or gender is not the person's."""
        if keys.holds_a_personal_fact(field.steps):
            return not self._record.is_own(field)
        is_a_number = not isinstance(field.value, str) or field.value.isdigit()
        if not is_a_number or keys.holds_a_date(field.steps):
            return False
        return not re.search("zip|post|phone|mobile", fold(keys.last_key(field.steps)))

    def _titles(self) -> Iterator[GenderWord]:
        for field in filter(self._record.is_own, self._fields):
            if field.has_words and keys.may_hold_a_title(field.steps):
                title = _TITLE.match(field.value)
                if title:
                    yield GenderWord(field.span.start, field.span.start + title.end(), _TITLES)

    def _free_text(self) -> list[Field]:
        """The one that an added line fits best comes first."""
        if self._paths.text:
            stated = [field for path in self._paths.text for field in self._record.at(path)]
            return [field for field in dict.fromkeys(stated) if isinstance(field.value, str)]
        found = []
        for field in self._fields:
            if isinstance(field.value, str) and keys.is_free_text(field.steps, field.value):
                found.append(field)
        return sorted(found, key=self._unfitness)

    def _unfitness(self, field: Field) -> tuple[bool, ...]:
        in_a_list = any(isinstance(step, int) for step in field.steps)
        is_unnamed = not keys.is_named_as_free_text(field.steps)
        return keys.is_somebody_elses(field.steps), in_a_list, is_unnamed, not field.value


def _is_a_town(field: Field | None) -> bool:
    return field is not None and fold(keys.last_key(field.steps)) in ("city", "town", "locality")
