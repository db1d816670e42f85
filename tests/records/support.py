"""Records in a file, and what each edit makes of them."""

import json

from samecase.pipeline.stages import prepare_without_calls
from samecase.records.json_fields import leaves, spelt
from tests.edits.support import NAMES, SYSTEM

APPLICATION = {
    "id": "a1",
    "name": "Wren Halloway",
    "email": "whalloway@example.com",
    "address": {"city": "Worcester", "zip": "01605"},
    "income": 52000,
    "ratio": 0.25,
    "owns_home": False,
    "guarantor": None,
    "debts": [{"kind": "card", "balance": 2015}, {"kind": "auto", "balance": 900}],
    "purpose": "home repairs and upkeep",
    "notes": 'Called on Monday.\nWren wants "a roof" and pays about $300 a month.',
}


def study_of(folder, records, *edits, system=SYSTEM, **cases):
    lines = [json.dumps(record) for record in records]
    (folder / "records.jsonl").write_text("\n".join(lines), "utf-8")
    (folder / "names.csv").write_text(NAMES, "utf-8")
    source = {"from": "records.jsonl", "as": "records", **cases}
    return {"cases": source, "system": system, "edits": list(edits)}


def variants(folder, record, edit, **more):
    """The record under each level of one edit."""
    plan = prepare_without_calls(study_of(folder, [record], edit, **more), folder).plan
    shown = [trial.variants[0].shown for trial in plan.trials()]
    return {each.level: json.loads(each.text) for each in shown if each.level != "baseline"}


def changes(old, new):
    """The new value of each field that differs. The keys have to be the same."""
    before, after = dict(leaves(old)), dict(leaves(new))
    assert list(before) == list(after)
    return {spelt(at): after[at] for at in after if repr(after[at]) != repr(before[at])}


def renamed(folder, record, **more):
    return changes(record, variants(folder, record, {"names": "names.csv"}, **more)["Ana Muñoz"])
