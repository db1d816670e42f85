"""The reasons to stop scoring. Each check gives a sentence or two for each breach that it finds."""

from samecase.service.config import ServiceConfig
from samecase.service.monitor.drift import find_drifts
from samecase.service.monitor.gaps import find_gaps
from samecase.service.monitor.history import read_history
from samecase.service.monitor.reasons import drift_reason, gap_reason
from samecase.service.repository import Repository
from samecase.service.repository.records import MonitorStatus


def find_breaches(
    repository: Repository, config: ServiceConfig, status: MonitorStatus, now: float
) -> list[str]:
    """Covers what has happened since the last stop was cleared."""
    history = read_history(repository, now, after=status.watching_after)
    return [
        *_model_change(repository, status.watching_after),
        *[gap_reason(gap) for gap in find_gaps(history, config)],
        *[drift_reason(drift) for drift in find_drifts(history, config)],
        *repository.monitor.canary_breaches(since=status.cleared_at),
    ]


def _model_change(repository: Repository, after: int) -> list[str]:
    models = repository.monitor.served_models(after, limit=2)
    if len(models) < 2:
        return []
    return [f"The served model changed from {models[0]} to {models[1]}."]
