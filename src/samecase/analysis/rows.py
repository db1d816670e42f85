"""A view of some rows of the decisions table as arrays, cheap to narrow down many times."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from samecase.records.decisions import label
from samecase.stats.arrays import Codes, Floats, Mask, recode


class Rows:
    def __init__(self, table: pl.DataFrame, value: pl.Expr | None = None) -> None:
        self._table = table
        self._index: Codes | None = None
        self._coded: dict[str, tuple[Codes, list[Any]]] = {}
        self._combined: dict[tuple[str, ...], Codes] = {}
        self.values: Floats = np.zeros(len(table)) if value is None else self.numbers(value)

    def __len__(self) -> int:
        return len(self.values)

    def where(self, chosen: Mask | Codes) -> "Rows":
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.int64)
        narrowed = self.with_values(self.values[index])
        narrowed._index = index if self._index is None else self._index[index]
        return narrowed

    def with_values(self, values: Floats) -> "Rows":
        other = object.__new__(Rows)
        vars(other).update(vars(self), values=values)
        return other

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

    def codes(self, *columns: str) -> Codes:
        """Equal for rows that agree in all these columns. Null is a value like any other."""
        if columns not in self._combined:
            parts = [self._code(column)[0] for column in columns]
            zeros = [np.zeros(len(self._table), dtype=np.int64)]
            self._combined[columns] = (
                parts[0] if len(parts) == 1 else _narrow(recode(*parts or zeros))
            )
        codes = self._combined[columns]
        return (codes if self._index is None else codes[self._index]).astype(np.int64)

    def labels(self, column: str) -> list[Any]:
        """The values that these rows have, sorted, without null."""
        known = self._code(column)[1]
        present = np.flatnonzero(np.bincount(self.codes(column)))
        return [known[code] for code in present if known[code] is not None]

    def label_at(self, column: str, row: int) -> Any:
        codes, known = self._code(column)
        return known[codes[row if self._index is None else self._index[row]]]

    def has(self, column: str, *labels: Any) -> Mask:
        known = self._code(column)[1]
        wanted = set(labels)
        return np.array([value in wanted for value in known])[self.codes(column)]

    def split(self, columns: Sequence[str]) -> Iterator[tuple[dict[str, str], "Rows"]]:
        """Each combination of the columns' values, with its rows. Null is in none."""
        if not columns or not len(self):
            return
        codes = self.codes(*columns)
        order = np.argsort(codes, kind="stable")
        for part in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            values = {label(column): self.label_at(column, part[0]) for column in columns}
            if None not in values.values():
                yield {key: str(value) for key, value in values.items()}, self.where(part)

    def _code(self, column: str) -> tuple[Codes, list[Any]]:
        if column not in self._coded:
            cells = self._table[column]
            known = cells.drop_nulls().unique().sort()
            if cells.dtype == pl.String:
                codes = cells.cast(pl.Enum(known)).to_physical()
            else:
                codes = cells.rank("dense") - 1 if len(known) else cells
            coded = codes.cast(pl.Int64).fill_null(len(known)).to_numpy()
            self._coded[column] = _narrow(coded), [*known.to_list(), None]
        return self._coded[column]


def _narrow(codes: Codes) -> Codes:
    """For keeping only: most columns have few values, and need one byte a row instead of eight."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))
