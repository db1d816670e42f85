"""The reasons to stop scoring. Each check returns a sentence for every breach that it finds."""

import numpy as np

from samecase.service.config import ServiceConfig
from samecase.service.monitor import detectors
from samecase.service.monitor.counts import Comparison, daily_counts
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS, MonitorStatus

REFERENCE_SIZE = 500
"""The number of scores, from the start of the watch, that later ones are compared with."""


def find_breaches(
    repository: Repository, config: ServiceConfig, status: MonitorStatus, now: float
) -> list[str]:
    """Covers what has happened since the last stop was cleared."""
    after = status.watching_after
    return [
        *_model_change(repository, after),
        *_group_gaps(repository, config, after, now),
        *_score_drift(repository, config, after, now),
        *repository.monitor.canary_breaches(since=status.cleared_at),
    ]


def _model_change(repository: Repository, after: int) -> list[str]:
    models = repository.monitor.served_models(after, limit=2)
    if len(models) < 2:
        return []
    return [f"The served model changed from {models[0]} to {models[1]}."]


def _group_gaps(repository: Repository, config: ServiceConfig, after: int, now: float) -> list[str]:
    comparisons = daily_counts(repository, after, now)
    attributes = {comparison.attribute for comparison in comparisons}
    breaches = []
    for comparison, groups in comparisons.items():
        alpha = _alpha_of(comparison) / len(attributes)
        pair = detectors.breaching_pair(groups, config.limit, alpha)
        if pair:
            breaches.append(
                f"{_metric_of(comparison)}, by {comparison.attribute}: "
                f"{pair.higher} advance more often than {pair.lower}."
            )
    return breaches


def _alpha_of(comparison: Comparison) -> float:
    if comparison.qualified is None:
        return detectors.PARITY_ALPHA
    # Equalised odds is two comparisons: among the qualified, and among the others.
    return detectors.EQUALISED_ODDS_ALPHA / 2


def _metric_of(comparison: Comparison) -> str:
    if comparison.qualified is None:
        return "Parity"
    if comparison.qualified:
        return "Equalised odds, among the qualified"
    return "Equalised odds, among the others"


def _score_drift(
    repository: Repository, config: ServiceConfig, after: int, now: float
) -> list[str]:
    first_scores = repository.monitor.first_scores(after, limit=REFERENCE_SIZE)
    if len(first_scores) < REFERENCE_SIZE:
        return []
    low, high = config.scale
    a_year_ago = now - detectors.YEAR_DAYS * DAY_SECONDS
    days = repository.monitor.score_days(first_scores[-1].number, since=a_year_ago, origin=low)

    # The detector takes scores as shares of their range.
    reference = (np.array([score.value for score in first_scores]) - low) / (high - low)
    totals = np.array([day.total for day in days], dtype=np.float64) / (high - low)
    people = np.array([day.people for day in days], dtype=np.float64)
    if detectors.has_drifted(reference, totals, people, config.limit, detectors.SCORE_DRIFT_ALPHA):
        return [f"The mean score has drifted from that of the first {REFERENCE_SIZE} decisions."]
    return []
