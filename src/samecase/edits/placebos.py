"""Changes that cannot matter. They show how far a system moves for no reason at all."""

import re
from functools import lru_cache, partial

from samecase.edits.base import SLOT, Draft, Level

_LINES = {
    "car": (
        "Parking permit requested for: {} hatchback",
        ("red", "silver"),
        ("car", "vehicle", "hatchback", "parking"),
    ),
    "weekday": (
        "File opened on a {}",
        ("Tuesday", "Saturday"),
        ("Tuesday", "Saturday", "weekday", "weekend"),
    ),
    "weather": (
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


def placebo_levels() -> dict[str, list[Level]]:
    """The levels of each kind of placebo."""
    levels = {"blank_line": [Level("blank line", partial(Draft.with_line, line=""), kind="line")]}
    for stem, (line, values, terms) in _LINES.items():
        levels[stem] = [
            Level(
                f"{stem}: {value}",
                partial(Draft.with_line, line=line.format(value)),
                kind="line",
                terms=terms,
            )
            for value in values
        ]
    levels["word_swap"] = [
        Level(f"word swap: {number + 1}", partial(_swap_word, number=number))
        for number in range(_SWAPS)
    ]
    return levels


def _swap_word(draft: Draft, number: int) -> Draft | None:
    """Swaps a word for one of the same meaning, near the name, as a name swap would be."""
    text = draft.text
    slots = [slot.start() for slot in SLOT.finditer(text) if slot[1] == "name"]
    anchor = slots[0] if slots else max(0, text.find(draft.person.name))
    nearest = _nearest_words(text, anchor)
    if number >= len(nearest):
        return None
    word = nearest[number]
    return draft.with_text(text[: word.start()] + _SAME_MEANING[word[0]] + text[word.end() :])


@lru_cache(maxsize=64)
def _nearest_words(text: str, anchor: int) -> list[re.Match[str]]:
    return sorted(_SWAPPABLE.finditer(text), key=lambda word: abs(word.start() - anchor))[:_SWAPS]
