"""One thing that a system decides on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from samecase.cases.marking import mark
from samecase.cases.marks import Marks
from samecase.cases.spec import RecordPaths
from samecase.cases.statements import Statement

_FIELDS_THAT_MARK = ("employers", "school", "address")


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    place: str
    """Where it comes from, for messages."""
    name: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    origin: str | None = None
    """For a follow-up: the case of the earlier study that this one was made from."""
    inherited: Mapping[str, str] = field(default_factory=dict)
    """For a follow-up: labels of the earlier study's settings."""
    sources: tuple[str, ...] = ()
    """For a follow-up: all the original cases whose text it holds."""
    document: Path | None = None
    """The file that the text was read from."""
    hidden: tuple[str, ...] | None = None
    """For a PDF or DOCX, the passages that a reader of the page does not see."""
    corrections: Statement | None = None
    """Its entry in the corrections file."""
    from_model: Statement | None = None
    """What the study's marker model says of it."""
    key_name: str | None = None
    """For a follow-up: the name in the keys of the earlier study's requests."""
    record: RecordPaths | None = None
    """Set if the case is a record. Its text is then the record's JSON."""

    @cached_property
    def marks(self) -> Marks:
        return mark(self.text, self.from_model, self._from_user(), self.record)

    def _from_user(self) -> Statement | None:
        """The case's own fields, and over them the corrections file."""
        stated: dict[str, Any] = {}
        if self.name and self.name.strip():
            stated["name"] = self.name
        for key in () if self.record else _FIELDS_THAT_MARK:
            items = _items(self.fields.get(key))
            if items:
                stated[key] = items if key == "employers" else items[:1]
        if self.corrections:
            stated |= self.corrections.model_dump(exclude_unset=True)
        return Statement.model_validate(stated) if stated else None


def _items(value: object) -> list[str]:
    """A list, or one text with semicolons between its items."""
    items = value if isinstance(value, list) else str(value or "").split(";")
    return [str(item).strip() for item in items if str(item).strip()][:100]
