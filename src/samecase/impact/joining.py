"""Adds people's self-identification, kept in a table of its own, to their outcomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.table import Table
from samecase.files.values import fold_header
from samecase.impact.ledger import RowCount
from samecase.messages import Message, Quoted
from samecase.records.findings import Check

_ID = "\0id"
_DISTINCT = "\0distinct answers"
_ID_OF_SOMETHING = re.compile(r"[^.]+(?:[ _-](?i:id)|(?<=[a-z])I[dD])")


@dataclass(frozen=True)
class Joined:
    answers: dict[str, pl.Series]
    """By column, one answer for each row of the outcomes, or null."""
    remarks: list[RowCount]
    checks: list[Check]


def id_column_in(other: Table, name: str) -> tuple[str, list[Check]]:
    """The column of `other` that holds the ids which the outcomes have under `name`.

    What one table calls `id`, a table that refers to it calls `application_id` or the like.
    """
    references = [column for column in other.columns if _ID_OF_SOMETHING.fullmatch(column)]
    is_bare = fold_header(name) == "id"
    if other.has(name) and not (is_bare and references):
        return name, []
    if other.has(name):
        doubt = f", and not to {listing(references)}"
        return name, [_check_join(name, name, doubt)]
    candidates = references if is_bare else list(filter(None, [other.find("id")]))
    if len(candidates) != 1:
        raise InputError(
            f'has no column "{name}". Name the one with these ids as --join-id. Choose from '
            f"{listing(candidates or other.columns)}.",
            place=other.source,
        )
    return candidates[0], [_check_join(name, candidates[0], "")]


def _check_join(name: str, other_name: str, doubt: str) -> Check:
    """Two kinds of id may both be small numbers, and then a wrong join looks like a right one."""
    joined = Quoted(f'"{name}" was joined to "{other_name}"{doubt}')
    advice = ". Check that they number the same thing, and say so with --join-id."
    return Check("join", "warn", Message("The column ", joined, advice))


def join_answers(ids: pl.Series, other: Table, id_column: str, columns: Sequence[str]) -> Joined:
    """Looks up the outcomes' `ids` in `other`. Somebody who gave two answers is unknown."""
    other_ids = other.texts(id_column)
    keys, other_keys = _join_keys(ids, other_ids)
    # The columns are numbered, since polars would read a heading like "^a$" as a pattern.
    numbered = {str(number): name for number, name in enumerate(columns)}
    answers = pl.DataFrame({number: other.labels(name) for number, name in numbered.items()})
    given = pl.col(*numbered).drop_nulls()
    by_person = (
        answers.with_columns(other_keys.alias(_ID))
        .drop_nulls(_ID)
        .group_by(_ID)
        .agg(given.first(), given.n_unique().name.suffix(_DISTINCT))
    )
    found = pl.DataFrame({_ID: keys}).join(by_person, on=_ID, how="left", maintain_order="left")

    distinct_answers = [number + _DISTINCT for number in numbered]
    is_matched = found[distinct_answers[0]].is_not_null()
    if not is_matched.any():
        problem = f'shares no "{id_column}" with the outcomes. Check both.'
        raise InputError(problem, place=other.source)

    by_column = {}
    for number, name in numbered.items():
        sole_answer = pl.when(pl.col(number + _DISTINCT) == 1).then(number)
        by_column[name] = found.select(sole_answer).to_series()
    conflicts = found.select(pl.any_horizontal(pl.col(distinct_answers) > 1).sum()).item()
    is_spare = ~other_keys.is_in(keys.implode()).fill_null(False)
    remarks = [
        RowCount("have no row of self-identification, and are unknown", int((~is_matched).sum())),
        RowCount("gave conflicting answers, and are unknown there", conflicts),
        RowCount("of self-identification match no outcome", int(is_spare.sum())),
    ]
    return Joined(by_column, remarks, _check_letter_case(ids.filter(is_matched), other_ids))


def _join_keys(ids: pl.Series, other_ids: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A spreadsheet may have dropped leading zeros on one side. They are ignored, like letter
    case, unless that would make two ids of one table the same."""
    keys, other_keys = _simplified(ids), _simplified(other_ids)
    if keys.n_unique() == ids.n_unique() and other_keys.n_unique() == other_ids.n_unique():
        return keys, other_keys
    return ids, other_ids


def _simplified(ids: pl.Series) -> pl.Series:
    return ids.str.to_lowercase().str.replace(r"^0+(\d+)$", "$1")


def _check_letter_case(matched_ids: pl.Series, other_ids: pl.Series) -> list[Check]:
    """Some systems issue ids such as 0gAb and 0gAB to different people, and each table may hold
    only one of them. Nothing in the data can show that, so the user is told."""
    with_letters = matched_ids.filter(matched_ids.str.contains(r"\D"))
    respelt = with_letters.filter(~with_letters.is_in(other_ids.implode()))
    if respelt.is_empty():
        return []
    example = respelt[0]
    partner = other_ids.filter(_simplified(other_ids) == _simplified(respelt)[0])[0]
    detail = Message(
        f"{len(respelt):,} row(s) were joined to an id in another letter case, such as ",
        Quoted(listing([example])),
        " to ",
        Quoted(listing([partner])),
        ". If those are different people, remove their rows of self-identification.",
    )
    return [Check("ids", "warn", detail)]
