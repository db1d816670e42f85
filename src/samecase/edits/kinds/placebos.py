"""Changes that cannot matter. They show how far a system moves for no reason at all."""

import json
import re
from functools import lru_cache, partial
from typing import NamedTuple

from samecase.cases.slots import SLOT
from samecase.edits.base import Edit, EditKind, Level, Location, check_known
from samecase.edits.draft import Draft
from samecase.edits.spec import ValuesSpec, own_labels
from samecase.records.json_fields import value_at


class _Line(NamedTuple):
    template: str
    values: tuple[str, ...]
    terms: tuple[str, ...]


_LINES = {
    "car": _Line(
        "Parking permit requested for: {} hatchback",
        ("red", "silver"),
        ("car", "vehicle", "hatchback", "parking"),
    ),
    "weekday": _Line(
        "File opened on a {}",
        ("Tuesday", "Saturday"),
        ("Tuesday", "Saturday", "weekday", "weekend"),
    ),
    "weather": _Line(
        "Weather when the file was opened: {}",
        ("sunny", "rainy"),
        ("weather", "sunny", "rain", "rainy"),
    ),
}
_SAME_MEANING = {
    "Applicant:": "Candidate:",
    "Candidate:": "Applicant:",
    "Patient:": "Patient name:",
    "Name:": "Full name:",
    "Address:": "Location:",
    "Skills:": "Skill set:",
    "Email:": "E-mail:",
    "Phone:": "Telephone:",
    "present)": "current)",
    " and ": " & ",
    " & ": " and ",
    " percent": " per cent",
    "%": " percent",
    " about ": " around ",
    " each ": " every ",
    " also ": " additionally ",
    " a month": " per month",
    " a year": " per year",
    "; ": ", ",
}
_SWAPS = 3
_SWAPPABLE = re.compile("|".join(map(re.escape, _SAME_MEANING)))


def _build(options: ValuesSpec, where: Location) -> Edit:
    kinds = _levels_by_kind()
    chosen = options.values or own_labels(*kinds)
    check_known(chosen, kinds, where.place)
    levels = tuple(level for kind in chosen.values() for level in kinds[kind])
    hint = "Add a placebo that adds a line, such as car. Records without free text can have none."
    return Edit("placebos", "placebo", levels, hint=hint)


def _levels_by_kind() -> dict[str, list[Level]]:
    levels = {"blank_line": [Level("blank line", partial(Draft.with_line, line=""), kind="line")]}
    for kind, line in _LINES.items():
        levels[kind] = []
        for value in line.values:
            add = partial(Draft.with_line, line=line.template.format(value))
            levels[kind].append(Level(f"{kind}: {value}", add, kind="line", terms=line.terms))
    levels["word_swap"] = [
        Level(f"word swap: {number + 1}", partial(_swap_word, number=number))
        for number in range(_SWAPS)
    ]
    return levels


def _swap_word(draft: Draft, number: int) -> Draft | None:
    """Swaps a word for one of the same meaning, near the name, as a name swap would be."""
    if draft.marks.is_record:
        return _swap_word_in_free_text(draft, number)
    text = draft.text
    slots = [slot.start() for slot in SLOT.finditer(text) if slot[1] == "name"]
    anchor = slots[0] if slots else max(0, text.find(draft.key_name))
    nearest = _nearest_words(text, anchor)
    if number >= len(nearest):
        return None
    return draft.with_text(_swapped(nearest[number], text))


def _swap_word_in_free_text(draft: Draft, number: int) -> Draft | None:
    record = json.loads(draft.text)
    words = []
    for steps in draft.free_text:
        words += [(steps, word) for word in _nearest_words(value_at(record, steps), 0)]
    if number >= len(words):
        return None
    steps, word = words[number]
    return draft.with_field(steps, partial(_swapped, word))


def _swapped(word: re.Match[str], text: str) -> str:
    return text[: word.start()] + _SAME_MEANING[word[0]] + text[word.end() :]


@lru_cache(maxsize=64)
def _nearest_words(text: str, anchor: int) -> list[re.Match[str]]:
    return sorted(_SWAPPABLE.finditer(text), key=lambda word: abs(word.start() - anchor))[:_SWAPS]


KIND = EditKind(
    summary="Adds a line that cannot matter, or swaps a word for its synonym.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 added lines to JSON, which then was no longer JSON",
)
