"""Each applicant's self-identified categories, from the export or from a second table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.table import Table, read_table
from samecase.files.values import fold_header
from samecase.impact.joining import id_column_in, join_answers
from samecase.impact.ledger import RowCount
from samecase.impact.mapping import CategoryMapping
from samecase.impact.spec import HISPANIC, UNKNOWN, ImpactSpec
from samecase.impact.spellings import likely_category
from samecase.messages import Message, Quoted
from samecase.records.findings import Check
from samecase.spec import TableOptions

MOST_LABELS = 100
_ABOUT_ETHNICITY = re.compile(r"(?i)hispanic|latin[oax]")


@dataclass(frozen=True)
class SelfIdentification:
    """What people answered, before any mapping."""

    answers: dict[str, pl.Series]
    """For each `group` column and the `hispanic` one, a label for each row of the export."""
    headings: list[str]
    """Of every table that was read."""
    remarks: list[RowCount] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True)
class Demographics:
    categories: dict[str, pl.Series]
    """For each `group` column, a category for each row of the export, or null for unknown."""
    kinds: dict[str, str]
    """For each column that the mapping gives a kind: "sex" or "race"."""
    remarks: list[RowCount]
    checks: list[Check]


def read_self_identification(source: Any, export: Table, spec: ImpactSpec) -> SelfIdentification:
    """`export` was read from `source`, which may hold the answers in another sheet."""
    names = list(spec.group)
    if spec.hispanic:
        names.append(spec.hispanic)
    if not spec.joins or spec.id is None:
        return SelfIdentification({name: export.labels(name) for name in names}, export.columns)

    other = _read_second_table(source, spec, expected=[spec.join_id or spec.id, *names])
    to_join = [name for name in names if other.has(name) or not export.has(name)]
    if not to_join:
        raise InputError(f"has none of the columns {listing(names)}.", place=other.source)
    other_id = spec.join_id
    id_checks: list[Check] = []
    if other_id is None:
        other_id, id_checks = id_column_in(other, spec.id)
    joined = join_answers(export.texts(spec.id), other, other_id, to_join)

    answers = {}
    for name in names:
        answers[name] = joined.answers[name] if name in to_join else export.labels(name)
    headings = [*export.columns, *other.columns]
    return SelfIdentification(answers, headings, joined.remarks, [*joined.checks, *id_checks])


def _read_second_table(source: Any, spec: ImpactSpec, expected: list[str]) -> Table:
    options = TableOptions(encoding=spec.encoding, sheet=spec.join_sheet)
    try:
        return read_table(source if spec.join is None else spec.join, options, expected=expected)
    except InputError as error:
        # The reader may advise the option sheet, which belongs to the export.
        hint = "This is the table to join; in a workbook, --join-sheet names its sheet."
        raise InputError(f"{error.problem} {hint}", place=error.place) from None


def read_demographics(source: Any, export: Table, spec: ImpactSpec) -> Demographics:
    given = read_self_identification(source, export, spec)
    mapping = CategoryMapping(spec.mapping) if spec.mapping else None
    categories, kinds = {}, {}
    for name in spec.group:
        categories[name] = given.answers[name]
        if categories[name].n_unique() > MOST_LABELS:
            raise InputError(
                f'"{name}" has over {MOST_LABELS} labels. Give a column of self-identified '
                "categories; they are never inferred from names.",
                place=export.source,
            )
        if mapping:
            categories[name] = mapping.categories(name, categories[name])
            kind = mapping.kind_of(name)
            if kind:
                kinds[name] = kind
    checks = [*given.checks, *_check_ethnicity_is_used(given), *_check_labels(categories)]

    if spec.hispanic:
        races = [name for name, kind in kinds.items() if kind == "race"]
        if not mapping or not races:
            raise InputError("--hispanic needs a --mapping with a column of the kind race.")
        # In the EEO-1 categories, a yes to this question overrides the race.
        is_hispanic = mapping.is_hispanic(spec.hispanic, given.answers[spec.hispanic])
        for name in races:
            categories[name] = categories[name].set(is_hispanic, HISPANIC)
    return Demographics(categories, kinds, given.remarks, checks)


def _check_ethnicity_is_used(given: SelfIdentification) -> list[Check]:
    used = set(map(fold_header, given.answers))
    for heading in reversed(given.headings):
        if _ABOUT_ETHNICITY.search(heading) and fold_header(heading) not in used:
            detail = Message(
                "The column ", Quoted(f'"{heading}"'), " was not used. Give it as --hispanic."
            )
            return [Check("ethnicity", "warn", detail)]
    return []


def _check_labels(categories: Mapping[str, pl.Series]) -> list[Check]:
    """Warns of labels that count as categories of their own, but probably should not."""
    doubts = []
    for column in categories.values():
        by_meaning: dict[str | None, list[str]] = {}
        for label in column.drop_nulls().unique().sort():
            by_meaning.setdefault(likely_category(label), []).append(label)
        for meaning, labels in by_meaning.items():
            if meaning not in (None, UNKNOWN) and len(labels) > 1:
                doubts.append(Message(Quoted(listing(labels)), " may be one category"))
        if UNKNOWN in by_meaning:
            doubts.append(Message(Quoted(listing(by_meaning[UNKNOWN])), " may mean unknown"))
    if not doubts:
        return []
    detail = Message(
        "Each label is a category of its own, but ",
        Message.joined("; ", doubts),
        ". Use --propose-mapping and --mapping.",
    )
    return [Check("labels", "warn", detail)]
