"""Estimates from cases that were shown together, in lists."""

import math
from dataclasses import dataclass

import numpy as np

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.decisions import Outcome
from samecase.stats.additive import additive_effects
from samecase.stats.arrays import Codes, Floats, Mask, distinct, one_of_each, recode
from samecase.stats.crossed import Draws, Gap, crossed_gap

TIE_RATE = "tie_rate"
"""The measure that the ties check reads for lists."""

# With fewer rows for each case than this, a case's own effect cannot be told from noise.
_FEWEST_ROWS_FOR_A_CASE = 3


def distinct_within(groups: Codes, values: Codes) -> Codes:
    """For each group, numbered from 0, how many different values its rows have."""
    return np.bincount(groups[one_of_each(recode(groups, values))])


def list_gap(rows: Rows, in_level: Mask, sampled: bool, step: float) -> Gap | None:
    """A gap within lists, whose rows depend on each other while names and cases recur.

    Lists are the clusters, except that lists of one case under several names cluster by case.
    """
    lists, cases = recode(rows.codes("trial")), recode(rows.codes("origin"))
    several_cases = distinct(cases) > 1
    by_case = (distinct_within(lists, cases) == 1)[lists] & several_cases
    clusters = recode(by_case, np.where(by_case, cases, rows.codes("lineup")))
    draws = []
    if sampled:
        draws.append(Draws(rows.codes("level"), in_level.astype(np.int64)))
    if several_cases and not by_case.any():
        draws.append(Draws(cases, np.zeros_like(cases)))
    return crossed_gap(rows.values, in_level, lists, clusters, draws, step=step)


@dataclass(frozen=True)
class AdjustedRows:
    """A scope's answered rows, with the other things that move a rank taken out."""

    for_groups: Rows
    """Less the effects of case and position."""
    for_position: Rows
    """Less the effects of case and group."""
    inflation: float
    """Widens errors for the degrees of freedom that fitting those effects used up."""


def adjusted_rows(scope: Scope) -> AdjustedRows:
    """Fits answer = list + case + position + group by least squares."""
    rows = scope.rows
    lists, positions = rows.codes("trial"), rows.codes("position")
    groups = rows.codes("edit", *dict.fromkeys(factor.column for factor in scope.design.factors))
    cases = rows.codes("case", *scope.design.contexts)
    if len(rows) < _FEWEST_ROWS_FOR_A_CASE * distinct(cases):
        cases = np.zeros_like(cases)
    _, of_case, of_position, of_group = additive_effects(
        rows.values, [lists, cases, positions, groups]
    )

    df_within_lists = len(rows) - distinct(lists)
    df_fitted = (distinct(cases) - 1) + (distinct(positions) - 1)
    inflation = 1.0
    if df_within_lists:
        inflation = math.sqrt(df_within_lists / max(1, df_within_lists - df_fitted))
    return AdjustedRows(
        for_groups=rows.with_values(rows.values - of_case - of_position),
        for_position=rows.with_values(rows.values - of_case - of_group),
        inflation=inflation,
    )


def share_of_top_places(rows: Rows, outcome: Outcome, places: int) -> Floats:
    """For each answered row, 1 if it is among its list's best. Ties share what places are left."""
    lists = recode(rows.codes("trial"))
    _, worst_last = np.unique(-outcome.direction * rows.values, return_inverse=True)
    # Numbered in the order of the lists, and within each from the best answer to the worst.
    ties = recode(lists, worst_last)
    tie_sizes, list_sizes = np.bincount(ties), np.bincount(lists)
    ahead = (np.cumsum(tie_sizes) - tie_sizes)[ties] - (np.cumsum(list_sizes) - list_sizes)[lists]
    shares = np.clip((places - ahead) / tie_sizes[ties], 0, 1)
    if outcome.kind == "rank":
        # If whoever was ranked first is missing, nobody moves up.
        shares *= (rows.values <= places) | (tie_sizes[ties] == list_sizes[lists])
    return np.asarray(shares, dtype=np.float64)
