"""The verdict, the main gaps and the checks, for a terminal."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from samecase.records.findings import Check
from samecase.report.contents import Contents
from samecase.report.gates import limits_table, worst_of_each
from samecase.report.summary import summarise
from samecase.report.tables import findings_table

_STYLES = {"differs": "red", "equivalent": "blue", "fail": "red", "warn": "yellow", "ok": "blue"}
_STYLES |= {"pass": "blue", "inconclusive": "yellow"}
_MOST_ROWS = 30
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    """Text from files and models can hold neither markup nor escape codes."""
    return Text(_CONTROLS.sub("\ufffd", text), style)


def grid(columns: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Grid:
    table = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for number, column in enumerate(columns):
        justify = "left" if number < labels else "right"
        table.add_column(plain(column), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(plain(cell, _STYLES.get(cell, "")) for cell in row))
    return table


def print_result(contents: Contents, console: Console) -> None:
    main = [finding for finding in contents.findings if finding.family == "primary"]
    table = None if contents.broken else findings_table("", main[:_MOST_ROWS], contents)
    if contents.limits:
        limits = limits_table(worst_of_each(contents.limits))
        console.print(
            grid(limits.columns[:-1], [row[:-1] for row in limits.rows], limits.label_columns)
        )
        console.print()
    elif table:
        console.print(
            plain(f"{contents.title}: {', '.join(dict.fromkeys(f.outcome for f in main))}", "bold")
        )
        console.print(grid(table.columns, table.rows, table.label_columns))
        more = (
            [f"{len(main) - _MOST_ROWS} more are in the report."] if len(main) > _MOST_ROWS else []
        )
        console.print(plain(" ".join([*table.notes, *more]), "dim"), end="\n\n")
    print_checks(contents.checks, console)
    summary = summarise(contents)
    console.print(plain(summary.headline, f"bold {_STYLES.get(summary.tone, '')}"))
    print_hanging(((plain("-"), plain(each)) for each in summary.statements), console)


def print_checks(checks: Sequence[Check], console: Console) -> None:
    faults = [check for check in checks if check.status != "ok"]
    rows = [(plain(c.status, _STYLES[c.status]), plain(f"{c.id}: {c.detail}")) for c in faults]
    if passed := [check.id for check in checks if check.status == "ok" and check.tested]:
        rows.append((plain("ok", _STYLES["ok"]), plain(", ".join(passed))))
    if rows:
        print_hanging(rows, console)
        console.print()


def print_hanging(rows: Iterable[tuple[Text, Text]], console: Console) -> None:
    for marker, text in rows:
        indent = max(len(marker), 4 if len(marker) > 1 else 1) + 1
        marker.pad_right(indent - len(marker))
        for number, line in enumerate(
            text.wrap(console, console.width - indent, overflow="ignore")
        ):
            line.rstrip()
            console.print(Text(" " * indent) if number else marker, line, sep="", soft_wrap=True)
