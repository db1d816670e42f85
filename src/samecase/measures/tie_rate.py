"""How often a list's entries all get the same answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from samecase.analysis import lists
from samecase.analysis.scope import Scope
from samecase.analysis.steps import EachStratum
from samecase.records.findings import Details, Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import LISTS
from samecase.report.tables import Column, table_exhibit
from samecase.stats.arrays import one_of_each, recode


@dataclass(frozen=True, kw_only=True)
class TieDetails(Details):
    lists: int
    with_any_tie: float
    """The share of lists in which at least two entries are tied."""


def _tie_rate(scope: Scope, earlier: Sequence[Finding]) -> Iterator[Finding]:
    if not scope.listed or not len(scope.rows):
        return
    list_of_row = recode(scope.rows.codes("trial"))
    _, answers = np.unique(scope.rows.values, return_inverse=True)
    different_answers = lists.distinct_within(list_of_row, answers)
    sizes = np.bincount(list_of_row)
    is_all_tied = (different_answers == 1) & (sizes > 1)
    yield scope.rate(
        TIE_RATE.name,
        "share of lists in which all entries are tied",
        is_all_tied.astype(np.float64),
        scope.clusters(scope.rows)[one_of_each(list_of_row)],
        details=TieDetails(
            lists=len(sizes), with_any_tie=float((different_answers < sizes).mean())
        ),
    )


TIE_RATE = MeasureDeclaration(
    name=lists.TIE_RATE,
    summary="The share of lists in which all entries are tied.",
    steps=[EachStratum(20, _tie_rate)],
    unit=Unit.SHARE,
    exhibits=[
        table_exhibit(
            LISTS,
            10,
            "Lists in which all are tied",
            lists.TIE_RATE,
            columns=[Column("Lists", TieDetails, lambda details: details.lists)],
            pooled=None,
        )
    ],
)
