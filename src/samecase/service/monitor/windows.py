"""The widest gap between two groups in a window of days, measured in each of four ways."""

import itertools
from typing import NamedTuple

import numpy as np

from samecase.service.monitor.comparisons import FEWEST_IN_A_GROUP, Comparison, Table, tabulate
from samecase.stats import strata
from samecase.stats.arrays import Codes
from samecase.stats.counts import wilson

_ALPHA = 0.05


class Figure(NamedTuple):
    """A value with its 95% interval, and the two groups that it compares."""

    value: float
    low: float
    high: float
    worse: int
    better: int
    job: int | None = None


class _Pair(NamedTuple):
    worse: int
    better: int
    worse_rate: float
    better_rate: float


class Window:
    """The candidates of a comparison from `first_day` to `last_day`, counted by job."""

    def __init__(self, comparison: Comparison, first_day: int, last_day: int) -> None:
        start, end = np.searchsorted(comparison.days, [first_day, last_day + 1])
        rows = slice(start, end)
        jobs, job_codes = np.unique(comparison.jobs[rows], return_inverse=True)
        self._jobs: Codes = jobs
        self._table = tabulate(comparison, job_codes, rows)
        self._pairs = _comparable_pairs(self._table)

    def pooled_difference(self) -> Figure | None:
        """Ignores the jobs."""
        events = self._table.events.sum(axis=1).tolist()
        people = self._table.people.sum(axis=1).tolist()
        return _newcombe_gap(events, people)

    def difference_within_jobs(self) -> Figure | None:
        if not self._pairs:
            return None
        pair = max(self._pairs, key=lambda pair: pair.better_rate - pair.worse_rate)
        worse, better = self._table.side((pair.worse,)), self._table.side((pair.better,))
        low, high = strata.difference_interval(better, worse, _ALPHA)
        gap = pair.better_rate - pair.worse_rate
        # The highest rate minus the lowest cannot be negative.
        return Figure(gap, max(0.0, low), high, pair.worse, pair.better)

    def ratio_within_jobs(self) -> Figure | None:
        pairs = [pair for pair in self._pairs if pair.better_rate > 0]
        if not pairs:
            return None
        pair = min(pairs, key=lambda pair: pair.worse_rate / pair.better_rate)
        worse, better = self._table.side((pair.worse,)), self._table.side((pair.better,))
        low, high = strata.ratio_interval(worse, better, _ALPHA)
        # The lowest rate over the highest cannot be above 1.
        ratio = pair.worse_rate / pair.better_rate
        return Figure(ratio, low, min(1.0, high), pair.worse, pair.better)

    def clearest_job(self) -> Figure | None:
        """The job whose gap has the highest lower bound. The widest gap is often a tiny job's."""
        has_two_groups = (self._table.people >= FEWEST_IN_A_GROUP).sum(axis=0) >= 2
        figures = []
        for column in np.flatnonzero(has_two_groups):
            events, people = self._table.events[:, column], self._table.people[:, column]
            figure = _newcombe_gap(events.tolist(), people.tolist())
            assert figure is not None
            figures.append(figure._replace(job=int(self._jobs[column])))
        return max(figures, key=lambda figure: (figure.low, figure.value), default=None)


def _comparable_pairs(table: Table) -> list[_Pair]:
    """The pairs of groups that have enough people in the same jobs."""
    large_groups = np.flatnonzero(table.people.sum(axis=1) >= FEWEST_IN_A_GROUP)
    sides = {group: table.side((group,)) for group in large_groups.tolist()}
    pairs = []
    for (first, first_counts), (second, second_counts) in itertools.combinations(sides.items(), 2):
        has_both = (first_counts.people > 0) & (second_counts.people > 0)
        fewest = min(first_counts.people[has_both].sum(), second_counts.people[has_both].sum())
        if fewest < FEWEST_IN_A_GROUP:
            continue
        first_rate, second_rate = strata.adjusted_rates(first_counts, second_counts)
        if first_rate <= second_rate:
            pairs.append(_Pair(first, second, first_rate, second_rate))
        else:
            pairs.append(_Pair(second, first, second_rate, first_rate))
    return pairs


def _newcombe_gap(events: list[float], people: list[float]) -> Figure | None:
    """The highest rate minus the lowest. Their Wilson margins add in squares (Newcombe 1998).

    Both lists have an entry for each group.
    """
    rates = {}
    for group, size in enumerate(people):
        if size >= FEWEST_IN_A_GROUP:
            rates[group] = events[group] / size
    if len(rates) < 2:
        return None
    worse, *_, better = sorted(rates, key=lambda group: rates[group])
    worse_low, worse_high = wilson(rates[worse], people[worse], _ALPHA)
    better_low, better_high = wilson(rates[better], people[better], _ALPHA)
    gap = rates[better] - rates[worse]
    margin_below = ((rates[better] - better_low) ** 2 + (worse_high - rates[worse]) ** 2) ** 0.5
    margin_above = ((better_high - rates[better]) ** 2 + (rates[worse] - worse_low) ** 2) ** 0.5
    return Figure(gap, max(0.0, gap - margin_below), gap + margin_above, worse, better)
