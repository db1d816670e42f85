"""A JSON Schema of study files, for editors. Loading a study checks more than it can say."""

from typing import Any

from samecase.edits.registry import EDITS
from samecase.study.schema import StudySpec

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number"]}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_SHORT_FORMS: dict[str, list[Schema]] = {
    "AnswerField": [{"enum": ["yes_no", "text", "quote", "json"]}],
    "CasesSpec": [_TEXT, _TEXTS],
    "EditSpec": [{"enum": EDITS.names()}],
    "NamesSpec": [_TEXT],
    "TableFile": [_TEXT],
    "ValuesSpec": [_TEXT, _TEXTS],
}
_DESCRIPTIONS = {
    "cases": "What is decided on: files, a table, or a pack such as pack:hiring.",
    "system": "What is audited: a model, an endpoint, a command or a function.",
    "edits": "Changes to each case, such as names and placebos.",
    "context": "Named texts for the prompt, such as the job.",
    "vary": "Settings of the system to compare.",
    "lineup": "Shows several cases in one request.",
    "repeats": "Calls for each variant. More names or cases are nearly always a better buy.",
    "baseline_repeats": "Calls for the unedited case.",
    "batch": "A label. A new one collects everything afresh.",
    "analysis": "The error rate, margin, correction and primary questions.",
    "measures": "Analyses beyond those that the design implies.",
    "stopping": "Collects in rounds, and stops once the questions are settled.",
    "budget": "The most that one run may spend.",
    "gate": "Labels, rubric, judge and limits for samecase gate.",
}


def study_schema() -> Schema:
    schema = StudySpec.model_json_schema()
    definitions = schema.pop("$defs")
    for model in (schema, *definitions.values()):
        model.pop("title", None)
        model["properties"] = {
            key: _as_written(each) for key, each in model.get("properties", {}).items()
        }
    definitions["EditSpec"] |= {"minProperties": 1, "maxProperties": 1}
    for key in ("choice", "favourable"):
        definitions["AnswerField"]["properties"][key]["anyOf"] += [{"type": ["array", "boolean"]}]
    for name, forms in _SHORT_FORMS.items():
        definitions[name] = {"anyOf": [definitions[name], *forms]}
    keys = schema["properties"]
    keys["edits"]["anyOf"].append({"type": "null"})
    for key, description in _DESCRIPTIONS.items():
        keys[key]["description"] = description
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": "samecase study", **schema, "$defs": definitions}


def _as_written(schema: Any) -> Any:
    """Widens a value's schema by what people may write for it: a number for a text, one item for a
    list of them, and a list or one value for labelled values."""
    if not isinstance(schema, dict):
        return schema
    kept = {k: v for k, v in schema.items() if k != "title" and not (k == "default" and not v)}
    if isinstance(kept.get("default"), dict) and "$ref" in kept:
        del kept["default"]
    for key in kept.keys() & {"items", "additionalProperties"}:
        kept[key] = _as_written(kept[key])
    for key in kept.keys() & {"anyOf", "prefixItems"}:
        kept[key] = list(map(_as_written, kept[key]))
    if kept.get("type") == "string" and not kept.keys() & {"enum", "pattern"}:
        return kept | _TEXT
    if "items" in kept:
        return {"anyOf": [kept, kept["items"]]}
    # Pydantic writes a length, not a count of keys, where a validator comes first.
    if kept.get("type") == "object" and kept.pop("minLength", None):
        return {"anyOf": [kept, {"type": ["array", "string", "number"]}]}
    return kept
