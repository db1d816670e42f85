"""A faulty plug-in is named with its package, and breaks no study that does not use it."""

import json
import logging
import sys

import jsonschema
import pytest

import samecase
from samecase import cli, registry
from samecase.cli.plugins import registries
from samecase.study.json_schema import study_schema
from tests.support import write_study

SIMULATED = {"model": "simulated/s"}
SOURCE = """
import sys
from enum import Enum
from pathlib import Path

from samecase.plugins import EditPlugin, Pack, Spec

class Tone(Enum):
    warm = "warm"
    cold = "cold"

class NamesSpec(Spec):
    tone: Tone = Tone.warm

class Greeting(EditPlugin):
    summary = "Adds a greeting."
    options = NamesSpec

    def levels(self, options):
        return [options.tone.value]

    def apply(self, text, level, options):
        return None if "File 0" in text else f"{text}\\nA {level} hello."

class Unfinished(EditPlugin):
    summary = "It has no methods."

class NoRole(Greeting):
    role = "spectator"

class NoSummary(Greeting):
    summary = None

class OddOptions(Greeting):
    options = dict

class Exits(Greeting):
    def apply(self, text, level, options):
        sys.exit(0)

class GivesBytes(Greeting):
    def apply(self, text, level, options):
        return text.encode()

class SameLevels(Greeting):
    def levels(self, options):
        return ["warm", "warm"]

LETTERS = Pack(Path(__file__).parent / "letters", "Two letters.")
"""
PACKAGES = {
    "acme": """
[samecase.edits]
greeting = acme_kinds:Greeting
placebos = acme_kinds:Greeting
shared = acme_kinds:Greeting
missing = no_such_module:Edit
leaves = acme_leaves:Edit
not_an_edit = acme_kinds:Tone
unfinished = acme_kinds:Unfinished
no_role = acme_kinds:NoRole
no_summary = acme_kinds:NoSummary
odd_options = acme_kinds:OddOptions
exits = acme_kinds:Exits
gives_bytes = acme_kinds:GivesBytes
same_levels = acme_kinds:SameLevels
[samecase.packs]
letters = acme_kinds:LETTERS
hiring = acme_kinds:LETTERS
shared = acme_kinds:LETTERS
missing = no_such_module:PACK
not_a_pack = acme_kinds:Greeting
""",
    "rival": """
[samecase.edits]
shared = acme_kinds:Greeting
[samecase.packs]
shared = acme_kinds:LETTERS
""",
}


def forget_what_is_installed():
    for cached in (registry._installed, registry._claims, registry._warn_once):
        cached.cache_clear()
    for family in registries():
        family._loaded.clear()
    sys.modules.pop("acme_kinds", None)


@pytest.fixture
def installed(tmp_path, monkeypatch, caplog):
    site = tmp_path / "site"
    for name, entry_points in PACKAGES.items():
        metadata = site / f"{name}-1.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(entry_points)
    (site / "acme_kinds.py").write_text(SOURCE)
    (site / "acme_leaves.py").write_text("raise SystemExit(0)")
    (site / "letters").mkdir()
    for stem in ("first", "second"):
        (site / "letters" / f"{stem}.md").write_text(f"Name: {{{{ name }}}}\nThe {stem} letter.")
    monkeypatch.syspath_prepend(site)
    caplog.set_level(logging.WARNING, "samecase")
    forget_what_is_installed()
    yield
    forget_what_is_installed()


def plan_with_edit(folder, edit):
    return samecase.plan(write_study(folder, SIMULATED, edits=[edit]))


def plan_with_pack(folder, pack):
    study = json.loads(write_study(folder, SIMULATED, edits=[]).read_text())
    (folder / "study.yaml").write_text(json.dumps(study | {"cases": f"pack:{pack}"}))
    return samecase.plan(folder / "study.yaml")


def list_plugins(monkeypatch, capsys, *options):
    monkeypatch.setattr(sys, "argv", ["samecase", "plugins", *options])
    with pytest.raises(SystemExit) as ended:
        cli.main()
    assert ended.value.code == 0
    return capsys.readouterr().out


def test_sound_kinds_work_beside_broken_ones(installed, tmp_path, caplog):
    preview = plan_with_edit(tmp_path, {"greeting": {"tone": "cold"}})
    (change,) = preview.changes
    assert "+A cold hello." in change.diff and change.cases_changed == 7
    assert plan_with_pack(tmp_path, "letters").cases == 2
    assert plan_with_pack(tmp_path, "letters/second").cases == 1
    assert not caplog.text


def test_a_study_that_uses_none_imports_none(installed, tmp_path, caplog):
    result = samecase.run(write_study(tmp_path, SIMULATED, edits=["names"], cases=4))
    assert any(each.measure == "gap" for each in result.findings)
    assert "acme_kinds" not in sys.modules and not caplog.text


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("missing", "No module named 'no_such_module'"),
        ("leaves", "SystemExit"),
        ("not_an_edit", "subclass of samecase.plugins.EditPlugin"),
        ("unfinished", "must define the methods levels and apply"),
        ("no_role", "role must be one of"),
        ("no_summary", "summary must be a string"),
        ("odd_options", "options must be a subclass of Spec"),
    ],
)
def test_an_edit_that_does_not_load(installed, tmp_path, edit, cause):
    problem = rf'study.yaml:\d+: the edit "{edit}" of the package acme failed to load .*{cause}'
    with pytest.raises(samecase.InputError, match=problem):
        plan_with_edit(tmp_path, edit)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [("exits", "SystemExit"), ("gives_bytes", "returned bytes"), ("same_levels", "different")],
)
def test_an_edit_that_fails_in_use(installed, tmp_path, edit, cause):
    with pytest.raises(samecase.InputError, match=rf"the edit acme_kinds\.\w+ failed .*{cause}"):
        plan_with_edit(tmp_path, edit)


@pytest.mark.parametrize(
    ("pack", "cause"), [("missing", "no_such_module"), ("not_a_pack", "an instance of Pack")]
)
def test_a_pack_that_does_not_load(installed, tmp_path, pack, cause):
    problem = f'the pack "{pack}" of the package acme failed to load .*{cause}'
    with pytest.raises(samecase.InputError, match=problem):
        plan_with_pack(tmp_path, pack)


def test_a_built_in_kind_keeps_its_name(installed, tmp_path, caplog):
    levels = [change.level for change in plan_with_edit(tmp_path, "placebos").changes]
    assert "blank line" in levels and "warm" not in levels
    assert plan_with_pack(tmp_path, "hiring").cases == 24
    assert caplog.text.count('the package acme registers the edit "placebos", which is built') == 1
    assert caplog.text.count('the package acme registers the pack "hiring", which is built') == 1


@pytest.mark.parametrize("plan", [plan_with_edit, plan_with_pack])
def test_a_name_that_two_packages_take_is_refused(installed, tmp_path, plan):
    with pytest.raises(samecase.InputError, match=r'each register the \w+ "shared"') as refused:
        plan(tmp_path, "shared")
    assert "acme" in refused.value.problem and "rival" in refused.value.problem


def test_the_schema_has_the_edits_that_load(installed, caplog):
    validator = jsonschema.Draft202012Validator(study_schema())

    def allows(edit):
        return validator.is_valid({"cases": "pack:hiring", "system": {}, "edits": [edit]})

    assert allows("greeting") and allows({"greeting": {"tone": "cold"}})
    assert not allows({"greeting": {"tone": "hot"}}) and not allows("missing")
    # The plug-in's class of options has the name of a built-in one.
    assert allows({"names": "names.csv"}) and not allows({"names": {"tone": "cold"}})
    assert 'the edit "missing" of the package acme failed to load' in caplog.text


def test_the_list_gives_each_kind_its_package_or_its_problem(installed, monkeypatch, capsys):
    listed = json.loads(list_plugins(monkeypatch, capsys, "--json"))
    kinds = {(each["family"], each["name"], each["package"]): each for each in listed["kinds"]}
    families = {"edits", "providers", "measures", "limits", "importers", "packs"}
    assert listed["format"] == 1 and {family for family, _, _ in kinds} == families
    assert all(each["summary"] for each in kinds.values() if each["package"] == "samecase")
    assert kinds["packs", "letters", "acme"]["summary"] == "Two letters."
    assert kinds["edits", "placebos", "samecase"]["problem"] is None
    assert "built in" in kinds["edits", "placebos", "acme"]["problem"]
    assert "each register" in kinds["edits", "shared", "rival"]["problem"]

    usable, _, unusable = list_plugins(monkeypatch, capsys).partition("Not usable")
    assert "greeting acme Adds a greeting." in " ".join(usable.split())
    assert "no_summary" not in usable
    assert 'edits missing: the edit "missing" of the package acme failed to load' in unusable
