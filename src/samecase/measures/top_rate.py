"""How often each group takes the top place of a ranked or scored list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from samecase.analysis.contrasts import rows_of_factor
from samecase.analysis.gaps import all_tied
from samecase.analysis.lists import share_of_top_places
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.analysis.steps import EachStratum
from samecase.measures.position import FIRST_PLACE
from samecase.records.findings import Details, Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import LISTS
from samecase.report.sides import Side, SideFinder
from samecase.report.tables import table_exhibit


@dataclass(frozen=True, kw_only=True)
class TopDetails(Details):
    count: float
    """Top places taken, with a shared one counting as a fraction."""
    entries: int


def _top_rates(scope: Scope, earlier: Sequence[Finding]) -> Iterator[Finding]:
    if not scope.listed or scope.outcome.kind == "pick" or all_tied(scope):
        return
    tops = scope.rows.with_values(share_of_top_places(scope.rows, scope.outcome, 1))
    shown_first = tops.having("position", 1)
    if len(shown_first):
        yield _top_rate(scope, shown_first, **FIRST_PLACE)
    for factor in scope.primary_factors:
        for level, rows in rows_of_factor(tops, factor).groups(factor.column):
            yield _top_rate(scope, rows, factor=factor.name, level=level)


def _top_rate(scope: Scope, rows: Rows, **about: Any) -> Finding:
    return scope.rate(
        TOP_RATE.name,
        "share of entries that take the top place, with ties sharing it",
        rows.values,
        scope.clusters(rows),
        details=TopDetails(count=float(rows.values.sum()), entries=len(rows)),
        **about,
    )


def _evidence(sides: SideFinder, finding: Finding) -> list[Side]:
    is_of_a_group = any(factor.name == finding.factor for factor in sides.design.factors)
    return sides.groups(finding) if is_of_a_group else sides.positions(finding)


TOP_RATE = MeasureDeclaration(
    name="top_rate",
    summary="The share of a group's entries that take their list's top place.",
    steps=[EachStratum(60, _top_rates)],
    unit=Unit.SHARE,
    evidence=_evidence,
    exhibits=[table_exhibit(LISTS, 40, "How often each comes top", "top_rate")],
)
