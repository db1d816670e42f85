"""The parses of one document under one setting."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from samecase.extraction.profile import ParseColumns, is_hollow
from samecase.extraction.trees import Comparer, Comparison, Entry
from samecase.records.decisions import Decisions, label

Row = dict[str, Any]


@dataclass(frozen=True)
class Parse:
    row: Row
    data: Any
    entry: Entry


@dataclass(frozen=True)
class Cell:
    first: Row
    """Says which case, edit and setting this is."""
    stratum: dict[str, str]
    block: tuple[Any, ...]
    """Equal for a baseline and the edits that are compared with it."""
    parses: list[Parse]
    hollow: list[bool]
    """For every parse made, whether or not it is among `parses`."""
    comparer: Comparer

    @cached_property
    def repeats(self) -> Comparison:
        return self.comparer.compare(itertools.combinations((p.entry for p in self.parses), 2))


def parse_cells(decisions: Decisions, columns: ParseColumns) -> Iterator[Cell]:
    design, profile = decisions.design, columns.profile
    block = ["case", *design.circumstances, "wave"]
    table = (
        decisions.table.drop("reply")
        .filter(pl.col(columns.parse).is_not_null())
        .sort("repeat", "trial")
    )
    comparer = Comparer(profile)
    for _, part in sorted(table.group_by(*block, "edit", "level"), key=lambda group: str(group[0])):
        rows = part.to_dicts()
        data = [json.loads(row[columns.parse]) for row in rows]
        hollow = [is_hollow(each, profile.keys) for each in data]
        parses = [
            Parse(row, each, comparer.entry(each))
            for row, each, is_empty in zip(rows, data, hollow, strict=True)
            if not is_empty or profile.conventions.hollow == "included"
        ]
        stratum = {label(column): str(rows[0][column]) for column in design.strata}
        yield Cell(rows[0], stratum, tuple(rows[0][key] for key in block), parses, hollow, comparer)
