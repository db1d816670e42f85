"""The tests behind `equivalent` and the search, against other implementations and by simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from samecase.stats.estimate import Estimate
from samecase.stats.unevenness import unevenness
from samecase.stats.unseen import gaffke_p, p_with_unseen_case, share_unseen
from samecase.stats.within import Sample, within_gap

CASES, NAMES = 24, 20
CASE, NAME = np.indices((CASES, NAMES)).reshape(2, -1)
GROUP = NAME % 2


@pytest.mark.parametrize(("cases", "flipped"), [(24, 0), (120, 0), (120, 2), (300, 8)])
def test_for_all_or_nothing_gaps_the_bound_is_the_binomial_test(cases, flipped):
    gaps = (np.arange(cases) < flipped).astype(float)
    assert gaffke_p(gaps, 0.05, 1) == pytest.approx(stats.binom.cdf(flipped, cases, 0.05), rel=0.03)


def test_the_bound_agrees_with_drawing_the_weights():
    random = np.random.default_rng(0)
    gaps = random.normal(0.2, 0.7, 100)
    drawn = random.dirichlet(np.ones(101), 50_000) @ np.append(gaps, 9)
    expected = (drawn >= 0.45).mean()
    assert gaffke_p(gaps, 0.45, 9) == pytest.approx(expected, rel=0.05)
    from_t = p_with_unseen_case(Estimate(gaps.mean(), stats.sem(gaps), 99), 0.45, 9, 100)
    assert from_t == pytest.approx(expected, rel=0.1)


def test_a_margin_of_five_percent_takes_59_cases():
    assert gaffke_p(np.zeros(58), 0.05, 1) > 0.05 > gaffke_p(np.zeros(59), 0.05, 1)
    assert share_unseen(24, 0.05) == pytest.approx(0.117, abs=0.001)


def test_the_gap_within_cases_is_a_regression_with_an_effect_for_each_case():
    random = np.random.default_rng(0)
    kept = random.random(len(CASE)) < 0.8
    case, group = CASE[kept], GROUP[kept]
    values = case / 4 + 0.2 * group + random.normal(size=len(case))
    fit = sm.OLS(values, np.column_stack([group, np.eye(CASES)[case]])).fit(cov_type="HC2")
    gap = within_gap(Sample(values, case, group), group == 1)
    assert gap.estimate.value == pytest.approx(fit.params[0])
    assert gap.estimate.error == pytest.approx(fit.bse[0], rel=0.02)


def test_for_yes_and_no_it_is_the_cochran_mantel_haenszel_test():
    yes = np.random.default_rng(0).random(len(CASE)) < 0.3 + CASE / 80 + 0.1 * GROUP
    tables = np.zeros((2, 2, CASES))
    np.add.at(tables, (GROUP, yes.astype(int), CASE), 1)
    expected = StratifiedTable(tables).test_null_odds().pvalue
    found = within_gap(Sample(yes.astype(float), CASE, GROUP), GROUP == 1).p
    assert found == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("fair", ["quirks", "rare events"])
def test_false_alarms(fair):
    random, alarms = np.random.default_rng(0), 0
    for _ in range(600):
        values = random.normal(size=len(CASE)) + random.normal(0, 0.5, NAMES)[NAME]
        if fair == "rare events":
            values = (values > 2.5).astype(float)
        alarms += within_gap(Sample(values, CASE, GROUP, NAME), GROUP == 1).p < 0.05
    assert alarms / 600 <= 0.07


def test_gaps_that_cancel_are_found_and_quirks_are_not():
    random, found = np.random.default_rng(0), {0: 0, 1: 0}
    members = np.array([[False], [True]])
    for size, runs in ((0, 100), (1, 10)):
        for _ in range(runs):
            values = random.normal(0, 0.5, len(CASE)) + random.normal(0, 0.3, NAMES)[NAME]
            values += size * GROUP * (CASE % 2 - 0.5)
            found[size] += unevenness(Sample(values, CASE, GROUP, NAME), members).p < 0.05
    assert found[0] <= 9 and found[1] == 10
