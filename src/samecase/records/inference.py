"""What a study says about its analysis: the measures to add, and how findings get verdicts."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from samecase.spec import Spec, Words, as_list


class Selector(Spec):
    """Selects pooled findings. A key that is left out matches everything."""

    measure: str = "gap"
    outcome: str | None = None
    factor: str | None = None
    level: str | None = None


class Mean(Spec):
    outcome: str
    by: Words = ()


class Agreement(Spec):
    outcome: str
    across: str = "level"


class FollowThrough(Spec):
    signal: str
    signal_range: tuple[float, float]


class MethodChart(Spec):
    sources: dict[str, Words] = Field(default_factory=dict)


class Measure(Spec):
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


class Inference(Spec):
    """How findings become verdicts."""

    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    margin: Annotated[float, Field(gt=0)] | dict[str, Annotated[float, Field(gt=0)]] | None = None
    correction: Literal["holm", "benjamini-hochberg"] = "holm"
    primary: Annotated[tuple[Selector, ...], BeforeValidator(as_list)] = ()
