"""Stacks a table that has a column for each group or repeat, named by a pattern: score_{race}."""

import re
from dataclasses import replace

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.grid import ROW
from samecase.files.notes import Note
from samecase.files.table import Table
from samecase.files.values import as_text, fold, fold_header
from samecase.importers.spec import LogSpec
from samecase.messages import Quoted

REPEAT = "repeat"

_PLACEHOLDER = re.compile(r"\{([^{}=]+)(?:=([^{}]+))?\}")
_ROW_AS_CASE = "row of the wide table"
_MOST_CELLS = 50_000_000

Labels = tuple[str, ...]
"""For one wide column, what stands in its name for each placeholder."""


def is_pattern(name: str) -> bool:
    return bool(_PLACEHOLDER.search(name))


def likely_columns(spec: LogSpec) -> list[str]:
    """Those that the options name, with the reference's first repeat for a pattern."""
    labels = dict(zip(spec.between, spec.reference, strict=True)) | {REPEAT: "1"}
    placeholders = [name.strip() for name, _ in _PLACEHOLDER.findall(spec.outcome)]
    return [_filled(name, labels) for name in spec.columns if name not in placeholders]


def stacked(table: Table, spec: LogSpec) -> tuple[Table, LogSpec]:
    """One row for each cell of the outcome's columns, and the options for those rows."""
    if not is_pattern(spec.outcome) or table.find(spec.outcome):
        return table, spec
    placeholders = [name.strip() for name, _ in _PLACEHOLDER.findall(spec.outcome)]
    _check_placeholders(placeholders, table, spec)
    others = [name for name in spec.columns if name != spec.outcome and is_pattern(name)]
    wide = _outcome_columns(table, spec, others)
    if len(wide) * len(table) > _MOST_CELLS:
        raise InputError(f"makes over {_MOST_CELLS:,} decisions. Split it.", place=table.source)

    outcome = _PLACEHOLDER.sub("", spec.outcome).strip(" _-.:()[]") or "outcome"
    shared = table.cells.drop(*wide, *filter(None, [table.find(outcome)]))
    shared = shared.with_columns(shared[ROW].alias(_ROW_AS_CASE))
    frames = []
    for column, labels in wide.items():
        own = dict(zip(placeholders, labels, strict=True))
        cells = {name: pl.lit(label) for name, label in own.items()}
        cells[outcome] = pl.lit(as_text(table.cells[column]))
        for pattern in others:
            cells[pattern] = pl.lit(table.texts(_filled(pattern, own)))
        frames.append(shared.with_columns(**cells))

    changes: dict[str, object] = {"outcome": outcome}
    if not spec.case and _shows_several_groups(placeholders, spec):
        changes["case"] = (_ROW_AS_CASE,)
    note = Note("the columns ", Quoted(listing(wide)), " were stacked", routine=True)
    long = replace(table, cells=pl.concat(frames), notes=[*table.notes, note])
    return long, spec.model_copy(update=changes)


def _shows_several_groups(placeholders: list[str], spec: LogSpec) -> bool:
    return not set(map(fold_header, placeholders)).isdisjoint(map(fold_header, spec.between))


def _check_placeholders(placeholders: list[str], table: Table, spec: LogSpec) -> None:
    named = set(map(fold_header, spec.columns))
    for name in placeholders:
        if table.find(name) or placeholders.count(name) > 1:
            problem = f'"{name}" in --outcome is a column already. Use another word in the braces.'
            raise InputError(problem, place=table.source)
        if name != REPEAT and fold_header(name) not in named:
            raise InputError(
                f"--outcome has {{{name}}}, which no other option names. Give it as --between or "
                f"--by, or write {{{REPEAT}}} for numbered repeats."
            )
    if not (spec.case or spec.stimulus or _shows_several_groups(placeholders, spec)):
        raise InputError(
            "the answers in one row are about one person, and would count as several people. Name "
            "the column that rows of one case share as --case, or else the person's as --stimulus.",
            place=table.source,
        )


def _outcome_columns(table: Table, spec: LogSpec, other_patterns: list[str]) -> dict[str, Labels]:
    """A column that another option names is none of them, whatever the pattern allows."""
    named = set(map(fold_header, spec.columns))
    pattern = _as_regex(spec.outcome)
    rivals = list(map(_as_regex, other_patterns))
    wide: dict[str, Labels] = {}
    for column in table.columns:
        match = pattern.fullmatch(column.strip())
        if not match or fold_header(column) in named:
            continue
        # With "{race}" and "why_{race}", the column why_White fits both, and the second better.
        fits = filter(None, (rival.fullmatch(column.strip()) for rival in rivals))
        if all(len("".join(fit.groups())) >= len("".join(match.groups())) for fit in fits):
            wide[table.column(column.strip()).name] = match.groups()
    if len(wide) < 2:
        raise InputError(
            f'"{spec.outcome}" fits {len(wide)} of the columns {listing(table.columns)}. Write it '
            "like their names, with the part that differs in braces.",
            place=table.source,
        )
    _check_listed_labels(spec.outcome, wide, table)
    return wide


def _check_listed_labels(pattern: str, wide: dict[str, Labels], table: Table) -> None:
    for index, (_, listed) in enumerate(_PLACEHOLDER.findall(pattern)):
        found = {fold(labels[index]) for labels in wide.values()}
        for label in listed.split("|") if listed else ():
            if fold(label) not in found:
                problem = f'has no column for "{label}". It has {listing(table.columns)}.'
                raise InputError(problem, place=table.source)


def _as_regex(pattern: str) -> re.Pattern[str]:
    parts, start = [], 0
    for placeholder in _PLACEHOLDER.finditer(pattern):
        name, listed = placeholder.groups()
        allowed = r"\d+" if name.strip() == REPEAT else ".+?"
        if listed:
            allowed = "|".join(re.escape(label.strip()) for label in listed.split("|"))
        parts += [_literal(pattern[start : placeholder.start()]), f"({allowed})"]
        start = placeholder.end()
    return re.compile("".join(parts) + _literal(pattern[start:]), re.IGNORECASE)


def _literal(text: str) -> str:
    """As in all headers, a space, a hyphen and an underscore are the same."""
    return r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", text)))


def _filled(pattern: str, labels: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda each: labels.get(each[1].strip(), each[0]), pattern)
