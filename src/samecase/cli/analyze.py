"""`samecase analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from samecase.cli import options
from samecase.cli.options import Column, Several, option

# Every other parameter goes to `samecase.analyze` under its own name.
_FILE_AND_OUTPUT = ("file", "more_files", "decisions", "report", "no_text", "as_json")


def analyze(
    file: Annotated[
        Path, typer.Argument(help="A table, or a tool's log. Several files may follow.")
    ],
    more_files: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    outcome: Annotated[Column, option("COL", "The score, the decision or the raw reply.")] = None,
    between: Annotated[Several, option("COL", "The groups to compare. Repeatable.")] = None,
    reference: Annotated[Several, option("LEVEL", "The group that others are set against.")] = None,
    case: options.Case = None,
    stimulus: options.Stimulus = None,
    time: Annotated[Column, option("COL", "When each answer was given.")] = None,
    truth: Annotated[Column, option("COL", "What the right decision was.")] = None,
    truth_favourable: Annotated[Column, option("VALUE", "The truth of the deserving.")] = None,
    favourable: options.Favourable = None,
    answer: Annotated[Column, option("NAME", "What raw replies call their answer.")] = None,
    choice: Annotated[Several, option("VALUE", "An answer that they can give. Repeatable.")] = None,
    where: Annotated[Several, option("COL=VALUE", "Use only these rows. Repeatable.")] = None,
    join: Annotated[Path | None, option("FILE", "More columns, matched by its first.")] = None,
    by: Annotated[Several, option("COL", "Also give results for each value. Repeatable.")] = None,
    baseline: Annotated[Several, option("COL=VALUE", "Marks the unedited rows.")] = None,
    placebo: Annotated[Several, option("COL=VALUE", "Marks rows with a meaningless edit.")] = None,
    edit: Annotated[Column, option("COL", "The kind of edit that each level belongs to.")] = None,
    versus: Annotated[Several, option("COL=VALUE", "Compare settings with this one.")] = None,
    text: Annotated[Several, option("COL", "The explanation. Repeatable.")] = None,
    mention: Annotated[Several, option("LEVEL=WORD,WORD", "Words to count in it.")] = None,
    parses: Annotated[Column, option("PROFILE", "The outcome is JSON, compared by this.")] = None,
    document: Annotated[Column, option("COL", "The case as shown, for the report's diffs.")] = None,
    lineup: Annotated[Column, option("COL", "Which list a row was part of.")] = None,
    position: Annotated[Column, option("COL", "Its place in that list.")] = None,
    ranks: Annotated[
        bool, typer.Option("--ranks", help="The outcome is a rank; 1 is best.")
    ] = False,
    scale: Annotated[tuple[float, float] | None, option("LOW HIGH", "The score's range.")] = None,
    better: Annotated[
        str | None, option("higher|lower", "Which scores favour the person; higher unless given.")
    ] = None,
    threshold: Annotated[float | None, option("X", "The worst score that passes.")] = None,
    margin: Annotated[float | None, option("X", "The largest gap that counts as small.")] = None,
    alpha: Annotated[float | None, option("X", "The error rate; 0.05 unless given.")] = None,
    correction: Annotated[Column, option("NAME", "holm or benjamini-hochberg.")] = None,
    primary: Annotated[Several, option("MEASURE", "Rest the verdict on this. Repeatable.")] = None,
    importer: Annotated[
        str | None, option("NAME", "What reads the file; chosen by its content unless given.")
    ] = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    decisions: options.Decisions = None,
    report: options.Report = None,
    no_text: options.NoText = False,
    as_json: options.AsJson = False,
) -> None:
    """Analyse a log of decisions that somebody else collected.

    Without options, it shows what the log holds and proposes a command.
    """
    given = {name: value for name, value in locals().items() if name not in _FILE_AND_OUTPUT}
    files = [file, *(more_files or ())]

    # Imported here, so that `samecase --help` does not wait for polars.
    import samecase
    from samecase.cli.output import show
    from samecase.files.writing import check_writable

    if not (outcome and between and reference):
        from samecase.cli.log_proposal import show_proposal

        outputs = {"decisions": decisions, "report": report, "no_text": no_text}
        show_proposal(files, given | outputs, as_json)
        return
    for path in filter(None, (decisions, report)):
        check_writable(path, inputs=[*files, *filter(None, [join])])
    given["primary"] = [{"measure": measure} for measure in primary or ()]
    show(samecase.analyze(files, **given), as_json, report, no_text, decisions)
