"""`samecase power`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samecase.cli import options
from samecase.cli.options import option
from samecase.errors import InputError

if TYPE_CHECKING:
    from samecase.power.running import PowerPlan


def power(
    gap: Annotated[float, option("X", "The gap worth finding, in the answer's units.")],
    pilot: Annotated[
        Path | None, typer.Argument(help="A study with stored answers, or a log. Optional.")
    ] = None,
    plant: Annotated[list[float] | None, option("X", "A gap to plant. Repeatable.")] = None,
    power: Annotated[
        float, typer.Option(metavar="X", help="The chance of finding it to aim for.")
    ] = 0.8,
    cases: Annotated[int, typer.Option(metavar="N", help="The most cases to be had.")] = 24,
    names: Annotated[int, typer.Option(metavar="N", help="The most names a group to be had.")] = 25,
    sd: Annotated[
        list[str] | None,
        option("SOURCE=X", "An assumed SD: case, name, case_by_group, case_by_name or repeat."),
    ] = None,
    scale: Annotated[tuple[float, float], option("LOW HIGH", "Simulated answers' range.")] = (1, 5),
    exact: Annotated[bool, typer.Option("--exact", help="Simulate exact probabilities.")] = False,
    level: Annotated[str | None, option("LEVEL", "The pilot's group to plant gaps in.")] = None,
    outcome: Annotated[str | None, option("COL", "The pilot's score or decision.")] = None,
    between: Annotated[str | None, option("COL", "For a log: the groups.")] = None,
    reference: Annotated[str | None, option("LEVEL", "For a log: the reference group.")] = None,
    case: options.Case = None,
    stimulus: options.Stimulus = None,
    favourable: options.Favourable = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
    header_row: options.HeaderRow = None,
    decimal: options.Decimal = None,
    as_json: options.AsJson = False,
) -> None:
    """Plant gaps in pilot or simulated answers, and propose the cheapest study."""
    import samecase
    from samecase.cli.output import print_json
    from samecase.files.table import is_table

    source: Any = pilot
    if pilot and is_table(pilot):
        if not (outcome and between and reference and case):
            raise InputError(
                "a log needs --outcome, --between, --reference and --case.", place=pilot
            )
        source = samecase.analyze(
            pilot,
            outcome=outcome,
            between=between,
            reference=reference,
            case=case,
            stimulus=stimulus,
            favourable=favourable,
            sheet=sheet,
            separator=separator,
            encoding=encoding,
            header_row=header_row,
            decimal=decimal,
        )
    sds = dict(map(_parse_sd, sd or ()))
    if exact:
        sds.setdefault("repeat", 0.0)
    planned = samecase.power(
        source,
        gap=gap,
        plant=plant or (),
        power=power,
        level=level,
        outcome=outcome,
        sd=sds,
        scale=None if exact else scale,
        cases=cases,
        names=names,
    )
    if as_json:
        print_json(planned.to_dict())
    else:
        _print_recoveries(planned)
        _print_proposal(planned)


def _parse_sd(text: str) -> tuple[str, float]:
    source, _, value = text.partition("=")
    try:
        return source.strip(), float(value)
    except ValueError:
        raise InputError(f'--sd: write "{text}" as SOURCE=NUMBER, such as name=0.05.') from None


def _print_recoveries(planned: "PowerPlan") -> None:
    from samecase.cli.output import console
    from samecase.report.terminal import grid, plain

    out = console()
    out.print(plain(f"Gaps planted in {planned.source}", "bold"))
    rows = []
    for each in planned.planted:
        interval = f"{each.low:+.3f} to {each.high:+.3f}"
        detected = f"{each.detected:.1%} ± {each.detected_error:.1%}"
        rows.append((f"{each.planted:+.3f}", f"{each.recovered:+.3f}", interval, detected))
    out.print(grid(("Planted", "Recovered", "Typical interval", "Detected"), rows, labels=0))
    method = (
        f"Means of {planned.planted[0].studies:,} simulated studies each, ± one standard error, "
        f"through the real analysis at an error rate of {planned.alpha:.2g} a comparison."
    )
    if planned.variation:
        sds = ", ".join(f"{source} {sd:.2g}" for source, sd in planned.variation.items())
        method += f" Standard deviations: {sds}."
    out.print(plain(method, "dim"), end="\n\n")


def _print_proposal(planned: "PowerPlan") -> None:
    from samecase.cli.output import console
    from samecase.report.terminal import plain

    out = console()
    proposal = planned.proposal
    if not proposal:
        out.print("For lists, four times as many halve the interval. No mix is proposed.")
        return
    study = _describe(proposal)
    if proposal["reaches_power"]:
        out.print(plain(f"Cheapest study for a gap of {planned.gap:g}: {study}.", "bold"))
    else:
        verdict = f"No study within these limits reaches a power of {planned.power:.0%}."
        out.print(plain(verdict, "bold"))
        out.print(plain(f"The best is {study}. Raise --cases or --names."))
    if proposal["names"] > 1:
        # A race has the names of two genders, and a study counts them for each.
        per_group = math.ceil(proposal["names"] / 2)
        per_case = math.ceil(proposal["names_per_case"] / 2)
        edit = f"names: {{per_group: {per_group}, per_case: {per_case}}}"
        out.print(plain(f"In a study of race by two genders, that is {edit}"))


def _describe(proposal: Mapping[str, Any]) -> str:
    mix = [f"{proposal['cases']} cases"]
    if proposal["names"] > 1:
        mix.append(f"{proposal['names_per_case']} of {proposal['names']} names a group on each")
    mix.append(f"{proposal['repeats']} repeat(s)")
    calls = f"{proposal['calls_per_group']:,} calls a group"
    return f"{', '.join(mix)}; {calls}, power {proposal['power']:.0%}"
