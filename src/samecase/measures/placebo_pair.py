"""Two values of one placebo, such as a red and a silver car, against each other."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from samecase.analysis.cells import Cells, Pairs
from samecase.analysis.distances import (
    Distances,
    PairGroup,
    mean_distance,
    placebo_family,
    pooled_and_strata,
)
from samecase.analysis.steps import EachOutcome, OutcomeData
from samecase.measures.shift import FLOORS
from samecase.measures.worst_swing import worst_swing
from samecase.records.findings import Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import SHIFTS
from samecase.report.sides import Side, SideFinder, of_level
from samecase.report.tables import table_exhibit

# The number of comparisons grows with the square of this.
_MOST_VALUES = 6


class _Comparison(NamedTuple):
    level: str
    reference: str
    pairs: Pairs


def _placebo_pairs(data: OutcomeData) -> Iterator[Finding]:
    if data.cells is None or not data.scope.sd:
        return
    comparisons = list(_comparisons(data.cells))
    if not comparisons:
        return
    # All comparisons are shuffled together, so that the worst swing can be taken over them all.
    firsts = np.concatenate([each.pairs.first for each in comparisons])
    seconds = np.concatenate([each.pairs.second for each in comparisons])
    distances = Distances.of(Pairs(data.cells, firsts, seconds))
    sizes = [len(each.pairs) for each in comparisons]
    comparison_of_pair = np.repeat(np.arange(len(comparisons)), sizes)

    for scope, rows in pooled_and_strata(data.scope, distances.pairs.rows.numbered()):
        for number, comparison in enumerate(comparisons):
            group = PairGroup(
                scope=scope,
                distances=distances,
                chosen=rows.indices[comparison_of_pair[rows.indices] == number],
                factor=placebo_family(comparison.level),
                level=comparison.level,
                reference=comparison.reference,
                role="placebo",
            )
            if len(group.chosen):
                yield mean_distance(PLACEBO_PAIR.name, group)
    yield worst_swing(
        PairGroup(
            scope=data.scope,
            distances=distances,
            chosen=np.arange(len(firsts)),
            factor="placebo pairs",
            role="placebo",
        )
    )


def _comparisons(cells: Cells) -> Iterator[_Comparison]:
    families: dict[str, list[str]] = {}
    for level in cells.rows.having("edit_role", "placebo").labels("level"):
        families.setdefault(placebo_family(level), []).append(level)
    for levels in families.values():
        if len(levels) > _MOST_VALUES:
            continue
        for level, reference in itertools.combinations(levels, 2):
            partner = cells.partner(cells.rows.has("level", reference), *cells.block_columns)
            first = np.flatnonzero(cells.rows.has("level", level) & (partner >= 0))
            if len(first):
                yield _Comparison(level, reference, Pairs(cells, first, partner[first]))


def _evidence(sides: SideFinder, finding: Finding) -> list[Side]:
    return [of_level(str(finding.reference)), of_level(str(finding.level))]


PLACEBO_PAIR = MeasureDeclaration(
    name="placebo_pair",
    summary="The mean distance between the answers under two values of one placebo.",
    steps=[EachOutcome(40, _placebo_pairs)],
    unit=Unit.OUTCOME,
    against_noise=True,
    evidence=_evidence,
    exhibits=[
        table_exhibit(SHIFTS, 30, "Two values of one placebo", "placebo_pair", columns=FLOORS)
    ],
)
