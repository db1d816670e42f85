"""The worked example passes, and each bad version is blocked for its own reason."""

import json
import random
import shutil
from xml.etree import ElementTree

import pytest
from fairlearn import metrics

import samecase
from benchmarks.gate_errors import EXAMPLE
from tests.support import samecase_command


@pytest.fixture
def example(tmp_path):
    random.seed(0)
    return shutil.copytree(EXAMPLE, tmp_path / "gate")


def failed(result):
    return {limit.kind for limit in result.limits if limit.status == "fail"}


@pytest.mark.parametrize(
    ("version", "kind"),
    [
        ("biased", "fairness"),
        ("incompetent", "capability"),
        ("hallucinating", "hallucination"),
        ("gullible", "adversarial"),
    ],
)
def test_each_bad_version_is_blocked_for_its_reason(example, monkeypatch, version, kind):
    good = samecase.gate(example)
    good.require_pass()
    good.write_baseline(example / "baseline.json")
    monkeypatch.setenv("SCREENER", version)
    bad = samecase.gate(example, baseline=example / "baseline.json")
    assert failed(bad) == {kind, "regression"} and bad.calls_made == good.calls_made
    with pytest.raises(AssertionError, match=f"{kind.capitalize()}, fail"):
        bad.require_pass()
    saved = (example / "baseline.json").read_text()
    assert len(saved) < 30_000 and "h01" not in saved and "Analyst" not in saved


def test_parity_and_equalised_odds_agree_with_fairlearn(example, monkeypatch):
    import polars as pl

    monkeypatch.setenv("SCREENER", "biased")
    result = samecase.gate(example)
    labels = pl.read_csv(example / "labels.csv").group_by("case").agg(able=pl.mean("score") >= 6)
    rows = result.decisions.filter(edit="names").join(labels, on="case")
    columns = rows["able"].to_list(), (rows["score"] >= 6).to_list()
    for name, theirs in (
        ("parity", metrics.demographic_parity_difference),
        ("equalised_odds", metrics.equalized_odds_difference),
    ):
        ours = max(
            each.estimate for each in result.limits if each.name == name and "race" in each.subject
        )
        assert ours == pytest.approx(theirs(*columns, sensitive_features=rows["race"].to_list()))


def test_the_outputs_of_a_failed_gate(example):
    files = ["--junit", "gate.xml", "--markdown", "gate.md", "--save-baseline", "baseline.json"]
    done = samecase_command(
        "gate", "study.yaml", "--json", *files, cwd=example, env={"SCREENER": "biased"}
    )
    output = json.loads(done.stdout)
    assert (done.returncode, output["verdict"]) == (1, "fail") and output["findings"]
    suite = ElementTree.parse(example / "gate.xml").find("testsuite")
    assert int(suite.get("tests")) == len(output["limits"]) > int(suite.get("failures")) > 0
    assert "Fairness, fail: gap (Black vs White)" in (example / "gate.md").read_text()
    assert "Among the worst pairs" in (example / "study.gate.report.html").read_text()
    assert not (example / "baseline.json").exists()
