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
    """The form in which it is compared. Equal parses share one object."""


@dataclass(frozen=True, eq=False)
class ParseCell:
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
        """Every two of its parses against each other."""
        entries = [parse.entry for parse in self.parses]
        return self.comparer.compare(itertools.combinations(entries, 2))


def parse_cells(decisions: Decisions, columns: ParseColumns) -> Iterator[ParseCell]:
    design, profile = decisions.design, columns.profile
    block_columns = ["case", *design.circumstances, "wave"]
    table = (
        decisions.table.drop("reply")
        .filter(pl.col(columns.parse).is_not_null())
        .sort("repeat", "trial")
    )
    comparer = Comparer(profile)
    groups = table.partition_by(*block_columns, "edit", "level", as_dict=True)
    for key in sorted(groups, key=str):
        rows = groups[key].to_dicts()
        parses, hollow = [], []
        for row in rows:
            data = json.loads(row[columns.parse])
            hollow.append(is_hollow(data, profile.keys))
            if not hollow[-1] or profile.conventions.hollow == "included":
                parses.append(Parse(row, data, comparer.entry(data)))
        first = rows[0]
        stratum = {label(column): str(first[column]) for column in design.strata}
        block = tuple(first[column] for column in block_columns)
        yield ParseCell(first, stratum, block, parses, hollow, comparer)
