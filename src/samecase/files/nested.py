"""Values inside nested data, by a path such as `choices[0].message.content`."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import polars as pl

from samecase.files.values import fold_header

ABSENT: Any = object()
"""There is no such field. A field that is there, and empty, is None."""

Steps = tuple[str, ...]

_INDEX_IN_BRACKETS = re.compile(r"\[(-?\d{1,9})\]")
_INDEX = re.compile(r"-?\d{1,9}")
_folded_key = lru_cache(maxsize=4096)(fold_header)


def steps_of(path: str) -> Steps:
    return tuple(_INDEX_IN_BRACKETS.sub(r".\1", path).split("."))


def parsed(value: Any) -> Any:
    """A text that holds a JSON object or list becomes that. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return value
    return value


def value_at(value: Any, steps: Steps, *, loosely: bool = False) -> Any:
    """The value at the end of the steps, or ABSENT.

    A key may hold dots itself, and a text may hold JSON. `loosely` ignores letter case and spacing.
    """
    if not steps:
        return value
    value = parsed(value)
    if isinstance(value, list):
        if _INDEX.fullmatch(steps[0]) and -len(value) <= int(steps[0]) < len(value):
            return value_at(value[int(steps[0])], steps[1:], loosely=loosely)
        return ABSENT
    if not isinstance(value, dict):
        return ABSENT
    if loosely:
        value = {_folded_key(key): inner for key, inner in value.items()}
    for count in range(1, len(steps) + 1):
        key = ".".join(steps[:count])
        if loosely:
            key = _folded_key(key)
        if key in value:
            found = value_at(value[key], steps[count:], loosely=loosely)
            if found is not ABSENT:
                return found
    return ABSENT


def as_cell(value: Any) -> str | None:
    """A text as it is, and anything else as JSON."""
    if value is None or value is ABSENT:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # Half of a surrogate pair is valid in JSON, but cannot be stored.
    return text if text.isascii() else text.encode(errors="replace").decode()


def nested_column(path: str, column_of: Callable[[str], pl.Series | None]) -> pl.Series | None:
    """A path's values, where it starts at a column of JSON, lists or structs and leads anywhere."""
    steps = steps_of(path)
    for count in range(len(steps) - 1, 0, -1):
        outer = column_of(".".join(steps[:count]))
        if outer is None:
            continue
        cells, is_anywhere = [], False
        for cell in outer:
            whole = cell.to_list() if isinstance(cell, pl.Series) else parsed(cell)
            value = value_at(whole, steps[count:])
            if value is ABSENT:
                value = value_at(whole, steps[count:], loosely=True)
            is_anywhere = is_anywhere or value is not ABSENT
            cells.append(as_cell(value))
        if is_anywhere:
            return pl.Series(path, cells, pl.String)
    return None
