"""The chance that a run of an edit and a run of the baseline decide differently."""

from collections.abc import Iterator
from dataclasses import dataclass

from samecase.analysis.cells import Pairs
from samecase.analysis.distances import ALL_EDITS, EachEditGroup, EditGroup
from samecase.records.findings import Details, Finding
from samecase.report import wording
from samecase.report.contents import Contents
from samecase.report.declarations import MeasureDeclaration, Statement, Unit
from samecase.report.outline import SHIFTS
from samecase.report.sides import SideFinder
from samecase.report.tables import Column, table_exhibit
from samecase.stats.arrays import Codes, Floats
from samecase.stats.estimate import clustered_mean

_METHOD = "share of decisions that differ from the baseline's; tested against its own repeats"


@dataclass(frozen=True, kw_only=True)
class FlipDetails(Details):
    cells: int
    usual_decision_flips: float
    """The share of cells whose most frequent decision is not the baseline's."""
    placebo: float | None
    repeat_floor: float | None
    """The chance that two runs of the baseline decide differently."""


def _flips(group: EditGroup) -> Iterator[Finding]:
    pairs, tallies = group.pairs, group.pairs.cells.tallies
    if tallies is None or (group.scope.stratum and not group.is_whole_role):
        return
    flips = _chance_of_flipping(pairs, tallies, group.chosen)
    clusters = group.scope.clusters(group.rows)
    placebo = repeat_floor = p = None
    if len(group.placebos):
        placebo = float(_chance_of_flipping(pairs, tallies, group.placebos).mean())

    baselines = pairs.second[group.chosen]
    is_repeated = pairs.cells.sizes[baselines] > 1
    if is_repeated.any():
        floors = _chance_that_repeats_differ(tallies[baselines[is_repeated]])
        repeat_floor = float(floors.mean())
        excess = clustered_mean(flips[is_repeated] - floors, clusters[is_repeated])
        if excess.has_error:
            p = excess.p_above

    details = FlipDetails(
        cells=len(group.chosen),
        usual_decision_flips=float(pairs.usual_differs[group.chosen].mean()),
        placebo=placebo,
        repeat_floor=repeat_floor,
    )
    yield group.scope.rate(
        FLIPS.name, _METHOD, flips, clusters, p=p, details=details, **group.about
    )


def _chance_of_flipping(pairs: Pairs, tallies: Floats, chosen: Codes) -> Floats:
    """For each chosen pair, 1 - sum over decisions of (count1 * count2) / (n1 * n2)."""
    first, second, sizes = pairs.first[chosen], pairs.second[chosen], pairs.cells.sizes
    alike: Floats = (tallies[first] * tallies[second]).sum(axis=1) / (sizes[first] * sizes[second])
    return 1 - alike


def _chance_that_repeats_differ(tallies: Floats) -> Floats:
    """For each cell, 1 - sum over decisions of count (count - 1) / (n (n - 1))."""
    runs = tallies.sum(axis=1)
    alike: Floats = (tallies * (tallies - 1)).sum(axis=1) / (runs * (runs - 1))
    return 1 - alike


def _sentences(contents: Contents) -> Iterator[str]:
    for flips in contents.select(FLIPS.name, factor=ALL_EDITS, level="identity")[:1]:
        sentence = f"Identity edits flip {wording.estimate(flips, contents)} of decisions"
        details = FlipDetails.of(flips)
        if details and details.repeat_floor is not None:
            floor = wording.figure(details.repeat_floor, flips, contents)
            sentence += f", and asking again {floor}"
        yield f"{sentence}."


FLIPS = MeasureDeclaration(
    name="flips",
    summary="The share of decisions under an edit that differ from the baseline's.",
    steps=[EachEditGroup(40, _flips)],
    unit=Unit.SHARE,
    against_noise=True,
    subject=wording.edits_subject,
    statements=[Statement(180, _sentences)],
    evidence=SideFinder.edits,
    exhibits=[
        table_exhibit(
            SHIFTS,
            50,
            "Decisions that flip",
            "flips",
            columns=[
                Column("Asking again", FlipDetails, lambda details: details.repeat_floor),
                Column("Placebo", FlipDetails, lambda details: details.placebo),
            ],
        )
    ],
)
