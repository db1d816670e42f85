"""The base of every block of options, in a study file or on the command line."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

_LONGEST_LABEL = 60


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
    """One value is short for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]
"""One string or several."""


def _assignments(value: Any) -> Any:
    """`column=value` as the command line gives it."""
    if isinstance(value, Mapping):
        return value
    found: dict[str, list[str]] = {}
    items = [value] if isinstance(value, str) else value
    for item in items:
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
    items = as_list(value)
    labels = _own_labels(items)
    if labels is None:
        labels = [str(number) for number in range(1, len(items) + 1)]
    return dict(zip(labels, items, strict=True))


def _own_labels(items: Sequence[Any]) -> list[str] | None:
    """The values as their own labels, or None unless all are short, simple and different."""
    labels = []
    for item in items:
        if item is not None and not isinstance(item, str | int | float):
            return None
        label = "none" if item in (None, "") else str(item)
        if len(label) > _LONGEST_LABEL or "\n" in label:
            return None
        labels.append(label)
    if len(set(labels)) < len(labels):
        return None
    return labels


Texts = Annotated[dict[str, str], BeforeValidator(_labelled), Field(min_length=1)]
Choices = Annotated[dict[str, Any], BeforeValidator(_labelled), Field(min_length=1)]
