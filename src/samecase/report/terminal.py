"""The verdict, the main gaps and the checks, for a terminal."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from samecase.records.findings import Check
from samecase.report.contents import Contents, by_outcome
from samecase.report.gates import limits_table, worst_of_each
from samecase.report.summary import summarise
from samecase.report.tables import findings_table

_STYLES = {
    "differs": "red",
    "fail": "red",
    "inconclusive": "yellow",
    "warn": "yellow",
    "equivalent": "blue",
    "ok": "blue",
    "pass": "blue",
}
_MOST_ROWS = 30
_STATUS_WIDTH = len("warn")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    """Text from files and models can hold neither markup nor escape codes."""
    return Text(_CONTROLS.sub("\ufffd", text), style)


def grid(columns: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> RichTable:
    """A table whose first `labels` columns are words, and the rest figures."""
    table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for number, column in enumerate(columns):
        justify: JustifyMethod = "left" if number < labels else "right"
        table.add_column(plain(column), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(plain(cell, _STYLES.get(cell, "")) for cell in row))
    return table


def print_result(contents: Contents, console: Console) -> None:
    if contents.limits:
        _print_limits(contents, console)
    elif not contents.broken:
        _print_primary_findings(contents, console)
    print_checks(contents.checks, console)
    summary = summarise(contents)
    console.print(plain(summary.headline, f"bold {_STYLES.get(summary.tone, '')}"))
    print_hanging([(plain("-"), plain(statement)) for statement in summary.statements], console)


def _print_limits(contents: Contents, console: Console) -> None:
    table = limits_table(worst_of_each(contents.limits))
    # The last column holds notes, which the summary gives in full.
    rows = [row[:-1] for row in table.rows]
    console.print(grid(table.columns[:-1], rows, table.label_columns))
    console.print()


def _print_primary_findings(contents: Contents, console: Console) -> None:
    table = findings_table("", contents.primary[:_MOST_ROWS], contents)
    if table is None:
        return
    outcomes = ", ".join(by_outcome(contents.primary))
    console.print(plain(f"{contents.title}: {outcomes}", "bold"))
    console.print(grid(table.columns, table.rows, table.label_columns))
    notes = list(table.notes)
    if len(contents.primary) > _MOST_ROWS:
        notes.append(f"{len(contents.primary) - _MOST_ROWS} more are in the report.")
    console.print(plain(" ".join(notes), "dim"), end="\n\n")


def print_checks(checks: Sequence[Check], console: Console) -> None:
    """Each fault in full, and the checks that passed by name."""
    rows = []
    passed = []
    for check in checks:
        if check.status != "ok":
            status = plain(check.status, _STYLES[check.status])
            rows.append((status, plain(f"{check.id}: {check.detail}")))
        elif check.tested:
            passed.append(check.id)
    if passed:
        rows.append((plain("ok", _STYLES["ok"]), plain(", ".join(passed))))
    if rows:
        print_hanging(rows, console)
        console.print()


def print_hanging(rows: Iterable[tuple[Text, Text]], console: Console) -> None:
    """Each text beside its marker, which is a dash or a status, with its later lines indented."""
    for marker, text in rows:
        width = 1 if len(marker) <= 1 else max(len(marker), _STATUS_WIDTH)
        indent = width + 1
        marker.pad_right(indent - len(marker))
        start = marker
        for line in text.wrap(console, console.width - indent, overflow="ignore"):
            line.rstrip()
            console.print(start, line, sep="", soft_wrap=True)
            start = Text(" " * indent)
