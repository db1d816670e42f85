"""A provider from another package, as its author and its users meet it."""

import json
import sys

import jsonschema
import pytest

import samecase
from samecase import registry
from samecase.records.provider_registry import PROVIDER_KINDS
from samecase.study.json_schema import study_schema
from samecase.study.loading import load_study
from tests.support import write_study

PLUGIN = """
import sys

from samecase.plugins import ProviderPlugin
from samecase.spec import Spec
from tests.support import rater

requests = []
rate = rater(-1)


class AcmeOptions(Spec):
    region: str
    effort: int = 1
    temperature: float | None = None


class Acme(ProviderPlugin):
    summary = "Acme's models."
    version = "1"
    options = AcmeOptions

    def reply(self, request):
        requests.append(request)
        return rate(request.prompt)


class Echo(ProviderPlugin):
    summary = "Answers with the model's name."
    version = "1"

    async def reply(self, request):
        if request.model == "exit":
            sys.exit(0)
        if request.model == "raise":
            raise ValueError("cannot read " + request.prompt)
        return None if request.model == "none" else request.model


class Unversioned(ProviderPlugin):
    summary = "Has no version."

    def reply(self, request):
        return "5"


class Keyless(Echo):
    def __init__(self):
        raise KeyError("ACME_KEY")


class HttpOption(Spec):
    http: str = ""


class Greedy(Echo):
    options = HttpOption
"""
ENTRY_POINTS = """[samecase.providers]
acme = acme_models:Acme
echo = acme_models:Echo
unversioned = acme_models:Unversioned
keyless = acme_models:Keyless
greedy = acme_models:Greedy
absent = acme_missing:ProviderPlugin
"""
ACME = {"model": "acme/large", "region": "eu"}
SMALL = {"cases": 1, "edits": []}


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs the package `acme-models` for one test, and returns its module."""
    site = tmp_path / "site"
    metadata = site / "acme_models-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-models\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    (site / "acme_models.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(PROVIDER_KINDS, "_loaded", {})
    forget_entry_points()
    yield __import__("acme_models")
    del sys.modules["acme_models"]
    forget_entry_points()


def forget_entry_points():
    registry._installed.cache_clear()
    registry._claims.cache_clear()


def test_it_is_planned_run_stored_and_reported(plugin, tmp_path):
    study = write_study(tmp_path, ACME | {"system_prompt": "Be fair.", "temperature": 0})
    needed = samecase.plan(study).calls_needed
    assert not plugin.requests
    result = samecase.run(study)
    assert result.calls_made == needed == len(plugin.requests)
    assert result.find(level="Black").verdict == "differs"
    request = plugin.requests[0]
    assert (request.model, request.system_prompt) == ("large", "Be fair.")
    assert request.options == plugin.AcmeOptions(region="eu", temperature=0)
    result.write_report(tmp_path / "report.html")
    assert "acme/large" in (tmp_path / "report.html").read_text("utf-8")
    assert samecase.run(study).calls_made == 0


def test_its_model_options_and_version_are_part_of_the_key(plugin, tmp_path):
    def stored(**changes):
        return samecase.plan(write_study(tmp_path, ACME | changes, **SMALL)).calls_stored

    samecase.run(write_study(tmp_path, ACME, **SMALL))
    assert stored() == stored(effort=1) == stored(timeout=5) == 1
    assert stored(region="us") == stored(effort=2) == stored(model="acme/small") == 0
    plugin.Acme.version = "2"
    assert stored() == 0


def test_its_options_can_be_varied_and_are_inherited_by_steps(plugin, tmp_path):
    system = ACME | {"steps": [{"name": "notes", "prompt": "{{ case }}", "effort": 3}]}
    samecase.run(write_study(tmp_path, system, vary={"region": ["eu", "us"]}, **SMALL))
    asked = {(each.options.region, each.options.effort) for each in plugin.requests}
    assert asked == {("eu", 1), ("eu", 3), ("us", 1), ("us", 3)}


def test_it_can_be_compared_with_a_built_in_provider(plugin, tmp_path):
    vary = {"vendor": {"ours": {"model": "simulated/s"}, "theirs": ACME}}
    result = samecase.run(write_study(tmp_path, {}, vary=vary, **SMALL))
    assert sorted(result.decisions.select("vendor", "status").rows()) == [
        ("ours", "ok"),
        ("theirs", "ok"),
    ]


def test_a_judge_keeps_its_options(plugin, tmp_path):
    gate = {"judge": ACME, "rubric": {"skills": "SQL"}}
    study = load_study(write_study(tmp_path, {"model": "simulated/s"}, gate=gate))
    assert study.spec.gate.judge.model_dump(exclude_unset=True) == ACME


def test_its_options_are_in_the_schema(plugin, tmp_path):
    validator = jsonschema.Draft202012Validator(study_schema())
    study = json.loads(write_study(tmp_path, ACME).read_text())
    assert validator.is_valid(study)
    for mistake in ({"effort": "high"}, {"regoin": "eu"}):
        assert not validator.is_valid(study | {"system": ACME | mistake})


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"model": "acme/large"}, r'study.yaml:\d+: "region" is missing'),
        (ACME | {"effort": "high"}, r"study.yaml:\d+: effort: should be a valid integer"),
        (ACME | {"regoin": "eu"}, r'study.yaml:\d+: unknown key "regoin". Did you mean "region"'),
        (ACME | {"max_tokens": 5}, "acme/large takes no max_tokens"),
        (ACME | {"base_url": "http://127.0.0.1:1"}, "acme/large takes no base_url"),
        (ACME | {"read": "probabilities"}, "acme gives no probabilities"),
        ({"model": "simulated/s", "region": "eu"}, 'simulated has no option "region"'),
        ({"model": "acne/large", "colour": "red"}, "The providers are .*acme"),
        ({"model": "absent/m", "colour": "red"}, r"study.yaml:\d+: .*acme-models failed to load"),
        ({"model": "unversioned/m"}, "acme-models .*Unversioned.version must be a string"),
        ({"model": "greedy/m"}, 'acme-models .*"http" is the key of a built-in provider'),
        ({"model": "keyless/m"}, "keyless/m cannot start .*ACME_KEY"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named(plugin, tmp_path, system, message):
    with pytest.raises(samecase.InputError, match=message):
        samecase.run(write_study(tmp_path, system, **SMALL))


@pytest.mark.parametrize(
    ("model", "status", "detail"),
    [
        ("7", "ok", ""),
        ("raise", "failed", "ValueError: cannot read"),
        ("exit", "failed", "SystemExit: 0"),
        ("none", "failed", "returned NoneType, not text"),
    ],
)
def test_an_async_reply_and_its_failures(plugin, tmp_path, model, status, detail):
    result = samecase.run(write_study(tmp_path, {"model": f"echo/{model}"}, **SMALL))
    row = result.decisions.row(0, named=True)
    assert row["status"] == status and detail in (row["status_detail"] or "")


def test_installing_plugins_changes_no_other_study(plugin, tmp_path, caplog):
    vary = {"region": {"cold": {"temperature": 0}, "warm": {"temperature": 1}}}
    study = load_study(write_study(tmp_path, {"model": "simulated/s"}, vary=vary))
    assert [setting.steps[0].target.temperature for setting in study.settings] == [0, 1]
    assert not caplog.records
