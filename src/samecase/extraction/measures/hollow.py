"""Parses that are well formed and say nothing. This module also runs all measures of parses."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.analysis.steps import StudyData, WholeStudy, steps_of
from samecase.extraction.measures.cells import ParseCell, parse_cells
from samecase.extraction.measures.scope import CellRatio, EachParseStratum, ParseScope
from samecase.records.findings import Check, Finding, fault, passed
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import PARSES
from samecase.report.tables import table_exhibit


def _run_parse_steps(study: StudyData) -> Iterator[Finding | Check]:
    design = study.decisions.design
    if design.parses is None:
        return
    cells = list(parse_cells(study.decisions, design.parses))
    if not cells:
        return
    pooled = ParseScope(design, design.parses, cells, study.alpha)
    for scope in [pooled, *_strata(pooled)]:
        for step in steps_of(EachParseStratum):
            yield from step.compute(scope)
    yield _check(pooled)


def _strata(pooled: ParseScope) -> Iterator[ParseScope]:
    by_stratum: dict[tuple[str, ...], list[ParseCell]] = {}
    for cell in pooled.cells:
        if cell.stratum:
            by_stratum.setdefault(tuple(cell.stratum.values()), []).append(cell)
    for cells in by_stratum.values():
        yield replace(pooled, cells=cells, stratum=cells[0].stratum)


def _hollow(scope: ParseScope) -> Iterator[Finding]:
    parts = [CellRatio(cell, sum(cell.hollow), len(cell.hollow)) for cell in scope.cells]
    return scope.ratio(HOLLOW.name, "share of parses whose entries say nothing", parts)


def _check(scope: ParseScope) -> Check:
    hollow = sum(sum(cell.hollow) for cell in scope.cells)
    total = sum(len(cell.hollow) for cell in scope.cells)
    if not hollow:
        return passed("hollow", f"None of the {total:,} parses is hollow.")
    is_apart = scope.columns.profile.conventions.hollow == "apart"
    treated = "left out of" if is_apart else "included in"
    return fault(
        "hollow",
        "warn",
        f"{hollow:,} of {total:,} parses are empty, or list entries without saying what they are",
        f". They are {treated} the other figures. Hold the parser to its schema with format: json, "
        "or use another one.",
    )


HOLLOW = MeasureDeclaration(
    name="hollow",
    summary="The share of parses that are empty, or list entries without saying what they are.",
    steps=[WholeStudy(20, _run_parse_steps), EachParseStratum(10, _hollow)],
    unit=Unit.SHARE,
    exhibits=[table_exhibit(PARSES, 80, "Hollow parses", "hollow", pooled=None)],
)
