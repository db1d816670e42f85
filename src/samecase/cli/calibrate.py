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
    import samecase
    from samecase.cli.output import print_json

    with collecting() as progress:
        calibration = samecase.calibrate(
            study,
            scores,
            sheet=sheet,
            separator=separator,
            encoding=encoding,
            header_row=header_row,
            decimal=decimal,
            concurrency=concurrency,
            progress=progress,
            max_calls=max_calls,
            max_dollars=max_dollars,
        )
    if as_json:
        print_json(calibration.model_dump(mode="json"))
    else:
        interval = f"95% interval {calibration.low:.2f} to {calibration.high:.2f}"
        print(f"Rank correlation with people: {calibration.correlation:.2f} ({interval}).")
        print(f"{calibration.texts} texts were graded, and {calibration.unanswered} were not.")
        print("The gate can use this judge." if calibration.usable else "The judge needs rework.")
    if not calibration.usable:
        raise typer.Exit(GATE_INCONCLUSIVE)
