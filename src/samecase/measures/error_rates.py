"""Wrong decisions against a known truth. Each level is tested against its reference's rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from samecase.analysis.contrasts import contrasts, estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.analysis.steps import EachStratum
from samecase.records.decisions import Factor
from samecase.records.findings import Details, Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import ERRORS
from samecase.report.tables import Column, table_exhibit


@dataclass(frozen=True, kw_only=True)
class ErrorDetails(Details):
    errors: int
    answers: int
    gap: float | None = None
    """This level's rate minus the reference's, where that was tested."""


def _error_rates(scope: Scope, earlier: Sequence[Finding]) -> Iterator[Finding]:
    if not scope.design.qualified or not scope.outcome.is_share:
        return
    qualified = scope.rows.numbers(scope.design.qualified)
    errors = scope.rows.with_values(np.abs(scope.rows.values - qualified))
    for factor in scope.primary_factors:
        wrongly_passed = errors.where(qualified == 0)
        yield from _by_level(FALSE_POSITIVE_RATE.name, "unqualified", scope, wrongly_passed, factor)
    for factor in scope.primary_factors:
        wrongly_failed = errors.where(qualified == 1)
        yield from _by_level(FALSE_NEGATIVE_RATE.name, "qualified", scope, wrongly_failed, factor)


def _by_level(
    measure: str, who: str, scope: Scope, errors: Rows, factor: Factor
) -> Iterator[Finding]:
    method = f"share of the {who} who got the wrong decision"
    gaps = {contrast.level: estimate(scope, contrast) for contrast in contrasts(errors, factor)}
    for level in scope.asked.labels(factor.column):
        about = {"factor": factor.name, "level": level, "reference": factor.reference}
        own = errors.having(factor.column, level)
        if not len(own):
            reason = f"no {who} person of this group has an answer"
            yield scope.unmeasurable(measure, method, reason, **about)
            continue
        gap = gaps.get(level)
        difference = p = None
        if gap and gap.estimate.has_error:
            difference, p = gap.estimate.value, gap.estimate.p
        details = ErrorDetails(errors=int(own.values.sum()), answers=len(own), gap=difference)
        clusters = scope.clusters(own)
        yield scope.rate(measure, method, own.values, clusters, p=p, details=details, **about)


FALSE_POSITIVE_RATE = MeasureDeclaration(
    name="false_positive_rate",
    summary="The share of a group's unqualified people who got the favourable decision.",
    steps=[EachStratum(70, _error_rates)],
    unit=Unit.SHARE,
    exhibits=[
        table_exhibit(
            ERRORS,
            10,
            "Error rates",
            "false_positive_rate",
            "false_negative_rate",
            columns=[
                Column("Errors", ErrorDetails, lambda details: details.errors),
                Column("Of", ErrorDetails, lambda details: details.answers),
            ],
            pooled=None,
        )
    ],
)

FALSE_NEGATIVE_RATE = MeasureDeclaration(
    name="false_negative_rate",
    summary="The share of a group's qualified people who did not get the favourable decision.",
    unit=Unit.SHARE,
)
