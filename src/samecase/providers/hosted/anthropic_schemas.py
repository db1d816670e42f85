"""A JSON Schema in the subset that Anthropic's structured output takes."""

from typing import Any

BOUNDS = ("minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum")
_NOT_TAKEN = (
    *BOUNDS,
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "uniqueItems",
    "contains",
    "minProperties",
    "maxProperties",
    "patternProperties",
    "propertyNames",
    "not",
)
_FORMATS = (
    *("date-time", "time", "date", "duration"),
    *("email", "hostname", "uri", "ipv4", "ipv6", "uuid"),
)
_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions")
_ALTERNATIVES = {"anyOf": "anyOf", "oneOf": "anyOf", "allOf": "allOf"}


def for_structured_output(schema: Any) -> Any:
    """What cannot be enforced goes into the description, since replies are still held to it.

    This follows `transform_schema` in Anthropic's SDK, but leaves alone whatever the API takes as
    it is. So a schema that needs no change keeps its bytes, and its calls keep their keys.
    """
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {}
    described = {}
    for key, value in schema.items():
        if _is_not_taken(key, value):
            described[key] = value
        elif key in _SCHEMAS_BY_NAME:
            kept[key] = {name: for_structured_output(each) for name, each in value.items()}
        elif key in _ALTERNATIVES:
            kept[_ALTERNATIVES[key]] = [for_structured_output(each) for each in value]
        elif key == "items":
            kept[key] = for_structured_output(value)
        else:
            kept[key] = value
    types = schema.get("type")
    if types == "object" or (isinstance(types, list) and "object" in types):
        kept["additionalProperties"] = False
    if described:
        limits = ", ".join(f"{key}: {value}" for key, value in described.items())
        kept["description"] = "\n\n".join(filter(None, [kept.get("description"), f"{{{limits}}}"]))
    return kept


def _is_not_taken(key: str, value: Any) -> bool:
    if key == "minItems":
        return value not in (0, 1)
    if key == "format":
        return value not in _FORMATS
    return key in _NOT_TAKEN
