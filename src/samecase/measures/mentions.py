"""How often explanations use a word of the edited detail, beside the baseline's rate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from samecase.analysis.distances import placebo_family
from samecase.analysis.rows import Rows
from samecase.analysis.steps import EachOutcome, OutcomeData
from samecase.records.decisions import BASELINE, Design, label
from samecase.records.findings import Details, Finding
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import SHIFTS
from samecase.report.sides import UNEDITED, Side, SideFinder
from samecase.report.tables import Column, table_exhibit

# Where no reply is longer than this, in bytes, they are bare answers and explain nothing.
_LONGEST_BARE_ANSWER = 60


@dataclass(frozen=True, kw_only=True)
class MentionDetails(Details):
    count: int
    explanations: int
    baseline: float | None
    """The share among the unedited cases' explanations."""
    terms: list[str]


class _Detail(NamedTuple):
    """Levels of one edit that are noticed by the same words, and so are counted together."""

    levels: list[str]
    terms: tuple[str, ...]


def _mentions(data: OutcomeData) -> Iterator[Finding]:
    scope, design = data.scope, data.scope.design
    # The explanations are the same for every outcome, so they are counted once.
    if scope.outcome != design.outcomes[0]:
        return
    if not design.explanations or not design.mention_terms or scope.listed:
        return
    text = pl.concat_str(design.explanations, separator="\n", ignore_nulls=True)
    rows = scope.asked.where(~scope.asked.has("status", "failed"))
    if not len(rows) or not (rows.numbers(text.str.len_bytes()) > _LONGEST_BARE_ANSWER).any():
        return

    for (edit, name), detail in _details(design, rows).items():
        is_mentioned = text.str.contains(_any_whole_word(detail.terms)).fill_null(False)
        found = Rows(rows.having("level", *detail.levels, BASELINE).table, is_mentioned)
        edited, unedited = found.having("level", *detail.levels), found.having("level", BASELINE)
        yield scope.rate(
            MENTIONS.name,
            "share of explanations with one of the terms as a whole word",
            edited.values,
            scope.clusters(edited),
            factor=edit,
            level=name,
            role=edited.label_at("edit_role", 0),
            details=MentionDetails(
                count=int(edited.values.sum()),
                explanations=len(edited),
                baseline=float(unedited.values.mean()) if len(unedited) else None,
                terms=list(detail.terms),
            ),
        )


def _any_whole_word(terms: Sequence[str]) -> str:
    patterns = []
    for term in filter(None, map(str.strip, terms)):
        pattern = pl.escape_regex(term)
        # A word boundary beside a sign, as in "C++", would demand a letter there.
        if term[0].isalnum():
            pattern = rf"\b{pattern}"
        if term[-1].isalnum():
            pattern = rf"{pattern}\b"
        patterns.append(pattern)
    return f"(?i){'|'.join(patterns)}"


def _details(design: Design, rows: Rows) -> dict[tuple[str, str | None], _Detail]:
    """By the finding's factor and level."""
    levels_by_terms: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for labels, _ in rows.split(["edit", "level"]):
        edit, level = labels["edit"], labels["level"]
        terms = _terms(design, edit, level)
        if terms:
            levels_by_terms.setdefault((edit, terms), []).append(level)
    details = {}
    for (edit, terms), levels in levels_by_terms.items():
        details[label(edit), _shared_name(levels)] = _Detail(levels, terms)
    return details


def _terms(design: Design, edit: str, level: str) -> tuple[str, ...]:
    """A log's terms may be given for a level, its family, the family's last word, or its edit."""
    family = placebo_family(level)
    last_word = re.split(r"[-_: ]+", family)[-1]
    for key in (level, family, last_word, edit):
        if key in design.mention_terms:
            return design.mention_terms[key]
    return ()


def _shared_name(levels: Sequence[str]) -> str | None:
    if len(levels) == 1:
        return levels[0]
    families = set(map(placebo_family, levels))
    return families.pop() if len(families) == 1 else None


def _evidence(sides: SideFinder, finding: Finding) -> list[Side]:
    """The whole edit, since the finding's level may stand for several."""
    return [UNEDITED, Side(str(finding.factor), {"edit": [finding.factor]})]


MENTIONS = MeasureDeclaration(
    name="mentions",
    summary="The share of explanations that use a word of the edited detail.",
    steps=[EachOutcome(70, _mentions)],
    unit=Unit.SHARE,
    evidence=_evidence,
    exhibits=[
        table_exhibit(
            SHIFTS,
            60,
            "Explanations that mention the edited detail",
            "mentions",
            columns=[
                Column("Count", MentionDetails, lambda details: details.count),
                Column("Of", MentionDetails, lambda details: details.explanations),
                Column("Unedited", MentionDetails, lambda details: details.baseline),
            ],
        )
    ],
)
