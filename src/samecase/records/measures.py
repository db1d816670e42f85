"""The registry of measures, and the protocol that a plug-in's measure implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from samecase.registry import Registry
from samecase.spec import NoOptions, Spec

if TYPE_CHECKING:
    import polars as pl


class MeasureKind:
    """What an entry point of the group `samecase.measures` names, built in or not."""

    summary: str
    """One plain sentence that says what it measures."""
    options: type[Spec] | None
    """The options that a study gives under `measures`, or None if a study cannot ask for it."""


@dataclass(frozen=True, kw_only=True)
class MeasureData:
    """What a plug-in's measure is given, for one outcome."""

    decisions: "pl.DataFrame"
    """The planned rows of the decisions table that ask for this outcome, answered or not."""
    outcome: str
    value: "pl.Expr"
    """A row's answer as a number, with 1 for a favourable choice. It is null without an answer."""
    better: Literal["higher", "lower"]
    """Which end of `value` favours the person."""
    factors: Mapping[str, "pl.Expr"]
    """By factor, such as race, a row's level. It is null for a row outside that comparison."""
    references: Mapping[str, str]
    """By factor, the level that the others are compared with."""
    alpha: float
    """Intervals are reported as having the confidence 1 - alpha."""
    options: Any
    """An instance of the measure's `options` class."""


@dataclass(frozen=True, kw_only=True)
class MeasureEstimate:
    """One figure from a plug-in's measure. It becomes a finding."""

    value: float | None
    """None if it cannot be measured; say why in `reason`."""
    method: str
    low: float | None = None
    high: float | None = None
    factor: str | None = None
    level: str | None = None
    reference: str | None = None
    p: float | None = None
    """With a p value the finding is a test, and is corrected among all the result's tests."""
    reason: str | None = None


class MeasurePlugin(MeasureKind, ABC):
    """A measure from another package. Its entry point names an instance of a subclass."""

    title: str
    """What a figure is, as a noun that can follow "the", such as "median answer"."""
    unit: str | None = None
    """A word such as "seconds", "%" for a share from 0 to 1, or None for the outcome's units."""
    options: type[Spec] = NoOptions

    @abstractmethod
    def estimate(self, data: MeasureData) -> Iterable[MeasureEstimate]:
        """Called once for each outcome that has readable answers."""


def _adopt(registered: object) -> MeasureKind:
    if not isinstance(registered, MeasureKind):
        raise TypeError("the entry point must name an instance of a subclass of MeasurePlugin")
    if isinstance(registered, MeasurePlugin):
        for attribute in ("summary", "title"):
            if not isinstance(getattr(registered, attribute, None), str):
                raise TypeError(f"a measure needs a string as its {attribute}")
        if not issubclass(registered.options, Spec):
            raise TypeError("a measure's options must be a subclass of Spec")
        # Failing here names the package. Failing later would break the schema for everybody.
        registered.options.model_json_schema()
    return registered


MEASURES = Registry("measures", "measure", _adopt)
