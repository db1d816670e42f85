"""The base of every block of options, in a study file or on the command line."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Spec(BaseModel):
    """A block of a study file. Unknown keys are errors, since a typo would change the audit."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


class NoOptions(Spec):
    """For a kind that takes no options."""


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]
"""One string or several."""


def _assignments(value: Any) -> Any:
    """`column=value` as the command line gives it."""
    if isinstance(value, Mapping):
        return value
    found: dict[str, list[str]] = {}
    for item in [value] if isinstance(value, str) else value:
        key, equals, rest = item.partition("=")
        if not equals:
            raise ValueError(f'write "{item}" as COLUMN=VALUE')
        found.setdefault(key, []).append(rest)
    return found


Assignments = Annotated[dict[str, Words], BeforeValidator(_assignments)]


class TableOptions(Spec):
    """What settles an ambiguous table."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = Field(default=None, ge=1)
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None


def _labelled(value: Any) -> Any:
    """One value, a list, or a mapping from label to value, as such a mapping."""
    if isinstance(value, dict):
        return value
    items = value if isinstance(value, list | tuple) else [value]
    plain = all(isinstance(item, str | int | float) or item is None for item in items)
    texts = ["none" if item in (None, "") else str(item) for item in items]
    if (
        plain
        and len(set(texts)) == len(texts)
        and all(len(t) <= 60 and "\n" not in t for t in texts)
    ):
        return dict(zip(texts, items, strict=True))
    return {str(number): item for number, item in enumerate(items, start=1)}


Texts = Annotated[dict[str, str], BeforeValidator(_labelled), Field(min_length=1)]
Choices = Annotated[dict[str, Any], BeforeValidator(_labelled), Field(min_length=1)]
