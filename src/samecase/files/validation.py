"""Reads settings from options, YAML or saved JSON, and checks them against a model."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from samecase.errors import InputError
from samecase.files.sources import find_files
from samecase.files.text import MEGABYTE, decode, read_bytes
from samecase.files.validation_errors import as_input_error
from samecase.files.yaml import read_yaml

Model = TypeVar("Model", bound=BaseModel)

_MOST_SAVED_BYTES = 256 * MEGABYTE


def validate(model: type[Model], data: Any, place: Callable[..., str]) -> Model:
    """`place` takes the keys that lead to a value, and says where that value was written."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise as_input_error(model, error.errors(), place) from None


def from_options(model: type[Model], given: Mapping[str, Any]) -> Model:
    """From a command's options or a function's keywords, where None means not given."""
    stated = {}
    for key, value in given.items():
        if isinstance(value, Path):
            stated[key] = str(value)
        elif value is not None:
            stated[key] = value
    return validate(model, stated, _fixed_place("options"))


def loaded(model: type[Model], given: object, folder: Path, place: str) -> Model:
    """From YAML at a path or in a pack, or from keys written in place."""
    if not isinstance(given, str | Path):
        return validate(model, given, _fixed_place(place))
    data, source = read_yaml(find_files(str(given), folder, place)[0])
    return validate(model, data, source.place)


def saved(model: type[Model], path: Path) -> Model:
    """From a JSON file that samecase wrote."""
    try:
        data = json.loads(decode(read_bytes(path, _MOST_SAVED_BYTES), path))
    except (ValueError, RecursionError):
        raise InputError("is not a file that samecase saved. Save it again.", place=path) from None
    return validate(model, data, _fixed_place(str(path)))


def _fixed_place(place: str) -> Callable[..., str]:
    """For settings that have no line numbers: every value is at the same place."""
    return lambda *_location: place
