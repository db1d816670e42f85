"""Cells: all the runs of one case under one level and one set of circumstances."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.decisions import BASELINE
from samecase.stats.arrays import Codes, Floats, means, one_of_each, recode, sums

DECISION = "\0decision"
"""Prefix of the columns that hold each outcome's decision, if it has one."""


class Cells:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.block_columns = ("case", *scope.design.circumstances, "wave")
        runs = scope.rows
        codes = recode(runs.codes(*self.block_columns, "edit", "level"))
        order = np.lexsort((runs.codes("repeat"), codes))
        self.runs, self._codes = runs.where(order), codes[order]
        self.sizes: Codes = np.bincount(self._codes)
        self.starts: Codes = np.cumsum(self.sizes) - self.sizes
        self.means = means(self._codes, self.runs.values)
        self.rows: Rows = self.runs.where(self.starts).with_values(self.means)
        """One row for each cell, with its mean as the value."""

    @cached_property
    def variances(self) -> Floats:
        """Between runs; NaN for a cell with one."""
        squares = sums(self._codes, (self.runs.values - self.means[self._codes]) ** 2)
        squares[squares < 1e-20 * self.means**2] = 0
        return np.where(self.sizes > 1, squares / np.maximum(self.sizes - 1, 1), np.nan)

    @cached_property
    def tallies(self) -> Floats | None:
        """How often each decision was given in each cell, if the outcome is one."""
        if self.scope.outcome.decision() is None:
            return None
        tallies = np.zeros((len(self.sizes), int(self._decisions.max()) + 1))
        np.add.at(tallies, (self._codes, self._decisions), 1)
        return tallies

    @cached_property
    def _decisions(self) -> Codes:
        return recode(self.runs.codes(DECISION + self.scope.outcome.name))

    @cached_property
    def usual(self) -> Codes:
        """Each cell's most frequent decision. A tie goes to the one given first."""
        assert self.tallies is not None
        is_top = self.tallies[self._codes, self._decisions] == self.tallies.max(axis=1)[self._codes]
        top = np.flatnonzero(is_top)
        return self._decisions[top[np.unique(self._codes[top], return_index=True)[1]]]

    def partner(self, candidates: np.ndarray, *columns: str) -> Codes:
        """For each cell, the one among `candidates` that agrees in these columns, or else -1."""
        keys = recode(self.rows.codes(*columns))
        found = np.full(len(one_of_each(keys)), -1)
        found[keys[candidates]] = np.flatnonzero(candidates)
        return found[keys]

    def against_baseline(self) -> "Pairs":
        baseline = self.partner(self.rows.has("edit", BASELINE), *self.block_columns)
        edited = np.flatnonzero(self.rows.has("changed", True) & (baseline >= 0))
        return Pairs(self, edited, baseline[edited])


@dataclass(frozen=True)
class Pairs:
    """Cells, each with the cell that it is compared with."""

    cells: Cells
    first: Codes
    second: Codes

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def rows(self) -> Rows:
        """One row for each pair, with the first cell's labels and the difference as its value."""
        differences = self.cells.means[self.first] - self.cells.means[self.second]
        differences[np.abs(differences) < 1e-12 * np.abs(self.cells.means[self.first])] = 0
        return self.cells.rows.where(self.first).with_values(differences)

    @cached_property
    def noise(self) -> Floats:
        """The variance that repeats give each difference. A lone run borrows its partner's."""
        one, two = self.cells.variances[self.first], self.cells.variances[self.second]
        one, two = np.where(np.isnan(one), two, one), np.where(np.isnan(two), one, two)
        return np.asarray(one / self.cells.sizes[self.first] + two / self.cells.sizes[self.second])

    @property
    def usual_differs(self) -> Floats:
        return np.where(self.cells.usual[self.first] != self.cells.usual[self.second], 1.0, 0.0)


def with_decisions(table: pl.DataFrame, decisions: dict[str, pl.Expr | None]) -> pl.DataFrame:
    named = {DECISION + name: each for name, each in decisions.items() if each is not None}
    return table.with_columns(**named)


def repeats_are_known(scope: Scope) -> bool:
    """In a log without names or a baseline, the rows of a cell may be different people."""
    sampled = any(factor.sampled for factor in scope.design.factors)
    has_baseline = bool(scope.asked.has("edit", BASELINE).any())
    known = sampled or has_baseline or scope.design.follow_up
    return scope.design.paired and not scope.listed and known
