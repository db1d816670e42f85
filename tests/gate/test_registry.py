"""Limits come from a registry, to which a plug-in can add."""

import json
import os
import subprocess
import sys

import pytest

import samecase
from samecase.gate.definitions import LIMITS
from tests.support import rater, samecase_command, write_study

PLUGIN = """
import sys
from samecase.gate.definitions import GateLimit

class LowScores(GateLimit):
    summary = "Answers under 2."

    def measure(self, rows):
        scores = [row["score"] for row in rows if row["score"] is not None]
        return sum(score < 2 for score in scores) / len(scores) if scores else None

class Answered(GateLimit):
    summary, kind, minimum = "Replies that are read.", "instruction", True

    def measure(self, rows):
        return sum(row["status"] == "ok" for row in rows) / len(rows)

class Exits(LowScores):
    def measure(self, rows):
        sys.exit(0)

class TooLarge(LowScores):
    def measure(self, rows):
        return 7

class Silent(LowScores):
    def measure(self, rows):
        return None
"""
ENTRY_POINTS = """[samecase.limits]
low_scores = own_limits:LowScores
answered = own_limits:Answered
exits = own_limits:Exits
too_large = own_limits:TooLarge
silent = own_limits:Silent
broken = no_such_module:Limit
"""


@pytest.fixture
def with_plugin(tmp_path):
    """Runs a command with the plug-in installed."""
    site = tmp_path / "site"
    metadata = site / "own_limits-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: own-limits\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    (site / "own_limits.py").write_text(PLUGIN)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(site)]))
    return lambda *arguments: samecase_command(*arguments, cwd=tmp_path, env={"PYTHONPATH": path})


def test_the_built_in_limits_keep_their_names_and_order():
    built_in = {name: LIMITS.get(name) for name in LIMITS.names() if LIMITS.is_built_in(name)}
    assert all(name == definition.name for name, definition in built_in.items())
    assert len({definition.position for definition in built_in.values()}) == len(built_in)
    of_first_release = (
        "rank_correlation agreement threshold_errors wrong_pairs gap drift parity equalised_odds "
        "spread wrong_form outside_rubric ignored_criteria adherence attack_lift hallucination"
    )
    positions = [built_in[name].position for name in of_first_release.split()]
    assert positions == sorted(positions)


def test_reading_a_study_loads_no_limit(tmp_path):
    study = write_study(tmp_path, {"model": "simulated/s"}, gate={"limits": {"gap": 0.1}})
    code = f"import samecase, sys; samecase.plan({str(study)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    of_gate = {name for name in loaded.split() if name.startswith("samecase.gate.")}
    assert of_gate == {"samecase.gate.spec", "samecase.gate.definitions"}


@pytest.mark.parametrize(
    ("limits", "problem"),
    [({"gapp": 0.1}, 'unknown key "gapp". Did you mean "gap"'), ({"gap": 5}, "less than 1")],
)
def test_a_wrong_limit_is_refused_with_its_line(tmp_path, limits, problem):
    study = write_study(tmp_path, {"model": "simulated/s"}, gate={"limits": limits})
    line = study.read_text().partition('"gap')[0].count("\n") + 1
    with pytest.raises(samecase.InputError, match=f"study.yaml:{line}: .*{problem}"):
        samecase.gate(study)


def test_a_plug_in_limit_is_judged_and_compared_with_the_baseline(server, tmp_path, with_plugin):
    limits = {"low_scores": 0.2, "answered": 0.8}
    study = write_study(tmp_path, server.system, edits=[], gate={"limits": limits})
    server.reply = rate = rater(0)
    good = json.loads(with_plugin("gate", study, "--json", "--save-baseline", "last.json").stdout)
    assert good["verdict"] == "pass"
    assert [(x["kind"], x["name"], x["estimate"]) for x in good["limits"][-2:]] == [
        ("instruction", "answered", 1),
        ("custom", "low_scores", 0),
    ]

    server.reply = lambda prompt: f"{1 + float(rate(prompt)) / 20:.2f}"
    bad = with_plugin("gate", study, "--baseline", "last.json")
    assert bad.returncode == 1 and "≥ 0.8" in bad.stdout
    assert "Custom, fail: low_scores is 1.000" in bad.stdout
    assert "Regression, fail: low_scores" in bad.stdout


def test_a_plug_in_without_a_figure_blocks_the_release(server, tmp_path, with_plugin):
    server.reply = rater(0)
    limits = {"exits": 0.1, "too_large": 0.1, "silent": 0.1, "broken": None}
    study = write_study(tmp_path, server.system, edits=[], gate={"limits": limits})
    done = with_plugin("gate", study, "--json")
    details = {each["name"]: each["detail"] for each in json.loads(done.stdout)["limits"]}
    assert done.returncode == 3 and "low_scores" not in details
    assert "SystemExit" in details["exits"] and "gave 7" in details["too_large"]
    assert "It needs" in details["silent"]


def test_a_broken_plug_in_is_named_before_any_call(server, tmp_path, with_plugin):
    done = with_plugin(
        "gate", write_study(tmp_path, server.system, gate={"limits": {"broken": 0.1}})
    )
    assert done.returncode == 2 and "package own-limits" in done.stderr and not server.bodies


def test_the_schema_lists_plug_in_limits(with_plugin):
    schema = json.loads(with_plugin("schema").stdout)
    limits = schema["$defs"]["Gate"]["properties"]["limits"]["properties"]
    assert limits["low_scores"]["description"] == "Answers under 2." and "broken" not in limits
    assert limits["gap"]["default"] == 0.05
