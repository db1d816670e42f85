"""Numbers from cells as people type them: 7.5, 7,5, $1,200, (3) or 12 pts."""

from typing import Literal

import polars as pl

from samecase.errors import InputError
from samecase.files.values import PlaceOf, as_text

DecimalMark = Literal["point", "comma"]

_UNITS_AND_SPACES = r"[%$€£¥]|\b(?:usd|eur|gbp|pts?|points?)\b|[\s'’]"
_NEGATIVE_IN_BRACKETS = r"^\((.+)\)$"  # (3)
_MINUS_AT_THE_END = r"^([\d.,]+)-$"  # 3-
_GROUPED_BY_COMMAS = r"^[-+]?[1-9]\d{0,2}(?:,\d{3})+$"  # 1,234
_GROUPED_BY_POINTS = r"^[-+]?[1-9]\d{0,2}(?:\.\d{3})+$"  # 1.234
_MILLIONS_WITH_COMMAS = r"^[-+]?\d+,\d{3},\d"  # 1,234,567
_MILLIONS_WITH_POINTS = r"^[-+]?\d+\.\d{3}\.\d"  # 1.234.567
_LAST_MARK_IS_COMMA = r"^[-+]?[\d.]*,\d+$"  # 7,5 or 1.234,5
_LAST_MARK_IS_POINT = r"^[-+]?[\d,]*\.\d+$"  # 7.5 or 1,234.5
_GROUPED_WHOLE_NUMBER = r"^[1-9]\d{0,2}(?:[.,]\d{3})+$"  # 1,234 or 1.234


def as_numbers(
    cells: pl.Series, decimal: DecimalMark | None, place_of: PlaceOf, *, point_is_likely: bool
) -> pl.Series:
    """Finite numbers, with null where a cell holds none.

    Without `decimal`, the column's own cells settle the mark, and a column that reads either way
    is refused. If `point_is_likely`, 1.234 is not such a case, and is a little over one.
    """
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        numbers = cells.cast(pl.Float64)
    else:
        texts = as_text(cells)
        # Scores repeat, so each spelling is parsed once.
        spellings = texts.drop_nulls().unique(maintain_order=True)
        bare = _bare(spellings)
        mark = decimal or _decimal_mark(bare, spellings, place_of, point_is_likely)
        parsed = _parse(bare, mark)
        numbers = texts.replace_strict(spellings, parsed, default=None, return_dtype=pl.Float64)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def without_thousands_marks(texts: pl.Series) -> pl.Series:
    """For whole numbers, where a mark before three digits can only be for thousands."""
    grouped = texts.str.contains(_GROUPED_WHOLE_NUMBER).fill_null(False)
    return texts.zip_with(~grouped, texts.str.replace_all("[.,]", ""))


def _bare(spellings: pl.Series) -> pl.Series:
    """Without units and spaces, and with any minus sign in front."""
    return (
        spellings.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(_UNITS_AND_SPACES, "")
        .str.replace("[−–]", "-")
        .str.replace(_NEGATIVE_IN_BRACKETS, "-$1")
        .str.replace(_MINUS_AT_THE_END, "-$1")
    )


def _parse(bare: pl.Series, mark: DecimalMark) -> pl.Series:
    if mark == "comma":
        decimal, thousands = ",", r"\."
    else:
        decimal, thousands = r"\.", ","
    whole_part = rf"(?:\d*|\d{{1,3}}(?:{thousands}\d{{3}})+)"
    valid = bare.str.contains(rf"^[-+]?{whole_part}(?:{decimal}\d*)?(?:e[-+]?\d+)?$")
    plain = bare.str.replace_all(thousands, "").str.replace(decimal, ".")
    return plain.cast(pl.Float64, strict=False).set(~valid, None)


def _decimal_mark(
    bare: pl.Series, spellings: pl.Series, place_of: PlaceOf, point_is_likely: bool
) -> DecimalMark:
    grouped_by_commas = bare.str.contains(_GROUPED_BY_COMMAS)
    grouped_by_points = bare.str.contains(_GROUPED_BY_POINTS)
    decimal_commas = bare.str.contains(_LAST_MARK_IS_COMMA) & ~grouped_by_commas
    decimal_points = bare.str.contains(_LAST_MARK_IS_POINT) & ~grouped_by_points
    if decimal_commas.any() and decimal_points.any():
        with_comma = spellings.filter(decimal_commas)[0]
        with_point = spellings.filter(decimal_points)[0]
        raise InputError(
            f'column "{bare.name}" has both decimal commas ("{with_comma}") and decimal points '
            f'("{with_point}"). Write them all one way.',
            place=place_of(with_comma),
        )
    if decimal_commas.any() or bare.str.contains(_MILLIONS_WITH_POINTS).any():
        return "comma"
    if decimal_points.any() or bare.str.contains(_MILLIONS_WITH_COMMAS).any():
        return "point"

    ambiguous = grouped_by_commas
    if not point_is_likely:
        ambiguous = grouped_by_commas | grouped_by_points
    if ambiguous.any():
        example = spellings.filter(ambiguous)[0]
        raise InputError(
            f'"{example}" in column "{bare.name}" can be read with a decimal mark or with a '
            "thousands mark. Set the option decimal to point or comma.",
            place=place_of(example),
        )
    return "point"
