"""Counts, by category and stratum, how many people there are and how many were favoured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.impact.applicants import (
    FAVOURED,
    PEOPLE,
    VALUE,
    Applicants,
    read_applicants,
    read_export,
)
from samecase.impact.ledger import Ledger
from samecase.impact.spec import CATEGORIES, ImpactSpec
from samecase.messages import Message
from samecase.records.findings import Check

_MOST_STRATA = 2_000


@dataclass(frozen=True)
class Rate:
    """What counts as being favoured, and what the tables call that."""

    favoured: Mapping[str, pl.Expr]
    """By the name of each outcome, how many of a row's people it favours."""
    name: str = "selection rate"
    heading_of_favoured: str = "Selected"
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Tally:
    counts: Mapping[str, pl.DataFrame]
    """By outcome: the `group` and `by` columns, with null for unknown, PEOPLE and FAVOURED."""
    categories: Mapping[str, list[str]]
    """For each `group` column, all its categories, even those that nobody is in."""
    rate: Rate
    ledger: Ledger
    kinds: Mapping[str, str]
    """For each column that the mapping gives a kind: "sex" or "race"."""
    checks: Sequence[Check]
    """Doubts about the export."""
    is_test_data: bool
    notes: Sequence[str]
    """What the reader skipped."""


def count_applicants(source: Any, spec: ImpactSpec) -> Tally:
    export = read_export(source, spec)
    applicants = read_applicants(source, export, spec)
    rate = _rate(applicants.rows, spec)

    counts = {}
    for outcome, favoured in rate.favoured.items():
        counts[outcome] = (
            applicants.rows.group_by(*spec.group, *spec.by)
            .agg(pl.sum(PEOPLE), favoured.sum().alias(FAVOURED))
            .with_columns(pl.col(PEOPLE, FAVOURED).cast(pl.Int64))
            .filter(pl.col(PEOPLE) > 0)
        )
        if spec.by and counts[outcome].n_unique(spec.by) > _MOST_STRATA:
            problem = f"--by makes over {_MOST_STRATA:,} strata. Use coarser columns."
            raise InputError(problem, place=export.source)
    return Tally(
        counts=counts,
        categories=_categories(applicants, spec),
        rate=rate,
        ledger=applicants.ledger,
        kinds=applicants.kinds,
        checks=[*applicants.checks, *rate.checks],
        is_test_data=applicants.is_test_data,
        notes=export.notes,
    )


def _categories(applicants: Applicants, spec: ImpactSpec) -> dict[str, list[str]]:
    categories = {}
    for column in spec.group:
        official = CATEGORIES.get(applicants.kinds.get(column, ""), ())
        categories[column] = sorted({*official, *applicants.rows[column].drop_nulls().unique()})
    return categories


def _rate(rows: pl.DataFrame, spec: ImpactSpec) -> Rate:
    value, people = pl.col(VALUE), pl.col(PEOPLE)
    if spec.classes:
        by_class = {}
        for label in rows[VALUE].unique().sort():
            by_class[f"{spec.outcome}: {label}"] = (value == label) * people
        return Rate(by_class)
    if spec.outcome:
        return Rate({spec.outcome: pl.col(FAVOURED) * people})
    if spec.selected:
        return Rate({spec.selected: value})
    if spec.threshold is None:
        return _scoring_rate(rows, spec)
    if spec.better == "lower":
        return Rate({f"{spec.score} <= {spec.threshold:g}": (value <= spec.threshold) * people})
    return Rate({f"{spec.score} >= {spec.threshold:g}": (value >= spec.threshold) * people})


def _scoring_rate(rows: pl.DataFrame, spec: ImpactSpec) -> Rate:
    """The share who score better than the median of everybody, those of unknown category too."""
    by_score = rows.group_by(VALUE).agg(pl.sum(PEOPLE)).sort(VALUE)
    total = float(by_score[PEOPLE].sum())
    median = _median(by_score, total)
    if spec.better == "lower":
        side, outcome, is_favoured = "below", f"{spec.score} < {median:g}", pl.col(VALUE) < median
    else:
        side, outcome, is_favoured = "above", f"{spec.score} > {median:g}", pl.col(VALUE) > median

    checks = []
    tied = float(by_score.filter(pl.col(VALUE) == median)[PEOPLE].sum())
    if tied > max(1, 0.01 * total):
        detail = Message(
            f"{tied / total:.0%} of the scores equal the median of {median:g}, and do not count as "
            f"{side} it. The ratios may change if they did; compare with --threshold."
        )
        checks.append(Check("median", "warn", detail))
    favoured = {outcome: is_favoured * pl.col(PEOPLE)}
    return Rate(favoured, "scoring rate", f"{side.capitalize()} median", checks)


def _median(by_score: pl.DataFrame, total: float) -> float:
    """`by_score` has the number of PEOPLE at each score, in rising order."""
    people_so_far = by_score[PEOPLE].cum_sum()
    lower_middle = by_score[VALUE].filter(people_so_far > (total - 1) // 2)[0]
    upper_middle = by_score[VALUE].filter(people_so_far > total // 2)[0]
    return float(lower_middle + upper_middle) / 2
