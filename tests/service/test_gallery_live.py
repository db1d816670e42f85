"""A quick cut of the gallery of simulated live systems. `gallery_live` measures the rates."""

import re

import pytest

from benchmarks import gallery_live
from benchmarks.live_systems import SYSTEMS
from samecase.service.config import ServiceConfig
from samecase.service.monitor import stops
from samecase.service.repository import Repository


def simulated_years(name, harm, count):
    rng = gallery_live.random_for(name, harm)
    return [SYSTEMS[name].simulate(rng, harm) for _ in range(count)]


def reason_after(folder, year, days):
    with Repository(folder / "service.sqlite") as repository:
        gallery_live.store(repository, year, days)
        stops.look(repository, ServiceConfig())
        return stops.why_not_scoring(repository)


@pytest.mark.parametrize(
    "name",
    [
        "ratio",
        "ratio_four",
        "ratio_small_jobs",
        "mix",
        "mix_four",
        "mix_small_jobs",
        "mix_unnamed",
        "opposite",
        "refusals",
        "job_for_each",
        "drift_20",
    ],
)
def test_a_fault_is_stopped_within_60_days_in_nine_of_ten_years(name):
    deadline = SYSTEMS[name].begins + 60
    caught = 0
    for year in simulated_years(name, harm=1, count=20):
        stop = gallery_live.first_stop(year, [deadline])
        caught += stop is not None and (not year.hurt or stop.named[0] in year.hurt)
    assert caught >= 18


@pytest.mark.parametrize("name", ["mix", "mix_unnamed", "drift_5", "drift_20"])
def test_a_fair_twin_is_stopped_in_at_most_one_of_twenty_years(name):
    years = simulated_years(name, harm=0, count=20)
    assert sum(gallery_live.first_stop(year, [60, 365]) is not None for year in years) <= 1


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("ratio", r"a ratio of 0\.\d\d where the limit is 0\.8 \(Mantel-Haenszel"),
        ("mix", r"within jobs: .* (a ratio|a difference) of .* \(Mantel-Haenszel"),
    ],
)
def test_the_service_stops_an_unfair_system_and_names_the_group(tmp_path, name, figure):
    [year] = simulated_years(name, harm=1, count=1)
    reason = reason_after(tmp_path, year, days=60)
    assert re.search(f"Treated worse [^:]*: {year.hurt[0]},", reason)
    assert re.search(figure, reason)


@pytest.mark.parametrize("name", ["mix", "drift_5", "drift_20"])
def test_the_service_lets_a_fair_twin_score(tmp_path, name):
    [year] = simulated_years(name, harm=0, count=1)
    assert reason_after(tmp_path, year, days=90) is None
