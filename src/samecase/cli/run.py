import gc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samecase.cli import options
from samecase.cli.exits import INTERRUPTED, RUN_BROKEN
from samecase.cli.options import option
from samecase.errors import InputError

if TYPE_CHECKING:
    from samecase.collect.runner import Progress
    from samecase.pipeline.options import Options


def run(
    study: options.Study,
    concurrency: options.Concurrency = None,
    decisions: options.Decisions = None,
    report: options.Report = None,
    no_text: options.NoText = False,
    max_calls: options.MaxCalls = None,
    max_dollars: options.MaxDollars = None,
    batch_api: Annotated[
        bool, typer.Option("--batch-api", help="Half the price, within a day.")
    ] = False,
    shard: Annotated[str | None, option("I/N", "Collect only this part, for merging.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Collect on this Dask cluster.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Collect or resume a study, analyse it and write the report."""
    # Polars' allocator otherwise keeps freed memory, which adds a fifth to a large run's peak.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")
    import samecase
    from samecase.cli.output import say, show
    from samecase.files.writing import check_writable
    from samecase.study.loading import study_file

    report = report or study_file(study).with_suffix(".report.html")
    for path in filter(None, (decisions, report)):
        check_writable(path, inputs=[study_file(study)])
    how: Options = {"concurrency": concurrency, "max_calls": max_calls, "max_dollars": max_dollars}
    how.update({"batch_api": batch_api, "scheduler": scheduler})
    if batch_api:
        say("A batch can take a day. You may stop this and run it again later.")
    if shard:
        broken = _run_shard(study, shard, how, decisions, as_json)
    else:
        with collecting() as how["progress"]:
            result = samecase.run(study, **how)
        say(f"Calls made: {result.calls_made:,}\n")
        show(result, as_json, report, no_text, decisions)
        broken = result.broken
    if broken:
        say(f"error: {broken}")
        raise typer.Exit(RUN_BROKEN)


@contextmanager
def collecting() -> Iterator["Progress"]:
    from samecase.cli.output import progress, say

    # Nearly all that a run allocates is freed at once, so frequent searches for cycles are waste.
    gc.set_threshold(50_000)
    try:
        # What a user's function prints must not end up in the JSON.
        with progress() as tell, redirect_stdout(sys.stderr):
            yield tell
    except KeyboardInterrupt:
        say("Interrupted. The answers so far are stored; run the same command to go on.")
        raise typer.Exit(INTERRUPTED) from None


def _run_shard(
    study: Path, shard: str, how: "Options", file: Path | None, as_json: bool
) -> str | None:
    from samecase.cli.output import print_json, say
    from samecase.files.writing import write_table
    from samecase.pipeline.shards import run_shard

    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError(f'write the shard "{shard}" as I/N, from 1/N to N/N.')
    with collecting() as how["progress"]:
        collected = run_shard(study, int(parts[1]), int(parts[2]), how)
    if file:
        write_table(file, collected.decisions.table)
    calls, broken = collected.calls_made, collected.broken
    say(f"Shard {shard}: {calls:,} calls made. Merge the stores, then run without --shard.")
    if as_json:
        print_json(
            {"format": 1, "findings": [], "checks": [], "broken": broken, "calls_made": calls}
        )
    return broken
