"""Finds groups whose rates, within jobs, are further apart than a limit allows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from samecase.service.config import ServiceConfig
from samecase.service.monitor import contrasts, detectors, error_rates
from samecase.service.monitor.blocks import Blocks, cut_into_blocks
from samecase.service.monitor.comparisons import (
    FEWEST_IN_A_GROUP,
    Comparison,
    Kind,
    Table,
    comparisons_of,
)
from samecase.service.monitor.contrasts import Contrast
from samecase.service.monitor.history import History
from samecase.service.monitor.job_mix import JobMix, expected_outcomes, job_mix
from samecase.stats.arrays import Floats, distinct, sums
from samecase.stats.strata import adjusted_rates, weights

_ALPHAS = {
    Kind.PARITY: error_rates.PARITY_ALPHA,
    # Equalised odds is two comparisons: among the qualified, and among the others.
    Kind.QUALIFIED: error_rates.EQUALISED_ODDS_ALPHA / 2,
    Kind.NOT_QUALIFIED: error_rates.EQUALISED_ODDS_ALPHA / 2,
    Kind.SCORED: error_rates.SCORED_ALPHA,
    Kind.INTERSECTIONS: error_rates.INTERSECTIONS_ALPHA,
}
_MOST_JOBS_NAMED = 3


class Measure(Enum):
    DIFFERENCE = auto()
    RATIO = auto()


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A breach. The figures are from the stretch of time that gave the evidence."""

    kind: Kind
    attribute: str
    measure: Measure
    limit: float
    worse: list[str]
    """The groups that were treated worse, the worst first."""
    better: list[str]
    worse_rate: float
    better_rate: float
    people: int
    first_day: int
    last_day: int
    job: str | None
    """None for several jobs together. It is empty for the decisions without a job."""
    clearest_job: str | None
    """Among several jobs, the one that gives the most evidence."""


class _Test(NamedTuple):
    contrast: Contrast
    measure: Measure
    limit: float
    alpha: float
    mix: JobMix


class _Peak(NamedTuple):
    """Where a test's evidence was strongest."""

    test: _Test
    block: int
    surplus: float
    """The log of how many times the evidence exceeds what a stop takes."""


def find_gaps(history: History, config: ServiceConfig) -> list[Gap]:
    gaps: list[Gap] = []
    for kind, alpha in _ALPHAS.items():
        # A gap for a whole group shows in its intersections too, where it would say nothing new.
        if kind is Kind.INTERSECTIONS and gaps:
            continue
        comparisons = comparisons_of(history, kind)
        for comparison in comparisons:
            # Commonly everybody has a score, and then there is nothing to test.
            if np.ptp(comparison.outcomes) > 0:
                tests = list(_tests(comparison, config, alpha / len(comparisons)))
                gaps += _gaps_in(comparison, tests, history)
    return gaps


def _tests(comparison: Comparison, config: ServiceConfig, alpha: float) -> Iterator[_Test]:
    group_count = len(comparison.group_names)
    if comparison.kind is Kind.INTERSECTIONS:
        shares = contrasts.each_against_the_rest(group_count)
    else:
        shares = contrasts.all_contrasts(group_count)
    watches_ratio = config.ratio_limit > 0 and comparison.kind is not Kind.SCORED
    ratio_share = error_rates.RATIO_SHARE if watches_ratio else 0
    expected = expected_outcomes(comparison)
    for contrast, share in shares.items():
        mix = job_mix(expected, contrast)
        difference_alpha = alpha * share * (1 - ratio_share)
        yield _Test(contrast, Measure.DIFFERENCE, config.limit, difference_alpha, mix)
        if watches_ratio:
            ratio_alpha = alpha * share * ratio_share
            yield _Test(contrast, Measure.RATIO, config.ratio_limit, ratio_alpha, mix)


def _gaps_in(comparison: Comparison, tests: list[_Test], history: History) -> list[Gap]:
    """The clearest breach in all jobs together, and the clearest in each of a few single jobs."""
    together, by_job = cut_into_blocks(comparison, history.first_day_of_year)
    if len(together.jobs) == 0:
        return []
    gaps = []
    for peak in _peaks(together, tests, error_rates.ALL_JOBS_SHARE):
        gaps.append(_describe(peak, together, comparison, history))
    if distinct(by_job.jobs) > 1:
        for peak in _peaks(by_job, tests, 1 - error_rates.ALL_JOBS_SHARE)[:_MOST_JOBS_NAMED]:
            gap = _describe(peak, by_job, comparison, history)
            if not any(_repeats(gap, earlier) for earlier in gaps):
                gaps.append(gap)
    return gaps


def _repeats(gap: Gap, earlier: Gap) -> bool:
    """Whether a single job's gap would only make the reason longer."""
    if earlier.job is not None:
        # If only one job was open at the time, both searches find the same.
        return gap.job == earlier.job
    # The clearest job keeps its own figure, since the whole gap may lie there.
    return gap.worse == earlier.worse and gap.job != earlier.clearest_job


def _peaks(blocks: Blocks, tests: list[_Test], share: float) -> list[_Peak]:
    """The strongest evidence in each series that has enough for a stop, the strongest first."""
    surpluses = np.full(len(blocks.jobs), -np.inf)
    best_tests = np.zeros(len(blocks.jobs), dtype=np.int64)
    for index, test in enumerate(tests):
        log_e_values = _bets(test, blocks)
        evidence = detectors.log_evidence(log_e_values, blocks.stakes, blocks.series)
        surplus = evidence + math.log(test.alpha * share)
        best_tests[surplus > surpluses] = index
        surpluses = np.maximum(surpluses, surplus)

    breached = np.flatnonzero(surpluses >= 0)
    by_series: dict[int, _Peak] = {}
    for block in breached[np.argsort(-surpluses[breached])]:
        peak = _Peak(tests[best_tests[block]], int(block), float(surpluses[block]))
        by_series.setdefault(int(blocks.series[block]), peak)
    return list(by_series.values())


def _bets(test: _Test, blocks: Blocks) -> Floats:
    worse, better = blocks.table.side(test.contrast.worse), blocks.table.side(test.contrast.better)
    if test.measure is Measure.RATIO:
        limits = np.where(blocks.lacks_job, test.limit * test.mix.ratio, test.limit)
        return detectors.ratio_bets(worse, better, limits)
    limits = np.where(blocks.lacks_job, test.limit + test.mix.difference, test.limit)
    return detectors.difference_bets(worse, better, limits)


def _describe(peak: _Peak, blocks: Blocks, comparison: Comparison, history: History) -> Gap:
    test = peak.test
    log_e_values = _bets(test, blocks)
    so_far = np.flatnonzero(blocks.series[: peak.block + 1] == blocks.series[peak.block])
    stretch = so_far[detectors.likeliest_start(log_e_values[:, so_far], blocks.stakes[so_far]) :]
    table = blocks.table.only(stretch)
    jobs = blocks.jobs[stretch]

    job = clearest_job = None
    if distinct(jobs) == 1:
        job = history.job_names[jobs[0]]
    else:
        by_job = np.array([sums(jobs, row) for row in log_e_values[:, stretch]])
        clearest_job = history.job_names[int(np.argmax(detectors.mix_sizes(by_job)))]

    worse_groups = _groups_beyond_limit(test, table)
    worse, better = table.side(worse_groups), table.side(test.contrast.better)
    worse_rate, better_rate = adjusted_rates(worse, better)
    better_groups = [group for group in test.contrast.better if table.people[group].any()]
    return Gap(
        kind=comparison.kind,
        attribute=comparison.attribute,
        measure=test.measure,
        limit=test.limit,
        worse=[comparison.group_names[group] for group in worse_groups],
        better=[comparison.group_names[group] for group in better_groups],
        worse_rate=worse_rate,
        better_rate=better_rate,
        people=int(worse.people.sum() + better.people.sum()),
        first_day=int(blocks.first_days[stretch].min()),
        last_day=int(blocks.last_days[stretch].max()),
        job=job,
        clearest_job=clearest_job,
    )


def _groups_beyond_limit(test: _Test, table: Table) -> tuple[int, ...]:
    """Those of the worse side whose own figure is beyond the limit, the worst first.

    The evidence is about the side as a whole, which may include a group that was treated fairly.
    """
    better = table.side(test.contrast.better)
    shortfalls = {}
    for group in test.contrast.worse:
        counts = table.side((group,))
        if counts.people[weights(counts, better) > 0].sum() < FEWEST_IN_A_GROUP:
            continue
        rate, better_rate = adjusted_rates(counts, better)
        if test.measure is Measure.RATIO:
            lowest_allowed = test.limit * better_rate
        else:
            lowest_allowed = better_rate - test.limit
        if rate < lowest_allowed:
            shortfalls[group] = lowest_allowed - rate
    worst_first = sorted(shortfalls, key=lambda group: -shortfalls[group])
    return tuple(worst_first) or test.contrast.worse
