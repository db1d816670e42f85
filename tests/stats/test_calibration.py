"""Small, seeded versions of the benchmarks. Each bound allows for the simulation's own error."""

import math

import pytest

from benchmarks import calibration, design_cost, list_calibration
from samecase.power.search import simulate
from samecase.power.simulation import Size


def slack(studies):
    return 2 * math.sqrt(0.05 * 0.95 / studies)


@pytest.mark.parametrize(
    "scenario",
    [
        calibration.Scenario(Size(12, 5, 5), "both", "rounded", 0),
        calibration.Scenario(Size(40, 5, 5), "name quirks", "yes/no", 0.1),
        calibration.Scenario(Size(12, 25, 25), "case by group", "exact", 0.1),
    ],
    ids=lambda scenario: scenario.source,
)
def test_false_alarms_coverage_and_power(scenario):
    found = calibration.measure(scenario, studies=1000)
    assert found["false alarms"] <= 0.05 + slack(1000)
    assert found["coverage"] >= 0.93
    assert scenario.missing or found["power / ANOVA's"] >= 0.9


@pytest.mark.parametrize(
    ("size", "source"), [(Size(40, 5, 5), "name quirks"), (Size(12, 25, 25), "case by group")]
)
def test_it_holds_where_a_test_on_rows_does_not(size, source):
    found = calibration.measure(calibration.Scenario(size, source, "exact", 0.1), studies=1000)
    assert found["false alarms"] <= 0.05 + slack(1000) < 0.08 < found["row test's false alarms"]


@pytest.mark.parametrize("same_case", [False, True])
def test_lists_under_a_strong_position_effect(same_case):
    found = list_calibration.measure(12, 5, 96, same_case, picks=False, studies=200)
    assert found["false alarms"] <= 0.05 + slack(600)
    assert found["recovered"] == pytest.approx(found["planted"], rel=0.1)


def test_the_proposed_design_needs_under_a_third_of_the_calls():
    usual = simulate(design_cost.USUAL, design_cost.SAMPLED, design_cost.GAP, 0.05, 1000, seed=1)
    size, power = design_cost.proposed(design_cost.SAMPLED, usual.detected + 0.03, 1000)
    assert power >= usual.detected
    assert size.calls_per_group <= design_cost.USUAL.calls_per_group / 3


def test_stopping_early_keeps_the_error_rate():
    alarms, _ = design_cost.in_rounds(
        Size(24, 10, 4), design_cost.SAMPLED, 0, rounds=3, studies=300
    )
    assert alarms <= 0.05 + slack(300)
