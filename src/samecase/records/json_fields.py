"""The fields of a case that is a JSON record: their paths, their values and their differences."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from samecase.errors import suggest

Steps = tuple[str | int, ...]
"""The keys and list positions that lead to one field of one record."""

WHOLE_RECORD = ""
_POSITION = re.compile(r"\[(\*|-?\d{1,9})?\]\.?|(\d{1,9})(?:\.|$)")
_RECORDS_SEARCHED = 200


def as_text(record: Any) -> str:
    """A record as the text of its case. This layout is part of every request's key."""
    return json.dumps(record, ensure_ascii=False, indent=2)


def on_one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def spelt(steps: Steps) -> str:
    """As a study writes it: `jobs[0].title`."""
    parts = [f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps]
    return "".join(parts).removeprefix(".")


def leaves(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """In the order of the text, each value that holds no other. An empty list or object is one."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, (*steps, key))
    elif isinstance(value, list) and value:
        for position, inner in enumerate(value):
            yield from leaves(inner, (*steps, position))
    else:
        yield steps, value


def locate(value: Any, path: str) -> list[Steps]:
    """The fields that a path names. It is matched against the keys, so a key may hold a dot."""
    if path == WHOLE_RECORD:
        return [()]
    for steps_here, rest in _first_steps(value, path):
        found = []
        for step in steps_here:
            found += [(step, *further) for further in locate(value[step], rest)]
        if found:
            return found
    return []


def _first_steps(value: Any, path: str) -> Iterator[tuple[Steps, str]]:
    """Each way to read the start of a path: the keys or positions meant, and what is left of it."""
    if isinstance(value, dict):
        if path in value:
            yield (path,), WHOLE_RECORD
        for end in re.finditer(r"\.(?=.)|(?=\[)", path):
            if path[: end.start()] in value:
                yield (path[: end.start()],), path[end.end() :]
    elif isinstance(value, list):
        position = _POSITION.match(path)
        if position is None:
            return
        written, rest = position[1] or position[2] or "*", path[position.end() :]
        if written == "*":
            yield tuple(range(len(value))), rest
        elif -len(value) <= int(written) < len(value):
            yield (int(written) % len(value),), rest


def value_at(record: Any, steps: Steps) -> Any:
    for step in steps:
        record = record[step]
    return record


def put(record: Any, steps: Steps, value: Any) -> None:
    value_at(record, steps[:-1])[steps[-1]] = value


def read_path(record: Any, path: str) -> Any:
    """None if the record lacks the field, and a list for a path with `[*]`."""
    values = [value_at(record, steps) for steps in locate(record, path)]
    if "[*]" in path or "[]" in path:
        return values
    return values[0] if values else None


def path_problem(path: str, records: Iterable[Any]) -> str | None:
    """What to tell the user if no record has the path."""
    known: dict[str, str] = {}
    for number, record in enumerate(records):
        if locate(record, path):
            return None
        if number < _RECORDS_SEARCHED:
            known |= _last_key_by_path(record)
    # A right key in the wrong place is not close by spelling.
    last_key = path.rpartition(".")[2].casefold()
    elsewhere = [each for each, key in known.items() if key.casefold() == last_key]
    fix = f'Did you mean "{elsewhere[0]}"?' if elsewhere else suggest(path, known)
    return f'no record has the field "{path}". {fix}'


def _last_key_by_path(record: Any) -> dict[str, str]:
    paths = {}
    for steps, _ in leaves(record):
        if not any(isinstance(step, int) and step > 0 for step in steps):
            for length in range(1, len(steps) + 1):
                paths[spelt(steps[:length])] = str(steps[length - 1])
    return paths


def path_in_slot(slot: str) -> str | None:
    """`address.zip` for the slot `record.address.zip`, and None for one of another variable."""
    variable, _, path = slot.partition(".")
    return path if variable == "record" else None


def fix_for_variable(name: str, known: Collection[str]) -> str:
    """For a template's variable that has no value."""
    if name in ("record", "records") and "record" not in known and "records" not in known:
        return "Add as: records under cases."
    return suggest(name, known)


def by_field(text: str) -> str:
    """A record's text as one line for each field, after its whole path."""
    lines = [f"{spelt(steps)}: {on_one_line(value)}" for steps, value in leaves(json.loads(text))]
    return "\n".join(lines)


class FieldChange(NamedTuple):
    """Each value is JSON, or empty on the side that lacks the field."""

    path: str
    old: str
    new: str


def field_changes(old: str, new: str) -> list[FieldChange]:
    """Between two records' texts. Items that only moved along their list are no change."""
    before, after = list(leaves(json.loads(old))), list(leaves(json.loads(new)))
    if [steps for steps, _ in before] == [steps for steps, _ in after]:
        return _changes_in(before, after)
    matcher = SequenceMatcher(None, _unnumbered(before), _unnumbered(after), autojunk=False)
    changes = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            changes += _changes_in(before[old_start:old_end], after[new_start:new_end])
    return changes


def _unnumbered(fields: list[tuple[Steps, Any]]) -> list[tuple[str, ...]]:
    lines = []
    for steps, value in fields:
        keys = [step for step in steps if isinstance(step, str)]
        lines.append((*keys, on_one_line(value)))
    return lines


def _changes_in(
    before: list[tuple[Steps, Any]], after: list[tuple[Steps, Any]]
) -> list[FieldChange]:
    old = {steps: on_one_line(value) for steps, value in before}
    new = {steps: on_one_line(value) for steps, value in after}
    changes = []
    for steps in old | new:
        if old.get(steps) != new.get(steps):
            changes.append(FieldChange(spelt(steps), old.get(steps, ""), new.get(steps, "")))
    return changes
