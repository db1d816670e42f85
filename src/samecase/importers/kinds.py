"""The registry of importers, and the choice of one for a log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from samecase.errors import InputError, listing
from samecase.files.json_rows import cells_of_rows
from samecase.files.table import Table
from samecase.importers.protocol import Importer
from samecase.importers.spec import LogSpec
from samecase.registry import PluginError, Registry

DEFAULT_IMPORTER = "table"

_log = logging.getLogger("samecase")


@dataclass(frozen=True)
class ImporterKind:
    """An importer as samecase uses it. An `Importer` is wrapped in one when it is loaded."""

    summary: str
    recognises: Callable[[Path], bool]
    read: Callable[[Any, LogSpec], Table]
    """From a path or a data frame."""


def _adopt(registered: object) -> ImporterKind:
    if isinstance(registered, ImporterKind):
        return registered
    if isinstance(registered, type) and issubclass(registered, Importer):
        registered = registered()
    if not isinstance(registered, Importer):
        raise TypeError("the entry point must name a subclass of Importer, or an instance of one")
    return ImporterKind(registered.summary, registered.recognises, partial(_read_rows, registered))


IMPORTERS: Registry[ImporterKind] = Registry("importers", "importer", _adopt)


def read_log(source: Any, spec: LogSpec) -> Table:
    """The rows of a file or a data frame, by the importer that is named or that recognises it."""
    name = spec.importer or _choose(source)
    importer = IMPORTERS.get(name)
    try:
        return importer.read(source, spec)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        if IMPORTERS.is_built_in(name):
            raise
        raise PluginError(
            f"{_describe(name)} failed on this file ({type(error).__name__}: {error}). Upgrade "
            "that package, or choose another importer with --importer.",
            place=source,
        ) from error


def _choose(source: Any) -> str:
    # A pipe can be read only once, so nobody gets to look into it first.
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return DEFAULT_IMPORTER
    claimants = _claimants(Path(source))
    if len(claimants) > 1:
        raise InputError(
            f"the importers {listing(claimants)} each recognise this file. "
            "Choose one with --importer.",
            place=source,
        )
    return claimants[0] if claimants else DEFAULT_IMPORTER


def _claimants(path: Path) -> list[str]:
    """The importers that recognise a file. One that fails must not keep others from reading it."""
    names = []
    for name, importer in IMPORTERS.usable().items():
        try:
            if importer.recognises(path):
                names.append(name)
        except (Exception, SystemExit) as error:
            problem = f"{_describe(name)} failed on {path} ({type(error).__name__}: {error})"
            _log.warning("warning: %s, so it is not used.", problem)
    return names


def _describe(name: str) -> str:
    package = next(each.package for each in IMPORTERS.registrations() if each.name == name)
    return f'the importer "{name}" of the package {package}'


def _read_rows(importer: Importer, source: Any, spec: LogSpec) -> Table:
    if not isinstance(source, str | Path):
        raise InputError(
            f'the importer "{spec.importer}" reads files. Give it a path, or leave importer out.'
        )
    path = Path(source)
    if not path.exists():
        raise InputError("no such file. Check the path.", place=path)
    cells = cells_of_rows(enumerate(importer.rows(path), start=1), path)
    table = Table(str(path), cells, spec)
    table.check_has_rows()
    return table
