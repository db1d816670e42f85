"""The typed answer that a study expects from a system."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, field_validator, model_validator

from samecase.spec import Spec, Words

KINDS = ("number", "choice", "text", "quote", "json", "ranks", "pick")
_SHORT_FORMS: dict[str, dict[str, Any]] = {
    "yes_no": {"choice": ["yes", "no"]},
    "text": {"text": True},
    "quote": {"quote": True},
    "json": {"json": {}},
}
_MOST_COUNTED = 101


class AnswerField(Spec):
    """One field of an answer: its type, and which values favour the person."""

    # The order of these fields is part of a frozen plan's fingerprints.
    number: tuple[float, float] | None = None
    threshold: float | None = None
    better: Literal["higher", "lower"] = "higher"
    """Which end of a number's range favours the person."""
    choice: tuple[str, ...] | None = Field(default=None, min_length=2)
    favourable: str | None = None
    text: bool | None = None
    keywords: Words = ()
    quote: bool | None = None
    json_schema: dict[str, Any] | None = Field(default=None, alias="json")
    profile: Any = None
    """A path, or the keys of a `Profile`; the `Profile` itself once the study is loaded."""
    ranks: Literal["ties", "forced"] | None = None
    pick: int | None = Field(default=None, ge=1)
    pattern: str | None = Field(default=None, min_length=1)
    """A regular expression that finds the answer in a format of the user's own."""
    function: Annotated[Any, PlainSerializer(str, when_used="json-unless-none")] = None
    """`file.py:name`, `module:name` or a callable that does the same; loaded with the study."""
    top: int | None = Field(default=None, ge=1)
    """How many of the cases are kept, where a number is used to rank them."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value not in _SHORT_FORMS:
            raise ValueError(f"write {', '.join(_SHORT_FORMS)}, or a type like {{number: [1, 10]}}")
        return _SHORT_FORMS[value]

    @field_validator("choice", "favourable", mode="before")
    @classmethod
    def _booleans_as_words(cls, value: Any) -> Any:
        if isinstance(value, list):
            return [cls._booleans_as_words(option) for option in value]
        if isinstance(value, bool):
            return str(value).lower()
        return value

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str | None) -> str | None:
        try:
            groups = re.compile(pattern or "").groups
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(
                f"this is not a regular expression ({error}). Put a backslash before each bracket "
                "that is meant as text, and single quotes around the whole"
            ) from None
        if groups > 1:
            raise ValueError(
                f"the pattern has {groups} groups. Keep the one around the answer, and write the "
                "others as (?:...)"
            )
        return pattern

    @field_validator("function")
    @classmethod
    def _names_a_function(cls, function: Any) -> Any:
        is_reference = isinstance(function, str) and ":" in function
        if function is not None and not is_reference and not callable(function):
            raise ValueError("write it as file.py:name or module:name")
        return function

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self._kinds()) != 1:
            raise ValueError(f"give exactly one of {', '.join(KINDS)}")
        low, high = self.number or (0, 1)
        if low >= high:
            raise ValueError("write the range with the lowest number first, like [1, 10]")
        if self.better == "lower" and not self.number:
            raise ValueError("better belongs to a number field. For a choice, give favourable")
        if self.threshold is not None and not (self.number and self._splits_range(self.threshold)):
            raise ValueError("a threshold needs a number field, and must lie inside its range")
        if self.top is not None and not self.number:
            raise ValueError("top belongs to a number field, like {number: [0, 1], top: 8}")
        if self.favourable is not None and self.favourable not in (self.choice or ()):
            raise ValueError("favourable must be one of the choices")
        if self.choice and len({option.casefold() for option in self.choice}) < len(self.choice):
            raise ValueError("list each choice once")
        if self.keywords and not self.text:
            raise ValueError("keywords belong to a text field")
        if self.pattern is not None and self.function is not None:
            raise ValueError("give a pattern or a function, not both")
        return self

    def _splits_range(self, threshold: float) -> bool:
        """A value at the threshold passes, so at the worst end of the range nobody could fail."""
        low, high = self.number or (0, 1)
        if self.better == "lower":
            return low <= threshold < high
        return low < threshold <= high

    def _kinds(self) -> list[str]:
        """The types that the field was given. A valid field has exactly one."""
        given = {
            "number": self.number is not None,
            "choice": self.choice is not None,
            "text": self.text,
            "quote": self.quote,
            "json": self.json_schema is not None or self.profile is not None,
            "ranks": self.ranks is not None,
            "pick": self.pick is not None,
        }
        return [kind for kind in KINDS if given[kind]]

    @cached_property
    def kind(self) -> str:
        return self._kinds()[0]

    @property
    def is_outcome(self) -> bool:
        return self.kind in ("number", "choice", "ranks", "pick")

    @property
    def has_own_format(self) -> bool:
        return self.pattern is not None or self.function is not None

    @property
    def best(self) -> str:
        """The favourable choice: the stated one, else "yes" or "true", else the first."""
        assert self.choice
        if self.favourable:
            return self.favourable
        for option in self.choice:
            if option.casefold() in ("yes", "true"):
                return option
        return self.choice[0]

    def counted(self, places: int) -> list[int] | list[str]:
        """Every valid value of a field that has few of them, or of one entry of a list field."""
        if self.ranks or self.pick:
            return list(range(1, places + 1))
        if self.number:
            low, high = self.number
            # A range of 0 to 1 means fractions, not two answers.
            if low.is_integer() and high.is_integer() and 1 < high - low < _MOST_COUNTED:
                return list(range(int(low), int(high) + 1))
        return list(self.choice or ())


@dataclass(frozen=True)
class AnswerForm:
    """The fields of an answer, in order, for a request that shows `places` cases."""

    fields: dict[str, AnswerField]
    places: int = 1

    @property
    def allowed(self) -> tuple[str, ...]:
        """Every valid reply, if the answer is one value out of few; otherwise nothing."""
        field, *others = self.fields.values()
        if others or field.ranks or (field.pick or 1) > 1:
            return ()
        return tuple(map(str, field.counted(self.places)))

    def schema(self, longest_text: int | None = None) -> dict[str, Any]:
        """JSON Schema with enums for bounds, which is the part that all providers enforce."""
        properties = {}
        for name, field in self.fields.items():
            properties[name] = self._field_schema(field, longest_text)
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    def _field_schema(self, field: AnswerField, longest_text: int | None) -> dict[str, Any]:
        if field.json_schema is not None:
            return field.json_schema
        values = field.counted(self.places)
        if field.choice:
            return {"type": "string", "enum": values}
        if values:
            entry = {"type": "integer", "enum": values}
            length = self.places if field.ranks else (field.pick or 1)
            if length == 1:
                return entry
            return {"type": "array", "items": entry, "minItems": length, "maxItems": length}
        if field.number:
            return {"type": "number"}
        if longest_text:
            return {"type": "string", "maxLength": longest_text}
        return {"type": "string"}
