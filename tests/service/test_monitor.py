"""The monitor on decisions whose rates are exact, so that nothing here depends on chance."""

import itertools
import json
import time

import numpy as np
import pytest
from scipy.stats import binom

from samecase.service.config import ServiceConfig
from samecase.service.monitor import contrasts, detectors, error_rates, stops
from samecase.service.monitor.fairness import fairness_over_time
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS
from samecase.stats import strata
from samecase.stats.strata import Counts


@pytest.fixture
def repository(tmp_path):
    with Repository(tmp_path / "service.sqlite") as repository:
        yield repository


def add(repository, job, groups, *, rounds, days_ago=0, score=5, qualified=None):
    """`groups` gives each group's people in a round, and its rate. `job` may list spellings."""
    spellings = itertools.cycle([job] if isinstance(job, str) else job)
    at = time.time() - days_ago * DAY_SECONDS
    seen = dict.fromkeys(groups, 0)
    with repository.transaction():
        for _, (group, (people, rate)) in itertools.product(range(rounds), groups.items()):
            for _ in range(people):
                advance = int((seen[group] + 1) * rate) > int(seen[group] * rate)
                seen[group] += 1
                number = repository.database.insert(
                    """INSERT INTO decisions
                    (id, digest, name, time, job, score, advance, sampled, qualified)
                    VALUES (hex(randomblob(9)), '', '', ?, ?, ?, ?, ?, ?)""",
                    (at, next(spellings), score, advance, qualified is not None, qualified),
                )
                repository.candidates.set_demographics(number, {"sex": group})


def even(women, men):
    return {"women": (1, women), "men": (1, men)}


def add_a_fair_mix(repository, **options):
    add(repository, "Nurse", {"women": (7, 0.7), "men": (3, 0.7)}, rounds=200, **options)
    add(repository, "Driver", {"women": (3, 0.2), "men": (7, 0.2)}, rounds=200, **options)


def look(repository, **options):
    stops.look(repository, ServiceConfig(**options))
    return stops.why_not_scoring(repository)


def test_the_parts_of_the_error_rate_add_up():
    alphas = [value for name, value in vars(error_rates).items() if name.endswith("_ALPHA")]
    assert sum(alphas) == pytest.approx(0.05)
    for group_count in range(2, 13):
        assert sum(contrasts.all_contrasts(group_count).values()) == pytest.approx(1)


@pytest.mark.parametrize(("worse_people", "better_people"), [(1, 1), (1, 49), (49, 1), (20, 30)])
@pytest.mark.parametrize("rate", [0.06, 0.5, 1.0])
def test_no_bet_wins_on_average_at_its_limit(worse_people, better_people, rate):
    x1, x2 = np.indices((worse_people + 1, better_people + 1)).reshape(2, -1)
    worse = Counts(x1, np.full(len(x1), worse_people))
    better = Counts(x2, np.full(len(x2), better_people))
    for log_e_values, worse_rate in (
        (detectors.ratio_bets(worse, better, 0.8), 0.8 * rate),
        (detectors.difference_bets(worse, better, 0.05), rate - 0.05),
    ):
        chances = binom.pmf(x1, worse_people, worse_rate) * binom.pmf(x2, better_people, rate)
        assert (np.exp(log_e_values) @ chances <= 1 + 1e-9).all()


def test_evidence_does_not_pass_from_one_series_to_the_next():
    log_e_values = np.random.default_rng(0).normal(1, 30, (4, 60))
    stakes, series = np.full(60, 0.01), np.repeat([0, 3, 9000], 20)
    together = detectors.log_evidence(log_e_values, stakes, series)
    for start in (0, 20, 40):
        steps = slice(start, start + 20)
        alone = detectors.log_evidence(log_e_values[:, steps], stakes[steps], np.zeros(20, int))
        assert together[steps] == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize(("jobs", "largest"), [(2, 200), (300, 3)])
def test_the_intervals_within_jobs_cover_the_truth(jobs, largest):
    rng = np.random.default_rng(0)
    differences = ratios = 0
    for _ in range(1000):
        people = rng.integers(largest // 4, largest + 1, (2, jobs))
        rates = rng.uniform(0.2, 0.8, jobs)
        better = Counts(rng.binomial(people[0], rates), people[0])
        lower = Counts(rng.binomial(people[1], rates - 0.1), people[1])
        halved = Counts(rng.binomial(people[1], rates / 2), people[1])
        low, high = strata.difference_interval(better, lower, 0.05)
        differences += low <= 0.1 <= high
        low, high = strata.ratio_interval(halved, better, 0.05)
        ratios += low <= 0.5 <= high
    # Three standard errors of the simulation.
    assert 929 <= differences <= 971
    assert 929 <= ratios <= 971


def test_the_ratio_limit_can_be_moved_and_switched_off(repository):
    add(repository, "", even(0.04, 0.08), rounds=6000)
    assert look(repository, ratio_limit=0) is None
    assert look(repository, ratio_limit=0.5) is None
    reason = look(repository)
    assert reason.startswith("Parity, by sex: men advance more often than women. Treated worse")
    assert "women, at 4.0% against 8.0%. That is a ratio of 0.50 where the limit is 0.8" in reason


def test_gaps_that_cancel_are_each_named_with_their_job(repository):
    add(repository, "Nurse", even(0.7, 0.4), rounds=600)
    add(repository, "Driver", even(0.4, 0.7), rounds=600)
    reason = look(repository)
    assert 'Treated worse in the job "Nurse": men' in reason
    assert 'Treated worse in the job "Driver": women' in reason


def test_spellings_of_a_job_are_one_job(repository):
    # Each spelling by itself holds only one group.
    add(repository, ["Data  Analyst ", "data analyst"], even(0.2, 0.6), rounds=300)
    assert 'in the job "Data Analyst": women' in look(repository)


def test_a_gap_among_the_decisions_without_a_job_is_not_lost_among_fair_jobs(repository):
    add(repository, "Nurse", even(0.5, 0.5), rounds=3000)
    add(repository, ["", " "], even(0.3, 0.6), rounds=600)
    assert "among the decisions without a job: women" in look(repository)


def test_only_the_groups_beyond_the_limit_are_called_worse(repository):
    groups = {"a": (1, 0.6), "b": (1, 0.35), "c": (1, 0.6), "d": (1, 0.3)}
    add(repository, "Nurse", groups, rounds=600)
    assert 'in the job "Nurse": d and b,' in look(repository)


def test_equalised_odds_are_compared_within_jobs(repository):
    add_a_fair_mix(repository, qualified=True)
    assert look(repository) is None
    # The two gaps cancel in the rates of advancing.
    add(repository, "Cook", even(0.5, 0.9), rounds=300, qualified=True)
    add(repository, "Cook", even(0.5, 0.1), rounds=300, qualified=False)
    assert "Equalised odds, among the qualified, by sex: men advance more" in look(repository)


def test_a_new_job_is_no_drift_but_a_change_within_a_job_is(repository):
    add(repository, "Nurse", even(0.5, 0.5), rounds=300, days_ago=9, score=3)
    add(repository, "Driver", even(0.5, 0.5), rounds=300, days_ago=6, score=8)
    assert look(repository) is None
    add(repository, "driver", even(0.5, 0.5), rounds=100, score=6)
    assert 'drifted in the job "Driver", by -2 where the limit is 0.45' in look(repository)


def test_a_few_extreme_scores_are_no_drift(repository):
    add(repository, "Nurse", even(0.5, 0.5), rounds=1000, days_ago=1, score=1)
    add(repository, "Nurse", even(0.5, 0.5), rounds=3, score=10)
    assert look(repository) is None


def test_evidence_lasts_a_year_and_ends_with_a_clearing(repository):
    assert look(repository) is None
    add(repository, "Nurse", even(0.2, 0.7), rounds=300, days_ago=400)
    assert look(repository) is None
    add(repository, "Nurse", even(0.2, 0.7), rounds=300, days_ago=300)
    assert look(repository)
    stops.clear_stop(repository, "sam", "Mended.")
    assert look(repository) is None


def test_no_figure_is_shown_for_groups_that_never_share_a_job(repository):
    add(repository, "Nurse", {"women": (1, 0.5)}, rounds=50)
    add(repository, "Driver", {"men": (1, 0.2)}, rounds=50)
    measured = [metric.name for metric in fairness_over_time(repository) if metric.points]
    assert measured == ["parity"]
    assert look(repository) is None


def test_the_api_the_gauges_and_the_panel_show_like_with_like(stopped_service):
    add_a_fair_mix(stopped_service.repository)
    add(stopped_service.repository, "Cook", even(0.05, 0.1), rounds=3000, days_ago=40)
    service = stopped_service.start("--ratio-limit", "0")
    assert json.loads(service.api("GET", "/api/status").text)["scoring"]

    found = json.loads(service.api("GET", "/api/fairness").text)
    [pooled] = found["parity"]["latest"]
    assert set(pooled) == {"time", "series", "value", "low", "high"}
    assert pooled["value"] == pytest.approx(0.2, abs=0.01)
    [within] = found["parity_within_jobs"]["latest"]
    assert within["value"] == pytest.approx(0, abs=0.01)
    assert {within["worse"], within["better"]} == {"women", "men"}
    assert found["impact_ratio"]["latest"][0]["value"] == pytest.approx(1, abs=0.01)
    assert found["parity_in_one_job"]["latest"][0]["job"] in ("Nurse", "Driver")
    assert found["equalised_odds_within_jobs"]["verdict"] == "not_measurable"

    gauges = service.api("GET", "/metrics").text
    assert 'samecase_gap_within_jobs{metric="parity_within_jobs",series="sex"} 0.0' in gauges
    assert 'samecase_ratio_within_jobs{metric="impact_ratio",series="sex"}' in gauges
    assert "The ratio has no limit here" in service.visit("sam", "/panel").text
