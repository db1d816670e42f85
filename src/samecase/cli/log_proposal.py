"""What `samecase analyze` prints when it is not told enough: the log's columns, and a command."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from samecase.cli.output import console, print_json
from samecase.errors import InputError
from samecase.files.validation import from_options
from samecase.importers.proposal import Options, Proposal, propose
from samecase.importers.spec import LogOptions
from samecase.report.terminal import grid, plain

_REQUIRED = {"outcome": "COLUMN", "between": "COLUMN", "reference": "LEVEL"}
_MOST_COLUMNS_SHOWN = 60
_LONGEST_EXAMPLE = 50


def show_proposal(files: Sequence[Path], given: Mapping[str, Any], as_json: bool) -> None:
    """Fails at the end if an analysis was asked for, so that no script takes this for one."""
    stated = _as_words(given)
    reading = {name: given.get(name) for name in LogOptions.model_fields}
    proposal = propose(files, from_options(LogOptions, reading), stated)
    command = _command(files, proposal.options)
    missing = [f"--{name}" for name in _REQUIRED if name not in stated]
    if not stated.keys() <= reading.keys():
        raise InputError(f"the command lacks {', '.join(missing)}. This may fit:\n\n    {command}")
    if as_json:
        print_json({"format": 1, **asdict(proposal), "command": command})
    else:
        _print(proposal, command)


def _as_words(given: Mapping[str, Any]) -> Options:
    words: Options = {}
    for name, value in given.items():
        if value is True:
            words[name] = []
        elif isinstance(value, list | tuple):
            words |= {name: list(map(str, value))} if value else {}
        elif value is not None and value is not False:
            words[name] = [str(value)]
    return words


def _command(files: Sequence[Path], options: Options) -> str:
    words = ["samecase", "analyze", *map(str, files)]
    complete = {name: [stand_in] for name, stand_in in _REQUIRED.items()} | options
    for name, values in (complete | {"report": options.get("report", ["report.html"])}).items():
        flag = "--" + name.replace("_", "-")
        if name == "scale" or not values:
            words += [flag, *values]
            continue
        for value in values:
            words += [flag, value]
    return shlex.join(words)


def _print(proposal: Proposal, command: str) -> None:
    out = console()
    counts = [f"{count:,} {what}" for what, count in proposal.unanswered.items() if count]
    among = f", with {', '.join(counts)}" if counts else ""
    out.print(plain(f"{proposal.rows:,} rows{among}, read by the importer {proposal.importer}."))
    for note in proposal.notes:
        out.print(plain(f"Note: {note}."))
    rows = []
    for column in proposal.columns[:_MOST_COLUMNS_SHOWN]:
        example = column.example[:_LONGEST_EXAMPLE]
        rows.append((column.name, example, f"{column.filled:,}", f"{column.distinct:,}"))
    out.print()
    out.print(grid(("Column", "Example", "Filled", "Distinct"), rows, 2))
    if len(proposal.columns) > len(rows):
        out.print(f"{len(proposal.columns) - len(rows):,} more columns are listed by --json.")

    advice = "This is a guess from the names and values. Check it, then run:"
    if "between" not in proposal.options:
        advice = (
            "No column seems to hold groups. Name it in place of COLUMN, or add it with --join. "
            "Without groups, use the log as a study's cases."
        )
    elif "outcome" not in proposal.options:
        advice = "No column seems to hold the decision. Name it in place of COLUMN:"
    out.print()
    out.print(plain(advice))
    out.print(plain(f"    {command}"), soft_wrap=True)
