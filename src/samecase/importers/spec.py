"""The options of `analyze` that say how to read a log."""

from typing import Any, Literal

from pydantic import Field

from samecase.errors import InputError
from samecase.records.decisions import IMPORTED
from samecase.spec import Assignments, TableOptions, Words


class LogOptions(TableOptions):
    """Which rows and columns a log has."""

    importer: str | None = None
    join: Any = None
    where: Assignments = Field(default_factory=dict)


class LogSpec(LogOptions):
    """Which column of a log means what. docs/logs.md describes each."""

    outcome: str
    answer: str | None = None
    choice: Words = ()
    between: Words = Field(min_length=1)
    reference: Words
    case: Words = ()
    stimulus: str | None = None
    time: str | None = None
    truth: str | None = None
    truth_favourable: str | None = None
    favourable: str | None = None
    better: Literal["higher", "lower"] = "higher"
    by: Words = ()
    scale: tuple[float, float] | None = None
    threshold: float | None = None
    baseline: Assignments = Field(default_factory=dict)
    placebo: Assignments = Field(default_factory=dict)
    edit: str | None = None
    versus: Assignments = Field(default_factory=dict)
    text: Words = ()
    mention: Assignments = Field(default_factory=dict)
    lineup: str | None = None
    position: str | None = None
    ranks: bool = False
    keep: Words = ()
    parses: Any = None
    document: str | None = None

    @property
    def held_fixed(self) -> list[str]:
        """The log's columns within whose values the groups are compared."""
        return list(dict.fromkeys([*self.by, *self.versus]))

    @property
    def grouping(self) -> list[str]:
        """The log's columns that are compared or held fixed."""
        return list(dict.fromkeys([*self.between, *self.held_fixed]))

    @property
    def columns(self) -> list[str]:
        """Every column that the options name."""
        names = [self.outcome, *self.grouping, *self.case, *self.baseline, *self.placebo]
        single = (self.stimulus, self.time, self.truth, self.edit, self.lineup, self.position)
        names += [*filter(None, (*single, self.document)), *self.text, *self.keep]
        return list(dict.fromkeys(names))

    def check(self) -> None:
        """Refuses options that contradict each other, before a long read."""
        if len(self.reference) != len(self.between):
            raise InputError("give one reference for each between column, in the same order.")
        if (self.position or self.ranks) and not self.lineup:
            raise InputError("--position and --ranks need --lineup, the column of list numbers.")
        if self.truth_favourable is not None and not self.truth:
            raise InputError("--truth-favourable needs --truth, the column that holds it.")
        if self.choice and self.favourable is None:
            raise InputError("--choice needs --favourable, the choice that is good for the person.")
        if self.better == "lower" and (self.favourable is not None or self.parses):
            raise InputError(
                "--better is for an outcome that is a number. With --favourable or --parses, "
                "leave it out."
            )


def imported(*names: str) -> list[str]:
    """What the decisions table calls these columns of a log."""
    return [IMPORTED + name for name in names]
