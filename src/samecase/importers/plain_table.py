"""The built-in importer, for a log that is already a table."""

from pathlib import Path
from typing import Any

from samecase.files.table import Table, read_table
from samecase.importers.kinds import ImporterKind, Wanted
from samecase.importers.spec import LogOptions


def _recognises(path: Path) -> bool:
    """It claims no file, since it gets all those that no other importer recognises."""
    return False


def _read(source: Any, options: LogOptions, wanted: Wanted) -> Table:
    return read_table(source, options, expected=wanted.names or wanted.likely)


TABLE = ImporterKind(
    summary="CSV, a workbook, JSON Lines, Parquet or a data frame, with one row for each decision.",
    recognises=_recognises,
    read=_read,
)
