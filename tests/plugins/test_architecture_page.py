"""docs/architecture.md describes the tree as it is."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


def test_every_path_exists():
    words = re.findall(r"`([\w./]+)`", PAGE)
    paths = [word for word in words if "/" in word or word.endswith(".py")]
    assert "pipeline/stages.py" in paths
    for path in paths:
        assert (ROOT / "src" / "samecase" / path).exists() or (ROOT / path).exists(), path


def test_the_layers_are_those_that_are_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    enforced = project["tool"]["importlinter"]["contracts"][0]["layers"]
    section = PAGE.partition("## Layers")[2].partition("\n## ")[0]
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", section)
    assert [cell.replace("`", "").replace(", ", " | ") for cell in first_cells] == enforced
