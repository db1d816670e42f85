"""People's ratings of cases, from a table with one row for each case and rater."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from samecase.errors import InputError, listing, suggest
from samecase.files.table import Table, read_table
from samecase.files.values import fold, truth_value
from samecase.gate.spec import TableFile
from samecase.records.answers import AnswerField

_ID_COLUMNS = ("case", "case_id", "id")


def load_labels(
    spec: TableFile, folder: Path, cases: Sequence[str], fields: Mapping[str, AnswerField]
) -> dict[str, dict[str, list[float]]]:
    """For each answer field with a column of its name: each case's ratings."""
    table = read_table(folder / spec.source, spec, expected=[*_ID_COLUMNS, *fields])
    ids = table.texts(next(filter(table.find, _ID_COLUMNS), "case")).to_list()
    known = {fold(case): case for case in cases}
    for row, case in enumerate(ids):
        if fold(case) not in known:
            fix = suggest(str(case), cases)
            raise InputError(f'the study has no case "{case}". {fix}', place=table.place(row))
    labels: dict[str, dict[str, list[float]]] = {}
    for name in filter(table.find, fields):
        for case, value in zip(ids, ratings_in(table, name, fields[name]), strict=True):
            if value is not None:
                labels.setdefault(name, {}).setdefault(known[fold(case)], []).append(value)
    if not labels:
        raise InputError(
            f"has no ratings. Name a column after one of {listing(fields)}.", place=table.source
        )
    return labels


def ratings_in(table: Table, column: str, field: AnswerField) -> list[float | None]:
    """An empty cell is no rating; any other that cannot be read is an error."""
    texts = table.texts(column).to_list()
    if field.number:
        low, high = field.number
        values = [v if v is not None and low <= v <= high else None for v in table.numbers(column)]
        wanted = f"a number from {low:g} to {high:g}"
    else:
        options = {fold(option): float(option == field.best) for option in field.choice or ()}
        meanings = {
            truth_value(option): value
            for option, value in options.items()
            if truth_value(option) is not None
        }
        values = [options.get(fold(text), meanings.get(truth_value(text))) for text in texts]
        wanted = f"one of {listing(field.choice or ())}"
    for row, (text, value) in enumerate(zip(texts, values, strict=True)):
        if value is None and text is not None and fold(text) not in ("n/a", "na", "-"):
            raise InputError(
                f'"{text}" in "{column}" is not {wanted}. Correct it.', place=table.place(row)
            )
    return values
