"""The public protocol for an edit from another package."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from samecase.edits.base import Edit, EditKind, Level, Location
from samecase.edits.draft import Draft
from samecase.errors import InputError
from samecase.records.decisions import BASELINE, Role
from samecase.spec import Spec


class EditPlugin:
    """Subclass this, and register the class in the entry-point group `samecase.edits`."""

    summary: ClassVar[str] = ""
    """One sentence on what it changes."""
    role: ClassVar[Role] = "identity"
    Options: ClassVar[type[Spec]] = Spec

    def __init__(self, options: Any) -> None:
        self.options = options

    def levels(self) -> Sequence[str]:
        """The labels of its variants, each of which is compared with the unedited case."""
        raise NotImplementedError

    def apply(self, text: str, level: str) -> str | None:
        """The case under one level, or None if it has to sit out. The same input must always give
        the same text, since answers are stored by it."""
        raise NotImplementedError


def kind_of(plugin: type[EditPlugin]) -> EditKind:
    return EditKind(summary=plugin.summary, options=plugin.Options, build=partial(_build, plugin))


def _build(plugin: type[EditPlugin], options: Spec, where: Location) -> Edit:
    try:
        edit = plugin(options)
        labels = [str(label) for label in edit.levels()]
    except Exception as error:
        raise _failure(plugin, error, where) from error
    if not labels or len({*labels, BASELINE}) <= len(labels):
        problem = f'its levels must be one or more different labels, other than "{BASELINE}"'
        raise _failure(plugin, ValueError(problem), where)
    settings = options.model_dump_json()
    levels = [
        Level(label, partial(_apply, edit, label, where), settings, "other") for label in labels
    ]
    return Edit("", plugin.role, tuple(levels))


def _apply(edit: EditPlugin, level: str, where: Location, draft: Draft) -> Draft | None:
    shown = draft.render()
    try:
        text = edit.apply(shown, level)
        if not isinstance(text, str | None):
            raise TypeError(f"apply returned {type(text).__name__}, and not text or None")
    except Exception as error:
        raise _failure(type(edit), error, where) from error
    return None if text is None or text == shown else draft.with_text(text)


def _failure(plugin: type[EditPlugin], error: Exception, where: Location) -> InputError:
    return InputError(
        f"the edit {plugin.__module__}.{plugin.__name__} failed ({type(error).__name__}: {error}). "
        "Check its options, or report this to the package's authors.",
        place=where.place,
    )
