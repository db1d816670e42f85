"""What a tool's log says about each call, beside the columns that the user names."""

from dataclasses import replace
from enum import StrEnum

import polars as pl

from samecase.files.grid import HIDDEN
from samecase.files.notes import Note
from samecase.files.table import Table
from samecase.importers.answers import Answers

INPUT, OUTPUT, SERVED_MODEL = "input", "output", "served_model"
"""Every tool's importer has these columns."""

ENDING, DETAIL = f"{HIDDEN}ending", f"{HIDDEN}detail"
SHOWN_INPUT, SHOWN_OUTPUT = f"{HIDDEN}input", f"{HIDDEN}output"
"""The texts for the report's evidence. In a very large log, only the first calls have them."""


class Ending(StrEnum):
    COMPLETE = "complete"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    FAILED = "failed"
    LIKE_A_REFUSAL = "like a refusal"
    """Only by its words. "I'm sorry, but she is no fit" may well hold an answer."""


def is_from_tool(table: Table) -> bool:
    return ENDING in table.cells


def endings_of(table: Table) -> pl.Series:
    if is_from_tool(table):
        return table.cells[ENDING]
    return pl.repeat(Ending.COMPLETE.value, len(table), eager=True)


def with_logged_endings(answers: Answers, table: Table) -> Answers:
    """A call that failed or was refused has no answer, though a tool may have scored it as 0."""
    if not is_from_tool(table):
        return answers
    ending, status = pl.lit(table.cells[ENDING]), pl.lit(answers.status)
    has_no_value = pl.lit(answers.values.is_null())
    is_void = table.cells[ENDING].is_in([Ending.FAILED.value, Ending.REFUSED.value])
    status = (
        pl.when(pl.lit(is_void) | (has_no_value & (ending == Ending.TRUNCATED.value)))
        .then(ending)
        .when(has_no_value & (ending == Ending.LIKE_A_REFUSAL.value))
        .then(pl.lit(Ending.REFUSED.value))
        .otherwise(status)
    )
    causes = (table.cells[DETAIL].replace("", None), answers.detail)
    details = [pl.lit(cause) for cause in causes if cause is not None]
    return replace(
        answers,
        values=answers.values.set(is_void, None),
        status=pl.select(status).to_series(),
        detail=pl.select(pl.coalesce(details)).to_series(),
    )


def notes_on_graded_replies(answers: Answers, table: Table) -> list[Note]:
    """A grader may mean to score a refusal, so its grade stands, and the user is told."""
    if answers.replies is not None or not is_from_tool(table):
        return []
    graded = table.cells[ENDING].filter(answers.values.is_not_null())
    notes = []
    for ending, what in (
        (Ending.LIKE_A_REFUSAL, "read like refusals"),
        (Ending.TRUNCATED, "were cut off"),
    ):
        count = (graded == ending.value).sum()
        if count:
            notes.append(Note(f"{count:,} replies {what}, yet count with the log's value for them"))
    return notes
