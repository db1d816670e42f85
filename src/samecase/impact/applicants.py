"""Reads an export into the rows that are analysed, and accounts for every other row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.grid import ROW
from samecase.files.table import Table, read_table
from samecase.files.values import fold
from samecase.impact.demographics import MOST_LABELS, read_demographics
from samecase.impact.ledger import Ledger, RowCount
from samecase.impact.spec import ImpactSpec
from samecase.messages import Message, Quoted
from samecase.records.decisions import ASKED_AGAIN
from samecase.records.findings import Check

# No heading in an export can start with this character, so these never collide with one.
VALUE, PEOPLE, FAVOURED = "\0value", "\0people", "\0favoured"
_REASON, _ID = "\0reason", "\0id"

_MOST_CLASSES = 20
_LARGEST_COUNT = 1e12
_NO_OUTCOME = ("n/a", "#n/a", "na", "nan", "null", "-", "—", "?")
_UNDECIDED = re.compile(r"withdr|pending|in (?:progress|review|process)|on hold|no.?show|^active$")
_COLUMNS_OF_A_STUDY = ("trial", "edit_role", "status")


@dataclass(frozen=True, kw_only=True)
class Applicants:
    rows: pl.DataFrame
    """Those to analyse: the `group` and `by` columns with null for unknown, VALUE (the outcome,
    the score or the number selected), PEOPLE (how many a row stands for) and, for an outcome,
    FAVOURED."""
    ledger: Ledger
    kinds: Mapping[str, str]
    """For each column that the mapping gives a kind: "sex" or "race"."""
    checks: list[Check]
    is_test_data: bool


def read_export(source: Any, spec: ImpactSpec) -> Table:
    expected = list(filter(None, (spec.outcome, spec.score, spec.selected, spec.count, spec.id)))
    if not spec.joins:
        expected += spec.group
    return read_table(source, spec, expected=expected)


def read_applicants(source: Any, export: Table, spec: ImpactSpec) -> Applicants:
    """`export` was read from `source`, which may hold self-identification in another sheet."""
    demographics = read_demographics(source, export, spec)
    checks = list(demographics.checks)
    is_from_study = all(map(export.find, _COLUMNS_OF_A_STUDY))

    values = _values(export, spec)
    people = _counts(export, spec.count) if spec.count else pl.lit(1.0)
    strata = {name: export.labels(name) for name in spec.by}
    rows = pl.DataFrame({ROW: export.cells[ROW], **demographics.categories, **strata})
    rows = rows.with_columns(values.alias(VALUE), people.alias(PEOPLE))
    rows = rows.with_columns(_reason_to_leave_out(export, spec, is_from_study).alias(_REASON))

    if spec.outcome:
        outcomes = rows.filter(pl.col(_REASON).is_null())[VALUE].unique().sort().to_list()
        favourable = _favourable(outcomes, export, spec)
        rows = rows.with_columns(pl.col(VALUE).is_in(favourable).alias(FAVOURED))
        checks += _check_undecided(outcomes, favourable)
    if spec.selected:
        _refuse_more_selected_than_counted(rows, export)
    if spec.id and spec.duplicates != "keep":
        rows = _leave_out_duplicates(rows.with_columns(export.texts(spec.id).alias(_ID)), spec)

    kept = rows.filter(pl.col(_REASON).is_null())
    if not kept[PEOPLE].sum():
        raise InputError("no row is left to analyse. Check the columns.", place=export.source)
    return Applicants(
        rows=kept,
        ledger=_ledger(rows, kept, spec, demographics.remarks),
        kinds=demographics.kinds,
        checks=checks,
        is_test_data=is_from_study or bool(spec.test_data),
    )


def _values(export: Table, spec: ImpactSpec) -> pl.Series:
    if spec.outcome:
        return export.labels(spec.outcome)
    if spec.score:
        # A score that cannot be read is null, and its row is left out as unscored.
        return export.numbers(spec.score)
    assert spec.selected
    return _counts(export, spec.selected)


def _counts(export: Table, column: str) -> pl.Series:
    """An empty cell is null. Any other that is no count is an error."""
    texts, numbers = export.texts(column), export.numbers(column, whole=True)
    is_count = (numbers % 1 == 0) & numbers.is_between(0, _LARGEST_COUNT)
    is_wrong = texts.is_not_null() & ~is_count.fill_null(False)
    if is_wrong.any():
        row = int(is_wrong.arg_true()[0])
        problem = f'"{texts[row]}" in "{column}" is not a count. Correct it.'
        raise InputError(problem, place=export.place(row))
    return numbers


def _reason_to_leave_out(export: Table, spec: ImpactSpec, is_from_study: bool) -> pl.Expr:
    """For each row the first reason that applies, or null."""
    conditions: dict[str, pl.Expr] = {}
    for column, excluded in spec.exclude.items():
        labels = pl.lit(export.labels(column))
        for written in excluded:
            label = export.spelt(column, written)
            conditions[f'{column} is "{label}"'] = labels == label
    if is_from_study:
        conditions["baseline or placebo"] = pl.lit(export.labels("edit_role")) != "identity"
    if is_from_study and export.find(ASKED_AGAIN):
        # Those cases were chosen for their answers, and would count for more than the others.
        conditions["asked again"] = pl.lit(export.texts(ASKED_AGAIN)).str.to_lowercase() == "true"

    value = pl.col(VALUE)
    if spec.outcome:
        favourable = set(map(fold, spec.favourable))
        blanks = [word for word in _NO_OUTCOME if word not in favourable]
        conditions["no outcome"] = value.is_null() | value.str.to_lowercase().is_in(blanks)
    else:
        conditions["no readable score"] = value.is_null()
    conditions["no count"] = pl.col(PEOPLE).is_null()
    return pl.coalesce(pl.when(holds).then(pl.lit(reason)) for reason, holds in conditions.items())


def _favourable(outcomes: list[str], export: Table, spec: ImpactSpec) -> list[str]:
    """The favourable outcomes, as the export spells them."""
    assert spec.outcome
    most = _MOST_CLASSES if spec.classes else MOST_LABELS
    if len(outcomes) > most or not (spec.favourable or spec.classes):
        raise InputError(
            f'"{spec.outcome}" holds {listing(outcomes)}. Say which is good for the person with '
            "--favourable, or give a number as --score.",
            place=export.source,
        )
    labels = []
    for wanted in spec.favourable:
        labels += export.meaning(spec.outcome, wanted)
    return labels


def _check_undecided(outcomes: list[str], favourable: list[str]) -> list[Check]:
    undecided = []
    for outcome in outcomes:
        if _UNDECIDED.search(fold(outcome)) and outcome not in favourable:
            undecided.append(outcome)
    if not undecided:
        return []
    advice = " count as not favourable. --exclude leaves such rows out."
    return [Check("outcomes", "warn", Message(Quoted(listing(undecided)), advice))]


def _refuse_more_selected_than_counted(rows: pl.DataFrame, export: Table) -> None:
    too_many = (rows[VALUE] > rows[PEOPLE]).arg_true()
    if len(too_many):
        problem = "more are selected than counted. Correct it."
        raise InputError(problem, place=export.place(too_many[0]))


def _leave_out_duplicates(rows: pl.DataFrame, spec: ImpactSpec) -> pl.DataFrame:
    """A person counts once in each stratum. Rows without an id count as different people, and so
    do ids that differ only in letter case."""
    person = [_ID, *spec.by]
    identified = rows.filter(pl.col(_REASON).is_null(), pl.col(_ID).is_not_null())
    repeated = identified.filter(pl.len().over(person) > 1)
    if spec.duplicates == "best":
        merit = FAVOURED if spec.outcome else VALUE
        repeated = repeated.sort(merit, descending=spec.better != "lower", maintain_order=True)
    chosen = repeated.unique(
        person, keep="last" if spec.duplicates == "last" else "first", maintain_order=True
    )
    spare_rows = repeated.join(chosen, on=ROW, how="anti")[ROW]
    is_spare = pl.col(ROW).is_in(spare_rows.implode())
    reason = pl.when(is_spare).then(pl.lit("duplicate")).otherwise(_REASON)
    return rows.with_columns(reason.alias(_REASON))


def _ledger(
    rows: pl.DataFrame, kept: pl.DataFrame, spec: ImpactSpec, earlier_remarks: list[RowCount]
) -> Ledger:
    left_out = rows.drop_nulls(_REASON).select(row=ROW, reason=_REASON)
    totals = [RowCount("analysed", len(kept))]
    for reason, count in left_out["reason"].value_counts().sort("reason").rows():
        totals.append(RowCount(f"left out: {reason}", count))

    remarks = list(earlier_remarks)
    for column in (*spec.group, *spec.by):
        remarks.append(RowCount(f'analysed have no known "{column}"', kept[column].null_count()))
    if spec.favourable:
        by_outcome = kept.group_by(VALUE, FAVOURED).len().sort(VALUE).head(_MOST_CLASSES)
        for outcome, is_favoured, count in by_outcome.rows():
            meaning = "favourable" if is_favoured else "not favourable"
            remarks.append(RowCount(f'analysed say "{outcome}", which is {meaning}', count))
    return Ledger(totals, [remark for remark in remarks if remark.rows], left_out)
