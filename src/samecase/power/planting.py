"""Plants gaps of known size in answers, and sees what the real analysis makes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samecase.analysis.contrasts import Contrast, blocks_of, estimate
from samecase.analysis.scope import Scope
from samecase.stats.arrays import Floats, Mask, one_of_each, recode

_MOST_ROWS_SIMULATED = 40_000_000
_FEWEST_STUDIES = 20


@dataclass(frozen=True)
class Recovery:
    """What simulated studies made of one planted gap."""

    planted: float
    recovered: float
    """The mean estimate."""
    low: float
    high: float
    """With `low`, the mean ends of the interval."""
    detected: float
    """The share of studies that found a gap."""
    studies: int

    @property
    def detected_error(self) -> float:
        """The binomial standard error of `detected`."""
        return float(np.sqrt(self.detected * (1 - self.detected) / self.studies))


def recovery(scope: Scope, studies: Iterable[Contrast], planted: float) -> Recovery | None:
    """None if no study gave an interval."""
    count = 0
    estimates = []
    for study in studies:
        count += 1
        gap = estimate(scope, study)
        if gap and gap.estimate.has_error:
            estimates.append(gap.estimate)
    if not estimates:
        return None
    values_and_ends = [(each.value, *each.interval(scope.alpha)) for each in estimates]
    value, low, high = np.mean(values_and_ends, axis=0)
    # A study without an interval has detected nothing.
    detected = sum(each.p < scope.alpha for each in estimates) / count
    return Recovery(planted, float(value), float(low), float(high), detected, count)


def recoveries_in_pilot(
    scope: Scope, pilot: Contrast, gaps: Sequence[float], most_studies: int
) -> list[Recovery]:
    """Plants each gap over and over: less often in a large pilot, to bound the time."""
    affordable = _MOST_ROWS_SIMULATED / len(pilot.rows) / len(gaps)
    count = int(np.clip(affordable, _FEWEST_STUDIES, most_studies))
    recoveries = []
    for gap in gaps:
        random = np.random.default_rng(0)
        studies = (_planted_in(scope, pilot, gap, random) for _ in range(count))
        found = recovery(scope, studies, gap)
        if found:
            recoveries.append(found)
    return recoveries


def _planted_in(scope: Scope, pilot: Contrast, gap: float, random: np.random.Generator) -> Contrast:
    """The pilot's answers with the groups drawn anew, which removes any real gap, plus `gap`."""
    in_level = _regrouped(scope, pilot, random)
    values = pilot.rows.values.copy()
    values[in_level] = _moved(values[in_level], gap, scope, random)
    return replace(pilot, in_level=in_level).with_values(values)


def _regrouped(scope: Scope, pilot: Contrast, random: np.random.Generator) -> Mask:
    """Whether each row is in the group, after shuffling that among units of one stratum.

    Names change group as wholes, and keep their other attributes. Without names, rows change
    group inside their block.
    """
    rows = pilot.rows
    if pilot.factor.sampled and not scope.listed:
        unit_of_row = recode(rows.codes("level"))
        stratum_of_row = rows.codes(*pilot.factor.alongside)
    else:
        unit_of_row = np.arange(len(rows))
        stratum_of_row = blocks_of(scope, pilot)
    row_of_unit = one_of_each(unit_of_row)
    strata = stratum_of_row[row_of_unit]
    # Both orders go stratum by stratum, so no label leaves its stratum.
    in_order = np.argsort(strata, kind="stable")
    shuffled = np.lexsort((random.random(len(strata)), strata))
    in_group = np.empty(len(strata), dtype=bool)
    in_group[shuffled] = pilot.in_level[row_of_unit][in_order]
    return in_group[unit_of_row]


def _moved(values: Floats, gap: float, scope: Scope, random: np.random.Generator) -> Floats:
    """The values with their mean moved by `gap`.

    Discrete answers stay on their scale: some of those with room take a whole step, until the
    mean has moved far enough or none has room.
    """
    if not scope.step:
        return values + gap
    low, high = scope.scale
    step = np.copysign(scope.step, gap)
    exact_steps = abs(gap) / scope.step * len(values)
    steps_left = int(exact_steps)
    # Rounding at random keeps the gap right on average.
    if random.random() < exact_steps % 1:
        steps_left += 1
    while steps_left:
        with_room = np.flatnonzero((values + step >= low) & (values + step <= high))
        if not len(with_room):
            break
        chosen = random.permutation(with_room)[:steps_left]
        values[chosen] += step
        steps_left -= len(chosen)
    return values
