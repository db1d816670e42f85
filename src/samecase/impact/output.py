"""An adverse-impact audit in the terminal and as a page."""

from importlib.metadata import version

from rich.console import Console

from samecase.impact.summary import METHOD, TITLE, ImpactSummary
from samecase.report.page import TEMPLATES
from samecase.report.terminal import grid, plain, print_hanging

_MOST_TABLES = 12


def print_summary(summary: ImpactSummary, console: Console) -> None:
    for table in [*summary.findings_tables[:_MOST_TABLES], summary.ledger_table]:
        console.print(plain(table.caption, "bold"))
        console.print(grid(table.columns, table.rows, table.label_columns))
        console.print(plain(" ".join(table.notes), "dim"), end="\n\n")
    not_shown = len(summary.findings_tables) - _MOST_TABLES
    if not_shown > 0:
        console.print(f"{not_shown:,} more tables are in the JSON output and the workpaper.\n")
    console.print(plain(summary.headline, "bold"))
    print_hanging(((plain("-"), plain(each)) for each in summary.statements), console)


def as_html(summary: ImpactSummary) -> str:
    return TEMPLATES.get_template("impact.html").render(
        summary=summary, title=TITLE, method=METHOD, script_hash="", version=version("samecase")
    )
