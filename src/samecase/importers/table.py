"""The step that all importers share: from a log's rows to a decisions table and its design."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.extraction.profile import ParseColumns, Profile
from samecase.files.notes import Note
from samecase.files.table import Table
from samecase.files.validation import loaded
from samecase.files.values import fold
from samecase.importers.kinds import read_log
from samecase.importers.outcomes import Answers, is_zero_or_one, read_answers, read_truth
from samecase.importers.spec import LogSpec, imported
from samecase.importers.trials import with_edits, with_trials
from samecase.records.decisions import (
    ASKED_AGAIN,
    COLUMNS,
    DOCUMENT,
    IMPORTED,
    WEIGHT,
    Decisions,
    Design,
    Factor,
    Outcome,
)

MAX_LEVELS = 500
MAX_STRATA = 20_000
_LONGEST_DETAIL = 2_000


def import_log(source: Any, spec: LogSpec) -> tuple[Decisions, list[Note]]:
    """The decisions in a file or a data frame, and notes on every row that could not be used."""
    spec.check()
    table = read_log(source, spec)
    answers = read_answers(table, spec)
    frame = _copied_columns(table, spec, answers)
    frame, id_notes = with_trials(frame, table, spec)
    frame = _with_unread_cells(frame, table, spec)
    _check_sizes(frame, table, spec)

    references = list(map(table.spelt, spec.between, spec.reference))
    frame = with_edits(frame, table, spec, references)
    notes = [*table.notes, *id_notes, *_notes_on_blank_stimuli(frame, table, spec)]
    design = _design(table, spec, answers.outcome, references)
    if spec.truth:
        truth = read_truth(table, spec.truth, spec.favourable)
        frame = frame.with_columns(truth)
        design = _with_truth(design, truth, answers.outcome)

    unused = [pl.lit(None, kind).alias(name) for name, kind in COLUMNS.items() if name not in frame]
    frame, dropped_notes = _without_unplaced_rows(frame.with_columns(unused), table, spec)
    notes += [*dropped_notes, *_notes_on_blank_cells(frame, spec)]
    return Decisions(frame, design), notes


def _copied_columns(table: Table, spec: LogSpec, answers: Answers) -> pl.DataFrame:
    """The log's own columns that the options name, and the answers."""
    columns = []
    for name in spec.grouping:
        columns.append(table.labels(name).alias(IMPORTED + name))
    frame = pl.DataFrame(columns)
    for name in spec.text:
        frame = frame.with_columns(table.texts(name).alias(IMPORTED + name))
    if spec.document:
        frame = frame.with_columns(table.texts(spec.document).alias(DOCUMENT))
    for name in spec.keep:
        if name not in spec.grouping:
            frame = frame.with_columns(table.numbers(name).alias(IMPORTED + name))
    return frame.with_columns(answers.values.alias(answers.outcome.column), status=answers.status)


def _with_unread_cells(frame: pl.DataFrame, table: Table, spec: LogSpec) -> pl.DataFrame:
    """Where there is no answer, the cell as it was written says why."""
    unread = frame["status"] != "ok"
    if not unread.any():
        return frame
    cell = pl.lit(table.texts(spec.outcome)).str.head(_LONGEST_DETAIL)
    return frame.with_columns(status_detail=pl.when(pl.lit(unread)).then(cell))


def _check_sizes(frame: pl.DataFrame, table: Table, spec: LogSpec) -> None:
    both = set(map(fold, spec.between)) & set(map(fold, spec.held_fixed))
    if both:
        raise InputError(f'"{both.pop()}" is both compared and held fixed. Name it only once.')
    for name in spec.between:
        levels = frame[IMPORTED + name].n_unique()
        if levels > MAX_LEVELS:
            raise InputError(
                f'column "{name}" has {levels:,} levels, and the limit is {MAX_LEVELS}. Compare '
                "between groups, and give names as --stimulus.",
                place=table.source,
            )
    strata = frame.n_unique(imported(*spec.by)) if spec.by else 1
    if strata > MAX_STRATA:
        raise InputError(
            f"--by makes {strata:,} strata, and the limit is {MAX_STRATA:,}. Use coarser columns.",
            place=table.source,
        )


def _notes_on_blank_stimuli(frame: pl.DataFrame, table: Table, spec: LogSpec) -> list[Note]:
    """Baseline and placebo rows need no stimulus."""
    if not spec.stimulus:
        return []
    blank = table.texts(spec.stimulus).is_null().filter(frame["edit_role"] == "identity")
    if not blank.any():
        return []
    if blank.all():
        raise InputError(
            f'column "{spec.stimulus}" is empty. Name another as --stimulus, or leave that option '
            "out.",
            place=table.source,
        )
    rows = f"{blank.sum():,} row(s) have no {spec.stimulus}"
    return [Note(f"{rows}, and count as one more in their group")]


def _without_unplaced_rows(
    frame: pl.DataFrame, table: Table, spec: LogSpec
) -> tuple[pl.DataFrame, list[Note]]:
    """A row without its case or its list has nothing to be compared with."""
    notes = []
    if table.find(ASKED_AGAIN) and table.find(WEIGHT):
        is_again = (table.texts(ASKED_AGAIN).str.to_lowercase() == "true").fill_null(False)
        if is_again.any():
            why = "were left out, since a sampler chose their cases by the answers"
            notes.append(Note(f"{is_again.sum():,} row(s) that were asked again {why}"))
            frame = frame.filter(~is_again)
    for column, in_log in (("case", " or ".join(spec.case)), ("trial", spec.lineup)):
        blank = frame[column].null_count()
        if blank:
            notes.append(Note(f"{blank:,} row(s) have no {in_log} and were left out"))
            frame = frame.drop_nulls(column)
    if frame.is_empty():
        raise InputError("has no row with a case. Check the column.", place=table.source)
    return frame, notes


def _notes_on_blank_cells(frame: pl.DataFrame, spec: LogSpec) -> list[Note]:
    notes = []
    is_edited = frame["edit_role"] == "identity"
    for name in spec.grouping:
        blank = frame[IMPORTED + name].filter(is_edited).null_count()
        if blank:
            notes.append(Note(f"{blank:,} row(s) have no {name} and are in no comparison by it"))
    blank = frame["time"].null_count()
    if spec.time and blank:
        notes.append(Note(f"{blank:,} row(s) have no {spec.time}, so their timing is unchecked"))
    return notes


def _design(table: Table, spec: LogSpec, outcome: Outcome, references: Sequence[str]) -> Design:
    settings = {}
    for name, values in spec.versus.items():
        settings[IMPORTED + name] = table.spelt(name, values[0])
    mention_terms = {}
    for level, lists in spec.mention.items():
        mention_terms[level] = tuple(",".join(lists).split(","))
    design = Design(
        outcomes=(outcome,),
        factors=_factors(spec, references),
        strata=tuple(imported(*spec.held_fixed)),
        settings=settings,
        paired=bool(spec.case),
        explanations=tuple(imported(*spec.text)),
        mention_terms=mention_terms,
    )
    if not spec.parses:
        return design
    profile = loaded(Profile, spec.parses, Path(), "parses")
    document = DOCUMENT if spec.document else None
    parses = ParseColumns(outcome.column, document, profile, name=outcome.name)
    return replace(design, outcomes=(), parses=parses)


def _factors(spec: LogSpec, references: Sequence[str]) -> tuple[Factor, ...]:
    columns = imported(*spec.between)
    sampled = bool(spec.stimulus)
    factors = []
    for name, column, reference in zip(spec.between, columns, references, strict=True):
        others = tuple(other for other in columns if other != column)
        factors.append(Factor(name, column, reference, sampled=sampled, alongside=others))
    return tuple(factors)


def _with_truth(design: Design, truth: pl.Series, outcome: Outcome) -> Design:
    """Error rates need a yes or no on both sides. A grade serves only to check competence."""
    if outcome.decision() is not None and is_zero_or_one(truth):
        return replace(design, truth=truth.name, qualified=truth.name)
    return replace(design, truth=truth.name)
