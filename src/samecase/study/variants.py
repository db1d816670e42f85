"""Applies edits to cases, and keeps count of the cases that an edit cannot touch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from samecase.cases.names import Person
from samecase.cases.reading import Case
from samecase.edits import traces
from samecase.edits.base import NAME_SLOTS, SLOT, UNEDITED, Draft, Edit, Level
from samecase.edits.uploads import upload_of
from samecase.errors import InputError
from samecase.records.calls import Shown
from samecase.study.loading import Study


@dataclass(frozen=True, slots=True)
class Variant:
    shown: Shown
    case: Case
    edit: Edit
    level: Level
    changed: bool


class Variants:
    def __init__(self, study: Study, cases: Sequence[Case], edits: Sequence[Edit]) -> None:
        self.study, self.cases, self.edits = study, cases, edits
        self._slots = {edit.slot.name: edit.slot.default for edit in study.spec.edits if edit.slot}
        self._prompt_shows_name = any({"name", "names"} & s.variables for s in study.settings)
        self._uploads = study.takes_files
        self._font = study.folder / study.spec.cases.font if study.spec.cases.font else None
        self._last_baseline = -1, ""
        self._touching: dict[tuple[int, Edit], Sequence[Level]] = {}

    @cached_property
    def drafts(self) -> list[Draft]:
        return [self._draft(case) for case in self.cases]

    def baseline(self, index: int) -> str:
        """Only the last one is kept: trials come case by case."""
        if self._last_baseline[0] != index:
            self._last_baseline = index, self.drafts[index].render()
        return self._last_baseline[1]

    def _draft(self, case: Case) -> Draft:
        own = case.name or (None if _has_name_slot(case.text) else traces.find_name(case.text))
        if own and own.split():
            return Draft(case.text, Person(own), True, self._slots, case.fields, case.hidden)
        person = self.study.pool.stand_in(case.id, self.study.spec.seed)
        draft = Draft(case.text, person, False, self._slots, case.fields, case.hidden)
        return traces.rename(draft, person) if _has_name_slot(case.text) else draft

    def shows_name(self, index: int) -> bool:
        draft = self.drafts[index]
        if self._prompt_shows_name or _has_name_slot(draft.text):
            return True
        return (
            draft.name_in_text and traces.swap_name(draft.text, draft.person, _NOBODY) != draft.text
        )

    def levels_for(self, index: int, edit: Edit) -> Sequence[Level]:
        """The levels of an edit that the case at `index` is shown under."""
        if (index, edit) not in self._touching:
            self._touching[index, edit] = self._find_levels(index, edit)
        return self._touching[index, edit]

    def _find_levels(self, index: int, edit: Edit) -> Sequence[Level]:
        pool, draft = self.study.pool, self.drafts[index]
        if edit.sampled:
            if not self.shows_name(index):
                return ()
            if pool.per_case is None:
                return edit.levels
            dealt = {person.name for person in pool.dealt_to(index, self.study.spec.seed)}
            return [level for level in edit.levels if level.label in dealt]
        edited = ((level, level.apply(draft)) for level in edit.levels)
        return [
            level
            for level, result in edited
            if result and (edit.reference or self._differs(index, result, result.render()))
        ]

    def _differs(self, index: int, draft: Draft, text: str) -> bool:
        renamed = self._prompt_shows_name and draft.person.name != self.drafts[index].person.name
        if renamed or draft.fields != self.drafts[index].fields:
            return True
        if self._uploads and str(self.cases[index].document).lower().endswith(".pdf"):
            # A PDF has no blank lines, so adding one would send the baseline as a variant.
            return text.split() != self.baseline(index).split()
        return text != self.baseline(index)

    def make(self, index: int, edit: Edit, level: Level, person: Person | None = None) -> Variant:
        """`person` names a list entry whose edit is about something else."""
        case, start = self.cases[index], self.drafts[index]
        start = traces.rename(start, person) if person else start
        draft = level.apply(start) or start
        text = draft.render()
        upload = (
            upload_of(case, self.drafts[index], draft, text, self._font) if self._uploads else None
        )
        about = edit.name, level.label, level.attributes, draft.fields, case.sources, upload
        shown = Shown(case.id, text, draft.person.name, *about)
        return Variant(shown, case, edit, level, self._differs(index, draft, text))

    def untouched(self, edit: Edit) -> list[Case]:
        return [case for index, case in enumerate(self.cases) if not self.levels_for(index, edit)]

    def check_edits(self) -> None:
        for edit in self.edits:
            indices = range(len(self.cases))
            used = {level for index in indices for level in self.levels_for(index, edit)}
            idle = [level for level in edit.levels if level not in used]
            optional = edit.role in ("placebo", "attack") or edit.sampled
            if not used or (idle and not optional):
                what = f'level "{idle[0].label}" of edit' if used else "edit"
                others = f" or any of the {len(indices) - 1} others" if len(indices) > 1 else ""
                raise InputError(
                    f'{what} "{edit.name}" changes nothing in {self.cases[0].place}{others}. '
                    f"{edit.hint if not used else 'Remove it: the baseline covers it.'}",
                    place=edit.place,
                )

    def leaks(self) -> dict[str, list[str]]:
        """By case, what a name swap leaves behind of the case's own name."""
        leaks = {}
        for edit in (edit for edit in self.edits if edit.sampled):
            for index, draft in enumerate(self.drafts):
                if draft.name_in_text and self.levels_for(index, edit):
                    text = self.make(index, UNEDITED, UNEDITED.levels[0], _NOBODY).shown.text
                    if left := traces.left_over(text, draft.person, _NOBODY):
                        leaks[self.cases[index].id] = left
        return leaks


_NOBODY = Person("Xqz Qzx")


def _has_name_slot(text: str) -> bool:
    return any(slot in NAME_SLOTS for slot in SLOT.findall(text))
