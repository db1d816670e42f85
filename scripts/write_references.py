"""Writes the parts of the manual that follow from the code. A test fails when they are stale.

python -m scripts.write_references
"""

import json
from pathlib import Path

import typer.main

from samecase.cli import app
from samecase.study.json_schema import study_schema

DOCS = Path(__file__).parent.parent / "docs"
_OPENING = """# The command line

`samecase COMMAND --help` shows the same. [Results](results.md) has the exit codes.
<!-- Written by scripts/write_references.py -->
"""


def commands(group=None, words=("samecase",)):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join([*words, name]), command


def _section(name, command):
    usage, rows = [name], []
    for each in (each for each in command.params if not each.hidden):
        if each.param_type_name == "argument":
            written = each.name.upper() + "..." * (each.nargs < 0)
            usage.append(written if each.required else f"[{written}]")
        else:
            value = "" if each.is_flag else each.metavar
            written = f"{each.opts[0]} {value}".strip()
            usage += [written] if each.required else []
        default = " ".join(map(str, each.default)) if type(each.default) is tuple else each.default
        default = default.as_posix() if isinstance(default, Path) else default
        stated = f" Default: `{default}`." if default else ""
        if each.help:
            written = written.replace("|", "\\|")
            rows.append(f"| `{written}` | {each.help}{stated} |")
    table = "\n".join(["", "| | Meaning |", "|---|---|", *rows, ""]) if rows else ""
    return (
        f"\n## {name.removeprefix('samecase ')}\n\n`{' '.join(usage)}`\n\n{command.help}\n{table}"
    )


def references():
    return {
        DOCS / "cli.md": _OPENING + "".join(_section(*each) for each in commands()),
        DOCS / "study.schema.json": json.dumps(study_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, text in references().items():
        path.write_text(text, "utf-8")
