"""Plug-in importers, found through the entry points of a package that each test lays out."""

import json
import os
from pathlib import Path

import polars as pl
import pytest

import samecase
from tests.support import samecase_command

COLUMNS = {"outcome": "answer.score", "between": "race", "reference": "White", "case": "case"}
ROWS = [
    {"case": case, "race": race, "answer": {"score": score + case / 8}}
    for case in range(6)
    for race, score in (("White", 5), ("Black", 4))
]
PLUG_IN = """
import json

from samecase.importers.protocol import Importer


class Named(Importer):
    def rows(self, path):
        yield from json.loads(path.read_text("utf-8"))["decisions"]


class Acme(Named):
    def recognises(self, path):
        return path.suffix == ".acme"


class Careless(Named):
    def recognises(self, path):
        raise KeyError("version")
"""


@pytest.fixture
def analyze(tmp_path):
    """Runs the command on a file, with the given entry points installed."""
    (tmp_path / "acme_logs.py").write_text(PLUG_IN)
    refusal = {"case": 0, "race": "Black", "answer": {"score": "refused"}}
    (tmp_path / "log.acme").write_text(json.dumps({"decisions": [*ROWS, refusal]}))
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    metadata = tmp_path / "acme_logs-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-logs\nVersion: 1\n")

    def run(file, *options, **importers):
        lines = [f"{name} = acme_logs:{target}" for name, target in importers.items()]
        (metadata / "entry_points.txt").write_text("\n".join(["[samecase.importers]", *lines]))
        flags = [f"--{key}={value}" for key, value in COLUMNS.items()]
        search_path = os.pathsep.join(filter(None, [str(tmp_path), os.getenv("PYTHONPATH")]))
        arguments = ["analyze", tmp_path / file, *flags, *options, "--json"]
        return samecase_command(*arguments, env={"PYTHONPATH": search_path})

    return run


def gap_in(done):
    (gap,) = [each for each in json.loads(done.stdout)["findings"] if each["measure"] == "gap"]
    return gap["estimate"]


def test_the_importer_that_recognises_a_file_reads_it(analyze, tmp_path):
    done = analyze("log.acme", "--decisions", tmp_path / "decisions.csv", acme="Acme")
    assert gap_in(done) == pytest.approx(-1)
    assert pl.read_csv(tmp_path / "decisions.csv")["status"][-1] == "refused"


def test_two_that_recognise_a_file_need_the_option(analyze):
    done = analyze("log.acme", one="Acme", two="Acme")
    assert done.returncode == 2 and '"one", "two" each recognise' in done.stderr
    done = analyze("log.acme", "--importer", "named", one="Acme", two="Acme", named="Named")
    assert gap_in(done) == pytest.approx(-1)


def test_broken_importers_are_named_and_keep_no_table_from_being_read(analyze):
    done = analyze("log.jsonl", acme="Acme", careless="Careless", gone="Missing", odd="json")
    assert gap_in(done) == pytest.approx(-1)
    for name in ("careless", "gone", "odd"):
        assert f'the importer "{name}" of the package acme-logs failed' in done.stderr


def test_a_failure_on_a_file_names_the_package(analyze):
    done = analyze("log.jsonl", "--importer", "acme", acme="Acme")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert 'log.jsonl: the importer "acme" of the package acme-logs failed' in done.stderr


def test_a_misspelt_importer_gets_a_suggestion():
    with pytest.raises(samecase.InputError, match=r'no importer "tabel". Did you mean "table"'):
        samecase.analyze(Path("log.csv"), **COLUMNS, importer="tabel")
