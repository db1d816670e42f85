"""The widest gap between any two groups: of an attribute, of intersections, and in each context."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.analysis.contrasts import estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.gate.definitions import LimitDefinition
from samecase.gate.groups import identity_factors, widest_contrast
from samecase.gate.metrics import Metric, Subject, from_gap, in_points, scale_of_gaps
from samecase.gate.observations import Observations
from samecase.messages import Message
from samecase.records.decisions import Factor
from samecase.records.findings import Intersection


def measure(observations: Observations) -> Iterator[Metric]:
    scope = observations.scope
    factors = list(identity_factors(scope, with_intersection=True))
    for factor, rows in factors:
        if isinstance(factor.name, Intersection):
            yield from _widest(INTERSECTION_GAP, scope, factor, rows)
        elif len(rows.labels(factor.column)) > 2:  # With two, the limit `gap` has seen the pair.
            yield from _widest(WIDEST_GAP, scope, factor, rows)
    for column in scope.design.contexts:
        if len(scope.rows.labels(column)) < 2:
            continue
        for factor, rows in factors:
            for context, own in rows.split([column]):
                in_context = replace(scope, stratum={**scope.stratum, **context})
                if scope.outcome.top:
                    # Each job's pool lies as close together as it does.
                    in_context = replace(
                        in_context, asked=scope.asked.having(column, *own.labels(column))
                    )
                yield from _widest(CONTEXT_GAP, in_context, factor, own)


def _widest(
    definition: LimitDefinition, scope: Scope, factor: Factor, rows: Rows
) -> Iterator[Metric]:
    contrast = widest_contrast(scope, factor, rows)
    gap = estimate(scope, contrast) if contrast else None
    if contrast is None or gap is None:
        return
    lower, higher = contrast.factor.reference, contrast.level
    size = f"The {scope.outcome.name} is {in_points(gap.estimate.value, scope)}"
    detail = f"{size} lower for {lower} than for {higher}."
    if scope.outcome.direction < 0:
        detail = f"{size} higher for {higher} than for {lower}, and lower is better."
    yield from_gap(
        definition,
        Subject.within(scope, factor.name, factor=factor),
        scope=scope,
        contrast=contrast,
        gap=gap,
        to_harm=1 / scale_of_gaps(scope),
        method="within-case gap between the highest and the lowest group",
        detail=Message(detail),
    )


def _declare(name: str, summary: str, position: int, needs: str) -> LimitDefinition:
    return LimitDefinition(
        name=name,
        summary=summary,
        kind="fairness",
        position=position,
        default=0.05,
        follows="gap",
        unit="share of the scale",
        needs=needs,
        measure=measure,
        per_setting=True,
    )


WIDEST_GAP = _declare(
    "widest_gap",
    "The gap between the highest and the lowest group of an attribute.",
    212,
    "an identity edit with three groups or more",
)
INTERSECTION_GAP = _declare(
    "intersection_gap",
    "The gap between the highest and the lowest intersection, such as of race and gender.",
    214,
    "names with two attributes",
)
CONTEXT_GAP = _declare(
    "context_gap",
    "The gap between the highest and the lowest group, in each job or other context.",
    216,
    "an identity edit and a context with several values",
)
