"""Adds people's self-identification, kept in a table of its own, to their outcomes."""

from collections.abc import Sequence

import polars as pl

from samecase.errors import InputError
from samecase.files.table import Table
from samecase.impact.spec import Entry


def joined(
    ids: pl.Series, other: Table, id_column: str, columns: Sequence[str]
) -> tuple[dict[str, pl.Series], list[Entry]]:
    """Each column in the order of `ids`. Somebody who gave two different answers is unknown."""
    theirs = other.texts(id_column)
    ours, theirs = _comparable(ids, theirs)
    answers = pl.DataFrame(
        {"id": theirs, **{str(n): other.labels(c) for n, c in enumerate(columns)}}
    )
    given = pl.exclude("id").drop_nulls()
    each = (
        answers.drop_nulls("id")
        .group_by("id")
        .agg(given.first(), given.n_unique().name.suffix(" kinds"))
    )
    found = pl.DataFrame({"id": ours}).join(each, on="id", how="left", maintain_order="left")
    unmatched = found["0 kinds"].null_count()
    if unmatched == len(found):
        raise InputError(
            f'shares no "{id_column}" with the outcomes. Check both.', place=other.source
        )
    conflicts = found.select(pl.any_horizontal(pl.col("^.* kinds$") > 1).sum()).item()
    entries = [
        Entry("have no row of self-identification, and are unknown", unmatched, False),
        Entry("gave conflicting answers, and are unknown there", conflicts, False),
        Entry(
            "of self-identification match no outcome",
            int((~theirs.is_in(ours.implode())).fill_null(True).sum()),
            False,
        ),
    ]
    values = {
        name: found.select(pl.when(pl.col(f"{n} kinds") == 1).then(str(n))).to_series()
        for n, name in enumerate(columns)
    }
    return values, entries


def _comparable(*sides: pl.Series) -> list[pl.Series]:
    """A spreadsheet may have dropped leading zeros on one side. They are ignored, like letter
    case, unless that would make two ids one."""
    plain = [side.str.to_lowercase().str.replace(r"^0+(\d+)$", "$1") for side in sides]
    harmless = all(a.n_unique() == b.n_unique() for a, b in zip(sides, plain, strict=True))
    return plain if harmless else list(sides)
