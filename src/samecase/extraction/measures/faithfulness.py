"""Parses against their documents: are the quotes really there, and is anything left out?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from samecase.extraction.evidence import grounded, missed_terms
from samecase.extraction.measures.cells import ParseCell
from samecase.extraction.measures.scope import CellRatio, EachParseStratum, ParseScope
from samecase.extraction.profile import values_at
from samecase.records.decisions import BASELINE, IMPORTED
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents
from samecase.report.declarations import MeasureDeclaration, Statement, Unit
from samecase.report.outline import PARSES
from samecase.report.tables import table_exhibit

_GROUNDED_METHOD = "share of a parse's quotes that are in the document"
_COMPLETENESS_METHOD = (
    "share of parses with the known number of entries, or of the document's terms that the parse "
    "has"
)


class _Question(NamedTuple):
    """What one finding answers."""

    measure: str
    method: str
    level: str | None = None


def _faithfulness(scope: ParseScope) -> Iterator[Finding]:
    parts: dict[_Question, list[CellRatio]] = {}
    for cell in scope.cells:
        for question, part in scope.once(_of_cell, cell).items():
            parts.setdefault(question, []).append(part)
    for (measure, method, level), own in parts.items():
        yield from scope.ratio(measure, method, own, factor="of" if level else None, level=level)


def _of_cell(scope: ParseScope, cell: ParseCell) -> dict[_Question, CellRatio]:
    found: dict[_Question, CellRatio] = {}
    document = cell.first[scope.columns.document] if scope.columns.document else None
    if document:
        found.update(_against_the_document(scope, cell, document))
    # An edit may add or remove an entry, so only the baseline's number is known.
    if cell.first["edit"] == BASELINE:
        found.update(_against_known_counts(scope, cell))
    return found


def _against_the_document(
    scope: ParseScope, cell: ParseCell, document: str
) -> Iterator[tuple[_Question, CellRatio]]:
    profile = scope.columns.profile
    quotes_found = []
    terms = terms_missed = 0
    for parse in cell.parses:
        share = grounded(parse.data, document, profile)
        if share is not None:
            quotes_found.append(share)
        missed, expected = missed_terms(parse.data, document, profile)
        terms_missed += missed
        terms += expected
    if quotes_found:
        question = _Question(GROUNDED.name, _GROUNDED_METHOD)
        yield question, CellRatio(cell, float(np.mean(quotes_found)))
    question = _Question(COMPLETENESS.name, _COMPLETENESS_METHOD, "terms")
    yield question, CellRatio(cell, terms - terms_missed, terms)


def _against_known_counts(
    scope: ParseScope, cell: ParseCell
) -> Iterator[tuple[_Question, CellRatio]]:
    for path, column in scope.columns.profile.counts.items():
        known = cell.first.get(column, cell.first.get(IMPORTED + column))
        if known is None:
            continue
        # The column may hold whole numbers, floats or text.
        expected = str(known).removesuffix(".0")
        right = sum(str(_entries_at(parse.data, path)) == expected for parse in cell.parses)
        question = _Question(COMPLETENESS.name, _COMPLETENESS_METHOD, path)
        yield question, CellRatio(cell, right, len(cell.parses))


def _entries_at(data: object, path: str) -> int:
    return sum(len(value) for value in values_at(data, path) if isinstance(value, list))


def _sentences(contents: Contents) -> Iterator[str]:
    for found in contents.select(GROUNDED.name):
        yield f"{wording.estimate(found, contents)} of the quotes are in the document."


GROUNDED = MeasureDeclaration(
    name="grounded",
    summary="The share of a parse's quotes that are in the document.",
    steps=[EachParseStratum(40, _faithfulness)],
    unit=Unit.SHARE,
    statements=[Statement(140, _sentences)],
    exhibits=[table_exhibit(PARSES, 60, "Quotes found in the document", "grounded", pooled=None)],
)

COMPLETENESS = MeasureDeclaration(
    name="completeness",
    summary="The share of a document's terms that a parse has, or of parses with all its entries.",
    unit=Unit.SHARE,
    exhibits=[table_exhibit(PARSES, 70, "Completeness", "completeness", pooled=None)],
)
