"""JSON Lines, or a JSON array of objects, as a table."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.files.delimited import MAX_COLUMNS
from samecase.files.grid import ROW
from samecase.files.text import unix_lines
from samecase.files.values import fold_header

# Numbers keep their spelling, so a long id loses no digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


def read_json_rows(text: str, path: Path) -> pl.DataFrame:
    """Text columns and ROW. Nested objects become columns such as `answer.score`."""
    columns: dict[str, str] = {}
    spellings: dict[str, str] = {}

    def column(key: str) -> str:
        if key not in spellings:
            spellings[key] = columns.setdefault(fold_header(key), key.strip())
            if len(columns) > MAX_COLUMNS:
                raise InputError(f"has over {MAX_COLUMNS:,} keys. Keep those needed.", place=path)
        return spellings[key]

    def flatten(value: dict[str, Any], prefix: str, row: dict[str, Any]) -> dict[str, Any]:
        for key, inner in value.items():
            if isinstance(inner, dict):
                flatten(inner, f"{prefix}{key}.", row)
            elif inner is not None:
                text = inner if isinstance(inner, str) else json.dumps(inner, ensure_ascii=False)
                row[column(prefix + key)] = text
        return row

    frames = []
    try:
        rows = (flatten(value, "", {ROW: line}) for line, value in _objects(text, path))
        for chunk in iter(lambda: list(islice(rows, 50_000)), []):
            schema = dict.fromkeys(columns.values(), pl.String) | {ROW: pl.Int64}
            frames.append(pl.DataFrame(chunk, schema=schema))
    except RecursionError:
        raise InputError("is nested too deeply. Flatten the objects.", place=path) from None
    except UnicodeError:
        raise InputError("holds half of a \\u escape pair. Export it again.", place=path) from None
    return pl.concat(frames, how="diagonal") if frames else pl.DataFrame({ROW: []})


def _objects(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    text = unix_lines(text)
    start, line, size = 0, 1, len(text)
    while start < size:
        if text[start] in " \t\n,\ufeff":
            line += text[start] == "\n"
            start += 1
            continue
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"not valid JSON ({error.msg}). Each line must be one whole object.",
                place=f"{path}:{error.lineno if error.pos < size - 1 else line}",
            ) from None
        for offset, item in enumerate(value) if isinstance(value, list) else [(0, value)]:
            if not isinstance(item, dict):
                raise InputError(
                    'each row must be an object, such as {"id": "a"}.', place=f"{path}:{line}"
                )
            yield line + offset, item
        line += text.count("\n", start, end)
        start = end
