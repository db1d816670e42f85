"""JSON Lines, a JSON array of objects, or an importer's rows, as text cells."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.files.grid import MAX_COLUMNS, ROW, ROWS_AT_A_TIME
from samecase.files.text import unix_lines
from samecase.files.values import fold_header

NumberedRow = tuple[int, Mapping[str, Any]]

# Numbers keep their spelling, so a long id loses no digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_BETWEEN_OBJECTS = " \t\n,\ufeff"


def read_json_rows(text: str, path: Path) -> pl.DataFrame:
    return cells_of_rows(_objects(unix_lines(text), path), path)


def cells_of_rows(rows: Iterable[NumberedRow], path: Path) -> pl.DataFrame:
    """Text columns and ROW. Nested objects become columns such as `answer.score`."""
    builder = _FrameBuilder(path)
    try:
        for number, row in rows:
            builder.add(number, row)
        return builder.finish()
    except RecursionError:
        raise InputError("is nested too deeply. Flatten the objects.", place=path) from None
    except UnicodeError:
        raise InputError("holds half of a \\u escape pair. Export it again.", place=path) from None


class _FrameBuilder:
    """Collects rows whose keys may differ from row to row, and in spelling."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._column_of_key: dict[str, str] = {}
        self._column_of_folded_key: dict[str, str] = {}
        self._waiting: list[dict[str, Any]] = []
        self._frames: list[pl.DataFrame] = []

    def add(self, number: int, row: Mapping[str, Any]) -> None:
        cells: dict[str, Any] = {ROW: number}
        self._flatten(row, "", cells)
        self._waiting.append(cells)
        if len(self._waiting) == ROWS_AT_A_TIME:
            self._pack_waiting_rows()

    def finish(self) -> pl.DataFrame:
        self._pack_waiting_rows()
        return pl.concat(self._frames, how="diagonal")

    def _pack_waiting_rows(self) -> None:
        schema = dict.fromkeys(self._column_of_folded_key.values(), pl.String) | {ROW: pl.Int64}
        self._frames.append(pl.DataFrame(self._waiting, schema=schema))
        self._waiting = []

    def _flatten(self, row: Mapping[str, Any], prefix: str, cells: dict[str, Any]) -> None:
        for key, value in row.items():
            if isinstance(value, str):
                cells[self._column(prefix + key)] = value
            elif isinstance(value, dict):
                self._flatten(value, f"{prefix}{key}.", cells)
            elif value is not None:
                cells[self._column(prefix + key)] = json.dumps(value, ensure_ascii=False)

    def _column(self, key: str) -> str:
        """The first spelling of a key names its column."""
        if key not in self._column_of_key:
            column = self._column_of_folded_key.setdefault(fold_header(key), key.strip())
            self._column_of_key[key] = column
            if len(self._column_of_folded_key) > MAX_COLUMNS:
                problem = f"has over {MAX_COLUMNS:,} keys. Keep those needed."
                raise InputError(problem, place=self._path)
        return self._column_of_key[key]


def _objects(text: str, path: Path) -> Iterator[NumberedRow]:
    """Each object with its line. Those in an array are numbered on from the array's line."""
    start, line, size = 0, 1, len(text)
    while start < size:
        if text[start] in _BETWEEN_OBJECTS:
            if text[start] == "\n":
                line += 1
            start += 1
            continue
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # For an object that is cut off, its start says more than the end of the file.
            wrong_line = error.lineno if error.pos < size - 1 else line
            raise InputError(
                f"not valid JSON ({error.msg}). Each line must be one whole object.",
                place=f"{path}:{wrong_line}",
            ) from None
        items = value if isinstance(value, list) else [value]
        for number, item in enumerate(items, start=line):
            if not isinstance(item, dict):
                raise InputError(
                    'each row must be an object, such as {"id": "a"}.', place=f"{path}:{line}"
                )
            yield number, item
        line += text.count("\n", start, end)
        start = end
