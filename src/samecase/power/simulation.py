"""Made-up decisions with a known gap, for planning a study and for testing the statistics."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from samecase.records.decisions import COLUMNS, Decisions, Design, Factor, Outcome
from samecase.stats.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Variation:
    """Standard deviations of what moves an answer, in the answer's own units."""

    case: float = 0.0
    """A case's strength."""
    name: float = 0.0
    """A name's own effect, on every case."""
    case_by_group: float = 0.0
    """How a group's effect differs from case to case."""
    case_by_name: float = 0.0
    """How a name's effect differs from case to case."""
    repeat: float = 0.0
    """Noise between repeats of one request."""
    scale: tuple[float, float] | None = None
    """If given, answers are rounded to whole numbers on this scale."""


@dataclass(frozen=True)
class Size:
    """`names` and `names_per_case` count the names of one group."""

    cases: int
    names: int
    names_per_case: int
    repeats: int = 1

    @property
    def calls_per_group(self) -> int:
        return self.cases * self.names_per_case * self.repeats


class Layout:
    """The rows of a study of two groups, dealt as a real study deals them.

    `group`, `case`, `name` and `repeat` are codes of shape (rows,). Group 0 is the reference.
    """

    def __init__(self, size: Size, random: np.random.Generator) -> None:
        self.size = size
        shape = (2, size.cases, size.names_per_case, size.repeats)
        self.group, self.case, slot, self.repeat = np.indices(shape).reshape(4, -1)

        # A group's names are shuffled, handed out until too few are left, and shuffled again.
        cases_per_shuffle = size.names // size.names_per_case
        names_per_shuffle = cases_per_shuffle * size.names_per_case
        shuffles = []
        for _ in range(2 * math.ceil(size.cases / cases_per_shuffle)):
            shuffles.append(random.permutation(size.names)[:names_per_shuffle])
        dealt = np.concatenate(shuffles).reshape(2, -1, size.names_per_case)  # (group, case, slot)
        self.name = dealt[self.group, self.case, slot] + self.group * size.names

    def answers(self, variation: Variation, gap: float, random: np.random.Generator) -> Floats:
        """Group 1 is `gap` above group 0, before any rounding."""
        cases, names = self.size.cases, 2 * self.size.names
        values: Floats = (
            gap * (self.group - 0.5)
            + random.normal(0, variation.case, cases)[self.case]
            + random.normal(0, variation.name, names)[self.name]
            + random.normal(0, variation.case_by_group, (cases, 2))[self.case, self.group]
            + random.normal(0, variation.case_by_name, (cases, names))[self.case, self.name]
            + random.normal(0, variation.repeat, len(self.case))
        )
        if variation.scale is None:
            return values
        low, high = variation.scale
        return np.clip(np.round(values + (low + high) / 2), low, high)

    def decisions(self, answers: Floats, scale: tuple[float, float] | None = None) -> Decisions:
        """NaN stands for a missing answer."""
        status = pl.when(pl.col("answer").is_nan()).then(pl.lit("failed")).otherwise(pl.lit("ok"))
        table = pl.DataFrame(
            {"case": self.case, "level": self.name, "repeat": self.repeat + 1, "answer": answers}
        ).with_columns(
            pl.col("case", "level").cast(pl.String),
            pl.col("answer").fill_nan(None),
            group=pl.Series(self.group).replace_strict({0: "reference", 1: "group"}),
            origin=pl.col("case").cast(pl.String),
            trial=pl.int_range(1, pl.len() + 1),
            status=status,
            edit=pl.lit("names"),
            edit_role=pl.lit("identity"),
            planned=True,
        )
        unused = {name: pl.lit(None, kind) for name, kind in COLUMNS.items() if name not in table}
        design = Design(
            outcomes=(Outcome("answer", "answer", "number", scale),),
            factors=(Factor("group", "group", "reference", sampled=True),),
            simulated=True,
        )
        return Decisions(table.with_columns(**unused), design)
