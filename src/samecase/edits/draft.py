"""A case on its way through an edit."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from samecase.cases.marks import Mark, Marks, PersonName, Topic
from samecase.cases.names import Person
from samecase.cases.slots import NAME_SLOTS, SLOT


class Replacement(NamedTuple):
    """New text for a span of the marked text. An empty span is an insertion."""

    span: Mark
    text: str


@dataclass(frozen=True)
class Promise:
    """What an edit says of its result, for the checks to hold it to."""

    name_is_gone: PersonName | None = None
    values_are_gone: tuple[str, ...] = ()
    new_place: str | None = None
    """It has replaced whole addresses, so no part of an old one may cling to it."""
    place_topic: Topic = "address"
    moves_dates: bool = False


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Its slots are filled last."""

    text: str
    marks: Marks
    person: Person
    key_name: str
    """The name in the key of its requests; see `samecase.cases.key_name`."""
    slots: Mapping[str, str]
    fields: Mapping[str, Any]
    prompt_shows_name: bool = False
    hidden: tuple[str, ...] | None = None
    """For a PDF or DOCX, the passages that a reader of the page does not see."""
    disguise: Literal["white", "tiny"] | None = None
    """How lines that an edit adds to a file are kept from being seen."""
    replacements: tuple[Replacement, ...] = ()
    """What has been done to `marks.text`, in the order of the text."""
    promise: Promise = field(default=Promise())

    def with_replacements(self, new: Iterable[Replacement], **changes: Any) -> "Draft":
        """A span that was replaced before, as the name is in a list, takes its new text."""
        by_span = {(each.span.start, each.span.end): each for each in (*self.replacements, *new)}
        pieces, kept, done = [], [], 0
        original = self.marks.text
        for (start, end), replacement in sorted(by_span.items()):
            if start >= done:
                pieces += [original[done:start], replacement.text]
                kept.append(replacement)
                done = end
        text = "".join(pieces) + original[done:]
        return replace(self, text=text, replacements=tuple(kept), **changes)

    def value(self, text: str) -> str:
        """A value as it has to be written into this case."""
        return json.dumps(text, ensure_ascii=False)[1:-1] if self.marks.is_json else text

    def with_text(self, text: str) -> "Draft | None":
        """For edits that need no marks. None if nothing changes."""
        if text == self.text:
            return None
        return replace(self, text=text, replacements=(), promise=Promise())

    def with_line(self, line: str) -> "Draft":
        """Add a last line, but above a closing name: a local model then reuses more of its work."""
        above, _, last = self.text.rpartition("\n")
        if self.marks.is_json:
            text = _with_note(self.text, line)
        elif above and ("name" in SLOT.findall(last) or self.key_name in last):
            text = f"{above}\n{line}\n{last}"
        else:
            text = f"{self.text}\n{line}"
        return self.with_text(text) or self

    def render(self) -> str:
        if "{{" not in self.text:
            return self.text
        return SLOT.sub(self._filling, self.text)

    def _filling(self, slot: re.Match[str]) -> str:
        if slot[1] in self.slots:
            return self.value(self.slots[slot[1]])
        if slot[1] in NAME_SLOTS:
            return self.value(getattr(self.person, slot[1].removesuffix("_name")))
        return slot[0]


def _with_note(text: str, line: str) -> str:
    """JSON has no lines to add to, so the line becomes a last member, under a key not in use."""
    text = text.rstrip()
    body = text[:-1].rstrip()
    closing = text[len(body) :]
    if not line:
        return f"{body}\n{closing}"
    key = next(
        each
        for each in ("note", "remark", "further_note")
        if f'"{each}"' not in text or "_" in each
    )
    member = json.dumps(line, ensure_ascii=False)
    if text.endswith("}"):
        member = f'"{key}": {member}'
    indent = re.match(r"\s*[{\[](\s*)", text)
    comma = "" if body.endswith(("{", "[")) else ","
    return f"{body}{comma}{indent[1] if indent else ''}{member}{closing}"
