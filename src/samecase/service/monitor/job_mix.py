"""Estimates how much of a gap among the decisions without a job could be due to a mix of jobs.

Those decisions cannot be compared within jobs. If the others show that the groups apply for jobs
with different rates, the same is likely here, and the limit is widened by that much.
"""

from typing import NamedTuple

import numpy as np

from samecase.service.monitor.comparisons import Comparison, Table
from samecase.service.monitor.contrasts import Contrast
from samecase.service.monitor.history import NO_JOB
from samecase.stats.arrays import sums

_FEWEST_ON_A_SIDE = 50
"""With fewer people in named jobs, the estimate would mostly be noise."""


class JobMix(NamedTuple):
    """What the mix of jobs alone does to the worse side's rate. It is never taken to raise it."""

    difference: float
    ratio: float


def expected_outcomes(comparison: Comparison) -> Table:
    """In one stratum, each group's outcomes if everybody had the rate of the others in their job.

    Leaving one's own outcome out keeps a real gap in small jobs from passing for a mix.
    """
    jobs = comparison.jobs
    others = np.bincount(jobs)[jobs] - 1
    others_outcomes = sums(jobs, comparison.outcomes)[jobs] - comparison.outcomes
    rows = (jobs != NO_JOB) & (others > 0)
    groups, group_count = comparison.groups[rows], len(comparison.group_names)
    rates = others_outcomes[rows] / others[rows]
    events = np.bincount(groups, weights=rates, minlength=group_count).astype(np.float64)
    people = np.bincount(groups, minlength=group_count).astype(np.float64)
    return Table(events[:, None], people[:, None])


def job_mix(expected: Table, contrast: Contrast) -> JobMix:
    worse, better = expected.side(contrast.worse), expected.side(contrast.better)
    if min(worse.people[0], better.people[0]) >= _FEWEST_ON_A_SIDE:
        worse_rate = float(worse.events[0] / worse.people[0])
        better_rate = float(better.events[0] / better.people[0])
        if worse_rate < better_rate:
            return JobMix(better_rate - worse_rate, worse_rate / better_rate)
    return JobMix(difference=0, ratio=1)
