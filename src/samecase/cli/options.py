"""Arguments that several commands share, so that they are spelt and explained alike."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, help: str) -> Any:
    """An option that takes a value, which the help shows as `metavar`."""
    return typer.Option(metavar=metavar, help=help)


Column = str | None
Several = list[str] | None

# What a command reads and writes.
Study = Annotated[Path, typer.Argument(help="A study file.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
Report = Annotated[Path | None, option("FILE", "Where to write the HTML report.")]
NoText = Annotated[
    bool,
    typer.Option(
        "--no-text",
        help="Leave applicants' text out of the report, and a gate's JUnit and Markdown files. "
        "The terminal, the JSON and the decisions table keep it.",
    ),
]
Decisions = Annotated[Path | None, option("FILE", "Also write the decisions table.")]

# What the columns of a log mean.
Case = Annotated[list[str] | None, option("COL", "What makes two rows the same case. Repeatable.")]
Stimulus = Annotated[str | None, option("COL", "The sampled thing, such as the name.")]
Favourable = Annotated[str | None, option("VALUE", "The outcome that is good for the person.")]

# How to read a table that could be read in several ways.
Sheet = Annotated[str | None, option("NAME", "The sheet of a workbook.")]
Separator = Annotated[str | None, option("CHAR", "What separates columns, or the word tab.")]
Encoding = Annotated[str | None, option("NAME", "The text encoding, such as cp1251.")]
HeaderRow = Annotated[int | None, option("N", "The row that holds the column names.")]
Decimal = Annotated[str | None, option("point|comma", "The decimal mark.")]
Dates = Annotated[str | None, option("dmy|mdy", "The order of day and month.")]

# Limits on calls.
Concurrency = Annotated[int | None, option("N", "The most calls in flight at once.")]
MaxCalls = Annotated[int | None, option("N", "The most requests to send, retries included.")]
MaxDollars = Annotated[float | None, option("X", "The most to spend.")]

DATABASE = Path(".samecase", "service.sqlite")
Database = Annotated[Path, option("FILE", "The service's database.")]
