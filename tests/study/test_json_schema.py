import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from samecase.files.yaml import read_yaml
from samecase.study.json_schema import study_schema
from samecase.study.recipes import Choices, descriptions, write_recipe

VALIDATOR = jsonschema.Draft202012Validator(study_schema())
ROOT = Path(__file__).parent.parent.parent


def faults(study):
    return [error.message for error in VALIDATOR.iter_errors(study)]


def test_it_is_a_schema_that_every_shipped_study_meets(tmp_path):
    VALIDATOR.check_schema(VALIDATOR.schema)
    paths = [*ROOT.glob("examples/*/study.yaml"), *ROOT.glob("tests/release/saved/*/*.yaml")]
    # This one meets the schema only with its plug-in installed, as tests/plugins checks.
    paths.remove(ROOT / "examples/plugin/study.yaml")
    for name in descriptions():
        for model in ("simulated/s", "local/a/b"):
            paths += write_recipe(name, tmp_path / model / name, Choices(model))
    studies = {path: keys for path in paths if "cases" in (keys := read_yaml(path)[0])}
    assert len(studies) > 40
    assert not {path: found for path, study in studies.items() if (found := faults(study))}


@pytest.mark.parametrize(
    "mistake",
    [
        {"repeat": 2},
        {"repeats": 0},
        {"edits": ["name"]},
        {"edits": [{"names": {"form": "names.csv"}}]},
        {"system": {"answer": {"score": "number"}}},
        {"system": {"format": "xml"}},
        {"lineup": {"lists": 10}},
    ],
    ids=str,
)
def test_it_marks_mistakes(mistake):
    study = {"cases": "pack:hiring", "system": {}}
    assert not faults(study) and faults(study | mistake)


def test_importing_it_loads_no_kind():
    code = "import sys, samecase.study.json_schema; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    homes = ("edits.kinds", "providers", "measures", "gate.limits", "importers", "packs")
    prefixes = tuple(f"samecase.{home}" for home in homes)
    assert "samecase.study.schema" in loaded
    assert not [name for name in loaded if name.startswith(prefixes)]
