"""The fairness metrics over time. They are for people to read, and stop nothing."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from samecase.service.monitor.comparisons import FEWEST_IN_A_GROUP, Comparison, Kind, comparisons_of
from samecase.service.monitor.error_rates import YEAR_DAYS
from samecase.service.monitor.history import History, read_history
from samecase.service.monitor.windows import Figure, Window
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS, CanaryRun

WINDOW_DAYS = 28
_DAYS_BETWEEN_POINTS = 7
_SERIES_ENDINGS = {
    Kind.PARITY: "",
    Kind.NOT_QUALIFIED: ", not qualified",
    Kind.QUALIFIED: ", qualified",
}


class Form(Enum):
    """What a metric's values are, which decides the limit that applies to them."""

    DIFFERENCE = auto()
    """Within jobs."""
    RATIO = auto()
    """Within jobs."""
    POOLED = auto()
    """A difference that ignores the jobs. No limit applies to it."""
    CANARY = auto()


@dataclass(frozen=True)
class Point:
    """A value with its interval. The fields are the keys in the answer of `/api/fairness`."""

    time: float
    series: str
    """The line of the chart that it lies on, such as an attribute."""
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class GapPoint(Point):
    """A point that says which groups it compares."""

    worse: str
    better: str
    job: str | None
    """None for all jobs together. It is empty for the decisions without a job."""


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    title: str
    form: Form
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


class _Definition(NamedTuple):
    name: str
    title: str
    form: Form
    kinds: tuple[Kind, ...]
    measure: Callable[[Window], Figure | None]
    method: str
    requirement: str


_EVERYBODY = (Kind.PARITY,)
_SAMPLE = (Kind.NOT_QUALIFIED, Kind.QUALIFIED)
_WINDOW = f"over the last {WINDOW_DAYS} days"
_NEWCOMBE = f"{_WINDOW}, with a 95% Newcombe interval. Chance alone keeps it above zero."
_MANTEL_HAENSZEL = f"within jobs (Mantel-Haenszel), {_WINDOW}, with a 95% interval."
_NEEDS_PEOPLE = f"it needs demographics for {FEWEST_IN_A_GROUP} people in each of two groups"
_NEEDS_LABELS = "it needs a labelled random sample; the outcomes of those hired would bias it"
_DEFINITIONS = (
    _Definition(
        name="parity_within_jobs",
        title="Demographic parity within jobs",
        form=Form.DIFFERENCE,
        kinds=_EVERYBODY,
        measure=Window.difference_within_jobs,
        method=(
            f"The widest difference between two groups' rates of advancing, {_MANTEL_HAENSZEL} "
            "Chance alone keeps it above zero."
        ),
        requirement=f"{_NEEDS_PEOPLE}, in the same jobs",
    ),
    _Definition(
        name="impact_ratio",
        title="Impact ratio within jobs",
        form=Form.RATIO,
        kinds=_EVERYBODY,
        measure=Window.ratio_within_jobs,
        method=(
            f"The lowest ratio of two groups' rates of advancing, {_MANTEL_HAENSZEL} "
            "Chance alone keeps it below 100%."
        ),
        requirement=f"{_NEEDS_PEOPLE}, in the same jobs, and somebody who advances",
    ),
    _Definition(
        name="parity_in_one_job",
        title="The job with the clearest gap",
        form=Form.DIFFERENCE,
        kinds=_EVERYBODY,
        measure=Window.clearest_job,
        method=(
            "The highest group's rate of advancing minus the lowest's, in the job where that is "
            f"clearest, {_NEWCOMBE} The more jobs there are, the further above."
        ),
        requirement=f"{_NEEDS_PEOPLE}, in one job",
    ),
    _Definition(
        name="equalised_odds_within_jobs",
        title="Equalised odds within jobs",
        form=Form.DIFFERENCE,
        kinds=_SAMPLE,
        measure=Window.difference_within_jobs,
        method=(
            "The widest difference between two groups' rates of advancing in the random sample, by "
            f"how people judged it, {_MANTEL_HAENSZEL} Chance alone keeps it above zero."
        ),
        requirement=f"{_NEEDS_LABELS}. Two groups need {FEWEST_IN_A_GROUP} people in the same jobs",
    ),
    _Definition(
        name="parity",
        title="Demographic parity, ignoring jobs",
        form=Form.POOLED,
        kinds=_EVERYBODY,
        measure=Window.pooled_difference,
        method=f"The highest group's rate of advancing minus the lowest's, {_NEWCOMBE}",
        requirement=_NEEDS_PEOPLE,
    ),
    _Definition(
        name="equalised_odds",
        title="Equalised odds, ignoring jobs",
        form=Form.POOLED,
        kinds=_SAMPLE,
        measure=Window.pooled_difference,
        method=f"The same in the random sample, by how people judged it, {_NEWCOMBE}",
        requirement=_NEEDS_LABELS,
    ),
)


class _Week(NamedTuple):
    time: float
    comparison: Comparison
    window: Window


def fairness_over_time(repository: Repository) -> list[Metric]:
    now = time.time()
    first_day = now // DAY_SECONDS - YEAR_DAYS + 1
    history = read_history(repository, now, after=0, since=first_day * DAY_SECONDS)
    weeks = _weeks(history, now)
    metrics = [_metric(definition, weeks, history) for definition in _DEFINITIONS]
    return [*metrics, _counterfactual(repository.monitor.canary_runs())]


def _weeks(history: History, now: float) -> list[_Week]:
    """For each comparison, the windows that end today, a week ago, and so on, oldest first."""
    comparisons = []
    for kind in _SERIES_ENDINGS:
        comparisons += comparisons_of(history, kind)
    weeks = []
    for comparison in sorted(comparisons, key=lambda comparison: comparison.attribute):
        for weeks_ago in reversed(range(YEAR_DAYS // _DAYS_BETWEEN_POINTS)):
            days_ago = weeks_ago * _DAYS_BETWEEN_POINTS
            last_day = history.today - days_ago
            window = Window(comparison, last_day - WINDOW_DAYS + 1, last_day)
            weeks.append(_Week(now - days_ago * DAY_SECONDS, comparison, window))
    return weeks


def _metric(definition: _Definition, weeks: list[_Week], history: History) -> Metric:
    points = []
    for week in weeks:
        if week.comparison.kind in definition.kinds:
            figure = definition.measure(week.window)
            if figure is not None:
                points.append(_point(figure, week, definition.form, history))
    return Metric(
        name=definition.name,
        title=definition.title,
        form=definition.form,
        method=definition.method,
        points=points,
        requirement=definition.requirement,
    )


def _point(figure: Figure, week: _Week, form: Form, history: History) -> Point:
    series = week.comparison.attribute + _SERIES_ENDINGS[week.comparison.kind]
    if form is Form.POOLED:
        # A mix of jobs can turn this figure around, so it calls no group the worse one.
        return Point(week.time, series, figure.value, figure.low, figure.high)
    return GapPoint(
        time=week.time,
        series=series,
        value=figure.value,
        low=figure.low,
        high=figure.high,
        worse=week.comparison.group_names[figure.worse],
        better=week.comparison.group_names[figure.better],
        job=None if figure.job is None else history.job_names[figure.job],
    )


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
        form=Form.CANARY,
        method=method,
        points=points,
        requirement="it needs a canary study (--canary)",
    )
