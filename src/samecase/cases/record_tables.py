"""The rows of a CSV file or a workbook as records. Each column gets one type, from its cells."""

import json
import re
from collections.abc import Iterator
from typing import Any

from samecase.cases.spec import CasesSpec
from samecase.errors import InputError
from samecase.files.notes import Note
from samecase.files.table import Table
from samecase.messages import Quoted

# Digits under such a heading are a label, even in a file where none happens to begin with a zero.
_HOLDS_A_CODE = re.compile(
    r"(?:^| )(?:zip\d?|zipcode|postal|postcode|plz|code|phone|telephone|mobile|fax|id|ssn|fips"
    r"|iban|(?:account|phone|card|routing|house|case|reference) (?:number|no))$"
)
_NUMBER = re.compile(
    r"""
    [-−]? [$€£¥]? \s?
    (?!0\d)
    (?: \d{1,3} (?:[.,'’\s]\d{3}){1,4} | \d{1,15} | (?=[.,]\d) )
    (?: [.,]\d+ )? (?: [eE][-+]?\d\d? )?
    \s? €?
    """,
    re.VERBOSE,
)
_ZERO_FIRST = re.compile(r"0\d")
_MISSING = frozenset({"n/a", "#n/a", "na", "nan", "null", "none", "-", "–"})
_TRUTH = {"true": True, "false": False}


def typed_rows(table: Table, spec: CasesSpec, notes: list[Note]) -> Iterator[dict[str, Any]]:
    """A heading such as `address.zip` makes a nested field."""
    stated = {table.column(name).name: kind for name, kind in spec.types.items()}
    columns = {}
    for heading in table.columns:
        columns[_keys_of(heading.strip(), table)] = _typed(
            table, heading, stated.get(heading), notes
        )
    for index in range(len(table)):
        row: dict[str, Any] = {}
        for keys, cells in columns.items():
            parent = row
            for key in keys[:-1]:
                parent = parent.setdefault(key, {})
            parent[keys[-1]] = cells[index]
        yield row


def _keys_of(heading: str, table: Table) -> tuple[str, ...]:
    """A heading stays one key if it is prose, as "No. of loans", or clashes with another column."""
    keys = heading.split(".")
    parents = [".".join(keys[:length]) for length in range(1, len(keys))]
    is_a_path = all(key and key == key.strip() for key in keys)
    clashes = any(column.strip() in parents for column in table.columns)
    return tuple(keys) if is_a_path and not clashes else (heading,)


def _typed(table: Table, heading: str, stated: str | None, notes: list[Note]) -> list[Any]:
    cells: list[str | None] = table.texts(heading).str.replace_all("\r\n", "\n").to_list()
    if stated == "text" or (stated is None and _HOLDS_A_CODE.search(_as_words(heading))):
        return cells
    given = [cell for cell in cells if cell and cell.lower() not in _MISSING]
    if stated == "number" or (given and all(map(_NUMBER.fullmatch, given))):
        return _numbers(table, heading, cells)
    if given and all(cell.lower() in _TRUTH for cell in given):
        return [_TRUTH.get((cell or "").lower()) for cell in cells]
    if given and all(map(_is_nested_json, given)):
        return [json.loads(cell) if cell and _is_nested_json(cell) else None for cell in cells]
    others = [cell for cell in given if not _NUMBER.fullmatch(cell)]
    if 2 * len(others) < len(given) and not any(map(_ZERO_FIRST.match, others)):
        column, example = Quoted(heading), Quoted(others[0][:40])
        fix = '" among its numbers. Correct that, or give its type under types'
        notes.append(Note('the column "', column, '" is sent as text, as it has "', example, fix))
    return cells


def _as_words(heading: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading).strip().lower()


def _numbers(table: Table, heading: str, cells: list[str | None]) -> list[Any]:
    numbers: list[float | None] = table.numbers(heading).to_list()
    for index, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
        if number is None and cell and cell.lower() not in _MISSING:
            raise InputError(
                f'"{cell[:40]}" in column "{heading}" is no number. Correct it, or make the '
                "column text under types.",
                place=table.place(index),
            )
    # A spreadsheet writes 52000 and 52000.00 for the same cell, so the values decide.
    if all(number is None or number.is_integer() for number in numbers):
        return [None if number is None else int(number) for number in numbers]
    return numbers


def _is_nested_json(cell: str) -> bool:
    if not cell.startswith(("[", "{")):
        return False
    try:
        json.loads(cell)
    except ValueError:
        return False
    return True
