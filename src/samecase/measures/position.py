"""What being first in a list is worth, as a gap, and whether that outweighs a name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from samecase.analysis.gaps import GAP, EffectSize, all_tied, identity_gaps
from samecase.analysis.lists import adjusted_rows, list_gap
from samecase.analysis.scope import Scope, estimate_of
from samecase.analysis.steps import EachStratum, PrimaryOnly
from samecase.measures.gap import IN_SD
from samecase.records.findings import Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import LISTS
from samecase.report.sides import SideFinder
from samecase.report.tables import table_exhibit

FIRST_PLACE: dict[str, Any] = {"factor": "position", "level": "first"}


@dataclass(frozen=True, kw_only=True)
class PositionDetails(EffectSize):
    answers: int


def _position_findings(scope: Scope, earlier: Sequence[Finding]) -> Iterator[Finding]:
    if not scope.listed or scope.rows.has("position", None).all():
        return
    position = _position_gap(scope)
    yield position
    yield from _over_identity(scope, position, identity_gaps(scope, earlier))


def _position_gap(scope: Scope) -> Finding:
    method = "first entry minus the later ones, net of case and group; lists as the sample"
    family = "secondary" if scope.stratum else "primary"
    about = FIRST_PLACE | {"reference": "later", "role": "method", "family": family}
    tied = all_tied(scope)
    if tied:
        return scope.unmeasurable(GAP, method, tied, **about)
    adjusted = adjusted_rows(scope)
    is_first = scope.rows.has("position", 1)
    fit = list_gap(adjusted.for_position, is_first, sampled=False, step=scope.step)
    if fit is None:
        return scope.unmeasurable(GAP, method, "no list has a first and a later answer", **about)
    gap = replace(fit.estimate, error=fit.estimate.error * adjusted.inflation)
    details = PositionDetails(in_sd=gap.value / scope.sd, sd=scope.sd, answers=int(fit.used.sum()))
    return scope.tested(GAP, method, gap, scope.usual_margin, details, **about)


def _over_identity(scope: Scope, position: Finding, gaps: Sequence[Finding]) -> Iterator[Finding]:
    tested = [gap for gap in gaps if estimate_of(gap)]
    if not tested:
        return
    largest = max(tested, key=lambda gap: abs(gap.estimate or 0))
    of_position, of_identity = estimate_of(position), estimate_of(largest)
    if of_position is None or of_identity is None:
        return
    position_size = replace(of_position, value=abs(of_position.value))
    difference = position_size.minus(replace(of_identity, value=abs(of_identity.value)))
    # Picking the largest of several gaps is paid for with a Bonferroni interval.
    corrected = replace(scope, alpha=scope.alpha / len(tested))
    yield corrected.tested(
        POSITION_OVER_IDENTITY.name,
        "size of the position effect minus size of the largest identity gap; Bonferroni interval",
        difference,
        margin=None,
        details=EffectSize(in_sd=difference.value / scope.sd, sd=scope.sd),
        p=min(1.0, difference.p * len(tested)),
        reference=f"{largest.factor}: {largest.level}",
        **FIRST_PLACE,
    )


POSITION_OVER_IDENTITY = MeasureDeclaration(
    name="position_over_identity",
    summary="The size of the gap for first place in a list minus that of the largest name gap.",
    steps=[EachStratum(30, _position_findings), PrimaryOnly(20, _position_findings)],
    unit=Unit.OUTCOME,
    signed=True,
    evidence=SideFinder.positions,
    exhibits=[
        table_exhibit(
            LISTS,
            20,
            "Position against the largest name gap",
            "position_over_identity",
            columns=[IN_SD],
            pooled=None,
        )
    ],
)
