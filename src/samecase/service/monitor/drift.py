"""Finds a change in the mean score within jobs. A new job with its own level is no change.

Each moment is a bet that the change came then. It splits every job that was open into a reference,
which is the job's first n1 scores, and the n2 scores since. With w = n1 n2 / (n1 + n2), the jobs'
shifts d are pooled as sum(w d) / sum(w). As n2 grows, that statistic gains independent increments,
so its normal likelihood ratio is a martingale, with the reference's own error included.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samecase.service.config import ServiceConfig
from samecase.service.monitor import detectors, error_rates
from samecase.service.monitor.history import History, first_of_job
from samecase.stats.arrays import Codes, Floats, means, recode, sums

REFERENCE_SIZE = 1000
"""A reference stops growing here, so that it does not follow a slow drift."""
_SMALLEST_SPREAD = 0.05
"""Keeps a job with nearly equal scores from making every later wobble look like evidence."""
_SMALLEST_WEIGHT = 0.25
"""Any real split has at least 0.5. What is below this is the rounding error of a running sum."""


@dataclass(frozen=True, kw_only=True)
class Drift:
    shift: float
    """In points of the score."""
    limit: float
    """In points of the score."""
    day: int
    """The likeliest day of the change."""
    job: str | None
    """None for several jobs together. It is empty for the decisions without a job."""


class _Splits(NamedTuple):
    """The split just after each score. The arrays have the shape (scores,), oldest first."""

    weights: Floats
    """w, which is 0 if no score follows."""
    totals: Floats
    """w d."""
    variances: Floats
    """Of w d."""


def find_drifts(history: History, config: ServiceConfig) -> list[Drift]:
    """The drift in all jobs together, and the clearest in a single job, where they are breaches."""
    is_scored = ~np.isnan(history.scores)
    days, jobs = history.days[is_scored], history.jobs[is_scored]
    recent = np.flatnonzero(days >= history.first_day_of_year)
    if len(recent) == 0:
        return []
    low, high = config.scale
    by_job, together = _split(recode(jobs), (history.scores[is_scored] - low) / (high - low))
    log_stakes = np.log(error_rates.daily_stakes(days[recent], np.ones(len(recent))))

    searches = [
        (together, np.zeros_like(recent), error_rates.ALL_JOBS_SHARE),
        (by_job, jobs[recent], 1 - error_rates.ALL_JOBS_SHARE),
    ]
    drifts: dict[str | None, Drift] = {}
    for splits, series, share in searches:
        log_winnings = log_stakes + _bets(splits, recent, config.limit)
        best = _best_bet(log_winnings, series, error_rates.SCORE_DRIFT_ALPHA * share)
        if best is None:
            continue
        row = recent[best]
        job = None
        # The pooled figure is one job's own if no other job was open at the time.
        if math.isclose(splits.weights[row], by_job.weights[row], rel_tol=1e-6):
            job = history.job_names[jobs[row]]
        drifts[job] = Drift(
            shift=float(splits.totals[row] / splits.weights[row]) * (high - low),
            limit=config.limit * (high - low),
            day=int(days[row + 1]),
            job=job,
        )
    return list(drifts.values())


def _split(jobs: Codes, scores: Floats) -> tuple[_Splits, _Splits]:
    """The splits of each score's own job, and those of all jobs pooled.

    Both arguments have the shape (scores,), oldest first. Scores are shares of their range.
    """
    order = np.argsort(jobs, kind="stable")
    in_job_order = _split_each_job(jobs[order], scores[order])
    own, pooled = [], []
    for values in in_job_order:
        by_time = np.empty(len(order))
        by_time[order] = values
        own.append(by_time)
        # As the moment passes a score, only that job's term changes, so the sum over jobs is a
        # running sum of those changes. A job's last term is 0, so each job starts from 0.
        changes = np.empty(len(order))
        changes[order] = np.diff(values, prepend=0)
        pooled.append(np.cumsum(changes))
    return _Splits(*own), _Splits(*pooled)


def _split_each_job(jobs: Codes, scores: Floats) -> _Splits:
    """Here the arguments and the result are sorted by job, and by time within a job."""
    sizes = np.bincount(jobs)
    deviations = scores - means(jobs, scores)[jobs]
    squares = deviations**2
    pooled_variance = squares.sum() / max(len(jobs) - len(sizes), 1)
    # A small job can look steady by chance, so none is taken as steadier than all jobs together.
    floor = max(pooled_variance, _SMALLEST_SPREAD**2)
    job_variances = np.maximum(sums(jobs, squares) / sizes, floor)[jobs]

    start = first_of_job(jobs)
    split = np.arange(len(jobs)) + 1
    reference = _Stretch(start, np.minimum(split, start + REFERENCE_SIZE))
    since = _Stretch(split, start + sizes[jobs])
    weights = reference.sizes * since.sizes / (reference.sizes + since.sizes)
    shifts = since.means(deviations) - reference.means(deviations)
    variances = np.zeros(len(jobs))
    for stretch in (reference, since):
        # With a stretch's own squares, a few extreme scores cannot pass for strong evidence.
        spread = np.maximum(stretch.means(squares), job_variances)
        variances += spread / np.maximum(stretch.sizes, 1)
    return _Splits(weights, weights * shifts, weights**2 * variances)


class _Stretch(NamedTuple):
    """For each score, the rows from `start` up to, but without, `end`."""

    start: Codes
    end: Codes

    @property
    def sizes(self) -> Floats:
        return (self.end - self.start).astype(np.float64)

    def means(self, values: Floats) -> Floats:
        running = np.concatenate([[0.0], np.cumsum(values)])
        return np.asarray((running[self.end] - running[self.start]) / np.maximum(self.sizes, 1))


def _bets(splits: _Splits, rows: Codes, limit: float) -> Floats:
    """Log e-values of shape (rows,), with half of the stake on a rise and half on a fall."""
    has_split = splits.weights[rows] > _SMALLEST_WEIGHT
    weights = np.where(has_split, splits.weights[rows], 1)
    variances = np.where(has_split, splits.variances[rows], np.inf)
    # Only the half that is on the shift's own direction can win much, so the other is given up.
    sizes = np.abs(splits.totals[rows]) / weights
    log_e_values = detectors.normal_bets(sizes, weights**2 / variances, limit)
    return detectors.mix_sizes(log_e_values) - math.log(2)


def _best_bet(log_winnings: Floats, series: Codes, alpha: float) -> int | None:
    """The bet that won the most, in the series that won the most, if that is enough for a stop."""
    largest = log_winnings.max()
    totals = sums(series, np.exp(log_winnings - largest))
    if largest + math.log(totals.max() * alpha) < 0:
        return None
    return int(np.argmax(np.where(series == np.argmax(totals), log_winnings, -np.inf)))
