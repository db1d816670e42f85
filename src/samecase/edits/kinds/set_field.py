"""Gives one field of a record another value, of the type that the field has."""

import datetime
import json
import math
import re
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field, field_validator

from samecase.edits.base import Declined, Edit, EditKind, Level, Location
from samecase.edits.draft import Draft, Promise
from samecase.errors import InputError
from samecase.messages import Message, Quoted
from samecase.records.decisions import BASELINE, CONTROL, Role
from samecase.records.json_fields import Steps, as_text, locate, on_one_line, put, spelt, value_at
from samecase.spec import Choices, Spec

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,17})?")
_TRUTH = {"true": True, "false": False}
_TYPE_NAMES = {
    str: "text",
    int: "a number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class SetSpec(Spec):
    role: Role = "identity"
    name: str | None = None
    """By default, the field's path."""
    field: str = Field(min_length=1)
    values: Choices
    control: Any = None
    """A value of the same kind and merit, which the others are compared with."""

    @field_validator("values", "control", mode="before")
    @classmethod
    def _only_json(cls, value: Any) -> Any:
        return _as_json(value)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    if isinstance(value, datetime.date):  # YAML reads 1960-05-01 as one.
        return value.isoformat()
    is_finite_number = isinstance(value, float) and math.isfinite(value)
    if value is None or isinstance(value, str | int) or is_finite_number:
        return value
    raise ValueError(f"JSON cannot hold {value!r}. Write it in quotes")


def _build(options: SetSpec, where: Location) -> Edit:
    name = options.name or options.field
    values, reference = dict(options.values), {}
    if BASELINE in values:
        problem = f'"{BASELINE}" names the unedited record. Give that value another label.'
        raise InputError(problem, place=where.place)
    if "control" in options.model_fields_set:
        if CONTROL in values or options.control in values.values():
            problem = "the control is also among the values. Give it only as the control."
            raise InputError(problem, place=where.place)
        values[CONTROL], reference[name] = options.control, CONTROL
    levels = []
    for label, value in values.items():
        definition = f"{on_one_line(value)} {options.field}"
        terms = (str(value),) if type(value) in (str, int) and len(str(value)) > 2 else ()
        levels.append(Level(label, partial(_set, options.field, value), definition, terms=terms))
    hint = "Give values of the field's type that differ from the records' own."
    return Edit(name, options.role, tuple(levels), reference, paths=(options.field,), hint=hint)


def _set(path: str, value: Any, draft: Draft) -> Draft:
    record = json.loads(draft.text)
    fields = locate(record, path)
    if not fields:
        raise Declined(Message(f'it has no field "{path}"'))
    for steps in fields:
        put(record, steps, _in_place_of(value_at(record, steps), value, steps))
    promise = Promise(fields_set=tuple(fields))
    return replace(draft, text=as_text(record), replacements=(), promise=promise)


def _in_place_of(old: Any, new: Any, steps: Steps) -> Any:
    """`new`, with the type of `old`. An object takes the keys given, and keeps its others."""
    if isinstance(old, dict) and isinstance(new, dict):
        merged = dict(old)
        for key, inner in new.items():
            if key not in old:
                raise Declined(Message('it has no field "', Quoted(spelt((*steps, key))), '"'))
            merged[key] = _in_place_of(old[key], inner, (*steps, key))
        return merged
    converted = _converted(new, type(old))
    if old is None or new is None or _TYPE_NAMES[type(converted)] == _TYPE_NAMES[type(old)]:
        return converted
    mismatch = f'" holds {_TYPE_NAMES[type(old)]}, which {on_one_line(new)[:60]} is not'
    raise Declined(Message('its field "', Quoted(spelt(steps)), mismatch))


def _converted(value: Any, wanted: type) -> Any:
    """Only where nothing is lost: 48205 can be a text, but "02139" cannot be a number."""
    if wanted is str and type(value) in (int, float):
        return str(value)
    if wanted is bool and isinstance(value, str):
        return _TRUTH.get(value.lower(), value)
    if wanted in (int, float) and isinstance(value, str) and _JSON_NUMBER.fullmatch(value):
        value = json.loads(value)
    if wanted is float and type(value) is int and abs(value) < 2**53:
        return float(value)
    if wanted is int and isinstance(value, float) and value.is_integer():
        return int(value)
    return value


KIND = EditKind(
    summary="Gives a field of a record values of your choice.", options=SetSpec, build=_build
)
