"""Turns pydantic's errors into ours, with a place, a problem and a fix."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from samecase.errors import InputError, suggest
from samecase.files.yaml import Location

_MOST_SHOWN = 5


def as_input_error(
    model: type[BaseModel], errors: Sequence[ErrorDetails], place: Callable[..., str]
) -> InputError:
    """One error that gives the first problem at each of the first few places."""
    if _has_newer_format(model, errors):
        return InputError("was written by a newer samecase. Upgrade to open it.", place=place())

    problems: dict[str, str] = {}
    for error in _causes_first(errors):
        problems.setdefault(place(*error["loc"]), _describe(model, error))

    # An InputError puts its own place in front of the first line.
    first_place, *other_places = list(problems)[:_MOST_SHOWN]
    lines = [problems[first_place]]
    for other in other_places:
        lines.append(f"{other}: {problems[other]}")
    return InputError("\n".join(lines), place=first_place)


def _has_newer_format(model: type[BaseModel], errors: Sequence[ErrorDetails]) -> bool:
    """Whether a saved file has a number in `format` other than the one that this version reads."""
    for error in errors:
        if error["loc"] == ("format",) and type(error["input"]) is int:
            # A model's `format` may also be the form of an answer, such as "json".
            return bool(model.model_fields["format"].default == 1)
    return False


def _causes_first(errors: Sequence[ErrorDetails]) -> list[ErrorDetails]:
    """Unknown keys come first, and a key that is missing beside one is not reported.

    A misspelt key also makes the right one missing, and that would be one mistake told twice.
    """
    unknown_keys = [error for error in errors if error["type"] == "extra_forbidden"]
    blocks_with_unknown_keys = {error["loc"][:-1] for error in unknown_keys}
    others = []
    for error in errors:
        if error["type"] == "extra_forbidden":
            continue
        if error["type"] == "missing" and error["loc"][:-1] in blocks_with_unknown_keys:
            continue
        others.append(error)
    return unknown_keys + others


def _describe(model: type[BaseModel], error: ErrorDetails) -> str:
    kind = error["type"]
    location = error["loc"]
    path = _dotted_path(location)
    if kind == "unknown_key":
        # Our own validators raise this kind, with the fix already in its message.
        return error["msg"]
    if kind == "extra_forbidden":
        key = str(location[-1])
        return f'unknown key "{key}". {suggest(key, _keys_at(model, location[:-1]))}'
    if kind == "missing" and isinstance(location[-1], str):
        return f'"{path}" is missing. Add it.'
    if kind in ("model_type", "dict_type"):
        return f"{path or 'the study'}: expected keys and values, such as key: value."
    if kind.startswith("date_"):
        return f"{path}: write the date like 2026-03-31."

    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    # The models hold tuples, but what the user wrote is a list.
    message = message.replace("tuple", "list").replace("Tuple", "the list")
    return f"{path}: {message}." if path else f"{message}."


def _dotted_path(location: Location) -> str:
    """The keys that lead to a value, such as "system.prompt", without list positions."""
    keys = []
    for part in location:
        # Pydantic adds the alternatives of a union, such as "str", to the location.
        if isinstance(part, str) and part.isidentifier() and part != "str":
            keys.append(part)
    return ".".join(keys)


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that the block at this location takes, found by following the models' fields."""
    # Below a mapping such as `answer` comes a label that the user chose, which is not a field.
    is_label = False
    for part in location:
        annotation = _annotations(model).get(str(part))
        if is_label or annotation is None:
            is_label = False
            continue
        model = next(_models_in(annotation), model)
        is_label = "dict[" in str(annotation)
    return list(_annotations(model))


def _annotations(model: type[BaseModel]) -> dict[str, Any]:
    """The type of each of a model's keys, by its spelling in a file."""
    annotations = {}
    for name, field in model.model_fields.items():
        annotations[field.alias or name] = field.annotation
    # A block may also take keys that the kinds of a registry declare.
    if hasattr(model, "registered_fields"):
        for name, field in model.registered_fields().items():
            annotations[name] = field.annotation
    return annotations


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The models that a type mentions at any depth, as `tuple[StepSpec, ...] | None` does one."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
