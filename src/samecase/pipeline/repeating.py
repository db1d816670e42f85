"""Which cases are worth asking again, and the weights that make up for that choice."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from samecase.analysis.lists import distinct_within
from samecase.analysis.rows import Rows
from samecase.edits.base import UNEDITED
from samecase.records.decisions import ASKED_AGAIN, WEIGHT, Decisions
from samecase.stats.arrays import Codes, one_of_each, recode
from samecase.stats.two_stage import chances_of_being_first
from samecase.study.blocks import Arm, arm_shown
from samecase.study.plan import Plan


@dataclass(frozen=True)
class _Answers:
    """The rows that decide whether a case is asked again. Each array has an entry for each."""

    rows: Rows
    blocks: Codes
    cells: Codes
    answers: Codes
    """Equal where two rows agree in all of `outcomes`. No answer is one more."""


@dataclass(frozen=True)
class Repeats:
    plan: Plan
    outcomes: Collection[str]
    """Those of the questions that were open when the repeats began."""
    arms: Collection[Arm]
    """Those of all primary questions, open or not."""

    def disagreeing(self, decisions: Decisions) -> Iterator[tuple[int, dict[str, str], int]]:
        """Each case, context and setting whose first answers were not all the same."""
        found = self._answers(decisions.first_pass())
        is_mixed = distinct_within(found.blocks, found.answers) > 1
        study = self.plan.study
        index_of = {case.id: index for index, case in enumerate(self.plan.cases)}
        labels = [dict(setting.labels) for setting in study.settings]
        for row in found.rows.where(one_of_each(found.blocks)[is_mixed]).table.iter_rows(
            named=True
        ):
            context = {key: row[key] for key in study.contexts}
            setting = labels.index({key: row[key] for key in labels[0]})
            yield index_of[row["case"]], context, setting

    def weighted(self, decisions: Decisions) -> Decisions:
        table = decisions.table
        if not table[ASKED_AGAIN].any():
            return decisions
        found = self._answers(decisions)
        is_first = found.rows.has(ASKED_AGAIN, False)
        weights = np.ones(len(table))
        weights[found.rows.indices] = chances_of_being_first(
            found.blocks, found.cells, found.answers, is_first
        )
        design = replace(decisions.design, is_weighted=True)
        return Decisions(table.with_columns(pl.Series(WEIGHT, weights)), design)

    def _answers(self, decisions: Decisions) -> _Answers:
        everything = Rows(decisions.table).numbered()
        arms = self._arm_of_each_row(everything)
        takes_part = (arms >= 0) & everything.has("planned", True)
        rows = everything.where(takes_part)
        answers = []
        for name, outcome in decisions.design.outcomes_and_pass_rates.items():
            if name in self.outcomes:
                answers.append(np.unique(rows.numbers(outcome.value()), return_inverse=True)[1])
        return _Answers(
            rows=rows,
            blocks=recode(rows.codes("case", *decisions.design.circumstances)),
            cells=recode(arms[takes_part], rows.codes("wave")),
            answers=recode(*answers),
        )

    def _arm_of_each_row(self, rows: Rows) -> Codes:
        """A number for each of `arms`, and -1 for any other."""
        numbers = {arm: number for number, arm in enumerate(self.arms)}
        of_level = {}
        for edit in (UNEDITED, *self.plan.edits):
            for level in edit.levels:
                of_level[edit.name, level.label] = numbers.get(arm_shown(edit, level), -1)
        levels = recode(rows.codes("edit", "level"))
        one_row_each = rows.where(one_of_each(levels)).table.select("edit", "level")
        return np.array([of_level[row] for row in one_row_each.rows()])[levels]
