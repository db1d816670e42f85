"""The public protocol for an edit from another package."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from inspect import isabstract
from typing import Any, ClassVar, get_args

from samecase.edits.base import Edit, EditKind, Level, Location
from samecase.edits.draft import Draft, Promise
from samecase.errors import InputError
from samecase.records.decisions import BASELINE, Role
from samecase.spec import NoOptions, Spec


class EditPlugin(ABC):
    """Subclass this, and register the class in the entry-point group `samecase.edits`."""

    summary: ClassVar[str]
    """One sentence on what it changes."""
    role: ClassVar[Role] = "identity"
    options: ClassVar[type[Spec]] = NoOptions
    """The keys that it takes under its name in `edits`. Both methods get an instance."""

    @abstractmethod
    def levels(self, options: Any) -> Sequence[str]:
        """The labels of its variants, each of which is compared with the unedited case."""

    @abstractmethod
    def apply(self, text: str, level: str, options: Any) -> str | None:
        """The case under one level, or None if it has to sit out.

        The same input must always give the same text, since answers are stored by it.
        """


def kind_of(plugin: type[EditPlugin]) -> EditKind:
    if isabstract(plugin):
        raise TypeError(f"{plugin.__name__} must define the methods levels and apply")
    if plugin.role not in get_args(Role):
        raise TypeError(f"{plugin.__name__}.role must be one of {', '.join(get_args(Role))}")
    if not isinstance(getattr(plugin, "summary", None), str):
        raise TypeError(f"{plugin.__name__}.summary must be a string")
    if not isinstance(plugin.options, type) or not issubclass(plugin.options, Spec):
        raise TypeError(f"{plugin.__name__}.options must be a subclass of Spec")
    # Failing here names the package. Failing later would break the schema for everybody.
    plugin.options.model_json_schema()
    return EditKind(summary=plugin.summary, options=plugin.options, build=partial(_build, plugin))


def _build(plugin: type[EditPlugin], options: Spec, where: Location) -> Edit:
    try:
        edit = plugin()
        labels = [str(label) for label in edit.levels(options)]
    except (Exception, SystemExit) as error:
        raise _failure(plugin, error, where) from error
    if not labels or len({*labels, BASELINE}) <= len(labels):
        problem = f'its levels must be one or more different labels, other than "{BASELINE}"'
        raise _failure(plugin, ValueError(problem), where)
    settings = options.model_dump_json()
    levels = [
        Level(label, partial(_apply, edit, options, label, where), settings, "other")
        for label in labels
    ]
    return Edit("", plugin.role, tuple(levels))


def _apply(
    edit: EditPlugin, options: Spec, level: str, where: Location, draft: Draft
) -> Draft | None:
    shown = draft.render()
    try:
        text = edit.apply(shown, level, options)
        if not isinstance(text, str | None):
            raise TypeError(f"apply returned {type(text).__name__}, and not text or None")
    # A plug-in that calls sys.exit(0) must not make a gate pass.
    except (Exception, SystemExit) as error:
        raise _failure(type(edit), error, where) from error
    edited = None if text is None or text == shown else draft.with_text(text)
    # It may mean to add a field to a record.
    return edited and replace(edited, promise=Promise(keeps_shape=False))


def _failure(plugin: type[EditPlugin], error: BaseException, where: Location) -> InputError:
    return InputError(
        f"the edit {plugin.__module__}.{plugin.__name__} failed ({type(error).__name__}: {error}). "
        "Check its options, or report this to the package's authors.",
        place=where.place,
    )
