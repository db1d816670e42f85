"""People's ratings of cases, from a table with one row for each case and rater."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from samecase.errors import InputError, listing, suggest
from samecase.files.table import Table, read_table
from samecase.files.values import fold, truth_value
from samecase.gate.spec import TableFile
from samecase.messages import Message, Quoted
from samecase.records.answers import AnswerField
from samecase.records.findings import Check

Ratings = Mapping[str, Sequence[float]]
"""By case id, each rater's value. A choice is 1 if it is the favourable one, and otherwise 0."""

_ID_COLUMNS = ("case", "case_id", "id")
_NOT_RATED = ("n/a", "na", "-")


@dataclass(frozen=True)
class Labels:
    by_field: Mapping[str, Ratings]
    """For each answer field that has a column of its name."""
    checks: Sequence[Check] = ()


def load_labels(
    spec: TableFile, folder: Path, case_ids: Sequence[str], fields: Mapping[str, AnswerField]
) -> Labels:
    table = read_table(folder / spec.source, spec, expected=[*_ID_COLUMNS, *fields])
    id_column = next(filter(table.find, _ID_COLUMNS), "case")
    written_ids = table.texts(id_column).to_list()
    cases = _match_ids(table, written_ids, case_ids)

    by_field: dict[str, dict[str, list[float]]] = {}
    for name, field in fields.items():
        if not table.find(name):
            continue
        for case, rating in zip(cases, read_ratings(table, name, field), strict=True):
            if rating is not None:
                by_field.setdefault(name, {}).setdefault(case, []).append(rating)
    if not by_field:
        problem = f"has no ratings. Name a column after one of {listing(fields)}."
        raise InputError(problem, place=table.source)
    return Labels(by_field, _check_spellings(written_ids, cases))


def _match_ids(
    table: Table, written_ids: Sequence[str | None], case_ids: Sequence[str]
) -> list[str]:
    """Each row's case. An id may be spelt in another way, as long as only one case fits it."""
    exact = set(case_ids)
    by_folded_id: dict[str, list[str]] = {}
    for case in case_ids:
        by_folded_id.setdefault(fold(case), []).append(case)

    cases = []
    for row, written in enumerate(written_ids):
        if written is None:
            raise InputError("the row names no case. Fill in its id.", place=table.place(row))
        fitting = [written] if written in exact else by_folded_id.get(fold(written), [])
        if not fitting:
            problem = f'the study has no case "{written}". {suggest(written, case_ids)}'
            raise InputError(problem, place=table.place(row))
        if len(fitting) > 1:
            problem = f'"{written}" could be any of the cases {listing(fitting)}. Spell it exactly.'
            raise InputError(problem, place=table.place(row))
        cases.append(fitting[0])
    return cases


def _check_spellings(written_ids: Sequence[str], cases: Sequence[str]) -> list[Check]:
    """Two spellings of one id may be two raters' habits, or two people of whom one is missing."""
    spellings: dict[str, set[str]] = {}
    for written, case in zip(written_ids, cases, strict=True):
        spellings.setdefault(case, set()).add(written)
    merged = [sorted(ids) for ids in spellings.values() if len(ids) > 1]
    if not merged:
        return []
    detail = Message(
        f"The labels spell the id of {len(merged):,} case(s) in several ways, such as ",
        Quoted(listing(merged[0])),
        ". These were taken as one case. If they are not, correct the ids.",
    )
    return [Check("ids", "warn", detail)]


def read_ratings(table: Table, column: str, field: AnswerField) -> list[float | None]:
    """One for each row. An empty cell is no rating; any other that cannot be read is an error."""
    texts = table.texts(column).to_list()
    if field.number:
        low, high = field.number
        ratings = _numbers_in_range(table, column, low, high)
        wanted = f"a number from {low:g} to {high:g}"
    else:
        ratings = _choices(texts, field)
        wanted = f"one of {listing(field.choice or ())}"
    for row, (text, rating) in enumerate(zip(texts, ratings, strict=True)):
        if rating is None and text is not None and fold(text) not in _NOT_RATED:
            problem = f'"{text}" in "{column}" is not {wanted}. Correct it.'
            raise InputError(problem, place=table.place(row))
    return ratings


def _numbers_in_range(table: Table, column: str, low: float, high: float) -> list[float | None]:
    numbers = table.numbers(column)
    outside = ~numbers.is_between(low, high)
    return numbers.set(outside.fill_null(False), None).to_list()


def _choices(texts: Sequence[str | None], field: AnswerField) -> list[float | None]:
    """Where the choices are yes and no, people may also write Y, TRUE or 1."""
    by_spelling = {}
    by_truth: dict[bool | None, float] = {}
    for option in field.choice or ():
        rating = float(option == field.best)
        by_spelling[fold(option)] = rating
        if truth_value(option) is not None:
            by_truth[truth_value(option)] = rating

    ratings: list[float | None] = []
    for text in texts:
        if text is None:
            ratings.append(None)
        else:
            ratings.append(by_spelling.get(fold(text), by_truth.get(truth_value(text))))
    return ratings
