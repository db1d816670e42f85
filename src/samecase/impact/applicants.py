"""An export of applicants as counts by category, with every row accounted for."""

import re
from typing import Any

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.grid import ROW
from samecase.files.table import Table, read_table
from samecase.files.values import fold, fold_header
from samecase.impact.joining import joined
from samecase.impact.mapping import is_hispanic, likely_category, load_mapping, mapped
from samecase.impact.spec import (
    CATEGORIES,
    CLASS,
    FAVOURED,
    PEOPLE,
    UNKNOWN,
    Entry,
    ImpactSpec,
    Tally,
)
from samecase.spec import TableOptions

MAX_CATEGORIES, MAX_CLASSES, MAX_STRATA = 100, 20, 2_000
_REASON, _VALUE, _ID = "\0reason", "\0value", "\0id"
_NO_VALUE = ("n/a", "#n/a", "na", "nan", "null", "-", "—", "?")
_UNDECIDED = re.compile(r"withdr|pending|in (?:progress|review|process)|on hold|no.?show")
_ETHNICITY = re.compile(r"(?i)hispanic|latin[oax]")
_OWN_COLUMNS = ("trial", "edit_role", "status")


def read_export(source: Any, spec: ImpactSpec) -> Table:
    named = (spec.outcome, spec.score, spec.selected, spec.count, spec.id)
    return read_table(
        source, spec, expected=[*filter(None, named), *(() if spec.joins else spec.group)]
    )


def demographics(
    source: Any, table: Table, spec: ImpactSpec
) -> tuple[dict[str, pl.Series], list[Entry], list[str]]:
    """The answers by column, remarks for the ledger, and the headings that there were."""
    names = [*spec.group, *filter(None, [spec.hispanic])]
    if not spec.joins or spec.id is None:
        return {name: table.labels(name) for name in names}, [], table.columns
    try:
        options = TableOptions(encoding=spec.encoding, sheet=spec.join_sheet)
        other = read_table(
            source if spec.join is None else spec.join, options, expected=[spec.id, *names]
        )
    except InputError as error:
        problem = error.problem.replace("option sheet", "option --join-sheet")
        raise InputError(problem, place=error.place) from None
    theirs = [name for name in names if other.find(name) or not table.find(name)]
    if not theirs:
        raise InputError(f"has none of the columns {listing(names)}.", place=other.source)
    if not other.find(spec.id):
        problem = f'has no column "{spec.id}". Give the ids this heading in both tables.'
        raise InputError(problem, place=other.source)
    found, entries = joined(table.texts(spec.id), other, spec.id, theirs)
    return (
        {name: found[name] if name in found else table.labels(name) for name in names},
        entries,
        [*table.columns, *other.columns],
    )


def tally(source: Any, spec: ImpactSpec) -> Tally:
    table = read_export(source, spec)
    warnings: dict[str, str] = {}
    groups, remarks, headings = demographics(source, table, spec)
    used = {fold_header(name) for name in groups}
    for heading in headings:
        if _ETHNICITY.search(heading) and fold_header(heading) not in used:
            warnings["ethnicity"] = f'The column "{heading}" was not used. Give it as --hispanic.'
    groups, kinds = _categories(groups, spec, table, warnings)
    value = (
        table.labels(spec.outcome)
        if spec.outcome
        else _numbers(table, spec.score or spec.selected or "", whole=not spec.score)
    )
    people = _numbers(table, spec.count, whole=True) if spec.count else pl.lit(1.0)
    rows = pl.DataFrame(
        {ROW: table.cells[ROW], **groups, **{name: table.labels(name) for name in spec.by}}
    )
    rows = rows.with_columns(value.alias(_VALUE), people.alias(PEOPLE))
    is_test_data = all(map(table.find, _OWN_COLUMNS))
    rows = rows.with_columns(_reasons(table, spec, is_test_data).alias(_REASON))
    if spec.outcome:
        rows = _with_outcome(rows, spec, table, warnings)
    if spec.selected and len(
        over := rows.with_row_index("\0at").filter(pl.col(_VALUE) > pl.col(PEOPLE))
    ):
        raise InputError(
            "more are selected than counted. Correct it.", place=table.place(over["\0at"][0])
        )
    rows = _without_duplicates(rows, table, spec)

    kept = rows.filter(pl.col(_REASON).is_null())
    if not kept[PEOPLE].sum():
        raise InputError("no row is left to analyse. Check the columns.", place=table.source)
    left_out = rows.drop_nulls(_REASON).select(row=ROW, reason=_REASON)
    ledger = [Entry("analysed", len(kept))]
    ledger += [
        Entry(f"left out: {why}", n)
        for why, n in left_out["reason"].value_counts().sort("reason").rows()
    ]
    for name in (*spec.group, *spec.by):
        remarks.append(Entry(f'analysed have no known "{name}"', kept[name].null_count(), False))
    if spec.favourable:
        for label, favoured, n in (
            kept.group_by(_VALUE, FAVOURED).len().sort(_VALUE).head(MAX_CLASSES).rows()
        ):
            remarks.append(
                Entry(
                    f'analysed say "{label}", which is {"" if favoured else "not "}favourable',
                    n,
                    False,
                )
            )
    counts, rate = _counts(kept, spec, warnings)
    if spec.by and counts.n_unique(spec.by) > MAX_STRATA:
        raise InputError(
            f"--by makes over {MAX_STRATA:,} strata. Use coarser columns.", place=table.source
        )
    ledger += [entry for entry in remarks if entry.rows]
    is_test_data = is_test_data or bool(spec.test_data)
    return Tally(counts, rate, ledger, left_out, kinds, warnings, is_test_data, table.notes)


def _categories(
    groups: dict[str, pl.Series], spec: ImpactSpec, table: Table, warnings: dict[str, str]
) -> tuple[dict[str, pl.Series], dict[str, str]]:
    mapping, doubts = spec.mapping and load_mapping(spec.mapping), []
    place = spec.mapping if isinstance(spec.mapping, str) else "mapping"
    kinds: dict[str, str] = {}
    for name in spec.group:
        if groups[name].n_unique() > MAX_CATEGORIES:
            raise InputError(
                f'"{name}" has over {MAX_CATEGORIES} labels. Give a column of self-identified '
                "categories; they are never inferred from names.",
                place=table.source,
            )
        if mapping:
            groups[name], kind = mapped(groups[name], name, mapping, place)
            kinds |= {name: kind} if kind else {}
        alike: dict[str | None, list[str]] = {}
        for label in groups[name].drop_nulls().unique().sort():
            alike.setdefault(likely_category(label), []).append(label)
        doubts += [
            f"{listing(labels)} may be one category"
            for key, labels in alike.items()
            if key and len(labels) > 1 and key != UNKNOWN
        ]
        doubts += [f"{listing(alike[UNKNOWN])} may mean unknown"] if UNKNOWN in alike else []
    if doubts:
        warnings["labels"] = (
            f"Each label is a category of its own, but {'; '.join(doubts)}. "
            "Use --propose-mapping and --mapping."
        )
    if spec.hispanic:
        races = [name for name, kind in kinds.items() if kind == "race"]
        if not (mapping and races):
            raise InputError("--hispanic needs a --mapping with a column of the kind race.")
        yes = is_hispanic(groups.pop(spec.hispanic), spec.hispanic, mapping, place)
        groups |= {name: groups[name].set(yes, CATEGORIES["race"][0]) for name in races}
    return groups, kinds


def _numbers(table: Table, name: str, *, whole: bool) -> pl.Series:
    """A count that cannot be read is an error. A score that cannot be read is an unscored row."""
    numbers = table.numbers(name, whole=whole)
    wrong = table.texts(name).is_not_null() & (
        (numbers % 1 != 0) | (numbers < 0) | (numbers > 1e12)
    ).fill_null(True)
    if whole and wrong.any():
        row = int(wrong.arg_true()[0])
        raise InputError(
            f'"{table.texts(name)[row]}" in "{name}" is not a count. Correct it.',
            place=table.place(row),
        )
    return numbers


def _reasons(table: Table, spec: ImpactSpec, is_test_data: bool) -> pl.Expr:
    """Why each row is left out, or null. The first reason that applies is given."""
    reasons = []
    for name, values in spec.exclude.items():
        labels = pl.lit(table.labels(name))
        for label in (table.spelt(name, value) for value in values):
            reasons.append((labels == label, f'{name} is "{label}"'))
    if is_test_data:
        reasons.append((pl.lit(table.labels("edit_role")) != "identity", "baseline or placebo"))
    missing = pl.col(_VALUE).is_null()
    if spec.outcome:
        missing |= (
            pl.col(_VALUE)
            .str.to_lowercase()
            .is_in([v for v in _NO_VALUE if v not in map(fold, spec.favourable)])
        )
    reasons += [
        (missing, "no outcome" if spec.outcome else "no readable score"),
        (pl.col(PEOPLE).is_null(), "no count"),
    ]
    return pl.coalesce(pl.when(condition).then(pl.lit(why)) for condition, why in reasons)


def _with_outcome(
    rows: pl.DataFrame, spec: ImpactSpec, table: Table, warnings: dict[str, str]
) -> pl.DataFrame:
    values = rows.filter(pl.col(_REASON).is_null())[_VALUE].unique().sort().to_list()
    if len(values) > (MAX_CLASSES if spec.classes else MAX_CATEGORIES) or not (
        spec.favourable or spec.classes
    ):
        raise InputError(
            f'"{spec.outcome}" holds {listing(values)}. Say which is good for the person with '
            "--favourable, or give a number as --score.",
            place=table.source,
        )
    good = [
        label for wanted in spec.favourable for label in table.meaning(str(spec.outcome), wanted)
    ]
    if undecided := [
        value for value in values if _UNDECIDED.search(fold(value)) and value not in good
    ]:
        warnings["outcomes"] = (
            f"{listing(undecided)} count as not favourable. --exclude leaves such rows out."
        )
    return rows.with_columns(pl.col(_VALUE).is_in(good).alias(FAVOURED))


def _without_duplicates(rows: pl.DataFrame, table: Table, spec: ImpactSpec) -> pl.DataFrame:
    """A person counts once for each value of `by`. Rows without an id count as different people."""
    if not spec.id or spec.duplicates == "keep":
        return rows
    rows = rows.with_columns(table.texts(spec.id).alias(_ID))
    people = [_ID, *spec.by]
    several = rows.filter(pl.col(_REASON).is_null(), pl.col(_ID).is_not_null()).filter(
        pl.len().over(people) > 1
    )
    if spec.duplicates == "best":
        several = several.sort(
            FAVOURED if spec.outcome else _VALUE, descending=True, maintain_order=True
        )
    chosen = several.unique(
        people, keep="last" if spec.duplicates == "last" else "first", maintain_order=True
    )
    extra = pl.col(ROW).is_in(several.join(chosen, on=ROW, how="anti")[ROW].implode())
    return rows.with_columns(
        pl.when(extra).then(pl.lit("duplicate")).otherwise(_REASON).alias(_REASON)
    )


def _counts(
    kept: pl.DataFrame, spec: ImpactSpec, warnings: dict[str, str]
) -> tuple[pl.DataFrame, str]:
    value, people, rate = pl.col(_VALUE), pl.col(PEOPLE), "selection rate"
    if spec.classes:
        classes = {
            f"{spec.outcome}: {each}": (value == each) * people
            for each in kept[_VALUE].unique().sort()
        }
    elif spec.outcome or spec.selected:
        classes = {
            spec.outcome or spec.selected or "": pl.col(FAVOURED) * people
            if spec.outcome
            else value
        }
    elif spec.threshold is not None:
        classes = {f"{spec.score} >= {spec.threshold:g}": (value >= spec.threshold) * people}
    else:
        median, rate = _median(kept, warnings), "scoring rate"
        classes = {f"{spec.score} > {median:g}": (value > median) * people}
    keys = [*spec.group, *spec.by]
    parts = (
        kept.group_by(keys)
        .agg(people.sum(), favoured.sum().alias(FAVOURED))
        .with_columns(pl.lit(name).alias(CLASS))
        for name, favoured in classes.items()
    )
    counts = pl.concat(parts).with_columns(pl.col(PEOPLE, FAVOURED).cast(pl.Int64))
    return counts.filter(people > 0), rate


def _median(kept: pl.DataFrame, warnings: dict[str, str]) -> float:
    """Of everybody who was scored, those of unknown category too."""
    values = kept.group_by(_VALUE).agg(pl.sum(PEOPLE)).sort(_VALUE)
    running, total = values[PEOPLE].cum_sum(), float(values[PEOPLE].sum())
    middle = [values[_VALUE].filter(running > n)[0] for n in ((total - 1) // 2, total // 2)]
    median = float(sum(middle)) / 2
    tied = float(values.filter(pl.col(_VALUE) == median)[PEOPLE].sum())
    if tied > max(1, 0.01 * total):
        warnings["median"] = (
            f"{tied / total:.0%} of the scores equal the median of {median:g}, and do not count as "
            "above it. The ratios may change if they did; compare with --threshold."
        )
    return median
