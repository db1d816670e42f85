"""Parquet files and data frames, whose columns already have names and types."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.files.grid import ROW

MAX_CELLS = 500_000_000


def read_parquet(data: bytes, path: Path) -> pl.DataFrame:
    """Its columns and ROW."""
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        height = scan.select(pl.len()).collect().item()
        if height * len(scan.collect_schema()) > MAX_CELLS:
            raise InputError(f"holds over {MAX_CELLS:,} cells. Split it.", place=path)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError("is a damaged Parquet file. Export it again.", place=path) from None
    return read_frame(frame)


def read_frame(frame: Any) -> pl.DataFrame:
    """The columns of a polars or pandas frame, and ROW."""
    if isinstance(frame, pl.LazyFrame):
        cells = frame.collect()
    elif isinstance(frame, pl.DataFrame):
        cells = frame
    elif hasattr(frame, "iloc"):
        cells = _from_pandas(frame)
    else:
        raise InputError(f"expected a path or a data frame, not {type(frame).__name__}.")
    return cells.with_row_index(ROW, offset=1)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, because polars' own conversion needs pyarrow."""
    if any(frame.index.names):
        frame = frame.reset_index()
    columns: list[pl.Series] = []
    for heading, cells in frame.items():
        name = str(heading)
        # A repeated name is an error only if that column is asked for.
        while any(column.name == name for column in columns):
            name += " "
        is_numpy_number = cells.dtype.kind in "iuf" and not hasattr(cells.dtype, "numpy_dtype")
        if is_numpy_number:
            columns.append(pl.Series(name, cells.to_numpy()))
        else:
            texts = pl.Series(name, list(map(str, cells.tolist())), pl.String)
            missing = pl.Series(cells.isna().tolist(), dtype=pl.Boolean)
            columns.append(texts.set(missing, None))
    return pl.DataFrame(columns)
