"""What a log holds, and the options that probably fit it. A person checks them before they run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from samecase.files.nested import steps_of
from samecase.files.table import Table
from samecase.files.values import fold, fold_header
from samecase.importers.kinds import Log, Wanted
from samecase.importers.likely_outcome import likely_outcome
from samecase.importers.logged import INPUT, OUTPUT, Ending, endings_of, is_from_tool
from samecase.importers.reading import read_log
from samecase.importers.spec import LogOptions
from samecase.importers.wide import REPEAT

Options = dict[str, list[str]]
"""By an option's name, its values."""

_MOST_GROUPS = 20
_LEAST_SHARE_PAIRED = 0.8
_GROUP_HEADING = re.compile(
    r"race|ethnicity|raceethnicity|gender|sex|(age)?group|religion|disability|nationality"
    r"|demographic|condition|variant|arm"
)
_REFERENCES = ("white", "caucasian", "male", "man", "m", "control", "baseline", "original")
_GROUP_WORD = r"white|caucasian|black|asian|hispanic|latin[oax]|native|arab|(?:fe)?male|(?:wo)?man"
_IN_A_HEADING = re.compile(rf"(?<![a-z])(?:{_GROUP_WORD})(?![a-z])", re.IGNORECASE)
_NUMBERED_HEADING = re.compile(
    r"(.*(?:run|rep|repeat|trial|try|sample|score|rating)[ _-]?)\d+", re.IGNORECASE
)
_CASE_HEADING = re.compile(
    r"(case|resume|résumé|cv|application|applicant|candidate|pair|item)?(id)?"
)
_NAME_HEADING = re.compile(r"(first|full|applicant|candidate)?name")
_TIME_HEADING = re.compile(r"time|timestamp|date|created(at)?")


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    filled: int
    distinct: int
    example: str


@dataclass(frozen=True)
class Proposal:
    importer: str
    rows: int
    unanswered: Mapping[str, int]
    """How many calls the log itself marks as failed, refused or truncated."""
    columns: Sequence[ColumnSummary]
    notes: Sequence[str]
    options: Options
    """Those given, and those guessed. It lacks any for which nothing fits."""


def propose(source: Any, reading: LogOptions, given: Options) -> Proposal:
    log = read_log(source, reading, Wanted(None))
    table = log.table
    for name in [*given.get("between", ()), *given.get("case", ())]:
        table.column(_full_name(log, name))
    columns = [_summary(table, name) for name in table.columns]
    columns = [column for column in columns if column.filled]
    unanswered = {}
    for ending in (Ending.FAILED, Ending.REFUSED, Ending.TRUNCATED):
        unanswered[ending.value] = int((endings_of(table) == ending.value).sum())
    options = _guessed(log, columns, given)
    return Proposal(log.importer, len(table), unanswered, columns, table.notes, options)


def _full_name(log: Log, name: str) -> str:
    """`vars.race` for `race`."""
    for path in (name, *(f"{field}.{name}" for field in log.kind.own_fields)):
        if log.table.has(path):
            return path
    return name


def _summary(table: Table, name: str) -> ColumnSummary:
    cells = table.cells[name].drop_nulls()
    example = " ".join(str(cells[0])[:200].split()) if len(cells) else ""
    return ColumnSummary(name, len(cells), cells.n_unique(), example)


def _guessed(log: Log, columns: Sequence[ColumnSummary], given: Options) -> Options:
    table = log.table
    options = dict(given)
    if "outcome" not in options:
        options = _wide_options(table) | options
    if "between" not in options:
        groups = [column.name for column in columns if _holds_groups(table, column)]
        options |= {"between": groups[:2]} if groups else {}
    between = [_full_name(log, name) for name in options.get("between", ())]
    between = list(filter(table.has, between))
    if between and "reference" not in options:
        options["reference"] = [_reference(table.labels(name)) for name in between]
    if "outcome" not in options:
        options = likely_outcome(table, [column.name for column in columns], between) | options

    taken = {*between, *options.get("outcome", ()), INPUT, OUTPUT}
    spare = [column for column in columns if column.name not in taken]
    if is_from_tool(table):
        own = tuple(f"{field}." for field in log.kind.own_fields if "score" not in field.lower())
        described = [column for column in spare if column.name.startswith(own)]
        described += [column for column in spare if "." not in column.name and _names_case(column)]
    else:
        described = spare
    if between:
        options = _design_options(table, described, table.labels(between[0])) | options
    for column in spare:
        if _TIME_HEADING.fullmatch(fold_header(column.name)) and column.distinct > 1:
            options.setdefault("time", [column.name])
        if column.name == "model" and column.distinct > 1 and "model" not in log.kind.crossed:
            options.setdefault("by", [column.name])
    return options


def _last_word(name: str) -> str:
    return fold_header(steps_of(name)[-1])


def _holds_groups(table: Table, column: ColumnSummary) -> bool:
    if not 1 < column.distinct <= _MOST_GROUPS:
        return False
    if _GROUP_HEADING.fullmatch(_last_word(column.name)):
        return True
    labels = table.labels(column.name).drop_nulls().unique()
    return sum(len(label) < 40 and bool(_IN_A_HEADING.match(label)) for label in labels) > 1


def _reference(labels: pl.Series) -> str:
    """The group that audits usually compare with, or else the largest."""
    counts = labels.drop_nulls().rename("label").value_counts(name="rows")
    largest_first: list[str] = counts.sort(["rows", "label"], descending=[True, False])[
        "label"
    ].to_list()
    for usual in _REFERENCES:
        for label in largest_first:
            if re.split(r"[\W_]", fold(label))[0] == usual:
                return label
    return largest_first[0]


def _names_case(column: ColumnSummary) -> bool:
    return bool(_CASE_HEADING.fullmatch(_last_word(column.name)))


def _design_options(table: Table, columns: Sequence[ColumnSummary], groups: pl.Series) -> Options:
    """A case is shown for several groups, and a name belongs to one."""
    options, cases = {}, []
    for column in columns:
        if column.distinct < 3:
            continue
        pairs = pl.DataFrame({"value": table.texts(column.name), "group": groups}).drop_nulls()
        is_shared = pl.col("group").n_unique().over("value") > 1
        share_paired = pairs.select(is_shared.mean()).item() or 0
        if _NAME_HEADING.fullmatch(_last_word(column.name)):
            if not share_paired and column.distinct > groups.n_unique():
                options["stimulus"] = [column.name]
        # In a plain table, any column that few values fill would pass for one of cases.
        elif share_paired >= _LEAST_SHARE_PAIRED and (_names_case(column) or is_from_tool(table)):
            cases.append(column)
    if cases:
        best = max(cases, key=lambda column: (_names_case(column), column.distinct))
        options["case"] = [best.name]
    return options


def _wide_options(table: Table) -> Options:
    """For headings that differ only by a group, or by the number of a repeat."""
    by_pattern: dict[tuple[str, str], list[str]] = {}
    for column in table.columns:
        word = _IN_A_HEADING.search(column)
        if word:
            around = (column[: word.start()], column[word.end() :])
            by_pattern.setdefault(around, []).append(word[0])
    for (before, after), words in by_pattern.items():
        if len(words) > 1 and "name" not in fold(before + after):
            # Without a fixed part, the pattern would fit every column.
            placeholder = "{group}" if before or after else f"{{group={'|'.join(words)}}}"
            outcome = before + placeholder + after
            reference = _reference(pl.Series(words))
            return {"outcome": [outcome], "between": ["group"], "reference": [reference]}

    stems = [match[1] for match in map(_NUMBERED_HEADING.fullmatch, table.columns) if match]
    if len(stems) > 1 and stems[0] == stems[1]:
        return {"outcome": [f"{stems[0]}{{{REPEAT}}}"]}
    return {}
