"""The kinds of edit, built in and from plug-ins."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from samecase.edits.base import Edit, EditKind, Location
from samecase.edits.plugin import EditPlugin, kind_of
from samecase.edits.spec import EditEntry
from samecase.files.validation import validate
from samecase.registry import Registry


def _adopt(registered: object) -> EditKind:
    if isinstance(registered, EditKind):
        return registered
    if isinstance(registered, type) and issubclass(registered, EditPlugin):
        return kind_of(registered)
    raise TypeError("the entry point must name a subclass of samecase.plugins.EditPlugin")


EDITS = Registry("edits", "edit", _adopt)


def build_edit(entry: EditEntry, folder: Path, place: Callable[..., str]) -> Edit:
    """`place` gives the line of the entry, or of a key inside it."""
    kind = EDITS.get(entry.kind, place())
    options = validate(kind.options, entry.options, partial(place, entry.kind))
    edit = kind.build(options, Location(folder, place(entry.kind)))
    return replace(edit, name=edit.name or entry.kind, place=place(), correction=kind.correction)
