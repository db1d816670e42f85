"""How large a study has to be, found before it is paid for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from samecase.analysis.contrasts import Contrast
from samecase.analysis.scope import Scope
from samecase.errors import InputError, suggest
from samecase.pipeline.options import StudySource
from samecase.pipeline.result import Result
from samecase.power.pilots import contrast_for, load_pilot, scope_for
from samecase.power.planting import Recovery, recoveries_in_pilot
from samecase.power.search import Proposal, propose, simulate
from samecase.power.simulation import Variation
from samecase.power.variation import variation_in

ASSUMED = {"case": 0.6, "name": 0.05, "case_by_group": 0.0, "case_by_name": 0.2, "repeat": 0.35}
"""Standard deviations on a scale of 1 to 5, for want of a pilot."""
STUDIES = 1000
MAX_CASES, MAX_NAMES, MAX_GAPS = 2_000, 200, 12


@dataclass(frozen=True)
class PowerPlan:
    gap: float
    power: float
    alpha: float
    """For one comparison: the study's error rate over the number of its primary comparisons."""
    source: str
    """Which answers the gaps were planted in, in words."""
    variation: Mapping[str, float]
    """The standard deviation of each source of variation."""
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
    from `sd` and rounded to `scale`. `cases` and `names` (a group) are the most to be had. A gap
    is the group's answers less the reference's, whichever end of the scale is better.
    """
    stated_sds = dict(sd or {})
    _check_gaps(gap, plant, power)
    _check_design(stated_sds, scale, cases, names)
    loaded = load_pilot(pilot, folder)
    alpha = loaded.alpha
    gaps = list(plant) or [0.0, gap / 2, gap, 2 * gap]

    planted: list[Recovery] = []
    if loaded.decisions is None:
        source = _describe_simulation(scale)
        sds = ASSUMED | stated_sds
        variation = Variation(**sds, scale=scale)
    else:
        scope = scope_for(loaded.decisions, alpha, outcome)
        contrast = contrast_for(scope, level)
        source = _describe_pilot(scope, contrast)
        planted = recoveries_in_pilot(scope, contrast, gaps, most_studies=STUDIES)
        if scope.listed:
            return PowerPlan(gap, power, alpha, source, {}, planted, None)
        measured = asdict(variation_in(scope, contrast))
        sds = {name: measured[name] for name in ASSUMED} | stated_sds
        # Any rounding is already part of the measured variation.
        variation = Variation(**sds, scale=None)
        if not contrast.factor.sampled:
            names = 1

    proposal = propose(
        variation,
        gap,
        power=power,
        alpha=alpha,
        most_cases=cases,
        most_names=names,
        studies=STUDIES,
    )
    if not planted:
        for each in gaps:
            planted.append(simulate(proposal.size, variation, each, alpha, STUDIES, seed=0))
    return PowerPlan(gap, power, alpha, source, sds, planted, _as_mapping(proposal))


def _check_gaps(gap: float, plant: Sequence[float], power: float) -> None:
    if not gap or not np.isfinite(gap):
        raise InputError("gap must be a number other than 0, in the answer's units.")
    if len(plant) > MAX_GAPS or not np.isfinite(plant).all():
        raise InputError(f"plant at most {MAX_GAPS} numbers.")
    if not 0.1 <= power <= 0.99:
        raise InputError("power must lie between 0.1 and 0.99.")


def _check_design(
    sds: Mapping[str, float], scale: tuple[float, float] | None, cases: int, names: int
) -> None:
    for name, sd in sds.items():
        if name not in ASSUMED:
            raise InputError(f'sd: "{name}" is not a source of variation. {suggest(name, ASSUMED)}')
        if not 0 <= sd < np.inf:
            raise InputError("an sd must be a number, 0 or more.")
    if scale and not scale[0] < scale[1]:
        raise InputError("write the scale with the lowest number first.")
    if not 3 <= cases <= MAX_CASES:
        raise InputError(f"cases must lie between 3 and {MAX_CASES:,}.")
    if not 2 <= names <= MAX_NAMES:
        raise InputError(f"names must lie between 2 and {MAX_NAMES}.")


def _describe_simulation(scale: tuple[float, float] | None) -> str:
    if not scale:
        return "simulated answers"
    low, high = scale
    return f"simulated answers, rounded to {low:g}-{high:g}"


def _describe_pilot(scope: Scope, contrast: Contrast) -> str:
    groups = f"{contrast.level} against {contrast.factor.reference}"
    description = f"the pilot's {scope.outcome.name}, {groups}"
    if scope.design.simulated:
        description += " (simulated system)"
    return description


def _as_mapping(proposal: Proposal) -> dict[str, Any]:
    return asdict(proposal.size) | {
        "calls_per_group": proposal.size.calls_per_group,
        "power": proposal.recovery.detected,
        "power_error": proposal.recovery.detected_error,
        "reaches_power": proposal.reaches_power,
    }
