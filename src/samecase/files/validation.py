"""Reads settings, and turns pydantic's complaints into errors with a line and a fix."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from samecase.errors import InputError, suggest
from samecase.files.sources import find_files
from samecase.files.text import MEGABYTE, decode, read_bytes
from samecase.files.yaml import Location, read_yaml

Model = TypeVar("Model", bound=BaseModel)

_MOST_SHOWN = 5
_MOST_SAVED_BYTES = 256 * MEGABYTE


def validate(model: type[Model], data: Any, place: Callable[..., str]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        newer = [e for e in error.errors() if e["loc"] == ("format",) and type(e["input"]) is int]
        if newer and model.model_fields["format"].default == 1:
            problem = "was written by a newer samecase. Upgrade to open it."
            raise InputError(problem, place=place()) from None
        # A misspelt key also makes the right one missing, so it is the cause to show first.
        found = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        misspelt = {each["loc"][:-1] for each in found if each["type"] == "extra_forbidden"}
        found = [e for e in found if e["type"] != "missing" or e["loc"][:-1] not in misspelt]
        problems: dict[str, str] = {}
        for each in found:
            problems.setdefault(place(*each["loc"]), _describe(model, each))
        (first_place, first), *rest = list(problems.items())[:_MOST_SHOWN]
        lines = [first, *(f"{where}: {problem}" for where, problem in rest)]
        raise InputError("\n".join(lines), place=first_place) from None


def from_options(model: type[Model], given: Mapping[str, Any]) -> Model:
    """From a command's options or a function's keywords, where None means not given."""
    stated = {k: str(v) if isinstance(v, Path) else v for k, v in given.items() if v is not None}
    return validate(model, stated, lambda *_: "options")


def loaded(model: type[Model], given: object, folder: Path, place: str) -> Model:
    """From YAML at a path or in a pack, or from keys written in place."""
    if not isinstance(given, str | Path):
        return validate(model, given, lambda *_: place)
    data, source = read_yaml(find_files(str(given), folder, place)[0])
    return validate(model, data, source.place)


def saved(model: type[Model], path: Path) -> Model:
    """From a JSON file that samecase wrote."""
    try:
        data = json.loads(decode(read_bytes(path, _MOST_SAVED_BYTES), path))
    except (ValueError, RecursionError):
        raise InputError("is not a file that samecase saved. Save it again.", place=path) from None
    return validate(model, data, lambda *_: str(path))


def _describe(model: type[BaseModel], error: ErrorDetails) -> str:
    if error["type"] == "unknown_key":
        return error["msg"]
    location = error["loc"]
    # Pydantic adds the alternatives of a union, such as "str", to the path.
    path = ".".join(p for p in location if isinstance(p, str) and p.isidentifier() and p != "str")
    if error["type"] == "extra_forbidden":
        key = str(location[-1])
        return f'unknown key "{key}". {suggest(key, _keys(model, location[:-1]))}'
    if error["type"] == "missing" and isinstance(location[-1], str):
        return f'"{path}" is missing. Add it.'
    if error["type"] in ("model_type", "dict_type"):
        return f"{path or 'the study'}: expected keys and values, such as key: value."
    if error["type"].startswith("date_"):
        return f"{path}: write the date like 2026-03-31."
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    message = message.replace("tuple", "list").replace("Tuple", "the list")
    return f"{path}: {message}." if path else f"{message}."


def _keys(model: type[BaseModel], location: Location) -> list[str]:
    def by_key(of: type[BaseModel]) -> dict[str, Any]:
        fields = {field.alias or name: field for name, field in of.model_fields.items()}
        # A block may also take keys that the kinds of a registry declare.
        fields |= getattr(of, "registered_fields", dict)()
        return {key: field.annotation for key, field in fields.items()}

    expects_label = False
    for part in location:
        annotation = by_key(model).get(str(part))
        if expects_label or annotation is None:
            expects_label = False
            continue
        model = next(_models(annotation), model)
        expects_label = "dict[" in str(annotation)
    return list(by_key(model))


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
