"""The sampler's boundaries and weights, against other implementations and by enumeration."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from benchmarks import sampling
from benchmarks.sampled_worlds import HURT, Simulated, simulate
from samecase.stats.crossed import crossed_gap
from samecase.stats.sequential import Boundary
from samecase.stats.two_stage import chances_of_being_first


@pytest.mark.parametrize("two_sided", [False, True])
def test_the_looks_together_spend_the_error_rate(two_sided):
    information = np.array([1.0, 2.0, 2.3, 6.0])
    growths = information / np.append(1, information[:-1])
    boundary = Boundary(0.05, two_sided=two_sided)
    levels = np.array(list(map(boundary.next_level, growths, (0.1, 0.3, 0.6, 1))))
    z = stats.norm.isf(levels / 2 if two_sided else levels)
    ratios = information / information[:, None]
    normal = stats.multivariate_normal(cov=np.sqrt(np.minimum(ratios, ratios.T)), seed=0)
    never_crossed = normal.cdf(z, lower_limit=-z if two_sided else None)
    assert 1 - never_crossed == pytest.approx(0.05, abs=3e-4)
    assert levels.sum() > 0.06  # Without the correlation, they could sum to only 0.05.


@pytest.mark.parametrize("first", [1, 2])
def test_the_weighted_gap_is_unbiased_where_the_plain_one_is_not(first):
    """Every way in which two groups can get four answers each, with its chance."""
    rates, cells = np.repeat([0.9, 0.7], 4), np.repeat([0, 1], 4)
    is_first = np.tile(np.arange(4) < first, 2)
    weighted = plain = 0.0
    for answers in map(np.array, itertools.product([0, 1], repeat=8)):
        chance = np.where(answers, rates, 1 - rates).prod()
        asked = is_first | (np.ptp(answers[is_first]) > 0)
        values, group = answers[asked], cells[asked]
        weights = chances_of_being_first(0 * group, group, values, is_first[asked])
        assert np.bincount(group, weights) == pytest.approx(first)
        weighted += chance * np.diff(np.bincount(group, weights * values))[0] / first
        plain += chance * (values[group == 1].mean() - values[group == 0].mean())
    assert weighted == pytest.approx(-0.2) and plain > -0.17


def test_a_gap_with_weights_is_a_weighted_regression():
    random = np.random.default_rng(0)
    case, group, _ = np.indices((20, 2, 3)).reshape(3, -1)
    values, weights = random.normal(size=120) + case, random.random(120)
    fit = sm.WLS(values, np.column_stack([group, np.eye(20)[case]]), weights).fit()
    gap = crossed_gap(values, group == 1, case, case, weights=weights)
    assert gap.estimate.value == pytest.approx(fit.params[0])


@pytest.mark.parametrize(("recipe", "most_calls"), [("rate", 1500), ("decide", 3500)])
def test_fair_systems_are_cleared(recipe, most_calls):
    found = [simulate(sampling.plan_of(recipe), Simulated(), seed) for seed in range(8)]
    assert sum(each.is_cleared for each in found) >= 7
    assert np.mean([each.calls for each in found]) < most_calls


def test_a_gap_at_the_margin_is_not_cleared():
    """It is spread thinly over cases that mostly agree, which is what plain means would miss."""
    recipe, system, truth = sampling.AT_THE_MARGIN["decide, in 10% of passes"]
    gaps = [simulate(sampling.plan_of(recipe), system, seed).gaps[HURT] for seed in range(10)]
    # Each run has a chance of up to 5%, so two would be rare.
    assert sum(gap.verdict == "equivalent" for gap in gaps) <= 1
    assert np.mean([gap.estimate for gap in gaps]) == pytest.approx(truth, abs=0.015)
