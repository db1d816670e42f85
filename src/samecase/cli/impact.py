import itertools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from samecase.cli import options
from samecase.cli.options import Column, Several, option
from samecase.errors import InputError

# Every other argument is handed to `samecase.impact` under its own name.
_HANDLED_HERE = (
    *("file", "group", "more_groups", "propose_mapping"),
    *("summary", "workpaper", "as_json"),
)


def impact(
    file: Annotated[Path, typer.Argument(help="An export with rows of applicants, or counts.")],
    group: Annotated[list[str], option("COL...", "Self-identified categories, such as sex race.")],
    more_groups: Annotated[Several, typer.Argument(hidden=True, metavar="")] = None,
    outcome: Annotated[Column, option("COL", "The decision.")] = None,
    favourable: Annotated[Several, option("VALUE", "An outcome that is good. Repeatable.")] = None,
    classes: Annotated[bool, typer.Option("--classes", help="Tables for every outcome.")] = False,
    score: Annotated[Column, option("COL", "Instead: a score, counted above its median.")] = None,
    threshold: Annotated[float | None, option("X", "Count the score from here instead.")] = None,
    better: Annotated[Column, option("higher|lower", "Which end of the score is good.")] = None,
    count: Annotated[Column, option("COL", "How many people each row stands for.")] = None,
    selected: Annotated[Column, option("COL", "Instead: how many of them were selected.")] = None,
    by: Annotated[Several, option("COL", "Also within each job or place. Repeatable.")] = None,
    id: Annotated[Column, option("COL", "The person, for duplicates and for --join.")] = None,
    duplicates: Annotated[Column, option("RULE", "best (default), first, last or keep.")] = None,
    exclude: Annotated[Several, option("COL=VALUE", "Such as Status=Withdrew. Repeatable.")] = None,
    join: Annotated[Path | None, option("FILE", "A second table with the categories.")] = None,
    join_sheet: Annotated[Column, option("NAME", "Its sheet; or a sheet of FILE itself.")] = None,
    join_id: Annotated[Column, option("COL", "Its column of ids, if that is not --id.")] = None,
    propose_mapping: Annotated[Path | None, option("FILE", "Write a mapping to check.")] = None,
    mapping: Annotated[Path | None, option("FILE", "Map labels to categories.")] = None,
    hispanic: Annotated[Column, option("COL", "A separate question on ethnicity.")] = None,
    small_base: Annotated[Column, option("known|all", "Whom the 2% rule counts.")] = None,
    small_reason: Annotated[Column, option("TEXT", "Why those under 2% are left out.")] = None,
    summary: Annotated[
        list[Path] | None, option("FILE", "The public summary: .html, .docx.")
    ] = None,
    workpaper: Annotated[Path | None, option("FILE", "All figures and the ledger: .xlsx.")] = None,
    source: Annotated[Column, option("TEXT", "For the summary: where the data is from.")] = None,
    audit_date: Annotated[Column, option("DATE", "For the summary.")] = None,
    in_use_since: Annotated[Column, option("DATE", "For the summary.")] = None,
    test_data: Annotated[Column, option("TEXT", "Why test data is used, and its making.")] = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    decimal: options.Decimal = None,
    as_json: options.AsJson = False,
) -> None:
    """Selection rates and impact ratios from records of real decisions."""
    given = {name: value for name, value in locals().items() if name not in _HANDLED_HERE}
    import samecase
    from samecase.cli.output import console, print_json, say
    from samecase.impact.output import print_summary

    _check_follows_group(more_groups or [])
    given["group"] = group + (more_groups or [])
    if propose_mapping:
        _write_proposal(file, propose_mapping, given)
        return

    result = samecase.impact(file, **given)
    written = []
    for path in summary or []:
        result.write_summary(path)
        written.append(str(path))
    if workpaper:
        result.write_workpaper(workpaper)
        written.append(str(workpaper))
    if as_json:
        print_json(result.to_dict())
    else:
        print_summary(result._summary(), console())
    if written:
        say(f"Wrote {', '.join(written)}")
    if summary and not (audit_date and source and in_use_since):
        say("Before you publish it, the summary needs --audit-date, --source and --in-use-since.")
    leaves_out = any(finding.details.get("under_two_percent") for finding in result.findings)
    if summary and leaves_out and not small_reason:
        say("Before you publish it, justify leaving out categories under 2% with --small-reason.")


def _write_proposal(export: Path, path: Path, given: dict[str, Any]) -> None:
    import samecase
    from samecase.cli.output import console, say
    from samecase.files.writing import write_text
    from samecase.report.terminal import plain

    # It may hold somebody's corrections.
    if path.exists():
        raise InputError("already exists. Use it as --mapping, or name another.", place=path)
    proposal = samecase.propose_mapping(export, **given)
    write_text(path, proposal)
    console().print(plain(proposal), soft_wrap=True)
    say(f"Check {path}, then run again with --mapping in place of --propose-mapping.")


def _check_follows_group(left_over: Sequence[str]) -> None:
    """Only --group takes several values, but the parser gives it every word that is left over."""
    last_option = ""
    for previous, word in itertools.pairwise(sys.argv):
        if previous.startswith("--"):
            last_option = previous.partition("=")[0]
        # The word right after an option is that option's own value.
        if word in left_over and last_option not in ("--group", previous):
            problem = f'"{word}" is left over. Repeat {last_option or "the option"} before it.'
            raise InputError(problem)
