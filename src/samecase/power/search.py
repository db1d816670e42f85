"""The cheapest study that can find a gap of a stated size."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from samecase.analysis.audit import scopes_of
from samecase.analysis.contrasts import Contrast, blocks_of, contrasts
from samecase.analysis.scope import Scope
from samecase.power.planting import Recovery, recovery
from samecase.power.simulation import Layout, Size, Variation
from samecase.records.inference import Inference
from samecase.stats.arrays import Codes, Floats, distinct, means, one_of_each, recode, sums
from samecase.stats.estimate import Estimate

FEWEST_CASES = 6
MOST_REPEATS = 20
_MOST_SIZES_TRIED = 12
_ROUNDING_VARIANCE = 1 / 12


@dataclass(frozen=True)
class Proposal:
    size: Size
    recovery: Recovery
    """What simulated studies of this size made of the stated gap."""
    reaches_power: bool


def simulate(
    size: Size, variation: Variation, gap: float, alpha: float, studies: int, seed: int
) -> Recovery:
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
    """A formula puts the sizes in order, and simulation through the real analysis has the say.

    Every size uses all the names there are, since a wider pool costs no calls.
    """
    sizes = [
        Size(cases, most_names, per_case, repeats)
        for cases, per_case, repeats in itertools.product(
            _up_to(min(FEWEST_CASES, most_cases), most_cases),
            _up_to(min(2, most_names), most_names),
            _up_to(1, MOST_REPEATS if variation.repeat else 1),
        )
    ]
    expected = {size: _precision(size, variation).power(gap, alpha) for size in sizes}
    sizes.sort(key=lambda size: (size.calls_per_group, -expected[size]))
    aim = power
    for _ in range(_MOST_SIZES_TRIED):
        largest = max(sizes, key=lambda size: round(expected[size], 2))
        size = next((size for size in sizes if expected[size] >= aim), largest)
        found = simulate(size, variation, gap, alpha, studies, seed)
        if found.detected >= power or expected[size] < aim:
            break
        aim = expected[size] + max(
            0.005, (power - found.detected) * (1 - aim) / (1 - found.detected)
        )
    return Proposal(size, found, found.detected >= power)


def _up_to(least: int, most: int) -> list[int]:
    """Every count up to 40, and steps of a few percent from there."""
    spaced = np.geomspace(least, most, 60).round().astype(int).tolist()
    return sorted({*range(least, min(most, 40) + 1), *spaced})


def _precision(size: Size, variation: Variation) -> Estimate:
    repeat = variation.repeat**2 + (_ROUNDING_VARIANCE if variation.scale else 0)
    cell = variation.case_by_name**2 + repeat / size.repeats
    cells = size.cases * size.names_per_case
    names = min(size.names, cells)
    variance = variation.case_by_group**2 / size.cases + variation.name**2 / names + cell / cells
    df = size.cases - 1 if names == 1 else min(size.cases - 1, 2 * names - 2)
    return Estimate(0.0, max(math.sqrt(2 * variance), 1e-12), df)


def variation_in(scope: Scope, pilot: Contrast) -> Variation:
    """The sources of variation in a pilot, by the method of moments.

    What a pilot cannot tell apart goes to the source that more calls reduce least.
    """
    rows = pilot.rows
    halves = recode(blocks_of(scope, pilot), pilot.in_level)
    cells = recode(halves, rows.codes("level"))
    one, runs = one_of_each(cells), np.bincount(cells)
    repeat = _pooled_variance(cells, rows.values)
    values, halves, names = means(cells, rows.values), halves[one], recode(rows.codes("level")[one])
    peers = np.bincount(halves)
    within = _pooled_variance(halves, values)
    residuals = (values - means(halves, values)[halves]) * np.sqrt(
        peers / np.maximum(peers - 1, 1)
    )[halves]
    seen = np.bincount(names)
    products = (sums(names, residuals) ** 2 - sums(names, residuals**2)).sum()
    name = min(within, max(0.0, products / max(1, (seen * (seen - 1)).sum())))
    noise = repeat * float((1 / runs).mean())
    by_name = max(0.0, within - name - noise) if pilot.factor.sampled else 0.0

    blocks = recode(blocks_of(scope, pilot)[one])
    signs = np.where(pilot.in_level[one], 1.0, -1.0)
    both = np.bincount(blocks[one_of_each(halves)]) == 2
    differences = sums(blocks, signs * values / peers[halves])[both]
    clusters = recode(scope.clusters(rows)[one][one_of_each(blocks)][both])
    expected = (by_name + noise) * sums(blocks, 1 / peers[halves] ** 2)[both]
    counts = np.bincount(clusters)
    spread = float(means(clusters, differences).var(ddof=1)) if distinct(clusters) > 1 else 0.0
    by_group = max(0.0, spread - float((sums(clusters, expected) / counts**2).mean())) / 2
    return Variation(
        case=float(means(blocks, values).std()),
        name=math.sqrt(name),
        case_by_group=math.sqrt(by_group),
        case_by_name=math.sqrt(by_name),
        repeat=math.sqrt(repeat),
    )


def _pooled_variance(groups: Codes, values: Floats) -> float:
    squares = float(((values - means(groups, values)[groups]) ** 2).sum())
    return squares / max(1, len(values) - distinct(groups))
