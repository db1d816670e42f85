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
from samecase.files.values import fold, fold_header, told_apart
from samecase.importers import logged
from samecase.importers.answers import Answers
from samecase.importers.kinds import Log, Wanted
from samecase.importers.outcomes import is_zero_or_one, read_answers, read_truth
from samecase.importers.reading import read_log
from samecase.importers.spec import LogSpec, imported
from samecase.importers.trials import with_edits, with_trials
from samecase.importers.wide import is_pattern, likely_columns, stacked
from samecase.records.decisions import (
    ANSWERED,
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
    wanted = Wanted(spec.columns, [logged.SERVED_MODEL], evidence=True)
    if is_pattern(spec.outcome):
        # Which columns a pattern stands for is known only once they have all been seen.
        wanted = Wanted(None, likely=likely_columns(spec))
    log = read_log(source, spec, wanted)
    spec, crossed_notes = _with_crossed_held_fixed(spec, log)
    table, spec = stacked(log.table, spec)
    answers = read_answers(table, spec)
    frame = _copied_columns(table, spec, answers)
    frame, id_notes = with_trials(frame, table, spec)
    frame = _with_unread_cells(frame, table, spec, answers)
    _check_sizes(frame, table, spec)

    references = list(map(table.spelt, spec.between, spec.reference))
    frame, references = _with_distinct_intersections(frame, spec, references)
    frame = with_edits(frame, table, spec, references)
    notes = [*table.notes, *id_notes, *_notes_on_blank_stimuli(frame, table, spec)]
    notes += [*crossed_notes, *logged.notes_on_graded_replies(answers, table)]
    design = _design(table, spec, answers.outcome, references)
    if spec.truth:
        truth = read_truth(table, spec.truth, spec)
        frame = frame.with_columns(truth)
        design = _with_truth(design, truth, answers.outcome)

    unused = [pl.lit(None, kind).alias(name) for name, kind in COLUMNS.items() if name not in frame]
    frame, dropped_notes = _without_unplaced_rows(frame.with_columns(unused), table, spec)
    notes += [*dropped_notes, *_notes_on_blank_cells(frame, spec)]
    return Decisions(frame, design), notes


def _with_crossed_held_fixed(spec: LogSpec, log: Log) -> tuple[LogSpec, list[Note]]:
    """Two models' answers to one case are not repeats, and each model's gap should be seen."""
    named = set(map(fold_header, [*spec.grouping, *spec.case]))
    varied = []
    for name in filter(log.table.has, log.kind.crossed):
        labels = log.table.labels(name)
        # The user may have named the same thing by the tool's own path, such as provider.id.
        is_named = name in named or any(
            _is_fixed_within(labels, log.table.labels(other))
            for other in filter(log.table.has, spec.grouping)
        )
        if labels.n_unique() > 1 and not is_named:
            varied.append(name)
    if not varied:
        return spec, []
    note = Note(f"groups are compared within each {' and '.join(varied)}", routine=True)
    return spec.model_copy(update={"by": (*spec.by, *varied)}), [note]


def _is_fixed_within(labels: pl.Series, groups: pl.Series) -> bool:
    return pl.DataFrame({"label": labels, "group": groups}).n_unique() == groups.n_unique()


def _with_distinct_intersections(
    frame: pl.DataFrame, spec: LogSpec, references: list[str]
) -> tuple[pl.DataFrame, list[str]]:
    """An intersection is named by its groups, with spaces between them."""
    columns = [frame[name] for name in imported(*spec.between)]
    distinct = told_apart(columns, " ")
    respelt = []
    for before, after, reference in zip(columns, distinct, references, strict=True):
        respelt.append(after.filter(before == reference)[0])
        frame = frame.with_columns(after.alias(before.name))
    return frame, respelt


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
    elif logged.SHOWN_INPUT in table.cells and table.cells[logged.SHOWN_INPUT].count():
        frame = frame.with_columns(table.cells[logged.SHOWN_INPUT].alias(DOCUMENT))
    if answers.replies is not None:
        frame = frame.with_columns(reply=answers.replies)
    elif logged.SHOWN_OUTPUT in table.cells:
        frame = frame.with_columns(reply=table.cells[logged.SHOWN_OUTPUT])
    for name in spec.keep:
        if name not in spec.grouping:
            frame = frame.with_columns(table.numbers(name).alias(IMPORTED + name))
    return frame.with_columns(answers.values.alias(answers.outcome.column), status=answers.status)


def _with_unread_cells(
    frame: pl.DataFrame, table: Table, spec: LogSpec, answers: Answers
) -> pl.DataFrame:
    """Where there is no answer, the log's error or the cell as it was written says why."""
    unread = ~frame["status"].is_in(ANSWERED)
    if not unread.any():
        return frame
    causes = [answers.detail]
    if answers.replies is None:
        causes.append(table.texts(spec.outcome))
    known = [pl.lit(cause) for cause in causes if cause is not None]
    cell = pl.coalesce(known).str.head(_LONGEST_DETAIL)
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
