"""Finds the rows in JSON that wraps them, as an API's page does in {"results": [...]}."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from samecase.errors import InputError, listing, suggest
from samecase.files.grid import ROWS_SEARCHED
from samecase.files.nested import ABSENT, Steps, steps_of, value_at
from samecase.files.values import fold_header

_DEEPEST = 4
_USUAL_KEYS = ("results", "data", "items", "records", "rows", "value", "entries", "nodes")


def keys_to_rows(
    first: Mapping[str, Any], expected: Sequence[str], sheet: str | None, place: object
) -> Steps:
    """The keys that lead from an outermost object to its rows, or none if it is a row itself."""
    lists = dict(_lists_of_objects(first, ()))
    if not lists:
        return ()
    names = {".".join(keys): keys for keys in lists}
    if sheet in names:
        return names[sheet]

    fits = {keys: _names_held(rows, expected) for keys, rows in lists.items()}
    own_fit, best_fit = _names_held([first], expected), max(fits.values())
    if own_fit and own_fit >= best_fit:
        return ()
    if sheet is not None:
        raise InputError(f'has no list "{sheet}". {suggest(sheet, names)}', place=place)
    best = [keys for keys, fit in fits.items() if fit == best_fit]
    if not best_fit and (expected or len(best) > 1):
        best = [keys for keys in best if fold_header(keys[-1]) in _USUAL_KEYS]
    elif not best_fit and _looks_like_a_row(first, best[0]):
        return ()
    if len(best) > 1:
        raise InputError(
            f"the lists {listing(map('.'.join, best))} could each hold the rows. Name one with "
            "the option sheet.",
            place=place,
        )
    return best[0] if best else ()


def _looks_like_a_row(first: Mapping[str, Any], keys: Steps) -> bool:
    """A row may hold a list too, such as its messages. A wrapper holds little else."""
    return len(first) > 1 and fold_header(keys[-1]) not in _USUAL_KEYS


def _lists_of_objects(value: Mapping[str, Any], keys: Steps) -> Iterator[tuple[Steps, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield (*keys, key), inner[:ROWS_SEARCHED]
        elif isinstance(inner, dict) and len(keys) + 1 < _DEEPEST:
            yield from _lists_of_objects(inner, (*keys, key))


def _names_held(rows: Sequence[Any], expected: Sequence[str]) -> int:
    held = 0
    for steps in set(map(steps_of, expected)):
        held += any(value_at(row, steps, loosely=True) is not ABSENT for row in rows)
    return held
