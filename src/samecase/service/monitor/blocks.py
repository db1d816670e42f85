"""Cuts each job's candidates into blocks, in the order of their arrival.

People are only ever compared inside a block, so neither a job's own rate nor its change over time
can look like a gap. Days would not do: in a small job, most people are alone on their day.
"""

from dataclasses import dataclass

import numpy as np

from samecase.service.monitor.comparisons import Comparison, Table, tabulate
from samecase.service.monitor.error_rates import OPENING_STAKE, daily_stakes
from samecase.service.monitor.history import NO_JOB, first_of_job
from samecase.stats.arrays import Codes, Floats, Mask

BLOCK_SIZE = 50
"""Each block loses one person's worth of evidence, and a larger one blurs when a gap began."""
_OPENING_CANDIDATES = 500
"""The opening stake is divided over the jobs by their shares of this many first candidates."""


@dataclass(frozen=True, kw_only=True)
class Blocks:
    """One or more series of blocks, each oldest first. The arrays have the shape (blocks,)."""

    table: Table
    """Its strata are the blocks."""
    jobs: Codes
    lacks_job: Mask
    first_days: Codes
    last_days: Codes
    series: Codes
    """Evidence adds up along a series. These numbers never fall."""
    stakes: Floats
    """On the bet that a gap begins with this block."""


def cut_into_blocks(comparison: Comparison, first_day: int) -> tuple[Blocks, Blocks]:
    """The blocks that end on `first_day` or later: as one series, and as a series for each job."""
    rows = np.argsort(comparison.jobs, kind="stable")
    place_in_job = np.arange(len(rows)) - first_of_job(comparison.jobs[rows])
    begins_block = place_in_job % BLOCK_SIZE == 0
    table = tabulate(comparison, np.cumsum(begins_block) - 1, rows)
    first_rows = rows[begins_block]
    # A row ends its block if the next row begins one, and the very first row always does.
    last_rows = rows[np.roll(begins_block, -1)]

    has_two_groups = (table.people > 0).sum(axis=0) >= 2
    is_kept = has_two_groups & (comparison.days[last_rows] >= first_day)
    table, first_rows, last_rows = table.only(is_kept), first_rows[is_kept], last_rows[is_kept]
    jobs = comparison.jobs[last_rows]
    stakes = daily_stakes(comparison.days[last_rows], table.people.sum(axis=0))

    def in_order(order: Codes, series: Codes, opening_shares: Floats) -> Blocks:
        opening_stakes = np.zeros(len(order))
        if comparison.days[0] >= first_day:
            numbers, starts = np.unique(series, return_index=True)
            opening_stakes[starts] = OPENING_STAKE * opening_shares[numbers]
        return Blocks(
            table=table.only(order),
            jobs=jobs[order],
            lacks_job=jobs[order] == NO_JOB,
            first_days=comparison.days[first_rows[order]],
            last_days=comparison.days[last_rows[order]],
            series=series,
            stakes=stakes[order] + opening_stakes,
        )

    opening_jobs = comparison.jobs[:_OPENING_CANDIDATES]
    job_shares = np.bincount(opening_jobs, minlength=comparison.jobs.max() + 1) / len(opening_jobs)
    together = in_order(np.argsort(last_rows), np.zeros_like(jobs), np.ones(1))
    by_job = in_order(np.arange(len(jobs)), jobs, job_shares)
    return together, by_job
