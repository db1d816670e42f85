"""Writes results so that a failure leaves the old file whole."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from samecase.errors import InputError


def check_writable(path: Path, *, endings: Sequence[str] = (), inputs: Iterable[Path] = ()) -> None:
    """For use before a long run, so that a mistyped path is found at once."""
    if _is_among(path, inputs):
        raise InputError("is an input, and would be lost. Name another file.", place=path)
    if endings and path.suffix.lower() not in endings:
        raise InputError(f"can be written only as {' or '.join(endings)}. Rename it.", place=path)
    if not _is_writable(path):
        raise InputError("cannot be written. Name a file in a folder of your own.", place=path)


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    """Also through a link, or another spelling of the path."""
    if not path.exists():
        return False
    return any(other.exists() and path.samefile(other) for other in others)


def _is_writable(path: Path) -> bool:
    if path.exists():
        return not path.is_dir() and os.access(path, os.W_OK)
    # Missing folders are made when the file is written.
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def write_text(path: Path, text: str) -> None:
    with _replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_bytes(path: Path, content: bytes) -> None:
    with _replacing(path) as draft:
        draft.write_bytes(content)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with _replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_table(path: Path, table: pl.DataFrame) -> None:
    """CSV, or Parquet or JSON Lines if the name ends that way."""
    with _replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(file)
        elif path.suffix.lower() in (".jsonl", ".ndjson"):
            table.write_ndjson(file)
        else:
            write_csv(file, table)


def write_csv(file: IO[bytes], table: pl.DataFrame) -> None:
    """No cell and no column name can run as a formula in a spreadsheet."""
    names = pl.Series("name", table.columns).to_frame().select(_as_plain_text("name"))
    text_columns = [name for name, kind in table.schema.items() if kind == pl.String]
    table = table.with_columns(map(_as_plain_text, text_columns))
    table.columns = names["name"].to_list()
    table.write_csv(file, datetime_format="%Y-%m-%dT%H:%M:%S%.3fZ")


def _as_plain_text(column: str) -> pl.Expr:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = pl.col(column)
    starts_like_formula = text.str.contains(r"^\s*[-+=@]")
    is_number = text.cast(pl.Float64, strict=False).is_not_null()
    return pl.when(starts_like_formula & ~is_number).then("'" + text).otherwise(text).alias(column)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` once it is complete."""
    # A pipe or a device has to be written in place.
    in_place = path.exists() and not path.is_file()
    draft = path if in_place else path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if not in_place:
            draft.replace(path.resolve())
    except OSError as error:
        cause = error.strerror or error
        raise InputError(
            f"cannot be written ({cause}). Choose another place.", place=path
        ) from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
