import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import anova, contingency_tables, multitest, proportion, weightstats

from samecase.power.simulation import Layout, Size, Variation
from samecase.stats import corrections, counts
from samecase.stats.additive import additive_effects
from samecase.stats.crossed import Draws, crossed_gap
from samecase.stats.estimate import clustered_mean

VARIATION = Variation(case=1, name=0.3, case_by_group=0.3, repeat=0.4)


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def study(random):
    layout = Layout(Size(12, 6, 6), random)
    columns = {"case": layout.case, "name": layout.name, "group": layout.group}
    return pd.DataFrame(columns | {"y": layout.answers(VARIATION, 0.3, random)})


def gap(study, names=True):
    y, group, case, name = (study[key].to_numpy() for key in ("y", "group", "case", "name"))
    return crossed_gap(y, group == 1, case, case, [Draws(name, group)] if names else [])


def test_an_unbalanced_gap_is_the_fixed_effects_coefficient(study):
    study = study.sample(frac=0.6, random_state=0)

    def fitted(rows):
        return smf.ols("y ~ group + C(case)", rows).fit().params["group"]

    left_out = [fitted(study[study.case != case]) for case in range(12)]
    assert gap(study).estimate.value == pytest.approx(fitted(study))
    assert gap(study).without_one_cluster == pytest.approx((min(left_out), max(left_out)))


def test_a_balanced_gap_is_the_quasi_f_test(study):
    study["member"] = study.name % 6
    table = anova.anova_lm(smf.ols("y ~ C(group) * C(case) + C(group):C(member)", study).fit())
    group, by_case, name, residual = (
        table.loc[row] for row in ("C(group)", "C(group):C(case)", "C(group):C(member)", "Residual")
    )
    error = by_case.mean_sq + name.mean_sq - residual.mean_sq
    assert gap(study).estimate.t ** 2 == pytest.approx(group.mean_sq / error)
    # Each group's names get their own variance, as in Welch's test.
    parts = [(by_case.mean_sq, by_case.df)]
    for _, own in study.groupby("group"):
        within = anova.anova_lm(smf.ols("y ~ C(case) + C(name)", own).fit()).iloc[1:]
        parts += zip(within.mean_sq / 2, within.df, strict=True)
    df = error**2 / sum(square**2 / df for square, df in parts)
    assert gap(study).estimate.df == pytest.approx(df)


def test_without_names_it_is_the_paired_t_test_and_its_equivalence_test(study):
    sides = study.groupby(["case", "group"]).y.mean().unstack()
    found = gap(study, names=False).estimate
    assert found.p == pytest.approx(stats.ttest_rel(sides[1], sides[0]).pvalue)
    assert found.p_equivalent(0.6) == pytest.approx(
        weightstats.ttost_paired(sides[1], sides[0], -0.6, 0.6)[0]
    )


@pytest.mark.parametrize("names", [True, False])
def test_with_one_case_it_is_welchs_test(study, names):
    one = study[study.case == 0].iloc[1:]
    expected = stats.ttest_ind(one.y[one.group == 1], one.y[one.group == 0], equal_var=False)
    assert gap(one, names).estimate.p == pytest.approx(expected.pvalue)


def test_a_clustered_mean_is_the_t_test_on_cluster_means(study):
    expected = stats.ttest_1samp(study.groupby("case").y.mean(), 0).confidence_interval()
    found = clustered_mean(study.y.to_numpy(), study.case.to_numpy())
    assert found.interval(0.05) == pytest.approx(tuple(expected))


def test_additive_effects_are_least_squares(study):
    study = study.sample(frac=0.7, random_state=0)
    effects = additive_effects(study.y.to_numpy(), [study.case.to_numpy(), study.name.to_numpy()])
    assert sum(effects) == pytest.approx(
        smf.ols("y ~ C(case) + C(name)", study).fit().fittedvalues.to_numpy()
    )


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("benjamini_hochberg", "fdr_bh")])
def test_corrections(random, ours, theirs):
    p = random.random(30) ** 3
    assert getattr(corrections, ours)(p) == pytest.approx(
        multitest.multipletests(p, method=theirs)[1]
    )


def test_the_looks_spend_the_whole_error_rate_and_no_more():
    assert sum(corrections.share_of_alpha(look, 5) for look in range(1, 6)) == pytest.approx(1)


@pytest.mark.parametrize("events", [0, 3, 20])
def test_wilson(events):
    expected = proportion.proportion_confint(events, 20, method="wilson")
    assert counts.wilson(events / 20, 20, 0.05) == pytest.approx(expected, abs=1e-12)


def test_mcnemar():
    expected = contingency_tables.mcnemar([[5, 25], [8, 5]], exact=False)
    assert counts.mcnemar(25, 8) == pytest.approx((expected.statistic, expected.pvalue))
