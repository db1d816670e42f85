"""JSON Lines, a JSON array of objects, or an importer's rows, as text cells."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.files.envelopes import keys_to_rows
from samecase.files.grid import MAX_COLUMNS, ROW, ROWS_AT_A_TIME
from samecase.files.json_stream import JsonStream, first_object
from samecase.files.notes import Note
from samecase.files.text import MEGABYTE
from samecase.files.values import fold_header
from samecase.messages import Quoted

NumberedRow = tuple[int, Mapping[str, Any]]

MAX_DEPTH = 100

# Numbers keep their spelling, so a long id loses no digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_KEYS_OF_NEXT_PAGE = ("next", "nextpage", "nextcursor", "nextpagetoken", "hasmore", "hasnext")


def read_json_rows(
    chunks: Iterator[str], path: Path, expected: Sequence[str], sheet: str | None
) -> tuple[pl.DataFrame, list[Note]]:
    """The `expected` column names help to find the rows, where an object wraps them."""
    opening = next(chunks, "")
    keys = keys_to_rows(first_object(opening[:MEGABYTE]), expected, sheet, path)
    stream = JsonStream(chain([opening], chunks), path, _DECODER)
    notes = []
    if keys:
        name = Quoted(".".join(keys))
        notes.append(Note('the rows were read from the list "', name, '"', routine=True))
    stops = _rows_of_pages(stream, keys, notes) if keys else outermost_objects(stream)
    return cells_of_rows(numbered_objects(stream, stops), path), notes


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
        self._flatten(row, "", cells, depth=1)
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

    def _flatten(
        self, row: Mapping[str, Any], prefix: str, cells: dict[str, Any], depth: int
    ) -> None:
        if depth > MAX_DEPTH:
            problem = f"is nested too deeply, over {MAX_DEPTH} levels. Flatten the objects."
            raise InputError(problem, place=f"{self._path}:{cells[ROW]}")
        for key, value in row.items():
            if isinstance(value, str):
                cells[self._column(prefix + key)] = value
            elif isinstance(value, dict):
                self._flatten(value, f"{prefix}{key}.", cells, depth + 1)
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


def outermost_objects(stream: JsonStream) -> Iterator[None]:
    """Stops at each line of JSON Lines, or at each item of a list."""
    for _ in stream.documents():
        if stream.peek() == "[":
            yield from stream.items()
        else:
            yield


def _rows_of_pages(stream: JsonStream, keys: Sequence[str], notes: list[Note]) -> Iterator[None]:
    has_next_page = False
    for _ in outermost_objects(stream):
        place, has_rows, has_next_page = stream.place, False, False
        for key in stream.keys():  # noqa: SIM118
            if key == keys[0]:
                has_rows = True
                yield from stream.items_under(keys[1:])
            elif fold_header(key) in _KEYS_OF_NEXT_PAGE:
                has_next_page = bool(stream.value()) or has_next_page
            else:
                stream.skip()
        if not has_rows:
            problem = f'this page has no "{keys[0]}", unlike the first. Fetch it again.'
            raise InputError(problem, place=place)
    if has_next_page:
        notes.append(Note("the file points to a further page of rows, which it does not hold"))


def numbered_objects(
    stream: JsonStream, stops: Iterable[None]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The object at each stop, with its line. Objects that share a line are numbered on from it."""
    number = 0
    for _ in stops:
        is_object = stream.peek() == "{"
        line = stream.line
        number = max(line, number + 1)
        value = stream.value()
        if not is_object:
            problem = 'each row must be an object, such as {"id": "a"}.'
            raise InputError(problem, place=f"{stream.source}:{line}")
        yield number, value
