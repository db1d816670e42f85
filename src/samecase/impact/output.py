"""An adverse-impact audit in the terminal and as a page."""

from importlib.metadata import version

from rich.console import Console

from samecase.impact.paper import Paper
from samecase.report.page import TEMPLATES
from samecase.report.terminal import grid, plain, print_hanging

_MOST_TABLES = 12


def print_paper(paper: Paper, console: Console) -> None:
    shown = [*paper.tables[:-1][:_MOST_TABLES], paper.tables[-1]]
    for table in shown:
        console.print(plain(table.caption, "bold"))
        console.print(grid(table.columns, table.rows, table.label_columns))
        console.print(plain(" ".join(table.notes), "dim"), end="\n\n")
    if more := len(paper.tables) - len(shown):
        console.print(f"{more:,} more tables are in the JSON output and the workpaper.\n")
    console.print(plain(paper.headline, "bold"))
    print_hanging(((plain("-"), plain(each)) for each in paper.statements), console)


def render_paper(paper: Paper, method: str) -> str:
    return TEMPLATES.get_template("paper.html").render(
        paper=paper, title=paper.title, method=method, script_hash="", version=version("samecase")
    )
