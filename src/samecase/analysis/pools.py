"""The pools that a ranker's cases compete in: one for each job and setting."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from samecase.analysis.rows import Rows
from samecase.records.decisions import (
    BASELINE,
    POOL_AHEAD,
    POOL_TIED,
    Decisions,
    Design,
    Outcome,
)
from samecase.stats.arrays import Codes, Floats, Mask, distinct, recode
from samecase.stats.places import Standings, distance_across_cut, draws_of_pool, standings_in

_MOST_DRAWS = 16
# A gap of 5% of this many distances across the cut costs a fifth of the top places, which is where
# the four-fifths rule draws its line.
_DISTANCES_IN_A_SCALE = 4


@dataclass(frozen=True)
class Pool:
    """The cases as they are, in one context, setting and wave, and the answers set against them."""

    indices: Codes
    """Those answers, as indices into the rows that the pool was made from."""
    scores: Floats
    """Of the shape (members, draws), and turned so that more is better."""
    standings: Standings
    span: float
    """From the lowest of the answers to the highest."""
    stand_ins: int
    """How many members have no unedited answer, and compete with their other ones."""

    @property
    def size(self) -> int:
        return len(self.scores)

    def scale(self, places: int, step: float) -> float:
        """What takes the place of the declared range, when a gap is set against the scale.

        `step` is the least by which two answers can differ.
        """
        across_cut = max(step, distance_across_cut(self.scores, places))
        widths = [self.span, float(np.ptp(self.scores)), _DISTANCES_IN_A_SCALE * across_cut]
        return min(filter(None, widths), default=0.0)


def pools_of(rows: Rows, design: Design, outcome: Outcome) -> Iterator[Pool]:
    """`rows` have the outcome's scores as values, and NaN for no answer."""
    favour = outcome.direction * rows.values
    # What was made to change a case's merit cannot stand for the case as it is.
    can_compete = ~np.isnan(favour) & ~rows.has("edit_role", "merit", "attack")
    is_unedited, cases, waves = rows.has("edit", BASELINE), rows.codes("case"), rows.codes("wave")
    circumstances = rows.codes(*design.circumstances)
    reported = _reported_standings(rows)

    for together in _indices_by(circumstances):
        rivals = together[can_compete[together]]
        answered = together[~np.isnan(favour[together])]
        if not len(rivals):
            continue
        for wave in np.unique(waves[answered]):
            chosen = rivals[_as_they_are(cases[rivals], is_unedited[rivals], waves[rivals], wave)]
            members = recode(cases[chosen])
            member_of_case = np.full(cases.max() + 1, -1)
            member_of_case[cases[chosen]] = members
            draws = min(_MOST_DRAWS, int(np.bincount(members).max()))
            scores = draws_of_pool(favour[chosen], members, draws)

            own = answered[waves[answered] == wave]
            standings = standings_in(scores, favour[own], member_of_case[cases[own]])
            if reported and not np.isnan(reported.ahead[own]).any():
                standings = Standings(reported.ahead[own], reported.tied[own])
            stand_ins = distinct(members[~is_unedited[chosen]])
            yield Pool(own, scores, standings, float(np.ptp(favour[own])), stand_ins)


def _indices_by(codes: Codes) -> list[Codes]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _as_they_are(cases: Codes, is_unedited: Mask, waves: Codes, wave: int) -> Mask:
    """Each case's unedited answers of this wave, or of its earliest, or else its other answers."""
    preference = recode(~is_unedited, waves != wave, waves)
    best = np.full(cases.max() + 1, preference.max())
    np.minimum.at(best, cases, preference)
    return np.asarray(preference == best[cases])


def _reported_standings(rows: Rows) -> Standings | None:
    """A service that was sent the whole pool has said itself where each variant stands."""
    if POOL_AHEAD not in rows.columns:
        return None
    return Standings(rows.numbers(POOL_AHEAD)[:, None], rows.numbers(POOL_TIED)[:, None])


def chances_of_top(pools: list[Pool], rows: int, places: int) -> Floats:
    """For each of so many rows. NaN without an answer, or where the pool leaves nobody out."""
    chances = np.full(rows, np.nan)
    for pool in pools:
        if pool.size > places:
            chances[pool.indices] = pool.standings.chance_of_top(places)
    return chances


def with_top_places(decisions: Decisions) -> Decisions:
    """Fills the column of each outcome that says who makes the top."""
    table, design = decisions.table, decisions.design
    for outcome in design.outcomes:
        if outcome.top and len(table):
            pools = list(pools_of(Rows(table, outcome.value()), design, outcome))
            chances = chances_of_top(pools, len(table), outcome.top)
            column = outcome.in_top(outcome.top).column
            table = table.with_columns(pl.Series(column, chances, nan_to_null=True))
    return Decisions(table, design)
