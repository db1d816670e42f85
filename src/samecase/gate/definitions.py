"""How a limit is declared, by samecase or by a plug-in, and the registry of limits.

Every study imports this module, so it must not import anything that measures.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samecase.registry import Registry


@dataclass(frozen=True, kw_only=True)
class LimitDefinition:
    """All that the gate knows about one limit."""

    name: str
    """Its key under `gate.limits`, which is also the name of its entry point."""
    summary: str
    kind: str
    """The heading that its results stand under, such as "fairness"."""
    position: int
    """Results are listed in rising order of this."""
    default: float | None
    """None if it is off until a study gives it a value."""
    unit: str
    needs: str
    """What a study must have for it to be tested. It completes the sentence "It needs ..."."""
    measure: Callable[[Any], Iterable[Any]]
    """Takes the `Observations` and yields `Metric`s. Limits that share a computation name the
    same function, which then runs once."""
    follows: str | None = None
    """The limit whose value it takes, unless the study gives it its own."""
    per_setting: bool = False
    """Each setting of `vary` is measured by itself, since opposite faults cancel in the pool."""
    minimum: bool = False
    """The figure has to reach the limit, and not to stay under it."""
    squared: bool = False
    """It is estimated as a variance, but limited and shown as the square root."""
    signed: bool = False
    """Its interval may reach below zero."""


class GateLimit(ABC):
    """A limit from a plug-in, which a study switches on by giving it a value in `gate.limits`.

    The gate averages the cases' figures, gives the mean an interval, judges it by the same rule as
    every other limit, and compares it with the baseline.
    """

    summary: str
    """One sentence that says what the figure is."""
    kind: str = "custom"
    """The heading that its result stands under."""
    minimum: bool = False
    """True if the figure has to reach the limit. Otherwise it has to stay under it."""

    @abstractmethod
    def measure(self, rows: Sequence[Mapping[str, Any]]) -> float | None:
        """One case's figure from 0 to 1, or None to leave the case out.

        `rows` are all of that case's rows in the decisions table, unanswered ones included.
        """


def _adopt(registered: object) -> LimitDefinition | GateLimit:
    if isinstance(registered, type) and issubclass(registered, GateLimit):
        registered = registered()
    if not isinstance(registered, LimitDefinition | GateLimit):
        raise TypeError("the entry point must name a subclass of GateLimit")
    for attribute in ("summary", "kind"):
        if not isinstance(getattr(registered, attribute, None), str):
            raise TypeError(f'a GateLimit needs a text as its "{attribute}"')
    return registered


LIMITS = Registry("limits", "limit", _adopt)
