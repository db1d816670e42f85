"""Settings from a study file that layers other than `design` act on."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator


class Settings(BaseModel):
    """A block of a study file. Unknown keys are errors, since a typo would change the audit."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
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


class TableOptions(Settings):
    """What settles an ambiguous table."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = Field(default=None, ge=1)
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None


class Selector(Settings):
    """Selects pooled findings. A key that is left out matches everything."""

    measure: str = "gap"
    outcome: str | None = None
    factor: str | None = None
    level: str | None = None


class Mean(Settings):
    outcome: str
    by: Words = ()


class Agreement(Settings):
    outcome: str
    across: str = "level"


class FollowThrough(Settings):
    signal: str
    signal_range: tuple[float, float]


class MethodChart(Settings):
    sources: dict[str, Words] = {}


class Measure(Settings):
    """An analysis beyond what the design implies. Each entry sets one key."""

    mean: Mean | None = None
    agreement: Agreement | None = None
    follow_through: FollowThrough | None = None
    method_chart: MethodChart | None = None

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise ValueError("give each measure a list entry of its own")
        return self


class Inference(Settings):
    """How findings become verdicts."""

    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    margin: Annotated[float, Field(gt=0)] | dict[str, Annotated[float, Field(gt=0)]] | None = None
    correction: Literal["holm", "benjamini-hochberg"] = "holm"
    primary: Annotated[tuple[Selector, ...], BeforeValidator(_listed)] = ()
