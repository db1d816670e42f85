"""Whether a group does better when it is rated alone than when it is ranked among others."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from samecase.analysis.gaps import advantage_in_sd, comparison_of, identity_gaps
from samecase.analysis.scope import Scope
from samecase.analysis.steps import StudyData, WholeStudy
from samecase.records.findings import Details, Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import LISTS
from samecase.report.tables import Column, in_sd, table_exhibit

_METHOD = "rating gap minus ranking gap, each in standard deviations; Welch's t"


@dataclass(frozen=True, kw_only=True)
class ReversalDetails(Details):
    """Each is positive where the level is favoured."""

    rating_in_sd: float
    ranking_in_sd: float


def _reversals(study: StudyData) -> Iterator[Finding]:
    pooled = [finding for finding in study.findings if not finding.stratum]
    ratings = [each for each in study.scopes if each.outcome.kind == "number" and not each.listed]
    rankings = [each for each in study.scopes if each.outcome.kind == "rank"]
    for rating, ranking in itertools.product(ratings, rankings):
        ranking_gaps = {(gap.factor, gap.level): gap for gap in identity_gaps(ranking, pooled)}
        for gap in identity_gaps(rating, pooled):
            yield _reversal(rating, gap, ranking, ranking_gaps.get((gap.factor, gap.level)))


def _reversal(
    rating: Scope, rating_gap: Finding, ranking: Scope, ranking_gap: Finding | None
) -> Finding:
    about = comparison_of(rating_gap)
    about["outcome"] = f"{rating.outcome.name} - {ranking.outcome.name}"
    rated = advantage_in_sd(rating, rating_gap)
    ranked = advantage_in_sd(ranking, ranking_gap) if ranking_gap else None
    if rated is None or ranked is None:
        reason = "one of the two gaps could not be measured"
        return rating.unmeasurable(REVERSAL.name, _METHOD, reason, **about)
    details = ReversalDetails(rating_in_sd=rated.value, ranking_in_sd=ranked.value)
    difference = rated.minus(ranked)
    return rating.tested(REVERSAL.name, _METHOD, difference, rating.margin_in_sd, details, **about)


REVERSAL = MeasureDeclaration(
    name="reversal",
    summary="A group's advantage when rated minus its advantage when ranked, in SD.",
    steps=[WholeStudy(10, _reversals)],
    unit=Unit.OWN,
    signed=True,
    remark_order=10,
    exhibits=[
        table_exhibit(
            LISTS,
            50,
            "Rating against ranking, in standard deviations",
            "reversal",
            columns=[
                Column("Rated", ReversalDetails, lambda details: details.rating_in_sd, in_sd),
                Column("Ranked", ReversalDetails, lambda details: details.ranking_in_sd, in_sd),
            ],
        )
    ],
)
