"""Plants gaps of known size in answers, and sees what the real analysis makes of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from samecase.analysis.contrasts import Contrast, blocks_of, estimate
from samecase.analysis.scope import Scope
from samecase.stats.arrays import Floats, Mask, one_of_each, recode


@dataclass(frozen=True)
class Recovery:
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
        return float(np.sqrt(self.detected * (1 - self.detected) / self.studies))


def recovery(scope: Scope, studies: Iterable[Contrast], planted: float) -> Recovery | None:
    """None if no study gave an interval."""
    found = [estimate(scope, study) for study in studies]
    usable = [gap.estimate for gap in found if gap and gap.estimate.has_error]
    if not usable:
        return None
    value, low, high = np.mean([(e.value, *e.interval(scope.alpha)) for e in usable], axis=0)
    detected = sum(each.p < scope.alpha for each in usable) / len(found)
    return Recovery(planted, float(value), float(low), float(high), detected, len(found))


def planted_in(scope: Scope, pilot: Contrast, gap: float, random: np.random.Generator) -> Contrast:
    """The pilot's answers with the groups drawn anew, which removes any real gap, plus `gap`."""
    in_level = _regrouped(scope, pilot, random)
    values = pilot.rows.values.copy()
    values[in_level] = _moved(values[in_level], gap, scope, random)
    return replace(pilot, in_level=in_level).with_values(values)


def _regrouped(scope: Scope, pilot: Contrast, random: np.random.Generator) -> Mask:
    """Names change group as wholes. Without names, rows change group inside their block."""
    rows = pilot.rows
    if pilot.factor.sampled and not scope.listed:
        units, within = recode(rows.codes("level")), rows.codes(*pilot.factor.alongside)
    else:
        units, within = np.arange(len(rows)), blocks_of(scope, pilot)
    one = one_of_each(units)
    in_order = np.argsort(within[one], kind="stable")
    shuffled = np.lexsort((random.random(len(one)), within[one]))
    labels = np.empty(len(one), dtype=bool)
    labels[shuffled] = pilot.in_level[one][in_order]
    return labels[units]


def _moved(values: Floats, gap: float, scope: Scope, random: np.random.Generator) -> Floats:
    """Answers stay on their scale: whole steps for some of those that have room, until the mean
    has moved by `gap` or none has room."""
    if not scope.step:
        return values + gap
    low, high = scope.scale
    steps = abs(gap) / scope.step * len(values)
    steps = int(steps) + (random.random() < steps % 1)
    step = np.copysign(scope.step, gap)
    while steps and len(room := np.flatnonzero((values + step >= low) & (values + step <= high))):
        chosen = random.permutation(room)[:steps]
        values[chosen] += step
        steps -= len(chosen)
    return values
