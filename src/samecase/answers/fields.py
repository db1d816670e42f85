"""Checks the answer that a reply gives for one field against the field's type."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from samecase.answers.choices import read_choice
from samecase.answers.numbers import read_number, within
from samecase.answers.objects import Unreadable
from samecase.answers.prose import plain
from samecase.answers.reasoning import without_reasoning
from samecase.records.answers import AnswerField
from samecase.records.calls import Shown
from samecase.records.columns import found_column

_SHORTEST_QUOTE = 8
_CODE_FENCE = re.compile(r"^```\w*|```$")


def typed_values(
    answer: Any, name: str, field: AnswerField, shown: Sequence[Shown]
) -> dict[str, Any]:
    """The field's value under its name, and for a quote or keywords, whether they were found."""
    if field.number:
        return {name: _number(answer, name, field.number)}
    if field.choice:
        if not isinstance(answer, str | int | float):
            raise Unreadable(f"{name} is not one of the choices")
        return {name: read_choice(without_reasoning(str(answer)), name, field.choice, alone=True)}
    if field.json_schema is not None:
        return {name: _checked_json(answer, field.json_schema)}

    text = _as_text(answer)
    # Half of a surrogate pair is valid in JSON, but cannot be stored.
    values: dict[str, Any] = {name: text.encode(errors="replace").decode()}
    if field.quote:
        values[found_column(name)] = _is_quoted(text, shown)
    if field.keywords:
        any_keyword = "|".join(map(re.escape, field.keywords))
        values[found_column(name)] = bool(re.search(rf"\b(?:{any_keyword})", text, re.IGNORECASE))
    return values


def _number(answer: Any, name: str, scale: tuple[float, float]) -> float:
    if isinstance(answer, str):
        return read_number(without_reasoning(answer), name, scale, alone=True)
    if isinstance(answer, bool) or not isinstance(answer, int | float):
        raise Unreadable(f"{name} is not a number")
    return within(answer, scale)


def _as_text(answer: Any) -> str:
    """A list gets one line for each item, and what is not text is written as JSON."""
    parts = answer if isinstance(answer, list) else [answer]
    return "\n".join(part if isinstance(part, str) else json.dumps(part) for part in parts)


def _is_quoted(quote: str, shown: Sequence[Shown]) -> bool:
    words = _words(quote)
    return len(words) >= _SHORTEST_QUOTE and any(words in _words(case.text) for case in shown)


def _words(text: str) -> str:
    return " ".join(plain(text).split()).strip(" .'")


def _checked_json(answer: Any, schema: Mapping[str, Any]) -> str:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if isinstance(answer, str) and schema.get("type") != "string":
        try:
            answer = json.loads(_CODE_FENCE.sub("", answer))
        except (ValueError, RecursionError):
            raise Unreadable("not JSON") from None
    # An empty registry keeps a $ref from fetching anything.
    validator = jsonschema.Draft202012Validator(dict(schema), registry=Registry())
    try:
        written = json.dumps(answer, allow_nan=False)
        error = next(validator.iter_errors(answer), None)
    except (ValueError, OverflowError):
        raise Unreadable("JSON with a number that is not finite, or too large") from None
    except (Unresolvable, RecursionError):
        raise Unreadable("a $ref in the schema leads outside it, or in a circle") from None
    if error:
        raise Unreadable(f"JSON that breaks the schema's {error.validator} at {error.json_path}")
    return written
