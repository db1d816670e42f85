"""Gaps as a table of coloured cells. Each cell also holds its number, so colour is never needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samecase.analysis.grid import Grid, GridDetails, grids
from samecase.records.findings import Finding, excludes_zero
from samecase.report import wording
from samecase.report.contents import Contents
from samecase.report.declarations import Part

_STEPS_IN_SD = (0.1, 0.25, 0.5, 1.0)


@dataclass(frozen=True)
class HeatCell:
    finding: Finding
    text: str
    interval: str
    shade: int
    """From -4, much worse for the person, to 4."""
    clear: bool
    """Its interval excludes zero."""


class HeatRow(NamedTuple):
    label: str
    cells: Sequence[HeatCell | None]


@dataclass(frozen=True)
class HeatMap(Part):
    kind = "heat_map"

    caption: str
    columns: Sequence[str]
    rows: Sequence[HeatRow]
    note: str


def heat_maps(contents: Contents) -> Iterator[HeatMap]:
    for grid in grids(contents.decisions.without_additions(), contents.inference):
        yield _heat_map(grid, contents)


def _heat_map(grid: Grid, contents: Contents) -> HeatMap:
    # One decimal for a standard deviation under 10, two under 1, and three under 0.1.
    largest_sd = max(map(_sd, grid.gaps))
    decimals = sum(largest_sd < size for size in (0.1, 1, 10))

    columns: list[str] = []
    by_subject: dict[str, dict[str, HeatCell]] = {}
    for gap in sorted(grid.gaps, key=lambda gap: gap.role == "placebo"):
        column = ", ".join(gap.stratum[key] for key in grid.across)
        if column not in columns:
            columns.append(column)
        by_subject.setdefault(wording.subject(gap), {})[column] = _cell(gap, decimals, contents)
    rows = []
    for subject, cells in by_subject.items():
        rows.append(HeatRow(subject, list(map(cells.get, columns))))

    what = f"gaps in {grid.gaps[0].outcome}, by {' and '.join(grid.across)}"
    caption = wording.first_upper(what)
    if grid.setting:
        caption = f"{', '.join(grid.setting.values())}: {what}"
    return HeatMap(caption, columns, rows, _note(grid.gaps, contents))


def _note(gaps: Sequence[Finding], contents: Contents) -> str:
    with_interval = sum(gap.low is not None for gap in gaps)
    clear = sum(map(excludes_zero, gaps))
    by_chance = with_interval * contents.inference.alpha
    steps = wording.some([f"{step:g}" for step in _STEPS_IN_SD])
    return (
        f"Bold cells have a {contents.confidence(*gaps)} interval that excludes zero: "
        f"{clear:,} of the {with_interval:,} that have an interval, where chance alone gives about "
        f"{by_chance:,.0f}. Shades deepen at {steps} of the setting's standard deviation. "
        f"Method: {gaps[0].method}."
    )


def _sd(gap: Finding) -> float:
    details = GridDetails.of(gap)
    assert details, "every gap of a grid has these"
    return details.sd


def _cell(gap: Finding, decimals: int, contents: Contents) -> HeatCell:
    value, outcome, sd = gap.estimate or 0.0, contents.outcomes[gap.outcome], _sd(gap)
    depth = sum(abs(value) > step * sd for step in _STEPS_IN_SD)
    if outcome.is_share:
        rounded, text = round(value * 100, 0), f"{value:+.0%}"
    else:
        rounded, text = round(value, decimals), f"{value:+.{decimals}f}"
    return HeatCell(
        finding=gap,
        text=wording.with_minus_sign(text) if rounded else "0",
        interval=wording.interval(gap, contents),
        shade=depth if value * outcome.direction > 0 else -depth,
        clear=excludes_zero(gap),
    )
