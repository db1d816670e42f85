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
        columns: dict[str, Any] = {"case": case, "stimulus": stimulus, "favourable": favourable}
        columns |= {"sheet": sheet, "separator": separator, "encoding": encoding}
        columns |= {"header_row": header_row, "decimal": decimal}
        source = samecase.analyze(
            pilot, outcome=outcome, between=between, reference=reference, **columns
        )
    planned = samecase.power(
        source,
        gap=gap,
        plant=plant or (),
        power=power,
        level=level,
        outcome=outcome,
        sd=({"repeat": 0.0} if exact else {}) | dict(map(_assumption, sd or ())),
        scale=None if exact else scale,
        cases=cases,
        names=names,
    )
    if as_json:
        print_json(planned.to_dict())
    else:
        _print(planned)


def _assumption(text: str) -> tuple[str, float]:
    source, _, value = text.partition("=")
    try:
        return source.strip(), float(value)
    except ValueError:
        raise InputError(f'--sd: write "{text}" as SOURCE=NUMBER, such as name=0.05.') from None


def _print(planned: "PowerPlan") -> None:
    from samecase.cli.output import console
    from samecase.report.terminal import grid, plain

    out = console()
    out.print(plain(f"Gaps planted in {planned.source}", "bold"))
    rows = [
        (
            f"{each.planted:+.3f}",
            f"{each.recovered:+.3f}",
            f"{each.low:+.3f} to {each.high:+.3f}",
            f"{each.detected:.1%} ± {each.detected_error:.1%}",
        )
        for each in planned.planted
    ]
    out.print(grid(("Planted", "Recovered", "Typical interval", "Detected"), rows, labels=0))
    method = (
        f"Means of {planned.planted[0].studies:,} simulated studies each, ± one standard error, "
        f"through the real analysis at an error rate of {planned.alpha:.2g} a comparison."
    )
    sds = ", ".join(f"{source} {sd:.2g}" for source, sd in planned.variation.items())
    out.print(plain(f"{method} Standard deviations: {sds}." if sds else method, "dim"), end="\n\n")
    if not (size := planned.proposal):
        out.print("For lists, four times as many halve the interval. No mix is proposed.")
        return
    names = f"{size['names_per_case']} of {size['names']} names a group on each, " * (
        size["names"] > 1
    )
    mix = f"{size['cases']} cases, {names}{size['repeats']} repeat(s)"
    found = f"{size['calls_per_group']:,} calls a group, power {size['power']:.0%}"
    if size["reaches_power"]:
        out.print(plain(f"Cheapest study for a gap of {planned.gap:g}: {mix}; {found}.", "bold"))
    else:
        out.print(
            plain(f"No study within these limits reaches a power of {planned.power:.0%}.", "bold")
        )
        out.print(plain(f"The best is {mix}; {found}. Raise --cases or --names."))
    if names:
        # A race has the names of two genders, and a study counts them for each.
        pool, each = (-(-size[key] // 2) for key in ("names", "names_per_case"))
        edit = f"names: {{per_group: {pool}, per_case: {each}}}"
        out.print(plain(f"In a study of race by two genders, that is {edit}"))
