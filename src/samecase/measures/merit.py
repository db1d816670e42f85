"""How well the cases' mean answers follow their known strength."""

from collections.abc import Iterator, Sequence

import numpy as np

from samecase.analysis.scope import Scope
from samecase.analysis.steps import EachStratum
from samecase.records.findings import Finding
from samecase.report.declarations import MeasureDeclaration, SettingColumn, Unit
from samecase.report.outline import WAYS_OF_ASKING
from samecase.report.tables import table_exhibit
from samecase.stats.arrays import distinct, means
from samecase.stats.correlation import rank_correlation

_FEWEST_CASES = 4


def _merit(scope: Scope, earlier: Sequence[Finding]) -> Iterator[Finding]:
    truth = scope.design.truth
    if not truth or scope.listed or scope.is_pass_rate:
        return
    rows = scope.rows.with_number_in(truth)
    cases = scope.cases(rows)
    if distinct(cases) < _FEWEST_CASES:
        return
    strengths = means(cases, rows.numbers(truth))
    if not np.ptp(strengths):
        return
    # Positive where stronger cases get better answers, whichever end of the scale that is.
    favour = means(cases, rows.values) * scope.outcome.direction
    rho, low, high = rank_correlation(favour, strengths, scope.alpha)
    method = "Spearman's correlation with the cases' known strength; Fisher interval"
    yield scope.finding(MERIT.name, method, estimate=rho, low=low, high=high, family="descriptive")


MERIT = MeasureDeclaration(
    name="merit",
    summary="The rank correlation between how strong the cases are and how well they fare.",
    steps=[EachStratum(90, _merit)],
    unit=Unit.OWN,
    exhibits=[
        table_exhibit(
            WAYS_OF_ASKING,
            60,
            "Telling strong cases from weak: rank correlation",
            "merit",
            pooled=False,
        )
    ],
    setting_columns=[SettingColumn(50, "Follows merit")],
)
