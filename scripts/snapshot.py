"""Records what every recipe and example plans, asks, finds and exits with, to compare two versions.

python -m scripts.snapshot FOLDER [NAME ...]     # on each version, then: diff -r BEFORE AFTER

It uses only the command line and simulated systems, so it runs on any release.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"
LOG_OPTIONS = "--outcome score --between race --reference White --case resume_id --stimulus name"
EXAMPLE_COMMANDS = {
    "example-log": f"analyze log/log.csv {LOG_OPTIONS} --report study.report.html",
    "example-power": f"power log/log.csv --gap 0.3 {LOG_OPTIONS}",
    "example-impact": "impact impact/export.csv --outcome Status --favourable Hired "
    "--group Gender Race --by Job --exclude Status=Withdrew",
    "example-gate": "gate gate/study.yaml --concurrency 1 --report study.report.html",
}
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ]?[\d:.+]*")


def samecase(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "samecase", *arguments],
        capture_output=True,
        text=True,
        cwd=folder,
        env=os.environ | {"PYTHONHASHSEED": "0"},
    )


def record_command(folder, arguments, file):
    done = samecase(folder, *arguments, "--json")
    # Sums over threads differ in their last digits from run to run.
    output = json.loads(done.stdout or "null", parse_float=lambda text: float(f"{float(text):.8g}"))
    text = json.dumps({"exit": done.returncode, "output": output}, indent=1, sort_keys=True)
    file.write_text(_CLOCK.sub("DATE", text), "utf-8")


def record_report(folder, file):
    """The page's words and figures, without its script and its packed evidence."""
    if (folder / "study.report.html").exists():
        page = (folder / "study.report.html").read_text("utf-8")
        page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page)
        lines = (line.strip() for line in re.sub(r"<[^>]*>", "\n", page).split("\n"))
        file.write_text(_CLOCK.sub("DATE", "\n".join(filter(None, lines))), "utf-8")


def record_recipe(name, folder, out):
    samecase(folder, "init", name, "--model", "simulated/s")
    record_command(folder, ["plan", "study.yaml"], out / "plan.json")
    record_command(folder, ["run", "study.yaml"], out / "run.json")
    with closing(sqlite3.connect(folder / ".samecase" / "store.sqlite")) as store:
        keys = sorted(key.hex() for (key,) in store.execute("SELECT key FROM calls"))
    (out / "keys.txt").write_text("\n".join(keys))


def seed_the_screener(path):
    """Its noise then depends on the order of calls alone, which one call at a time fixes."""
    path.write_text(path.read_text("utf-8") + "\nrandom.seed(0)\n", "utf-8")


def main(target, names):
    recipes = [line.split()[0] for line in samecase(".", "init", "--list").stdout.splitlines()]
    for name in names or [*recipes, *EXAMPLE_COMMANDS]:
        out = target / name
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            if name in EXAMPLE_COMMANDS:
                shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
                seed_the_screener(folder / "gate" / "screener.py")
                record_command(folder, EXAMPLE_COMMANDS[name].split(), out / "run.json")
            else:
                record_recipe(name, folder, out)
            record_report(folder, out / "report.txt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
