"""Validates the providers' options among a system's keys, and adds them to its JSON Schema."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import GetJsonSchemaHandler, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from samecase.records.provider_kinds import ProviderKind
from samecase.records.provider_plugins import PluginKind
from samecase.records.provider_registry import all_kinds, built_in_owner, kind_of_model


@dataclass
class CheckedOptions:
    values: dict[str, Any] = field(default_factory=dict)
    """The options of built-in providers, as their types make them."""
    errors: list[InitErrorDetails] = field(default_factory=list)


def check_options(given: Mapping[Any, Any], common_keys: Collection[str]) -> CheckedOptions:
    """Check each key that is not among the common ones.

    A plug-in's options stay as they were written. They are validated once inheritance and `vary`
    have settled which provider a step uses, since two plug-ins may share a key.
    """
    checked = CheckedOptions()
    model = given.get("model")
    for key, value in given.items():
        if key in common_keys or not isinstance(key, str):
            continue
        own_kind = kind_of_model(model)
        owner = _owner(key, own_kind)
        if owner is None:
            # Where the model's provider is missing or broken, that is the error to give later.
            if own_kind or not model:
                checked.errors.append({"type": "extra_forbidden", "loc": (key,), "input": value})
        elif value is not None and not isinstance(owner, PluginKind):
            try:
                checked.values[key] = getattr(owner.options.model_validate({key: value}), key)
            except ValidationError as error:
                checked.errors += error_details(error)
    return checked


def _owner(key: str, own_kind: ProviderKind[Any] | None) -> ProviderKind[Any] | None:
    if own_kind and key in own_kind.option_fields():
        return own_kind
    built_in = built_in_owner(key)
    if built_in:
        return built_in
    for kind in all_kinds():
        if key in kind.option_fields():
            return kind
    return None


def error_details(error: ValidationError) -> list[InitErrorDetails]:
    """The errors in a form that can be raised again together with others."""
    details: list[InitErrorDetails] = []
    for each in error.errors():
        kind = PydanticCustomError(each["type"], each["msg"])
        details.append({"type": kind, "loc": each["loc"], "input": each["input"]})
    return details


def option_schemas(handler: GetJsonSchemaHandler) -> dict[str, Any]:
    """The JSON Schema of every provider's options, by key. Each may also be null."""
    forms_by_key: dict[str, list[Any]] = {}
    for kind in all_kinds():
        schema = handler.resolve_ref_schema(handler(kind.options.__pydantic_core_schema__))
        for key, option in schema["properties"].items():
            forms = forms_by_key.setdefault(key, [])
            for form in _alternatives(option):
                if form not in forms:
                    forms.append(form)
    return {key: {"anyOf": forms} for key, forms in forms_by_key.items()}


def _alternatives(option: Mapping[str, Any]) -> list[Any]:
    untitled = {key: value for key, value in option.items() if key != "title"}
    return [*option.get("anyOf", [untitled]), {"type": "null"}]
