"""A log's outcome column, once it has been read."""

from dataclasses import dataclass

import polars as pl

from samecase.records.decisions import Outcome

BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "—", "?")
STATUS_OF_NON_ANSWER = {
    **dict.fromkeys(BLANKS, "unparsed"),
    "refused": "refused",
    "error": "failed",
    "failed": "failed",
    "timeout": "failed",
}


@dataclass(frozen=True)
class Answers:
    """Each series has one entry for each row."""

    outcome: Outcome
    values: pl.Series
    """Numbers, labels or JSON, with null where there is no answer."""
    status: pl.Series
    detail: pl.Series | None = None
    """Why there is no answer, where more is known than the cell says."""
    replies: pl.Series | None = None
    """The raw replies, if the values were read from those."""
