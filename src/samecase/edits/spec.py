"""What a study file says about its edits. Each kind declares its own options."""

from collections.abc import Mapping
from typing import Any

from pydantic import GetJsonSchemaHandler, create_model, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from samecase.spec import Spec, Texts


class ValuesSpec(Spec):
    """The options of an edit that only needs the values to try."""

    values: Texts | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"values": value} if isinstance(value, str | int | list) else value

    def or_built_in(self, built_in: Mapping[str, str]) -> dict[str, str]:
        """The values by label. A value that is a built-in label stands for that label's value."""
        given = self.values or built_in
        return {label: built_in.get(value, value) for label, value in given.items()}


def own_labels(*values: str) -> dict[str, str]:
    return {value: value for value in values}


class EditEntry(Spec):
    """One entry of `edits`. Its options are checked by its kind, when the study is loaded."""

    kind: str
    options: Any

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"kind": value, "options": {}}
        if not isinstance(value, dict) or len(value) != 1:
            raise ValueError("give each edit a list entry of its own, with its options indented")
        ((kind, options),) = value.items()
        return {"kind": kind, "options": {} if options is None else options}

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        from samecase.edits.registry import EDITS

        kinds = EDITS.usable()
        fields: dict[str, Any] = {name: (kind.options | None, None) for name, kind in kinds.items()}
        schema = handler(create_model("EditSpec", __base__=Spec, **fields).__pydantic_core_schema__)
        for name, written in handler.resolve_ref_schema(schema)["properties"].items():
            written["description"] = kinds[name].summary
        return schema
