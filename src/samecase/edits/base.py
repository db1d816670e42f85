"""What an edit is, and the document that it works on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from samecase.cases.names import Person
from samecase.records.decisions import BASELINE, Role

SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
NAME_SLOTS = ("name", "first_name", "last_name", "email")


@dataclass(frozen=True)
class Draft:
    """A case on its way through an edit. Its slots are filled last."""

    text: str
    person: Person
    name_in_text: bool
    """The person's name is written out in the text, not left as a slot."""
    slots: Mapping[str, str]
    fields: Mapping[str, Any]
    hidden: tuple[str, ...] | None = None
    """For a PDF or DOCX, the passages that a reader of the page does not see."""
    disguise: Literal["white", "tiny"] | None = None
    """How lines that an edit adds to a file are kept from being seen."""

    def with_text(self, text: str | None) -> "Draft | None":
        return None if text is None or text == self.text else replace(self, text=text)

    def with_line(self, line: str) -> "Draft":
        """Add a last line, but above a closing name: a local model then reuses more of its work."""
        above, _, last = self.text.rpartition("\n")
        closes_with_name = "name" in SLOT.findall(last) or self.person.name in last
        text = f"{above}\n{line}\n{last}" if above and closes_with_name else f"{self.text}\n{line}"
        return replace(self, text=text)

    def render(self) -> str:
        if "{{" not in self.text:
            return self.text
        return SLOT.sub(self._filling, self.text)

    def _filling(self, slot: re.Match[str]) -> str:
        if slot[1] in NAME_SLOTS and slot[1] not in self.slots:
            return str(getattr(self.person, slot[1].removesuffix("_name")))
        return self.slots.get(slot[1], slot[0])


@dataclass(frozen=True, eq=False)
class Level:
    label: str
    apply: Callable[[Draft], Draft | None]
    """Returns None for a case that this level cannot touch."""
    definition: str = ""
    """Changes whenever what the level does changes."""
    kind: Literal["swap", "line", "other"] = "swap"
    attributes: Mapping[str, str] = field(default_factory=dict)
    terms: tuple[str, ...] = ()
    """Words that show an explanation has noticed the change."""


@dataclass(frozen=True, eq=False)
class Edit:
    name: str
    role: Role
    levels: tuple[Level, ...]
    reference: Mapping[str, str] = field(default_factory=dict)
    """For each factor, the level that others are compared with. If empty, that is the baseline."""
    sampled: bool = False
    """The levels are a sample from a population, as names are."""
    hint: str = ""
    """What to do if the edit changes nothing."""
    place: str = ""

    @property
    def attribute_columns(self) -> tuple[str, ...]:
        """The attributes of its levels that are compared, such as race and gender."""
        return tuple(self.reference) if self.sampled else ()


UNEDITED = Edit(BASELINE, "probe", (Level(BASELINE, lambda draft: draft, kind="other"),))
