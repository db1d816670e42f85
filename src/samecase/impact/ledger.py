"""The account of what became of every row of an export."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class RowCount:
    what: str
    rows: int


@dataclass(frozen=True)
class Ledger:
    totals: list[RowCount]
    """The rows analysed, and those left out for each reason. They add up to the rows read."""
    remarks: list[RowCount]
    """Further counts, which may overlap. Each `what` completes the sentence "N rows ..."."""
    left_out: pl.DataFrame
    """The columns `row` and `reason`."""
