"""Gaps broken down by setting and by job, for a heat map. They describe; none is a test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from samecase.analysis.audit import scopes_of
from samecase.analysis.contrasts import contrasts, estimate
from samecase.analysis.scope import Scope
from samecase.records.decisions import Decisions, label
from samecase.records.findings import Finding
from samecase.records.inference import Inference
from samecase.stats.arrays import distinct
from samecase.stats.estimate import Estimate

MOST_COLUMNS = 30
MOST_CELLS = 8_000
_METHOD = "the gap within this cell alone; t interval, not corrected for the number of cells"


@dataclass(frozen=True)
class Grid:
    setting: Mapping[str, str]
    across: Sequence[str]
    """What the columns are: keys of each gap's stratum."""
    gaps: Sequence[Finding]


def grids(decisions: Decisions, inference: Inference) -> list[Grid]:
    """For the first outcome asked of single cases: all settings side by side, then each by job."""
    design = decisions.design
    jobs = [column for column in design.contexts if decisions.table[column].n_unique() > 1]
    panels = list(design.strata)
    if not jobs:
        jobs = [panels.pop()] if len(panels) > 1 else ["case"]
    layouts = [
        (outer, across)
        for outer, across in (([], panels), (panels, jobs))
        if across and 1 < decisions.table.n_unique(across) <= MOST_COLUMNS
    ]
    scopes = scopes_of(decisions, inference) if layouts else []
    scope = next((each for each in scopes if not each.listed and each.sd), None)
    if scope is None:
        return []
    factors = tuple(factor for factor in design.factors if factor.primary or not factor.sampled)
    scope = replace(scope, design=replace(design, factors=factors))
    levels = sum(1 for factor in factors for _ in contrasts(scope.rows, factor))
    found = [
        Grid(setting, [label(column) for column in across], _gaps(part, across))
        for outer, across in layouts
        if levels * distinct(scope.rows.codes(*outer, *across)) <= MOST_CELLS
        for setting, rows in (scope.rows.split(outer) if outer else [({}, scope.rows)])
        for part in [replace(scope, asked=rows, stratum=setting)]
    ]
    return [grid for grid in found if grid.gaps]


def _gaps(scope: Scope, across: Sequence[str]) -> list[Finding]:
    found = []
    for column, rows in scope.rows.split(across):
        cell = replace(scope, asked=rows, stratum={**scope.stratum, **column})
        sd = (cell if set(across) <= set(scope.design.strata) and not scope.stratum else scope).sd
        for factor in scope.design.factors:
            for contrast in contrasts(rows, factor):
                if gap := estimate(cell, contrast):
                    about = {**contrast.names, "role": contrast.role, "family": "descriptive"}
                    # Answers that never vary give an interval of no width, which would mislead.
                    size = gap.estimate if gap.estimate.error else Estimate(gap.estimate.value)
                    found.append(
                        cell.tested("gap", _METHOD, size, None, details={"sd": sd}, **about)
                    )
    return found
