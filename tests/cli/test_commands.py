import subprocess
import sys

import pytest

from tests.support import samecase_command, write_study


def test_init_plan_freeze_and_run(tmp_path):
    assert samecase_command("init", "--model", "simulated/s", cwd=tmp_path).returncode == 0
    planned = samecase_command("plan", "study.yaml", cwd=tmp_path).stdout
    assert "+Weather when the file was opened: rainy" in planned
    assert "0 stored, 1,128 needed" in planned and "The most is 17,448 calls" in planned
    assert len(samecase_command("freeze", "study.yaml", cwd=tmp_path).stdout.strip()) == 64
    done = samecase_command("run", "study.yaml", cwd=tmp_path)
    assert "Under Black names, the score is" in done.stdout and "Calls made" in done.stderr
    again = samecase_command("init", cwd=tmp_path)
    assert again.returncode == 2 and "already exists" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run nowhere.yaml", "nowhere.yaml: no such file"),
        ("run study.yaml", "Set the environment variable OPENAI_API_KEY"),
        ("run study.yaml --concurrency 0", "concurrency must be"),
        ("run study.yaml --decisions cases", "cases: cannot be written"),
        ("init ranks", 'Did you mean "rank"?'),
        ("analyze names.csv --outcome name --between rase --reference White", "--favourable"),
        ("power --gap 0", "gap must be"),
    ],
)
def test_bad_input_exits_with_2_and_no_traceback(tmp_path, arguments, message):
    write_study(tmp_path, {"model": "openai/m"})
    done = samecase_command(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "polars", "pydantic", "aiohttp"}
    code = f"import sys, samecase.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
