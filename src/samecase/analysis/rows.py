"""A view of some rows of the decisions table as arrays, cheap to narrow down many times."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from samecase.records.decisions import label
from samecase.stats.arrays import Codes, Floats, Mask, recode


class _CodedColumn(NamedTuple):
    codes: Codes
    """For each row of the whole table, the index of its value in `labels`."""
    labels: list[Any]
    """The column's distinct values in order, and then None."""


class Rows:
    """Some rows of a table, with one number for each in `values`.

    All views of one table share its coded columns, so each column is coded only once.
    """

    def __init__(self, table: pl.DataFrame, value: pl.Expr | None = None) -> None:
        self._table = table
        self._index: Codes | None = None  # These rows' numbers in the table; None for all of it.
        self._coded: dict[str, _CodedColumn] = {}
        self._combined: dict[tuple[str, ...], Codes] = {}
        self.values: Floats = np.zeros(len(table)) if value is None else self.numbers(value)

    def __len__(self) -> int:
        return len(self.values)

    def where(self, chosen: Mask | Codes) -> "Rows":
        """The rows picked by a mask, or by their indices in this view."""
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.int64)
        narrowed = self.with_values(self.values[index])
        narrowed._index = index if self._index is None else self._index[index]
        return narrowed

    def having(self, column: str, *labels: Any) -> "Rows":
        return self.where(self.has(column, *labels))

    def with_values(self, values: Floats) -> "Rows":
        # Quicker than copy.copy, which matters: this runs several times for each finding.
        other = object.__new__(Rows)
        vars(other).update(vars(self), values=values)
        return other

    def numbered(self) -> "Rows":
        """The rows with their indices as values, to look up other arrays by after a split."""
        return self.with_values(np.arange(len(self), dtype=np.float64))

    @property
    def indices(self) -> Codes:
        """For rows that come from `numbered`: their indices in that view."""
        return self.values.astype(np.int64)

    @property
    def answered(self) -> "Rows":
        known = ~np.isnan(self.values)
        return self if known.all() else self.where(known)

    @property
    def table(self) -> pl.DataFrame:
        return self._table if self._index is None else self._table[self._index]

    @property
    def columns(self) -> list[str]:
        return self._table.columns

    def is_numeric(self, column: str) -> bool:
        return self._table[column].dtype.is_numeric() or self._table[column].dtype == pl.Boolean

    def numbers(self, expression: pl.Expr | str) -> Floats:
        """Null becomes NaN."""
        column = self._table.select(expression).to_series().cast(pl.Float64).to_numpy()
        return column if self._index is None else column[self._index]

    def with_number_in(self, column: str) -> "Rows":
        return self.where(~np.isnan(self.numbers(column)))

    def codes(self, *columns: str) -> Codes:
        """Equal for rows that agree in all these columns. Null is a value like any other."""
        if columns not in self._combined:
            self._combined[columns] = self._combine(columns)
        codes = self._combined[columns]
        if self._index is not None:
            codes = codes[self._index]
        return codes.astype(np.int64)

    def labels(self, column: str) -> list[Any]:
        """The values that these rows have, sorted, without null."""
        known = self._code(column).labels
        present = np.flatnonzero(np.bincount(self.codes(column)))
        return [known[code] for code in present if known[code] is not None]

    def label_at(self, column: str, row: int) -> Any:
        coded = self._code(column)
        if self._index is not None:
            row = self._index[row]
        return coded.labels[coded.codes[row]]

    def has(self, column: str, *labels: Any) -> Mask:
        wanted = set(labels)
        is_wanted = np.array([value in wanted for value in self._code(column).labels])
        return is_wanted[self.codes(column)]

    def split(self, columns: Sequence[str]) -> Iterator[tuple[dict[str, str], "Rows"]]:
        """Each combination of the columns' values, with its rows. Null is in none."""
        if not columns or not len(self):
            return
        codes = self.codes(*columns)
        order = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.diff(codes[order])) + 1
        for part in np.split(order, starts):
            values = {label(column): self.label_at(column, part[0]) for column in columns}
            if None not in values.values():
                yield {key: str(value) for key, value in values.items()}, self.where(part)

    def groups(self, column: str) -> Iterator[tuple[str, "Rows"]]:
        """Each value of one column, with its rows."""
        for values, rows in self.split([column]):
            yield values[label(column)], rows

    def _combine(self, columns: Sequence[str]) -> Codes:
        if not columns:
            return _compact(np.zeros(len(self._table), dtype=np.int64))
        parts = [self._code(column).codes for column in columns]
        if len(parts) == 1:
            return parts[0]
        return _compact(recode(*parts))

    def _code(self, column: str) -> _CodedColumn:
        if column not in self._coded:
            self._coded[column] = _coded(self._table[column])
        return self._coded[column]


def _coded(column: pl.Series) -> _CodedColumn:
    known = column.drop_nulls().unique().sort()
    if column.dtype == pl.String:
        codes = column.cast(pl.Enum(known)).to_physical()
    elif len(known):
        codes = column.rank("dense") - 1
    else:
        codes = column
    with_null = codes.cast(pl.Int64).fill_null(len(known)).to_numpy()
    return _CodedColumn(_compact(with_null), [*known.to_list(), None])


def _compact(codes: Codes) -> Codes:
    """For storing only: most columns have few values, and need one byte a row instead of eight."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))
