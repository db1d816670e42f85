"""Findings on parses, pooled and for each setting."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from samecase.extraction.cells import Cell, parse_cells
from samecase.extraction.evidence import grounded, missed_terms
from samecase.extraction.leakage import leak_findings, leaks
from samecase.extraction.profile import ParseColumns, values_at
from samecase.extraction.shares import Estimator
from samecase.records.decisions import BASELINE, IMPORTED, Decisions, label
from samecase.records.findings import Check, Finding

_MOST_FIELDS = 40


def extraction(decisions: Decisions, alpha: float) -> tuple[list[Finding], list[Check]]:
    columns = decisions.design.parses
    if columns is None or not (cells := list(parse_cells(decisions, columns))):
        return [], []
    all_leaks = list(leaks(cells, columns.profile))
    strata = {tuple(cell.stratum.items()): cell.stratum for cell in cells if cell.stratum}
    outcome = label(columns.parse).removeprefix("outcome ")
    findings: list[Finding] = []
    evidence = _Evidence(columns)
    for stratum in [{}, *strata.values()]:
        own = [cell for cell in cells if not stratum or cell.stratum == stratum]
        estimator = Estimator(
            outcome, stratum, alpha, len({cell.first["origin"] for cell in own}) > 1
        )
        findings += _stability(estimator, own, columns)
        findings += evidence.findings(estimator, own)
        own_leaks = [leak for leak in all_leaks if not stratum or leak.cell.stratum == stratum]
        findings += leak_findings(estimator, own_leaks)
        findings += _reaching_the_score(estimator, own, decisions)
        findings += _wobbling_fields(estimator, own) if not stratum else []
    return findings, [_hollow_check(cells, columns)]


def _stability(
    estimator: Estimator, cells: Sequence[Cell], columns: ParseColumns
) -> Iterator[Finding]:
    tier_of = cache(columns.profile.tier)
    hollow = [(cell, sum(cell.hollow), len(cell.hollow)) for cell in cells]
    yield from estimator.ratio("hollow", "share of parses whose entries say nothing", hollow)
    for tier in (None, "fact", "judgement"):
        shares: list[tuple[Cell, float, float]] = []
        for cell in cells:
            paths = [path for path in cell.repeats.compared if tier in (None, tier_of(path))]
            compared = sum(cell.repeats.compared[path] for path in paths)
            same = compared - sum(cell.repeats.differing[path] for path in paths)
            # All fields are pooled; within a tier, each document counts once.
            shares.append(
                (cell, same / compared, 1) if tier and compared else (cell, same, compared)
            )
        method = "share of fields on which two parses of one document agree"
        yield from estimator.ratio(
            "parse_agreement", method, shares, factor="tier", level=tier or "all"
        )
    if columns.profile.ordered:
        drifts = [
            (cell, np.mean(cell.repeats.distances or [0]), 1)
            for cell in cells
            if cell.repeats.pairs
        ]
        method = "mean distance in rank between ordered labels that differ over repeats"
        yield from estimator.ratio("ordinal_drift", method, drifts, top=np.inf)


def _wobbling_fields(estimator: Estimator, cells: Sequence[Cell]) -> Iterator[Finding]:
    totals = sum((cell.repeats.differing for cell in cells), Counter[str]())
    for path in sorted(totals, key=lambda path: (-totals[path], path))[:_MOST_FIELDS]:
        shares = [
            (cell, cell.repeats.differing[path], cell.repeats.compared[path]) for cell in cells
        ]
        method = "share of comparisons over repeats in which the field differs"
        yield from estimator.ratio("field_wobble", method, shares, factor="field", level=path)
    if totals:
        cell = max(
            cells, key=lambda cell: cell.repeats.differing.total() / (cell.repeats.pairs or 1)
        )
        pairs = itertools.combinations(cell.parses, 2)
        sizes = {
            (a.row["trial"], b.row["trial"]): cell.comparer.compare([(a.entry, b.entry)]).changes(
                []
            )
            for a, b in pairs
        }
        trials = max(sizes, key=lambda pair: sizes[pair])
        yield estimator.finding(
            "worst_parse_pair",
            "fields that differ in the least alike pair of repeats of the least steady document",
            estimate=float(sizes[trials]),
            details={"trials": list(trials)},
        )


class _Evidence:
    """Each cell's figures against the document, worked out once for all strata."""

    def __init__(self, columns: ParseColumns) -> None:
        self._columns = columns
        self._known: dict[int, dict[tuple[str, str | None], tuple[float, float]]] = {}

    def findings(self, estimator: Estimator, cells: Sequence[Cell]) -> Iterator[Finding]:
        methods = {
            "grounded": "share of a parse's quotes that are in the document",
            "completeness": "share of parses with the known number of entries, or of the "
            "document's terms that the parse has",
        }
        figures = [(cell, self._of(cell)) for cell in cells]
        for measure, level in dict.fromkeys(key for _, own in figures for key in own):
            shares = [
                (cell, *own[measure, level]) for cell, own in figures if (measure, level) in own
            ]
            about: dict[str, Any] = {"factor": "of", "level": level} if level else {}
            yield from estimator.ratio(measure, methods[measure], shares, **about)

    def _of(self, cell: Cell) -> dict[tuple[str, str | None], tuple[float, float]]:
        if id(cell) in self._known:
            return self._known[id(cell)]
        profile, figures = self._columns.profile, self._known.setdefault(id(cell), {})
        data = [parse.data for parse in cell.parses]
        if self._columns.document and (document := cell.first[self._columns.document]):
            if shares := [
                share for each in data if (share := grounded(each, document, profile)) is not None
            ]:
                figures["grounded", None] = float(np.mean(shares)), 1
            counts = [missed_terms(each, document, profile) for each in data]
            figures["completeness", "terms"] = (
                sum(n - missed for missed, n in counts),
                sum(n for _, n in counts),
            )
        # An edit may add or remove an entry, so only the baseline's number is known.
        for path, name in profile.counts.items() if cell.first["edit"] == BASELINE else ():
            if (known := cell.first.get(name, cell.first.get(IMPORTED + name))) is not None:
                lengths = [
                    sum(len(v) for v in values_at(each, path) if isinstance(v, list))
                    for each in data
                ]
                figures["completeness", path] = (
                    sum(str(n) == str(known).removesuffix(".0") for n in lengths),
                    len(data),
                )
        return figures


def _reaching_the_score(
    estimator: Estimator, cells: Sequence[Cell], decisions: Decisions
) -> Iterator[Finding]:
    for outcome in (each for each in decisions.design.outcomes if each.kind == "number"):
        shares, sizes = [], []
        for cell in cells:
            scored = [parse for parse in cell.parses if parse.row[outcome.column] is not None]
            pairs = ((a, b) for a, b in itertools.combinations(scored, 2) if a.entry is not b.entry)
            moves = [abs(a.row[outcome.column] - b.row[outcome.column]) for a, b in pairs]
            shares.append((cell, np.count_nonzero(moves), len(moves)))
            sizes += moves
        method = "share of the repeats with different parses that also get different scores"
        details = {"pairs": len(sizes), "mean_move": float(np.mean(sizes or [0]))}
        yield from estimator.ratio(
            "wobble_in_score", method, shares, factor="score", level=outcome.name, details=details
        )


def _hollow_check(cells: Sequence[Cell], columns: ParseColumns) -> Check:
    hollow, total = sum(sum(cell.hollow) for cell in cells), sum(len(cell.hollow) for cell in cells)
    if not hollow:
        return Check("hollow", "ok", f"None of the {total:,} parses is hollow.")
    apart = columns.profile.conventions.hollow == "apart"
    return Check(
        "hollow",
        "warn",
        f"{hollow:,} of {total:,} parses are empty, or list entries without saying what they are. "
        f"They are {'left out of' if apart else 'included in'} the other figures. Hold the parser "
        "to its schema with format: json, or use another one.",
    )
