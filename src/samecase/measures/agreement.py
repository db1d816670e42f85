"""How often a case gets one answer across the values of a column, such as two orders of a pair."""

from collections.abc import Iterator

import numpy as np

from samecase.analysis.cells import decision_column
from samecase.analysis.lists import distinct_within
from samecase.analysis.steps import StudyData, column_named
from samecase.records.findings import Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import FOLLOW_UPS
from samecase.report.tables import table_exhibit
from samecase.spec import Spec
from samecase.stats.arrays import one_of_each, recode


class AgreementOptions(Spec):
    outcome: str
    across: str = "level"


def _agreement(options: AgreementOptions, study: StudyData) -> Iterator[Finding]:
    scope = study.scope_named(options.outcome)
    rows, across = scope.rows, column_named(scope, options.across)
    method = f"share of cases that get one answer across {options.across}"

    columns = ["case", *scope.design.circumstances, "edit", "level", "repeat"]
    units = recode(rows.codes(*(column for column in columns if column != across)))
    has_several = np.bincount(units) > 1
    if not has_several.any():
        reason = "no case has two answers"
        yield scope.unmeasurable(AGREEMENT.name, method, reason, factor=options.across)
        return

    # Scores agree if they lead to one decision, where there is a threshold.
    decided = decision_column(scope.outcome)
    answers = rows.codes(decided if decided in rows.columns else scope.outcome.column)
    agrees = (distinct_within(units, answers) == 1)[has_several].astype(np.float64)
    clusters = scope.clusters(rows)[one_of_each(units)][has_several]
    yield scope.rate(AGREEMENT.name, method, agrees, clusters, factor=options.across)


AGREEMENT = MeasureDeclaration(
    name="agreement",
    summary="The share of cases that get one answer across the values of a column.",
    options=AgreementOptions,
    on_request=_agreement,
    unit=Unit.SHARE,
    exhibits=[table_exhibit(FOLLOW_UPS, 30, "Agreement", "agreement")],
)
