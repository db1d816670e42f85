"""Somebody else's log as a decisions table."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from samecase.answers.objects import Unreadable, find_objects
from samecase.errors import InputError, listing
from samecase.extraction.profile import ParseColumns, Profile
from samecase.files.table import Table, read_table
from samecase.files.validation import loaded
from samecase.files.values import fold, truth_value
from samecase.records.decisions import (
    BASELINE,
    COLUMNS,
    DOCUMENT,
    IMPORTED,
    Decisions,
    Design,
    Factor,
    Outcome,
)
from samecase.spec import Assignments, TableOptions, Words

MAX_LEVELS = 500
MAX_STRATA = 20_000
_PLACEBO = "placebo"
_LONGEST_DETAIL = 2_000
_BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "—", "?")
_NON_ANSWERS = {"refused": "refused", "error": "failed", "failed": "failed", "timeout": "failed"}


class LogSpec(TableOptions):
    """Which column of a log means what. docs/logs.md describes each."""

    outcome: str
    between: Words = Field(min_length=1)
    reference: Words
    case: Words = ()
    stimulus: str | None = None
    time: str | None = None
    truth: str | None = None
    favourable: str | None = None
    by: Words = ()
    scale: tuple[float, float] | None = None
    threshold: float | None = None
    baseline: Assignments = Field(default_factory=dict)
    placebo: Assignments = Field(default_factory=dict)
    edit: str | None = None
    versus: Assignments = Field(default_factory=dict)
    text: Words = ()
    mention: Assignments = Field(default_factory=dict)
    lineup: str | None = None
    position: str | None = None
    ranks: bool = False
    keep: Words = ()
    parses: Any = None
    document: str | None = None


def import_log(source: Any, spec: LogSpec) -> tuple[Decisions, list[str]]:
    """The decisions, and notes on every row that could not be used."""
    if len(spec.reference) != len(spec.between):
        raise InputError("give one reference for each between column, in the same order.")
    table = read_table(source, spec, expected=[spec.outcome, *spec.between, *spec.case])
    notes = list(table.notes)
    outcome, answers, status = (_parse if spec.parses else _outcome)(table, spec)
    grouping = dict.fromkeys([*spec.between, *spec.by, *spec.versus])
    frame = pl.DataFrame({IMPORTED + name: table.labels(name) for name in grouping})
    frame = frame.with_columns(
        *(table.texts(name).alias(IMPORTED + name) for name in dict.fromkeys(spec.text)),
        *([table.texts(spec.document).alias(DOCUMENT)] if spec.document else []),
        *(table.numbers(name).alias(IMPORTED + name) for name in spec.keep if name not in grouping),
        answers.alias(outcome.column),
        status=status,
        **_identities(table, spec),
    )
    if (unread := status != "ok").any():
        cell = pl.lit(table.texts(spec.outcome)).str.head(_LONGEST_DETAIL)
        frame = frame.with_columns(status_detail=pl.when(pl.lit(unread)).then(cell))
    _check_sizes(frame, spec, table)
    references = [
        table.spelt(name, value) for name, value in zip(spec.between, spec.reference, strict=True)
    ]
    frame = _with_arms(frame, table, spec, references)
    if spec.stimulus:
        notes += _unnamed(frame, table, spec.stimulus)
    frame, truth = _with_truth(frame, table, spec, outcome)
    missing = {name: pl.lit(None, kind) for name, kind in COLUMNS.items() if name not in frame}
    frame = frame.with_columns(**missing)

    needed = {"case": spec.case, "trial": [spec.lineup] if spec.lineup else []}
    for column, names in needed.items():
        if lacking := frame[column].null_count():
            notes.append(f"{lacking:,} row(s) have no {' or '.join(names)} and were left out")
            frame = frame.drop_nulls(column)
    edited = frame.filter(pl.col("edit_role") == "identity")
    for name in grouping:
        if lacking := edited[IMPORTED + name].null_count():
            notes.append(f"{lacking:,} row(s) have no {name} and are in no comparison by it")
    if spec.time and (lacking := frame["time"].null_count()):
        notes.append(f"{lacking:,} row(s) have no {spec.time}, so their timing is unchecked")
    if frame.is_empty():
        raise InputError("has no row with a case. Check the column.", place=table.source)

    columns = [IMPORTED + name for name in spec.between]
    factors = tuple(
        Factor(
            name,
            column,
            reference,
            sampled=bool(spec.stimulus),
            alongside=tuple(other for other in columns if other != column),
        )
        for name, column, reference in zip(spec.between, columns, references, strict=True)
    )
    parses = None
    if spec.parses:
        profile = loaded(Profile, spec.parses, Path(), "parses")
        parses = ParseColumns(outcome.column, spec.document and DOCUMENT, profile)
    design = Design(
        outcomes=() if parses else (outcome,),
        parses=parses,
        factors=factors,
        strata=tuple(IMPORTED + name for name in dict.fromkeys([*spec.by, *spec.versus])),
        settings={IMPORTED + k: table.spelt(k, values[0]) for k, values in spec.versus.items()},
        paired=bool(spec.case),
        explanations=tuple(IMPORTED + name for name in spec.text),
        mention_terms={k: tuple(",".join(v).split(",")) for k, v in spec.mention.items()},
        **truth,
    )
    return Decisions(frame, design), notes


def _outcome(table: Table, spec: LogSpec) -> tuple[Outcome, pl.Series, pl.Series]:
    name, column = spec.outcome, f"{IMPORTED}outcome {spec.outcome}"
    labels = table.labels(name)
    spellings = labels.drop_nulls().unique().to_list() if labels.n_unique() <= 10_000 else []
    absent = {
        text: _NON_ANSWERS.get(fold(text), "unparsed")
        for text in spellings
        if fold(text) in (*_BLANKS, *_NON_ANSWERS) and fold(text) != fold(spec.favourable)
    }
    if spec.favourable is not None:
        answers = labels.set(labels.is_in(list(absent)).fill_null(False), None)
        answers, favourable = _two_valued(answers, spec.favourable, table, name)
        kind: Literal["pick", "yes_no"] = "pick" if spec.lineup else "yes_no"
        outcome = Outcome(name, column, kind, (0, 1), favourable=favourable)
    else:
        answers = table.numbers(name)
        worded = labels.filter(answers.is_null() & ~labels.is_in(list(absent))).drop_nulls()
        if len(worded) > answers.count():
            raise InputError(
                f'column "{name}" holds {listing(worded.unique().sort())}, not numbers. Say which '
                "value is good for the person with --favourable.",
                place=table.source,
            )
        if spec.scale:
            answers = answers.set(~answers.is_between(*spec.scale).fill_null(True), None)
        binary = answers.count() > 0 and answers.drop_nulls().is_in([0.0, 1.0]).all()
        if spec.ranks:
            outcome = Outcome(name, column, "rank", spec.scale)
        elif binary and not spec.scale:
            outcome = Outcome(name, column, "pick" if spec.lineup else "yes_no", (0, 1))
        else:
            outcome = Outcome(name, column, "number", spec.scale, spec.threshold)
    why = labels.replace_strict(absent, default="unparsed", return_dtype=pl.String)
    status = pl.select(pl.when(answers.is_not_null()).then(pl.lit("ok")).otherwise(why))
    return outcome, answers, status.to_series().fill_null("unparsed")


def _parse(table: Table, spec: LogSpec) -> tuple[Outcome, pl.Series, pl.Series]:
    def if_json(text: str | None) -> str | None:
        try:
            found = find_objects(text or "")
        except Unreadable:
            return None
        return json.dumps(found.found[0]) if len(found.found) == 1 and not found.cut_off else None

    parses = pl.Series([if_json(text) for text in table.texts(spec.outcome)], dtype=pl.String)
    status = parses.is_null().replace_strict({True: "unparsed", False: "ok"})
    return Outcome(spec.outcome, f"{IMPORTED}outcome {spec.outcome}", "number"), parses, status


def _two_valued(labels: pl.Series, wanted: str, table: Table, name: str) -> tuple[pl.Series, str]:
    """Labels in which Y, yes, TRUE and 1 are one value, and the label that `wanted` means."""
    known = labels.drop_nulls().unique().sort().to_list()
    meaning = truth_value(wanted)
    alike = table.meaning(name, wanted)
    opposite = [x for x in known if meaning is not None and truth_value(x) is (not meaning)]
    respelt = dict.fromkeys(alike, wanted) | dict.fromkeys(opposite, min(opposite, default=""))
    return labels.replace(respelt), wanted


def _identities(table: Table, spec: LogSpec) -> dict[str, Any]:
    """Columns that say which rows belong together, and when they were made."""
    parts = [pl.lit(table.labels(name)) for name in spec.case]
    case = pl.concat_str(parts, separator=" / ") if parts else pl.lit("all")
    row = pl.int_range(1, pl.len() + 1)
    columns = {"case": case, "origin": case, "trial": row, "wave": pl.lit(1, pl.Int64)}
    columns |= {"planned": pl.lit(True), "edit_kind": pl.lit("other")}
    if spec.time:
        columns["time"] = pl.lit(table.times(spec.time))
    for name in filter(table.find, ("served_model", "edit_kind")):
        columns[name] = pl.lit(table.texts(name))
    if spec.lineup:
        # List numbers may start again in each stratum.
        number = pl.lit(table.labels(spec.lineup))
        within = [IMPORTED + name for name in dict.fromkeys([*spec.by, *spec.versus])]
        key = pl.concat_str(number, *(pl.col(c).fill_null("") for c in within), separator="\n")
        columns["trial"] = key.rank("dense").cast(pl.Int64)
        columns["lineup"] = number.rank("dense").cast(pl.Int64)
        if spec.position:
            places = pl.lit(table.numbers(spec.position))
            columns["position"] = places.cast(pl.Int64) - places.min().cast(pl.Int64) + 1
    elif spec.position or spec.ranks:
        raise InputError("--position and --ranks need --lineup, the column of list numbers.")
    return columns


def _with_arms(
    frame: pl.DataFrame, table: Table, spec: LogSpec, references: Sequence[str]
) -> pl.DataFrame:
    """Adds each row's edit and level, and marks baseline and placebo rows."""
    first = pl.col(IMPORTED + spec.between[0])
    is_placebo = _marked(table, spec.placebo)
    is_baseline = _marked(table, spec.baseline)
    if (spec.placebo or spec.edit or spec.versus or spec.parses) and not (
        spec.baseline or spec.stimulus
    ):
        is_baseline = (first == references[0]).fill_null(False)
    level = pl.concat_str(pl.col(IMPORTED + name for name in spec.between), separator=" ")
    if spec.stimulus:
        level = pl.coalesce(pl.lit(table.labels(spec.stimulus)), level)
    edit = pl.lit(table.labels(spec.edit)) if spec.edit else pl.lit(spec.between[0])

    def by_role(placebo: pl.Expr, other: pl.Expr) -> pl.Expr:
        rest = pl.when(is_placebo).then(placebo).otherwise(other)
        return pl.when(is_baseline).then(pl.lit(BASELINE)).otherwise(rest)

    marker = pl.lit(table.labels(next(iter(spec.placebo)))) if spec.placebo else level
    frame = frame.with_columns(
        edit_role=by_role(pl.lit(_PLACEBO), pl.lit("identity")),
        edit=by_role(edit if spec.edit else pl.lit(_PLACEBO), edit),
        level=by_role(pl.coalesce(level, marker), level),
        changed=~is_baseline,
    )
    cell = ["case", "level", *(IMPORTED + name for name in dict.fromkeys([*spec.by, *spec.versus]))]
    return frame.with_columns(repeat=pl.int_range(1, pl.len() + 1).over(cell))


def _unnamed(frame: pl.DataFrame, table: Table, stimulus: str) -> list[str]:
    """Baseline and placebo rows need no stimulus."""
    blank = table.texts(stimulus).is_null().filter(frame["edit_role"] == "identity")
    if not blank.any():
        return []
    if blank.all():
        raise InputError(
            f'column "{stimulus}" is empty. Name another as --stimulus, or leave that option out.',
            place=table.source,
        )
    return [f"{blank.sum():,} row(s) have no {stimulus}, and count as one more in their group"]


def _marked(table: Table, marks: Mapping[str, Sequence[str]]) -> pl.Expr:
    masks = [
        pl.lit(table.labels(name)).is_in([table.spelt(name, value) for value in values])
        for name, values in marks.items()
    ]
    return pl.any_horizontal(masks).fill_null(False) if masks else pl.lit(False)


def _with_truth(
    frame: pl.DataFrame, table: Table, spec: LogSpec, outcome: Outcome
) -> tuple[pl.DataFrame, dict[str, Any]]:
    if not spec.truth:
        return frame, {}
    column = f"{IMPORTED}truth {spec.truth}"
    if spec.favourable is not None:
        labels = table.labels(spec.truth)
        labels = labels.set(labels.str.to_lowercase().is_in(_BLANKS).fill_null(False), None)
        labels, favourable = _two_valued(labels, spec.favourable, table, spec.truth)
        truth = (labels == favourable).cast(pl.Float64)
    elif (truth := table.numbers(spec.truth)).count() == 0:
        truth = table.labels(spec.truth).map_elements(truth_value, pl.Boolean).cast(pl.Float64)
    if truth.count() == 0:
        raise InputError(
            f'column "{spec.truth}" holds neither numbers nor yes and no. Name the good value '
            "with --favourable.",
            place=table.source,
        )
    decides = outcome.decision() is not None and truth.drop_nulls().is_in([0.0, 1.0]).all()
    marks = {"truth": column, "qualified": column if decides else None}
    return frame.with_columns(truth.alias(column)), marks


def _check_sizes(frame: pl.DataFrame, spec: LogSpec, table: Table) -> None:
    if overlap := set(map(fold, spec.between)) & set(map(fold, [*spec.by, *spec.versus])):
        raise InputError(f'"{overlap.pop()}" is both compared and held fixed. Name it only once.')
    for name in spec.between:
        if (levels := frame[IMPORTED + name].n_unique()) > MAX_LEVELS:
            raise InputError(
                f'column "{name}" has {levels:,} levels, and the limit is {MAX_LEVELS}. Compare '
                "between groups, and give names as --stimulus.",
                place=table.source,
            )
    if spec.by and (strata := frame.n_unique([IMPORTED + name for name in spec.by])) > MAX_STRATA:
        raise InputError(
            f"--by makes {strata:,} strata, and the limit is {MAX_STRATA:,}. Use coarser columns.",
            place=table.source,
        )
