from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from samecase.cli import options

if TYPE_CHECKING:
    from rich.console import Console

    from samecase.registry import Registration, Registry


def plugins(as_json: options.AsJson = False) -> None:
    """List the installed kinds of edit, provider, measure, limit, importer and pack."""
    from samecase.cli.output import console, print_json
    from samecase.report.terminal import plain

    by_family = {registry.family: registry.registrations() for registry in registries()}
    everything: list[Registration] = []
    for registrations in by_family.values():
        everything += registrations
    if as_json:
        print_json({"format": 1, "kinds": [asdict(each) for each in everything]})
        return

    out = console()
    for family, registrations in by_family.items():
        _print_family(family, registrations, out)
    unusable = [each for each in everything if each.problem]
    if not unusable:
        out.print(plain(f"All {len(everything)} kinds load."))
        return
    out.print(plain("Not usable", "bold"))
    for each in unusable:
        out.print(plain(f"  {each.family} {each.name}: {each.problem}"), soft_wrap=True)


def registries() -> list["Registry[Any]"]:
    """One for each family, in the order of the pipeline."""
    from samecase.edits.registry import EDITS
    from samecase.files.sources import PACKS
    from samecase.gate.definitions import LIMITS
    from samecase.importers.kinds import IMPORTERS
    from samecase.records.measures import MEASURES
    from samecase.records.provider_registry import PROVIDER_KINDS

    return [PACKS, EDITS, PROVIDER_KINDS, IMPORTERS, MEASURES, LIMITS]


def _print_family(family: str, registrations: list["Registration"], out: "Console") -> None:
    from samecase.report.terminal import plain

    usable = [each for each in registrations if not each.problem]
    name_width = max((len(each.name) for each in usable), default=0)
    package_width = max((len(each.package) for each in usable), default=0)
    out.print(plain(family.capitalize(), "bold"))
    for each in usable:
        line = f"  {each.name:{name_width}}  {each.package:{package_width}}  {each.summary}"
        # One line a kind, however long, so that the list can be searched.
        out.print(plain(line), soft_wrap=True)
    out.print()
