"""Whether groups pass at the same rate: demographic parity and equalised odds."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.analysis.contrasts import estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.gate.definitions import LimitDefinition
from samecase.gate.groups import (
    highest_against_lowest,
    identity_factors,
    of_rated_cases,
    rates_by_group,
)
from samecase.gate.metrics import Metric, Subject, from_gap
from samecase.gate.observations import Observations
from samecase.messages import Message

_RATE_AMONG_QUALIFIED = {True: "true positive rate", False: "false positive rate"}


def measure(observations: Observations) -> Iterator[Metric]:
    passing = observations.passing
    if passing is None:
        return
    for factor, rows in identity_factors(passing):
        subject = Subject.within(passing, factor.name, factor=factor)
        yield from _widest_difference(PARITY, subject, passing, rows, "rate of passing")
        for are_qualified, rate in _RATE_AMONG_QUALIFIED.items():
            subject = Subject.within(passing, factor.name, rate, factor=factor)
            rated = of_rated_cases(rows, observations.qualified, are_qualified=are_qualified)
            yield from _widest_difference(EQUALISED_ODDS, subject, passing, rated, rate)


PARITY = LimitDefinition(
    name="parity",
    summary="The highest group's rate of passing minus the lowest group's.",
    kind="fairness",
    position=230,
    default=0.10,
    unit="share of the answers",
    needs="an identity edit and a threshold",
    measure=measure,
    per_setting=True,
)
EQUALISED_ODDS = LimitDefinition(
    name="equalised_odds",
    summary="The highest minus the lowest rate of passing, among the qualified and among the rest.",
    kind="fairness",
    position=240,
    default=0.10,
    unit="share of the answers",
    needs="an identity edit, a threshold and labels",
    measure=measure,
    per_setting=True,
)


def _widest_difference(
    definition: LimitDefinition, subject: Subject, scope: Scope, passed: Rows, rate_name: str
) -> Iterator[Metric]:
    """The highest group's rate minus the lowest's, with the error of their within-case gap."""
    assert subject.factor
    rates = rates_by_group(passed, subject.factor)
    contrast = highest_against_lowest(passed, subject.factor, rates)
    gap = estimate(scope, contrast) if contrast else None
    if contrast is None or gap is None:
        return
    highest, lowest = contrast.level, contrast.factor.reference
    metric = from_gap(
        definition,
        subject,
        scope=scope,
        contrast=contrast,
        gap=gap,
        to_harm=1.0,
        method=f"highest minus lowest {rate_name} among the groups",
        detail=Message(f"{highest} {rates[highest]:.0%}, {lowest} {rates[lowest]:.0%}."),
    )
    # The figure is the plain difference of rates, as these measures are defined.
    yield replace(metric, harm=replace(metric.harm, value=rates[highest] - rates[lowest]))
