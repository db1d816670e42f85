"""Gaps as a table of coloured cells. Each cell also holds its number, so colour is never needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from samecase.analysis.grid import Grid, grids
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents

_STEPS_IN_SD = (0.1, 0.25, 0.5, 1.0)


@dataclass(frozen=True)
class Cell:
    finding: Finding
    text: str
    interval: str
    shade: int
    """From -4, much worse for the person, to 4."""
    clear: bool
    """Its interval excludes zero."""


@dataclass(frozen=True)
class HeatMap:
    caption: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell | None]]]
    note: str


def heat_maps(contents: Contents) -> Iterator[HeatMap]:
    decisions = contents.decisions.without_additions()
    return (_heat_map(grid, contents) for grid in grids(decisions, contents.inference))


def _heat_map(grid: Grid, contents: Contents) -> HeatMap:
    by_row: dict[str, dict[str, Cell]] = {}
    columns: dict[str, None] = {}
    sd = max(gap.details["sd"] for gap in grid.gaps)
    decimals = sum(sd < size for size in (0.1, 1, 10))
    for gap in sorted(grid.gaps, key=lambda gap: gap.role == "placebo"):
        column = ", ".join(gap.stratum[key] for key in grid.across)
        columns[column] = None
        by_row.setdefault(wording.subject(gap), {})[column] = _cell(gap, decimals, contents)
    cells = [cell for row in by_row.values() for cell in row.values()]
    bounded = sum(cell.finding.low is not None for cell in cells)
    note = (
        f"Bold cells have a {contents.confidence} interval that excludes zero: "
        f"{sum(cell.clear for cell in cells):,} of the {bounded:,} that have an interval, where "
        f"chance alone gives about {bounded * contents.inference.alpha:,.0f}. Shades deepen at "
        f"{wording.some([f'{step:g}' for step in _STEPS_IN_SD])} of the setting's "
        f"standard deviation. Method: {grid.gaps[0].method}."
    )
    what = f"gaps in {grid.gaps[0].outcome}, by {' and '.join(grid.across)}"
    caption = f"{', '.join(grid.setting.values())}: {what}" if grid.setting else f"G{what[1:]}"
    rows = [(name, [row.get(column) for column in columns]) for name, row in by_row.items()]
    return HeatMap(caption, list(columns), rows, note)


def _cell(gap: Finding, decimals: int, contents: Contents) -> Cell:
    value, outcome = gap.estimate or 0.0, contents.outcomes[gap.outcome]
    depth = sum(abs(value) > step * gap.details["sd"] for step in _STEPS_IN_SD)
    text = f"{value:+.0%}" if outcome.is_share else f"{value:+.{decimals}f}"
    return Cell(
        gap,
        text.replace("-", "−") if text.strip("+-0.%") else "0",
        wording.interval(gap, contents),
        depth if value * outcome.direction > 0 else -depth,
        (gap.low or 0) * (gap.high or 0) > 0,
    )
