import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from samecase.cli import options
from samecase.cli.exits import INTERRUPTED, RUN_BROKEN
from samecase.cli.options import option


def run(
    study: options.Study,
    concurrency: Annotated[int | None, option("N", "Calls in flight at once.")] = None,
    decisions: Annotated[Path | None, option("FILE", "Also write the decisions table.")] = None,
    report: options.Report = None,
    as_json: options.AsJson = False,
) -> None:
    """Collect or resume a study, analyse it and write the report."""
    import samecase
    from samecase.cli.output import progress, say, show
    from samecase.design.study import study_file
    from samecase.files.writing import check_writable

    report = report or study_file(study).with_suffix(".report.html")
    for path in filter(None, (decisions, report)):
        check_writable(path)
    try:
        # What a user's function prints must not end up in the JSON.
        with progress() as tell, redirect_stdout(sys.stderr):
            result = samecase.run(study, concurrency=concurrency, progress=tell)
    except KeyboardInterrupt:
        say("Interrupted. The answers so far are stored; run the same command to go on.")
        raise typer.Exit(INTERRUPTED) from None
    say(f"Calls made: {result.calls_made:,}\n")
    if decisions:
        result.write_decisions(decisions)
    show(result, as_json, report)
    if result.broken:
        say(f"error: {result.broken}")
        raise typer.Exit(RUN_BROKEN)
