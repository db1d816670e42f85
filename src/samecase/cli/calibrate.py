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
    max_calls: options.MaxCalls = None,
    max_dollars: options.MaxDollars = None,
    as_json: options.AsJson = False,
) -> None:
    """Correlate the gate's judge with people's scores, and save the result for the gate."""
    given = {k: v for k, v in locals().items() if k not in ("study", "scores", "as_json")}
    import samecase
    from samecase.cli.output import print_json

    with collecting() as progress:
        found = samecase.calibrate(study, scores, progress=progress, **given)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        interval = f"95% interval {found.low:.2f} to {found.high:.2f}"
        print(f"Rank correlation with people: {found.correlation:.2f} ({interval}).")
        print(f"{found.texts} texts were graded, and {found.unanswered} were not.")
        print("The gate can use this judge." if found.usable else "The judge needs rework.")
    if not found.usable:
        raise typer.Exit(GATE_INCONCLUSIVE)
