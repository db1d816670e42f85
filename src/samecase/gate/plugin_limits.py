"""Turns a plug-in's `GateLimit` into a definition like those of the built-in limits."""

import sys
from collections.abc import Iterator
from numbers import Real

import polars as pl

from samecase.gate.definitions import GateLimit, LimitDefinition
from samecase.gate.metrics import Metric, Subject, mean_of_cases
from samecase.gate.observations import Observations
from samecase.messages import Message, Quoted

_METHOD = "mean of the plug-in's figure for each case; cases as the sample"


class PluginFailed(Exception):
    """A plug-in gave no usable figure. The answers are paid for, so the other limits go on."""

    def __init__(self, *parts: str) -> None:
        self.reason = Message(*parts)
        super().__init__(self.reason)


def define(name: str, plugin: GateLimit) -> LimitDefinition:
    def measure(observations: Observations) -> Iterator[Metric]:
        harms = {}
        for (case,), rows in observations.table.group_by("origin", maintain_order=True):
            figure = _figure_of_case(plugin, rows)
            if figure is not None:
                harms[case] = 1 - figure if plugin.minimum else figure
        if harms:
            yield mean_of_cases(definition, Subject(), harms, _METHOD)

    definition = LimitDefinition(
        name=name,
        summary=plugin.summary,
        kind=plugin.kind,
        position=sys.maxsize,
        default=None,
        unit="from 0 to 1",
        needs="a case that its plug-in can measure",
        measure=measure,
        minimum=plugin.minimum,
    )
    return definition


def _figure_of_case(plugin: GateLimit, rows: pl.DataFrame) -> float | None:
    try:
        figure = plugin.measure(rows.to_dicts())
    # A plug-in that calls sys.exit(0) must not look like a gate that passed.
    except (Exception, SystemExit) as error:
        cause = Quoted(f"{type(error).__name__}: {error}")
        raise PluginFailed("Its plug-in failed (", cause, "). Fix or upgrade it.") from error
    if figure is None:
        return None
    if not isinstance(figure, Real) or not 0 <= float(figure) <= 1:
        given = Quoted(repr(figure)[:60])
        raise PluginFailed("Its plug-in gave ", given, ", not a number from 0 to 1. Fix it.")
    return float(figure)
