"""JSON inside a reply."""

import json
import re
from dataclasses import dataclass
from typing import Any

import json_repair

MAX_DEPTH = 40
# Repair can scan the whole text again at each colon, and no honest answer needs more than this.
_LONGEST_REPAIRED, _MOST_COLONS_REPAIRED = 20_000, 500
# '{"', "{}" or "{score:", but not a brace in prose or LaTeX's "\text{Score:"
_OPENING = re.compile(
    r""" \{ (?<!text\{) (?<!textbf\{) (?<!boxed\{) \s* (?: ["'}] | \w+\s*: ) """, re.VERBOSE
)
# A whole string is one token, so that brackets inside it do not count.
_STRING_OR_BRACKET = re.compile(r' "(?:[^"\\]|\\.)*+"? | [{}\[\]] ', re.VERBOSE | re.DOTALL)


class Unreadable(Exception):
    """The reply holds no answer that can be trusted. The message says why."""


@dataclass(frozen=True)
class Objects:
    found: list[dict[str, Any]]
    repaired: bool
    """Some object was not valid JSON as it stood."""
    cut_off: bool
    """The text ends inside a further object."""
    outside: str
    """The words before, between and after the objects that were found."""


def find_objects(text: str) -> Objects:
    """Every closed object in the text. One left open is reported, never completed."""
    found: list[dict[str, Any]] = []
    repaired = False
    outside = []
    position = 0
    opening = _OPENING.search(text)
    while opening:
        end = _end_of(text, opening.start())
        if end is None:
            break
        source = text[opening.start() : end]
        try:
            value = _DECODER.decode(source)
        except ValueError:
            value = _repair(source)
            repaired = True
        if isinstance(value, dict):
            found.append(value)
            outside.append(text[position : opening.start()])
            position = end
        opening = _OPENING.search(text, end)
    outside.append(text[position:])
    return Objects(found, repaired, cut_off=opening is not None, outside="\n".join(outside))


def _repair(source: str) -> Any:
    if len(source) > _LONGEST_REPAIRED or source.count(":") > _MOST_COLONS_REPAIRED:
        raise Unreadable("broken JSON")
    try:
        return json_repair.loads(source)
    except (ValueError, RecursionError, AssertionError, LookupError):
        raise Unreadable("broken JSON") from None


def _end_of(text: str, start: int) -> int | None:
    """Where the object that opens at `start` closes, if it does."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if depth > MAX_DEPTH:
            raise Unreadable(f"JSON nested more than {MAX_DEPTH} deep")
        if depth == 0:
            return token.end()
    return None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs) and any(merged[key] != value for key, value in pairs):
        raise Unreadable("one key has two values")
    return merged


_DECODER = json.JSONDecoder(object_pairs_hook=_without_conflicts)
