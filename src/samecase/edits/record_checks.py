"""Checks that an edit has left a record's keys and types, and the fields that it did not mean."""

import json
from collections.abc import Iterator
from typing import Any

from samecase.edits.draft import Draft
from samecase.messages import Message, Quoted
from samecase.records.json_fields import Steps, leaves, spelt


def record_faults(edited: Draft) -> Iterator[Message]:
    """For an edited text that is known to be JSON."""
    record = json.loads(edited.render())
    if not isinstance(record, dict):
        yield Message("the edited case would no longer be a record")
        return
    if not edited.promise.keeps_shape:
        return
    set_fields = edited.promise.fields_set
    before = _outside(json.loads(edited.marks.text), set_fields)
    after = _outside(record, set_fields)
    for steps in before | after:
        field = Quoted(spelt(steps))
        if steps not in before or steps not in after:
            yield Message('the field "', field, '" would be added or lost')
        elif type(before[steps]) is not type(after[steps]):
            yield Message('the field "', field, '" would change its type')
    if set_fields and not edited.replacements:
        # Slots are left unfilled here, as they are in the original.
        unfilled = _outside(json.loads(edited.text), set_fields)
        for steps, value in before.items():
            if unfilled.get(steps) != value:
                yield Message('the field "', Quoted(spelt(steps)), '" would change as well')


def _outside(record: Any, fields: tuple[Steps, ...]) -> dict[Steps, Any]:
    """The record's values, but for those at or under the given fields."""
    left_out, values = set(fields), {}
    for steps, value in leaves(record):
        if not any(steps[:length] in left_out for length in range(1, len(steps) + 1)):
            values[steps] = value
    return values
