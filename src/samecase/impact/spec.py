"""What an adverse-impact audit is told, and the counts that it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from samecase.spec import Assignments, TableOptions, Words

PEOPLE, FAVOURED, CLASS = "\0people", "\0favoured", "\0class"
UNKNOWN = "unknown"
CATEGORIES = {
    "sex": ("Female", "Male"),
    "race": (
        "Hispanic or Latino",
        "White",
        "Black or African American",
        "Native Hawaiian or Pacific Islander",
        "Asian",
        "Native American or Alaska Native",
        "Two or More Races",
    ),
}


class ImpactSpec(TableOptions):
    """docs/impact.md describes each."""

    group: Words = Field(min_length=1, max_length=4)
    outcome: str | None = None
    favourable: Words = ()
    classes: bool = False
    score: str | None = None
    threshold: float | None = None
    count: str | None = None
    selected: str | None = None
    by: Words = ()
    id: str | None = None
    duplicates: Literal["best", "first", "last", "keep"] = "best"
    exclude: Assignments = Field(default_factory=dict)
    join: Any = None
    join_sheet: str | None = None
    mapping: Any = None
    hispanic: str | None = None
    small_base: Literal["known", "all"] = "known"
    test_data: str | None = None
    source: str | None = None
    audit_date: date | None = None
    in_use_since: date | None = None

    @property
    def joins(self) -> bool:
        return self.join is not None or self.join_sheet is not None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        rules = {
            "give one of --outcome, --score and --selected": sum(
                map(bool, (self.outcome, self.score, self.selected))
            )
            == 1,
            "--selected needs --count": self.count or not self.selected,
            "--join needs --id, the column that both tables have": self.id or not self.joins,
            "--id is for rows of people, not for counts": not (self.id and self.count),
            "--threshold needs --score": self.score or self.threshold is None,
            "--favourable and --classes need --outcome": self.outcome
            or not (self.favourable or self.classes),
            "name each column once": len({*self.group, *self.by}) == len(self.group) + len(self.by),
        }
        for rule in (rule for rule, kept in rules.items() if not kept):
            raise ValueError(rule)
        return self


@dataclass(frozen=True)
class Entry:
    """A line of the ledger. Those that are `counted` add up to the rows read."""

    what: str
    rows: int
    counted: bool = True


@dataclass(frozen=True)
class Tally:
    counts: pl.DataFrame
    """The `group` and `by` columns, with null for unknown, and CLASS, PEOPLE and FAVOURED."""
    rate: str
    """What the rates are called."""
    ledger: Sequence[Entry]
    left_out: pl.DataFrame
    """The columns `row` and `reason`."""
    kinds: Mapping[str, str]
    """For mapped columns: sex or race."""
    warnings: Mapping[str, str]
    """By the id of their check."""
    is_test_data: bool
    notes: Sequence[str]
    """What the reader skipped."""
