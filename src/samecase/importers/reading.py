"""A log's rows: from its importer, with a second table's columns, and only those that are asked."""

from dataclasses import replace
from typing import Any

import polars as pl

from samecase.errors import InputError, listing
from samecase.files.notes import Note
from samecase.files.table import Table, read_table
from samecase.importers.kinds import Log, Wanted, import_rows
from samecase.importers.spec import LogOptions
from samecase.spec import TableOptions


def read_log(source: Any, options: LogOptions, wanted: Wanted) -> Log:
    other = None
    if options.join is not None:
        other = read_table(options.join, TableOptions(encoding=options.encoding))
    if wanted.names is not None:
        names = [*wanted.names, *options.where]
        if other is not None:
            names = [other.columns[0], *(name for name in names if not other.has(name))]
        wanted = replace(wanted, names=names)
    log = import_rows(source, options, wanted)
    table = log.table if other is None else _joined(log.table, other)
    return replace(log, table=_selected(table, options))


def _joined(table: Table, other: Table) -> Table:
    """The first column of `other` says which rows of the log each of its rows is about."""
    key, *columns = other.columns
    if not table.has(key):
        raise InputError(
            f'its first column is "{key}", which the log lacks. Put a column that both have first.',
            place=other.source,
        )
    ids, other_ids = table.texts(key), other.texts(key)
    repeated = (other_ids.is_duplicated() & other_ids.is_not_null()).arg_true()
    if len(repeated):
        problem = f"{listing([other_ids[repeated[0]]])} has several rows. Keep one for each {key}."
        raise InputError(problem, place=other.place(repeated[0]))
    positions = pl.DataFrame({"id": other_ids}).with_row_index("position")
    found = pl.DataFrame({"id": ids}).join(positions, on="id", how="left", maintain_order="left")
    unmatched = found["position"].null_count()
    if unmatched == len(table):
        raise InputError(f'shares no "{key}" with the log. Check both.', place=other.source)

    replaced = set(filter(None, map(table.find, columns)))
    added = [other.cells[name].gather(found["position"]) for name in columns]
    notes = [*table.notes, *other.notes]
    if unmatched:
        notes.append(Note(f"{unmatched:,} row(s) have no row in the joined table"))
    return replace(table, cells=table.cells.drop(replaced).with_columns(added), notes=notes)


def _selected(table: Table, options: LogOptions) -> Table:
    if not options.where:
        return table
    is_kept = pl.repeat(True, len(table), eager=True)
    for name, values in options.where.items():
        labels = [table.spelt(name, value) for value in values]
        is_kept &= table.labels(name).is_in(labels).fill_null(False)
    if not is_kept.any():
        raise InputError("no row fits where. Check its values.", place=table.source)
    note = Note(f"{is_kept.sum():,} of {len(table):,} rows fit where", routine=True)
    return replace(table, cells=table.cells.filter(is_kept), notes=[*table.notes, note])
