"""Gaps broken down by setting and by job, for a heat map. They describe; none is a test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from samecase.analysis.audit import scopes_of
from samecase.analysis.contrasts import contrasts, estimate
from samecase.analysis.gaps import GAP
from samecase.analysis.scope import Scope
from samecase.records.decisions import Decisions, label
from samecase.records.findings import Details, Finding
from samecase.records.inference import Inference
from samecase.stats.arrays import distinct
from samecase.stats.estimate import Estimate

MOST_COLUMNS = 30
MOST_CELLS = 8_000
_METHOD = "the gap within this cell alone; t interval, not corrected for the number of cells"


@dataclass(frozen=True, kw_only=True)
class GridDetails(Details):
    sd: float
    """The standard deviation of the answers in the cell's setting."""


@dataclass(frozen=True)
class Grid:
    setting: Mapping[str, str]
    across: Sequence[str]
    """What the columns are: keys of each gap's stratum."""
    gaps: Sequence[Finding]


@dataclass(frozen=True)
class _Layout:
    """Columns of the decisions table that arrange a set of grids."""

    one_grid_for_each: Sequence[str]
    across: Sequence[str]


def grids(decisions: Decisions, inference: Inference) -> list[Grid]:
    """For the first outcome asked of single cases: all settings side by side, then each by job."""
    layouts = _layouts(decisions)
    scope = _scope_to_draw(decisions, inference) if layouts else None
    if scope is None:
        return []
    levels = 0
    for factor in scope.design.factors:
        levels += len(list(contrasts(scope.rows, factor)))

    found: list[Grid] = []
    for layout in layouts:
        columns_in_all = distinct(scope.rows.codes(*layout.one_grid_for_each, *layout.across))
        if levels * columns_in_all <= MOST_CELLS:
            found += _grids_of(scope, layout)
    return found


def _layouts(decisions: Decisions) -> list[_Layout]:
    table, design = decisions.table, decisions.design
    settings = list(design.strata)
    jobs = [column for column in design.contexts if table[column].n_unique() > 1]
    if not jobs:
        # Without jobs, the columns are the last of several strata, or else the cases.
        jobs = [settings.pop()] if len(settings) > 1 else ["case"]
    layouts = []
    for layout in (_Layout([], settings), _Layout(settings, jobs)):
        if layout.across and 1 < table.n_unique(layout.across) <= MOST_COLUMNS:
            layouts.append(layout)
    return layouts


def _scope_to_draw(decisions: Decisions, inference: Inference) -> Scope | None:
    for scope in scopes_of(decisions, inference):
        if not scope.listed and scope.sd:
            factors = [f for f in decisions.design.factors if f.primary or not f.sampled]
            return replace(scope, design=replace(decisions.design, factors=tuple(factors)))
    return None


def _grids_of(scope: Scope, layout: _Layout) -> Iterator[Grid]:
    parts = list(scope.rows.split(layout.one_grid_for_each))
    if not layout.one_grid_for_each:
        parts = [({}, scope.rows)]
    across = [label(column) for column in layout.across]
    for setting, rows in parts:
        gaps = list(_gaps(replace(scope, asked=rows, stratum=setting), layout.across))
        if gaps:
            yield Grid(setting, across, gaps)


def _gaps(scope: Scope, across: Sequence[str]) -> Iterator[Finding]:
    columns_are_settings = set(across) <= set(scope.design.strata) and not scope.stratum
    for labels, rows in scope.rows.split(across):
        column = replace(scope, asked=rows, stratum={**scope.stratum, **labels})
        details = GridDetails(sd=column.sd if columns_are_settings else scope.sd)
        for factor in scope.design.factors:
            for contrast in contrasts(rows, factor):
                fit = estimate(column, contrast)
                if fit is None:
                    continue
                # Answers that never vary give an interval of no width, which would mislead.
                gap = fit.estimate if fit.estimate.error else Estimate(fit.estimate.value)
                about = contrast.names | {"role": contrast.role, "family": "descriptive"}
                yield column.tested(GAP, _METHOD, gap, None, details, **about)
