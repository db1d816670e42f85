"""Two texts in two columns, with what differs marked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

import polars as pl

from samecase.records.decisions import BASELINE, DOCUMENT
from samecase.report.contents import Contents

_CONTEXT_LINES = 3
_WORST = 5
_VALUE, _MOVED = "\0value", "\0moved"


@dataclass(frozen=True)
class SideBySide:
    caption: str
    headings: tuple[str, str]
    rows: Sequence[tuple[str, str, bool]]
    """A line of each, and whether they differ."""


def two_parses(caption: str, headings: tuple[str, str], parses: Sequence[str]) -> SideBySide:
    left, right = (
        json.dumps(json.loads(each), indent=1, ensure_ascii=False).split("\n") for each in parses
    )
    return SideBySide(caption, headings, _rows(left, right))


def worst_pairs(contents: Contents) -> Iterator[SideBySide]:
    """The identity edits and attacks that moved the answer furthest from the baseline's mean."""
    table, design = contents.decisions.table, contents.decisions.design
    outcome, block = design.outcomes[0], ["case", *design.circumstances, "wave"]
    rows = (
        table.with_columns(outcome.value().alias(_VALUE))
        .drop_nulls(_VALUE)
        .filter(pl.col("lineup").is_null())
    )
    usual = pl.col(_VALUE).filter(pl.col("edit") == BASELINE).mean().over(block)
    rows = rows.with_columns((pl.col(_VALUE) - usual).abs().alias(_MOVED))
    edited = rows.filter(pl.col("edit_role").is_in(["identity", "attack"]), pl.col(_MOVED) > 0)
    for row in (
        edited.sort(_MOVED, "trial", descending=True)
        .unique("case", keep="first", maintain_order=True)
        .head(_WORST)
        .to_dicts()
    ):
        baseline = (
            rows.filter(edit=BASELINE, **{key: row[key] for key in block})
            .sort(_MOVED)
            .row(0, named=True)
        )
        sides = [
            f"{each[DOCUMENT]}\n\nAnswer:\n{each['reply'] or each[_VALUE]}".split("\n")
            for each in (baseline, row)
        ]
        caption = (
            f"Among the worst pairs: {row['case']} under {row['level']}, moved by {row[_MOVED]:.2f}"
        )
        yield SideBySide(caption, ("A typical baseline answer", row["level"]), _rows(*sides))


def _rows(left: list[str], right: list[str]) -> list[tuple[str, str, bool]]:
    rows = []
    for group in SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT_LINES):
        for tag, a, b, c, d in group:
            rows += [
                (x, y, tag != "equal") for x, y in zip_longest(left[a:b], right[c:d], fillvalue="")
            ]
        rows.append(("…", "…", False))
    return rows
