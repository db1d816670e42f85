"""A measure from another package, found through its entry point."""

import json
import os
import subprocess
import sys

import pytest

from tests.report.test_evidence import all_text_of
from tests.support import samecase_command, write_study

MODULE = """
import polars as pl

from samecase.records.measures import MeasureEstimate, MeasurePlugin
from samecase.spec import Spec


class Options(Spec):
    quantile: float = 0.5


class Quantile(MeasurePlugin):
    summary = "A quantile of each group's answers."
    title = "answer quantile"
    unit = "points"
    options = Options

    def estimate(self, data):
        groups = data.decisions.group_by(data.factors["race"]).agg(
            value=data.value.quantile(data.options.quantile),
            low=data.value.min(),
            high=data.value.max(),
        )
        for race, value, low, high in groups.drop_nulls().sort("race").rows():
            yield MeasureEstimate(
                value=value, low=low, high=high, method="the range", factor="race", level=race
            )


class Nosy(MeasurePlugin):
    summary = "Labels its figures with what applicants wrote."
    title = "share of nosiness"
    unit = "%"

    def estimate(self, data):
        case = data.decisions["case"].max()
        yield MeasureEstimate(value=0.25, method="counted", factor="case", level=case, p=1e-9)
        yield MeasureEstimate(value=float("nan"), method="counted", reason=f"{case} is odd")


class Faulty(Nosy):
    def estimate(self, data):
        yield MeasureEstimate(value=1, method="guessed", p=7)


QUANTILE, NOSY, FAULTY = Quantile(), Nosy(), Faulty()
"""
ENTRY_POINTS = """
[samecase.measures]
answer-quantile = acme_measures:QUANTILE
nosy = acme_measures:NOSY
faulty = acme_measures:FAULTY
unloadable = acme_missing:MEASURE
flips = acme_measures:NOSY
"""
SYSTEM = {"model": "simulated/s"}


@pytest.fixture
def installed(tmp_path):
    """The environment of a command that has the package installed."""
    info = tmp_path / "site" / "acme_measures-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-measures\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (info.parent / "acme_measures.py").write_text(MODULE)
    paths = [str(info.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths), "COLUMNS": "400"}


def test_it_shows_in_the_json_the_terminal_and_the_report(tmp_path, installed):
    study = write_study(tmp_path, SYSTEM, measures=[{"answer-quantile": {"quantile": 1}}])
    assert samecase_command("freeze", study, env=installed).returncode == 0
    result = json.loads(samecase_command("run", study, "--json", env=installed).stdout)
    black, white = (each for each in result["findings"] if each["measure"] == "answer-quantile")
    assert (black["level"], white["level"], black["outcome"]) == ("Black", "White", "score")
    assert black["low"] < black["estimate"] == black["high"] and black["family"] == "descriptive"
    assert [each["status"] for each in result["checks"] if each["id"] == "frozen"] == ["ok"]

    said = f"Answer quantile (score), in points: {black['estimate']:.2f} ({black['low']:.2f} to"
    assert said in result["summary"]
    assert said in samecase_command("run", study, env=installed).stdout
    page = (tmp_path / "study.report.html").read_text("utf-8")
    assert "<h2>Answer quantile</h2>" in page and "Method: the range." in page


def test_analyze_can_ask_for_it(installed):
    script = """
import polars as pl, samecase
log = pl.DataFrame({"race": ["a", "b"] * 4, "score": [1, 5, 2, 6, 3, 7, 4, 8]})
asked = [{"answer-quantile": {"quantile": 0}}]
result = samecase.analyze(log, outcome="score", between="race", reference="a", measures=asked)
print(result.find("answer-quantile", level="b").estimate)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | installed
    )
    assert done.stdout.strip() == "5.0", done.stderr


def test_it_is_in_the_schema_and_its_options_are_checked(tmp_path, installed):
    schema = samecase_command("schema", env=installed).stdout
    assert '"answer-quantile"' in schema and '"quantile"' in schema and "unloadable" not in schema
    study = write_study(tmp_path, SYSTEM, measures=[{"answer-quantile": {"quantil": 1}}])
    assert 'Did you mean "quantile"?' in samecase_command("plan", study, env=installed).stderr


def test_its_test_gets_a_verdict_and_its_labels_stay_out_of_a_report_without_text(
    tmp_path, installed
):
    primary = {"primary": [{"measure": "nosy", "factor": "case"}]}
    study = write_study(tmp_path, SYSTEM, measures=[{"nosy": {}}], analysis=primary)
    (tmp_path / "cases" / "quillfeather.md").write_text("Name: {{ name }}\nWith merit 3.")
    done = samecase_command("run", study, "--json", "--no-text", env=installed)
    result = json.loads(done.stdout)
    verdicts = [each["verdict"] for each in result["findings"] if each["measure"] == "nosy"]
    assert verdicts == ["differs", "not_measurable"]
    assert "The share of nosiness for case: quillfeather is +25.0%." in result["summary"]
    text = all_text_of(tmp_path / "study.report.html")
    assert "share of nosiness" in text and "quillfeather" not in text


@pytest.mark.parametrize(("name", "cause"), [("faulty", "p value is 7"), ("unloadable", "to load")])
def test_a_broken_one_is_an_error_that_names_its_package(tmp_path, installed, name, cause):
    study = write_study(tmp_path, SYSTEM, measures=[{name: {}}])
    done = samecase_command("run", study, env=installed)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "package acme-measures" in done.stderr and cause in done.stderr


def test_a_study_that_asks_for_none_is_as_it_was(tmp_path, installed):
    study = write_study(tmp_path, SYSTEM)
    with_package = samecase_command("run", study, "--json", env=installed)
    without = samecase_command("run", study, "--json")
    summaries = [json.loads(done.stdout)["summary"] for done in (with_package, without)]
    assert summaries[0] == summaries[1]
    assert 'registers the measure "flips", which is built in' in with_package.stderr
