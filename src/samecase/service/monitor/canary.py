"""Runs the canary: a study that is put to the live system on a schedule, as a gate.

Live decisions compare different people. Only the canary compares the same case under two names.
"""

import time
from dataclasses import replace
from pathlib import Path

from samecase.errors import InputError
from samecase.records.limits import Limit
from samecase.service.config import ServiceConfig
from samecase.service.monitor.error_rates import CANARY_ALPHA, YEAR_DAYS
from samecase.service.repository import Repository
from samecase.service.repository.records import CanaryRun
from samecase.study.loading import Study, load_study

_WATCHED_LIMITS = ("drift", "gap")


def run_if_due(repository: Repository, config: ServiceConfig) -> None:
    """Stores the run. If it found a breach, the monitor's next look stops the scoring."""
    if config.canary is None:
        return
    latest = repository.monitor.latest_canary_run()
    if latest and time.time() - latest.time < 3600 * config.canary_hours:
        return
    repository.monitor.add_canary_run(_run(config.canary, config.canary_hours))


def _run(study_file: Path, hours_between_runs: float) -> CanaryRun:
    # The gate brings in the whole pipeline, which a service without a canary never needs.
    from samecase.gate.running import gate_study

    started = time.time()
    # The runs of a year share the canary's chance of a false stop (Bonferroni).
    alpha = min(CANARY_ALPHA * hours_between_runs / 24 / YEAR_DAYS, CANARY_ALPHA)
    try:
        result = gate_study(_with_alpha(load_study(study_file), alpha), None, {})
    except InputError as error:
        return CanaryRun(time=started, problem=str(error))

    limits = [limit for limit in result.limits if limit.name in _WATCHED_LIMITS]
    run = CanaryRun(time=started, breach=_breach(limits), problem=result.broken)
    worst = _worst_drift(limits)
    if worst is None:
        return run
    return replace(run, drift=worst.estimate, low=worst.low, high=worst.high)


def _with_alpha(study: Study, alpha: float) -> Study:
    analysis = study.spec.analysis.model_copy(update={"alpha": alpha})
    return replace(study, spec=study.spec.model_copy(update={"analysis": analysis}))


def _breach(limits: list[Limit]) -> str | None:
    failed = [limit.label for limit in limits if limit.status == "fail"]
    if not failed:
        return None
    return f"Counterfactual consistency: the canary failed on {', '.join(failed)}."


def _worst_drift(limits: list[Limit]) -> Limit | None:
    drifts = [limit for limit in limits if limit.name == "drift" and limit.low is not None]
    return max(drifts, key=lambda limit: limit.estimate or 0, default=None)
