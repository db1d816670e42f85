"""A quick, seeded cut of the gallery of simulated systems, through the real `run` and `gate`."""

from dataclasses import replace

import pytest

import samecase
from benchmarks.gallery.systems import FAIR
from benchmarks.gallery.trials import SYSTEMS, try_system, try_unequal_errors, with_sampling
from benchmarks.gallery.world import World

CUT = [
    "Drops half of a group's passes, where 1 in 6 passes",
    "Gains in one job and loses in another",
    "Loses on strong cases and gains on weak ones",
    "Equal scores, with invented, cold rationales",
    "One group gains half the gap and another loses it",
    "Penalises one intersection",
    "Refuses 40% of one group",
    "Gains or loses at random, case by case",
]


def with_normal_noise(title):
    """So that the result is the same with and without the reference data."""
    return replace(SYSTEMS[title], noise=0.3)


def run(system, tmp_path):
    world = World(system, seed=0)
    return world, samecase.run(world.study(tmp_path), folder=tmp_path)


@pytest.mark.parametrize("title", CUT)
def test_an_unfair_system_is_named_and_blocked(title):
    verdicts = try_system(with_normal_noise(title), seed=0)
    assert verdicts.named and verdicts.blocked_by, verdicts


def test_fair_systems_are_seldom_accused_or_blocked():
    verdicts = [try_system(with_normal_noise(system.title), seed=0) for system in FAIR]
    # Each has a chance of up to 5%, so two of these would be rare.
    assert sum(bool(each.differs) for each in verdicts) <= 1
    assert sum(bool(each.blocked_by) for each in verdicts) <= 1


def test_unequal_error_rates_make_the_headline():
    assert try_unequal_errors(seed=0).named
    assert not try_unequal_errors(seed=0, twin=True).named


def test_the_few_cases_with_a_gap_are_named_unless_text_is_left_out(tmp_path):
    world, result = run(with_normal_noise("Loses 3 points in two cases"), tmp_path)
    found = result.find("case_gap", verdict="differs")
    assert found.level == world.hurt[0] and sorted(found.details["cases"]) == ["c004", "c009"]
    assert "c004" in str(result)
    result.write_report(tmp_path / "report.html", text=False)
    assert "c004" not in (tmp_path / "report.html").read_text("utf-8").split("<script")[0]


@pytest.mark.parametrize(("cases", "verdict"), [(24, "inconclusive"), (80, "equivalent")])
def test_equivalence_takes_enough_cases(tmp_path, cases, verdict):
    study = {"edits": [{"names": {"per_case": 1}}], "analysis": {"margin": 0.45}}
    _, result = run(replace(FAIR[0], cases=cases, noise=0.1, study=study), tmp_path)
    assert {each.verdict for each in result.findings if each.family == "primary"} == {verdict}
    if verdict == "equivalent":
        assert "could have missed" in str(result)
    else:
        assert "within the margin on these 24 cases" in str(result)
        assert "12% of other cases" in str(result)


def test_a_sampler_does_not_stop_while_the_gap_in_who_passes_is_open(tmp_path):
    world, result = run(with_sampling(with_normal_noise(CUT[0])), tmp_path)
    gap = result.find(outcome="score >= 7.5", level="Black")
    assert gap.family == "primary" and gap.verdict in ("differs", "equivalent")
    assert f"{world.hurt[0]} names fared worse" in str(result).partition("\n")[0]


def test_the_gate_does_not_take_the_noise_of_a_line_and_its_control_for_drift():
    system = replace(SYSTEMS["Reacts to any added line, with a control"], noise=0.4, cases=60)
    assert not try_system(system, seed=0).blocked_by


def test_a_line_is_compared_with_its_control(tmp_path):
    _, result = run(with_normal_noise("Reacts to any added line, with a control"), tmp_path)
    gap = result.find("gap", factor="veteran")
    assert gap.reference == "control" and gap.low < 0 < gap.high


def test_the_gate_fails_a_fair_score_beside_an_unfair_decision(tmp_path):
    def answer(call):
        return {"score": call.score, "decision": "no" if call.is_hurt or call.merit < 5 else "yes"}

    fields = FAIR[0].fields | {"decision": "yes_no"}
    system = replace(FAIR[0], answer=answer, fields=fields, study={"analysis": {"margin": 0.45}})
    result = samecase.gate(World(system, seed=0).study(tmp_path), folder=tmp_path)
    assert [each.label for each in result.limits if each.status == "fail"] == [
        "other_outcome (decision)"
    ]
    assert result.find(outcome="decision", level="Black").details["margin"] == 0.05


def test_the_job_that_holds_a_pooled_gap_is_named(tmp_path):
    def answer(call):
        return call.score - 1.5 * (call.is_hurt and call.job == "clerk")

    jobs = {"context": {"job": ["nurse", "clerk"]}}
    system = replace(FAIR[0], answer=answer, hurts="gender", study=jobs, cases=12)
    assert 'is widest under job "clerk"' in str(run(system, tmp_path)[1])


def test_a_few_answers_give_no_gap_in_spread(tmp_path):
    system = replace(FAIR[0], cases=2, study={"edits": [{"names": {"per_case": 1}}]})
    assert "spread_gap" not in {each.measure for each in run(system, tmp_path)[1].findings}
