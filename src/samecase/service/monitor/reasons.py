"""Puts a breach into words, for the people who have to act on the stop."""

from datetime import UTC, datetime

from samecase.service.monitor.comparisons import Kind
from samecase.service.monitor.drift import Drift
from samecase.service.monitor.gaps import Gap, Measure
from samecase.service.repository.records import DAY_SECONDS

_TITLES = {
    Kind.PARITY: "Parity",
    Kind.INTERSECTIONS: "Parity",
    Kind.QUALIFIED: "Equalised odds, among the qualified",
    Kind.NOT_QUALIFIED: "Equalised odds, among the others",
    Kind.SCORED: "Getting a score",
}
_MOST_BETTER_GROUPS_NAMED = 3


def gap_reason(gap: Gap) -> str:
    verb = "get a score" if gap.kind is Kind.SCORED else "advance"
    better = _listed(gap.better)
    if len(gap.better) > _MOST_BETTER_GROUPS_NAMED:
        better = "the other groups"
    worse = _listed(gap.worse)
    reason = (
        f"{_TITLES[gap.kind]}, by {gap.attribute}: {better} {verb} more often than {worse}. "
        f"Treated worse {_place(gap.job)}: {worse}, "
        f"at {gap.worse_rate:.1%} against {gap.better_rate:.1%}. That is {_figure(gap)} "
        f"(Mantel-Haenszel, {gap.people:,} candidates, {_dates(gap.first_day, gap.last_day)})."
    )
    if gap.clearest_job is not None:
        reason += f" The evidence is strongest {_place(gap.clearest_job)}."
    return reason


def drift_reason(drift: Drift) -> str:
    return (
        f"The mean score has drifted {_place(drift.job)}, by {drift.shift:+.3g} where the limit is "
        f"{drift.limit:.3g} "
        f"(the scores since {_date(drift.day)} against the same job's first ones)."
    )


def _figure(gap: Gap) -> str:
    if gap.measure is Measure.RATIO:
        ratio = gap.worse_rate / gap.better_rate
        return f"a ratio of {ratio:.2f} where the limit is {gap.limit:g}"
    points = 100 * (gap.better_rate - gap.worse_rate)
    return f"a difference of {points:.1f} points where the limit is {100 * gap.limit:g}"


def _place(job: str | None) -> str:
    if job is None:
        return "within jobs"
    if not job:
        return "among the decisions without a job"
    return f'in the job "{job}"'


def _listed(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _dates(first_day: int, last_day: int) -> str:
    if first_day == last_day:
        return _date(first_day)
    return f"{_date(first_day)} to {_date(last_day)}"


def _date(day: int) -> str:
    return f"{datetime.fromtimestamp(day * DAY_SECONDS, UTC):%Y-%m-%d}"
