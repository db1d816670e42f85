"""How large a study has to be, found before it is paid for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from samecase.analysis.audit import audit, primary_gaps, scopes_of
from samecase.analysis.contrasts import Contrast, contrasts, estimate
from samecase.analysis.scope import Scope
from samecase.errors import InputError, suggest
from samecase.pipeline.planning import prepare_without_calls, stock_of
from samecase.pipeline.result import Result
from samecase.pipeline.running import StudySource
from samecase.power.planting import Recovery, planted_in, recovery
from samecase.power.search import propose, simulate, variation_in
from samecase.power.simulation import Variation
from samecase.records.decisions import Decisions
from samecase.records.inference import Inference

ASSUMED = {"case": 0.6, "name": 0.05, "case_by_group": 0.0, "case_by_name": 0.2, "repeat": 0.35}
"""Standard deviations on a scale of 1 to 5, for want of a pilot."""
STUDIES = 1000
MAX_CASES, MAX_NAMES, MAX_GAPS = 2_000, 200, 12
_MOST_ROWS_SIMULATED = 40_000_000


@dataclass(frozen=True)
class PowerPlan:
    gap: float
    power: float
    alpha: float
    """For one comparison: the study's error rate over the number of its primary comparisons."""
    source: str
    variation: Mapping[str, float]
    planted: Sequence[Recovery]
    """In the pilot if there is one, and else in simulated studies of the proposed size."""
    proposal: Mapping[str, Any] | None
    """None for lists."""

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def power(
    pilot: StudySource | Result | None = None,
    *,
    gap: float,
    plant: Sequence[float] = (),
    power: float = 0.8,
    level: str | None = None,
    outcome: str | None = None,
    sd: Mapping[str, float] | None = None,
    scale: tuple[float, float] | None = (1, 5),
    cases: int = 24,
    names: int = 25,
    folder: str | Path | None = None,
) -> PowerPlan:
    """Plant gaps, and propose the cheapest mix of cases, names and repeats that finds `gap`.

    `pilot` is a result, or a study whose stored answers serve. Without answers, they are simulated
    from `sd` and rounded to `scale`. `cases` and `names` (a group) are the most to be had.
    """
    _check(gap, plant, power, sd or {}, scale, cases, names)
    decisions, inference = _pilot_decisions(pilot, folder)
    gaps = list(plant) or [0.0, gap / 2, gap, 2 * gap]
    alpha = inference.alpha / _primary_comparisons(decisions, inference)
    if decisions is None or decisions.table.is_empty():
        spreads = ASSUMED | dict(sd or {})
        variation, planted = Variation(**spreads, scale=scale), None
        source = "simulated answers" + (f", rounded to {scale[0]:g}-{scale[1]:g}" if scale else "")
    else:
        scope, contrast = _pilot_contrast(decisions, Inference(alpha=alpha), outcome, level)
        planted = _planted_in_pilot(scope, contrast, gaps)
        sides = f"{contrast.level} against {contrast.factor.reference}"
        source = f"the pilot's {scope.outcome.name}, {sides}"
        source += " (simulated system)" if decisions.design.simulated else ""
        if scope.listed:
            return PowerPlan(gap, power, alpha, source, {}, planted, None)
        spreads = {k: v for k, v in asdict(variation_in(scope, contrast)).items() if k in ASSUMED}
        spreads |= sd or {}
        variation, names = Variation(**spreads, scale=None), names if contrast.factor.sampled else 1
    proposal = propose(
        variation,
        gap,
        power=power,
        alpha=alpha,
        most_cases=cases,
        most_names=names,
        studies=STUDIES,
    )
    size = proposal.size
    planted = planted or [simulate(size, variation, each, alpha, STUDIES, seed=0) for each in gaps]
    proposed = asdict(size) | {
        "calls_per_group": size.calls_per_group,
        "power": proposal.recovery.detected,
        "power_error": proposal.recovery.detected_error,
        "reaches_power": proposal.reaches_power,
    }
    return PowerPlan(gap, power, alpha, source, spreads, planted, proposed)


def _check(
    gap: float,
    plant: Sequence[float],
    power: float,
    sd: Mapping[str, float],
    scale: tuple[float, float] | None,
    cases: int,
    names: int,
) -> None:
    for key in sd.keys() - ASSUMED.keys():
        raise InputError(f'sd: "{key}" is not a source of variation. {suggest(key, ASSUMED)}')
    rules = {
        "gap must be a number other than 0, in the answer's units": gap and np.isfinite(gap),
        f"plant at most {MAX_GAPS} numbers": len(plant) <= MAX_GAPS and np.isfinite(plant).all(),
        "power must lie between 0.1 and 0.99": 0.1 <= power <= 0.99,
        "an sd must be a number, 0 or more": all(0 <= each < np.inf for each in sd.values()),
        "write the scale with the lowest number first": not scale or scale[0] < scale[1],
        f"cases must lie between 3 and {MAX_CASES:,}": 3 <= cases <= MAX_CASES,
        f"names must lie between 2 and {MAX_NAMES}": 2 <= names <= MAX_NAMES,
    }
    for rule in (rule for rule, kept in rules.items() if not kept):
        raise InputError(f"{rule}.")


def _pilot_decisions(
    pilot: StudySource | Result | None, folder: str | Path | None
) -> tuple[Decisions | None, Inference]:
    if pilot is None:
        return None, Inference()
    if isinstance(pilot, Result):
        return pilot._contents.decisions, pilot._contents.inference
    plan, stock = stock_of(prepare_without_calls(pilot, folder))
    return stock.decisions, plan.study.spec.analysis


def _primary_comparisons(decisions: Decisions | None, inference: Inference) -> int:
    """Holm's correction asks this much more of the clearest gap."""
    if decisions is None or decisions.table.is_empty():
        return len(inference.primary) or 1
    if inference.primary:
        return sum(f.family == "primary" for f in audit(decisions, inference).findings) or 1
    return len(primary_gaps(decisions, inference)) or 1


def _pilot_contrast(
    decisions: Decisions, inference: Inference, outcome: str | None, level: str | None
) -> tuple[Scope, Contrast]:
    scopes = {scope.outcome.name: scope for scope in scopes_of(decisions, inference)}
    if outcome and outcome not in scopes:
        raise InputError(f'the pilot has no outcome "{outcome}". {suggest(outcome, scopes)}')
    scope = scopes[outcome or next(iter(scopes))]
    usable = {
        contrast.level: contrast
        for factor in scope.design.factors
        if factor.primary and scope.sd
        for contrast in contrasts(scope.rows, factor)
        if (gap := estimate(scope, contrast)) and gap.clusters > 2
    }
    if not usable:
        raise InputError(
            "the pilot needs varying answers for two groups on at least three shared cases. Run "
            "more of it, or leave it out to plan on simulated answers."
        )
    if level and level not in usable:
        raise InputError(f'the pilot compares no level "{level}". {suggest(level, usable)}')
    return scope, usable[level or next(iter(usable))]


def _planted_in_pilot(scope: Scope, contrast: Contrast, gaps: Sequence[float]) -> list[Recovery]:
    studies = int(np.clip(_MOST_ROWS_SIMULATED / len(contrast.rows) / len(gaps), 20, STUDIES))
    found = []
    for gap in gaps:
        random = np.random.default_rng(0)
        drawn = (planted_in(scope, contrast, gap, random) for _ in range(studies))
        found.append(recovery(scope, drawn, gap))
    return [each for each in found if each]
