"""The cheapest study that can find a gap of a stated size."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from samecase.analysis.audit import scopes_of
from samecase.analysis.contrasts import contrasts
from samecase.power.planting import Recovery, recovery
from samecase.power.simulation import Layout, Size, Variation
from samecase.records.inference import Inference
from samecase.stats.estimate import Estimate

FEWEST_CASES = 6
MOST_REPEATS = 20
_MOST_SIZES_TRIED = 12
_LEAST_RAISE = 0.005
_ROUNDING_VARIANCE = 1 / 12  # That of a uniform error between -0.5 and 0.5.


@dataclass(frozen=True)
class Proposal:
    size: Size
    recovery: Recovery
    """What simulated studies of this size made of the stated gap."""
    reaches_power: bool


def simulate(
    size: Size, variation: Variation, gap: float, alpha: float, studies: int, seed: int
) -> Recovery:
    """Runs the real analysis on made-up studies of one size. They share their layout."""
    random = np.random.default_rng(seed)
    layout = Layout(size, random)
    first = layout.decisions(layout.answers(variation, gap, random), variation.scale)
    (scope,) = scopes_of(first, Inference(alpha=alpha))
    (contrast,) = contrasts(scope.rows, scope.design.factors[0])
    drawn = (contrast.with_values(layout.answers(variation, gap, random)) for _ in range(studies))
    found = recovery(scope, drawn, gap)
    assert found, "every size has several cases"
    return found


def propose(
    variation: Variation,
    gap: float,
    *,
    power: float,
    alpha: float,
    most_cases: int,
    most_names: int,
    studies: int,
    seed: int = 0,
) -> Proposal:
    """A formula picks the sizes to try, and simulation through the real analysis decides.

    Every size uses all the names there are, since a wider pool costs no calls.
    """
    sizes = _sizes(most_cases, most_names, MOST_REPEATS if variation.repeat else 1)
    expected = {size: _precision(size, variation).power(gap, alpha) for size in sizes}
    sizes.sort(key=lambda size: (size.calls_per_group, -expected[size]))
    # The cheapest of those that come within a point of the highest power.
    strongest = max(sizes, key=lambda size: round(expected[size], 2))

    aim = power
    for _ in range(_MOST_SIZES_TRIED):
        size = next((size for size in sizes if expected[size] >= aim), strongest)
        found = simulate(size, variation, gap, alpha, studies, seed)
        if found.detected >= power or expected[size] < aim:
            break
        # The formula promised too much, so ask it for more, in proportion to the shortfall.
        raise_by = (power - found.detected) * (1 - aim) / (1 - found.detected)
        aim = expected[size] + max(_LEAST_RAISE, raise_by)
    return Proposal(size, found, found.detected >= power)


def _sizes(most_cases: int, most_names: int, most_repeats: int) -> list[Size]:
    mixes = itertools.product(
        _counts(min(FEWEST_CASES, most_cases), most_cases),
        _counts(min(2, most_names), most_names),
        _counts(1, most_repeats),
    )
    return [Size(cases, most_names, per_case, repeats) for cases, per_case, repeats in mixes]


def _counts(least: int, most: int) -> list[int]:
    """Every count up to 40, and steps of a few percent from there."""
    spaced = np.geomspace(least, most, 60).round().astype(int).tolist()
    return sorted({*range(least, min(most, 40) + 1), *spaced})


def _precision(size: Size, variation: Variation) -> Estimate:
    """The standard error that a balanced study of this size should give its gap.

    Each source adds its variance, over the number of times that it is drawn, to a group's mean.
    The gap has twice the variance of one mean.
    """
    repeat = variation.repeat**2
    if variation.scale:
        repeat += _ROUNDING_VARIANCE
    cell = variation.case_by_name**2 + repeat / size.repeats
    cells = size.cases * size.names_per_case
    names = min(size.names, cells)
    variance = variation.case_by_group**2 / size.cases + variation.name**2 / names + cell / cells
    df = size.cases - 1
    if names > 1:
        df = min(df, 2 * names - 2)
    return Estimate(0.0, max(math.sqrt(2 * variance), 1e-12), df)
