"""The three fairness metrics over time. They are for people to read, and stop nothing."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from samecase.service.monitor.counts import Comparison, Groups, daily_counts
from samecase.service.monitor.detectors import YEAR_DAYS
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS, CanaryRun
from samecase.stats.counts import wilson

WINDOW_DAYS = 28
FEWEST_IN_A_GROUP = 20
"""Fewer would be noise, and could give away one person's answer."""
_DAYS_BETWEEN_POINTS = 7
_WINDOW_METHOD = (
    f"over the last {WINDOW_DAYS} days, with a 95% Newcombe interval. "
    "Chance alone keeps it above zero."
)


@dataclass(frozen=True)
class Point:
    """A value with its interval. The fields are the keys in the answer of `/api/fairness`."""

    time: float
    series: str
    """The line of the chart that it lies on, such as an attribute."""
    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    title: str
    method: str
    points: list[Point]
    """Within a series, oldest first."""
    requirement: str
    """What it takes to measure it, which is shown while there are no points."""

    @property
    def latest(self) -> list[Point]:
        """The last point of each series."""
        by_series = {}
        for point in self.points:
            by_series[point.series] = point
        return list(by_series.values())


class _Interval(NamedTuple):
    value: float
    low: float
    high: float


def fairness_over_time(repository: Repository) -> list[Metric]:
    now = time.time()
    comparisons = daily_counts(repository, after=0, now=now)
    parity_points: list[Point] = []
    odds_points: list[Point] = []
    for comparison in sorted(comparisons, key=str):
        points = _weekly_gaps(_series_name(comparison), comparisons[comparison], now)
        if comparison.qualified is None:
            parity_points += points
        else:
            odds_points += points

    parity = Metric(
        name="parity",
        title="Demographic parity",
        method=f"The highest group's rate of advancing minus the lowest's, {_WINDOW_METHOD}",
        points=parity_points,
        requirement=f"it needs demographics for {FEWEST_IN_A_GROUP} people in each of two groups",
    )
    equalised_odds = Metric(
        name="equalised_odds",
        title="Equalised odds",
        method=f"The same in the random sample, by how people judged it, {_WINDOW_METHOD}",
        points=odds_points,
        requirement="it needs a labelled random sample; the outcomes of those hired would bias it",
    )
    return [parity, equalised_odds, _counterfactual(repository.monitor.canary_runs())]


def _series_name(comparison: Comparison) -> str:
    if comparison.qualified is None:
        return comparison.attribute
    if comparison.qualified:
        return f"{comparison.attribute}, qualified"
    return f"{comparison.attribute}, not qualified"


def _weekly_gaps(series: str, groups: Groups, now: float) -> list[Point]:
    """The widest gap between two groups, in windows that end today, a week ago, and so on."""
    points = []
    for weeks_ago in reversed(range(YEAR_DAYS // _DAYS_BETWEEN_POINTS)):
        days_ago = weeks_ago * _DAYS_BETWEEN_POINTS
        end = YEAR_DAYS - days_ago
        rates = _rates(groups, days=slice(max(0, end - WINDOW_DAYS), end))
        if len(rates) >= 2:
            gap = _newcombe_gap(max(rates), min(rates))
            points.append(Point(now - days_ago * DAY_SECONDS, series, gap.value, gap.low, gap.high))
    return points


def _rates(groups: Groups, days: slice) -> list[_Interval]:
    """The rate of advancing, with its 95% Wilson interval, of each group that is large enough."""
    rates = []
    for counts in groups.values():
        people = float(counts.people[days].sum())
        if people >= FEWEST_IN_A_GROUP:
            rate = float(counts.advanced[days].sum()) / people
            low, high = wilson(rate, people, 0.05)
            rates.append(_Interval(rate, low, high))
    return rates


def _newcombe_gap(higher: _Interval, lower: _Interval) -> _Interval:
    """The difference of two rates. Their Wilson margins add in squares (Newcombe 1998)."""
    gap = higher.value - lower.value
    margin_below = ((higher.value - higher.low) ** 2 + (lower.high - lower.value) ** 2) ** 0.5
    margin_above = ((higher.high - higher.value) ** 2 + (lower.value - lower.low) ** 2) ** 0.5
    # The highest rate minus the lowest cannot be negative.
    return _Interval(gap, max(0.0, gap - margin_below), gap + margin_above)


def _counterfactual(runs: list[CanaryRun]) -> Metric:
    points = []
    for run in runs:
        if run.drift is not None and run.low is not None and run.high is not None:
            points.append(Point(run.time, "worst group", run.drift, run.low, run.high))
    method = (
        "How far a name swap moves the score in the canary study, as a share of its range, "
        "less noise."
    )
    if runs and runs[-1].problem:
        method += f" The last canary failed: {runs[-1].problem}"
    return Metric(
        name="counterfactual",
        title="Counterfactual consistency",
        method=method,
        points=points,
        requirement="it needs a canary study (--canary)",
    )
