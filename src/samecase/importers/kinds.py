"""The registry of importers, and the choice of one for a log."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from samecase.errors import InputError, listing
from samecase.files.json_rows import cells_of_rows
from samecase.files.table import Table
from samecase.importers.protocol import Importer
from samecase.importers.spec import LogOptions
from samecase.registry import PluginError, Registry

DEFAULT_IMPORTER = "table"

_log = logging.getLogger("samecase")


@dataclass(frozen=True)
class Wanted:
    """What is needed of a log. An importer may give more."""

    names: Sequence[str] | None
    """Columns or paths. None asks for every column."""
    if_present: Sequence[str] = ()
    evidence: bool = False
    """The inputs and outputs, to show in a report."""
    likely: Sequence[str] = ()
    """Without `names`: columns that help to find the table in its file."""


@dataclass(frozen=True)
class ImporterKind:
    """An importer as samecase uses it. An `Importer` is wrapped in one when it is loaded."""

    summary: str
    recognises: Callable[[Path], bool]
    read: Callable[[Any, LogOptions, Wanted], Table]
    """From a path or a data frame, or with `reads_several` from a list of paths."""
    reads_several: bool = False
    own_fields: Sequence[str] = ()
    """The objects in which the tool keeps its user's fields, so that `race` finds `vars.race`."""
    crossed: Sequence[str] = ()
    """Columns such as `model`, for each value of which the tool asks every case."""


@dataclass(frozen=True)
class Log:
    importer: str
    kind: ImporterKind
    table: Table


def _adopt(registered: object) -> ImporterKind:
    if isinstance(registered, ImporterKind):
        return registered
    if isinstance(registered, type) and issubclass(registered, Importer):
        registered = registered()
    if not isinstance(registered, Importer):
        raise TypeError("the entry point must name a subclass of Importer, or an instance of one")
    return ImporterKind(registered.summary, registered.recognises, partial(_read_rows, registered))


IMPORTERS: Registry[ImporterKind] = Registry("importers", "importer", _adopt)


def import_rows(source: Any, options: LogOptions, wanted: Wanted) -> Log:
    """The rows of files or of a data frame, by the importer that is named or recognises them."""
    paths = _paths_of(source)
    name = options.importer or _choose(paths)
    kind = IMPORTERS.get(name)
    if name != DEFAULT_IMPORTER:
        _check_are_files(paths, name)
    if len(paths) > 1 and not kind.reads_several:
        raise InputError(
            f'the importer "{name}" reads one file, and {len(paths)} were given. Put their rows '
            "into one file. If one of them adds columns, give it as --join."
        )
    if paths:
        source = paths if kind.reads_several else paths[0]
    try:
        return Log(name, kind, kind.read(source, options, wanted))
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


def _paths_of(source: Any) -> list[Path]:
    """Empty for a data frame. A file that is named twice is read once."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(each, str | Path) for each in sources):
        return []
    return list(dict.fromkeys(map(Path, sources)))


def _check_are_files(paths: Sequence[Path], name: str) -> None:
    if not paths:
        raise InputError(
            f'the importer "{name}" reads files. Give it a path, or leave importer out.'
        )
    for path in paths:
        if not path.exists():
            raise InputError("no such file. Check the path.", place=path)
        if IMPORTERS.is_built_in(name) and not path.is_file():
            raise InputError("is a folder or a pipe. Name the log's files.", place=path)


def _choose(paths: Sequence[Path]) -> str:
    """An empty file, such as a batch's file of errors, goes with any others."""
    files_by_importer: dict[str, Path] = {}
    for path in paths:
        if len(paths) > 1 and not path.exists():
            raise InputError("no such file. Check the path.", place=path)
        if not path.is_file() or path.stat().st_size:
            files_by_importer.setdefault(_recognising_importer(path) or DEFAULT_IMPORTER, path)
    if len(files_by_importer) > 1:
        kinds = [f'{path} is for "{name}"' for name, path in files_by_importer.items()]
        raise InputError(
            f"these files need different importers: {', '.join(kinds)}. Give the files of one "
            "tool, and a table with further columns as --join."
        )
    return next(iter(files_by_importer), DEFAULT_IMPORTER)


def recognising_built_in(path: Path) -> str | None:
    """For a study's files, whose meaning must not change when a package is installed."""
    for name in filter(IMPORTERS.is_built_in, IMPORTERS.names()):
        if IMPORTERS.get(name).recognises(path):
            return name
    return None


def _recognising_importer(path: Path) -> str | None:
    # A pipe can be read only once, so nobody gets to look into it first.
    claimants = _claimants(path) if path.is_file() else []
    # A plug-in that someone installed for a tool's logs keeps reading them.
    claimants = [name for name in claimants if not IMPORTERS.is_built_in(name)] or claimants
    if len(claimants) > 1:
        raise InputError(
            f"the importers {listing(claimants)} each recognise this file. "
            "Choose one with --importer.",
            place=path,
        )
    return claimants[0] if claimants else None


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


def _read_rows(importer: Importer, path: Path, options: LogOptions, wanted: Wanted) -> Table:
    cells = cells_of_rows(enumerate(importer.rows(path), start=1), path)
    table = Table(str(path), cells, options)
    table.check_has_rows()
    return table
