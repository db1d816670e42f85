"""Which rows of a log belong together: their case, their list, and their edit."""

from collections.abc import Mapping, Sequence

import polars as pl

from samecase.files.notes import Note
from samecase.files.table import Table
from samecase.files.values import differing_only_by_case, told_apart
from samecase.importers.spec import LogSpec, imported
from samecase.messages import Quoted
from samecase.records.decisions import BASELINE

_PLACEBO = "placebo"
COPIED_IF_PRESENT = ("served_model", "edit_kind")


def with_trials(
    frame: pl.DataFrame, table: Table, spec: LogSpec
) -> tuple[pl.DataFrame, list[Note]]:
    """Adds each row's case, trial and time. The notes point out ids that look like typing slips."""
    ids = {}
    for name in filter(None, [*spec.case, spec.lineup]):
        ids[name] = table.ids(name)

    case = pl.lit("all")
    if spec.case:
        parts = told_apart([ids[name] for name in spec.case], " / ")
        case = pl.concat_str(map(pl.lit, parts), separator=" / ")
    columns = {
        "case": case,
        "origin": case,
        "trial": pl.int_range(1, pl.len() + 1),
        "wave": pl.lit(1, pl.Int64),
        "planned": pl.lit(True),
        "edit_kind": pl.lit("other"),
    }
    if spec.time:
        columns["time"] = pl.lit(table.times(spec.time))
    for name in filter(table.find, COPIED_IF_PRESENT):
        columns[name] = pl.lit(table.texts(name))
    if spec.lineup:
        columns |= _list_columns(pl.lit(ids[spec.lineup]), table, spec)
    return frame.with_columns(**columns), _notes_on_letter_case(ids)


def _list_columns(list_id: pl.Expr, table: Table, spec: LogSpec) -> dict[str, pl.Expr]:
    """A list is one trial. List numbers may start again in each stratum."""
    stratum = [pl.col(column).fill_null("") for column in imported(*spec.held_fixed)]
    trial = pl.concat_str(list_id, *stratum, separator="\n")
    columns = {
        "trial": trial.rank("dense").cast(pl.Int64),
        "lineup": list_id.rank("dense").cast(pl.Int64),
    }
    if spec.position:
        # The log may count from 0 or from 1.
        positions = pl.lit(table.numbers(spec.position))
        columns["position"] = positions.cast(pl.Int64) - positions.min().cast(pl.Int64) + 1
    return columns


def _notes_on_letter_case(ids: Mapping[str, pl.Series]) -> list[Note]:
    notes = []
    for name, column in ids.items():
        alike = differing_only_by_case(column)
        if alike:
            example = Quoted(f'"{alike[0][:40]}" and "{alike[1][:40]}"')
            opening = f"{len(alike):,} ids in {name} differ only by letter case, such as "
            notes.append(Note(opening, example, ", and were kept apart"))
    return notes


def with_edits(
    frame: pl.DataFrame, table: Table, spec: LogSpec, references: Sequence[str]
) -> pl.DataFrame:
    """Adds each row's edit, role, level and repeat number."""
    is_baseline = _is_baseline(table, spec, references[0])
    is_placebo = _is_marked(table, spec.placebo)

    def by_role(*, placebo: pl.Expr, identity: pl.Expr) -> pl.Expr:
        edited = pl.when(is_placebo).then(placebo).otherwise(identity)
        return pl.when(is_baseline).then(pl.lit(BASELINE)).otherwise(edited)

    if spec.edit:
        edit = placebo_edit = pl.lit(table.labels(spec.edit))
    else:
        edit, placebo_edit = pl.lit(spec.between[0]), pl.lit(_PLACEBO)

    level = pl.concat_str(map(pl.col, imported(*spec.between)), separator=" ")
    if spec.stimulus:
        level = pl.coalesce(pl.lit(table.labels(spec.stimulus)), level)
    placebo_level = level
    if spec.placebo:
        # A placebo row may have no group, and then goes by the value that marks it.
        marking_column = next(iter(spec.placebo))
        placebo_level = pl.coalesce(level, pl.lit(table.labels(marking_column)))

    frame = frame.with_columns(
        edit_role=by_role(placebo=pl.lit(_PLACEBO), identity=pl.lit("identity")),
        edit=by_role(placebo=placebo_edit, identity=edit),
        level=by_role(placebo=placebo_level, identity=level),
        changed=~is_baseline,
    )
    same_request = ["case", "level", *imported(*spec.held_fixed)]
    return frame.with_columns(repeat=pl.int_range(1, pl.len() + 1).over(same_request))


def _is_baseline(table: Table, spec: LogSpec, reference: str) -> pl.Expr:
    """The marked rows. Where a baseline is needed and none is marked, the reference serves."""
    needs_baseline = spec.placebo or spec.edit or spec.versus or spec.parses
    if needs_baseline and not spec.baseline and not spec.stimulus:
        (groups,) = imported(spec.between[0])
        return (pl.col(groups) == reference).fill_null(False)
    return _is_marked(table, spec.baseline)


def _is_marked(table: Table, marks: Mapping[str, Sequence[str]]) -> pl.Expr:
    """Whether a row has any of the values given for any of the columns."""
    marked = pl.lit(False)
    for name, values in marks.items():
        labels = [table.spelt(name, value) for value in values]
        marked = marked | pl.lit(table.labels(name)).is_in(labels)
    return marked.fill_null(False)
