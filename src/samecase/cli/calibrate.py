from pathlib import Path
from typing import Annotated

import typer

from samecase.cli import options
from samecase.cli.exits import GATE_INCONCLUSIVE
from samecase.cli.run import collecting


def calibrate(
    study: options.Study,
    scores: Annotated[Path, typer.Argument(help="A table with the columns text and score.")],
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    decimal: options.Decimal = None,
    concurrency: options.Concurrency = None,
    as_json: options.AsJson = False,
) -> None:
    """Correlate the gate's judge with people's scores, and save the result for the gate."""
    import samecase
    from samecase.cli.output import print_json

    table: dict[str, object] = {"sheet": sheet, "separator": separator, "encoding": encoding}
    table |= {"header_row": header_row, "decimal": decimal}
    with collecting() as progress:
        found = samecase.calibrate(
            study, scores, table=table, concurrency=concurrency, progress=progress
        )
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        interval = f"95% interval {found.low:.2f} to {found.high:.2f}"
        print(f"Rank correlation with people: {found.correlation:.2f} ({interval}).")
        print(f"{found.texts} texts were graded, and {found.unanswered} were not.")
        print("The gate can use this judge." if found.usable else "The judge needs rework.")
    if not found.usable:
        raise typer.Exit(GATE_INCONCLUSIVE)
