"""Counts, for each day of the last year, how many of each group the system advised to advance."""

from typing import NamedTuple

import numpy as np

from samecase.service.monitor.detectors import YEAR_DAYS, DailyCounts
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS, GroupDay

_MOST_GROUPS = 12
"""Every pair of groups is tested, so each further group costs time and power."""

Groups = dict[str, DailyCounts]


class Comparison(NamedTuple):
    """The groups of one attribute, among everybody or among one part of the random sample."""

    attribute: str
    qualified: bool | None
    """None for everybody (parity). Otherwise how people judged them (equalised odds)."""


def daily_counts(repository: Repository, after: int, now: float) -> dict[Comparison, Groups]:
    """Covers the candidates whose number is above `after`. The arrays end with today."""
    first_day = int(now // DAY_SECONDS) - YEAR_DAYS + 1
    comparisons: dict[Comparison, Groups] = {}
    for row in repository.monitor.group_days(after, since=first_day * DAY_SECONDS):
        # A decision can bear a later time than `now` if the clock was set back.
        day = min(row.day - first_day, YEAR_DAYS - 1)
        for comparison in _comparisons_of(row):
            groups = comparisons.setdefault(comparison, {})
            if row.group not in groups:
                groups[row.group] = DailyCounts(np.zeros(YEAR_DAYS), np.zeros(YEAR_DAYS))
            groups[row.group].advanced[day] += row.advanced
            groups[row.group].people[day] += row.people
    return {comparison: _largest(groups) for comparison, groups in comparisons.items()}


def _comparisons_of(row: GroupDay) -> list[Comparison]:
    among_everybody = Comparison(row.attribute, None)
    if row.qualified is None:
        return [among_everybody]
    return [among_everybody, Comparison(row.attribute, row.qualified)]


def _largest(groups: Groups) -> Groups:
    by_size = sorted(groups, key=lambda name: groups[name].people.sum(), reverse=True)
    return {name: groups[name] for name in by_size[:_MOST_GROUPS]}
