"""Numbers, dates and labels from cells as people type them."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

from samecase.errors import InputError

PlaceOf = Callable[[str], str]
"""Gives the file and row where a cell's text first stands."""

_UNIT = r"[%$€£¥]|\b(?:usd|eur|gbp|pts?|points?)\b"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}(?:{}\d{{3}})+$"
_TIME = r"(?:[ T]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)?)?"
_ZONE = r" ?(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?"
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_EXCEL_DAYS_TO_1970 = 25_569
_MILLISECONDS_OF_YEARS_1_TO_9999 = (-62_135_596_800_000, 253_402_300_799_000)
_TRUE, _FALSE = ("yes", "y", "true", "1"), ("no", "n", "false", "0")


def fold(text: object) -> str:
    """The form in which two spellings of one label are equal."""
    folded = " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
    if folded.endswith(".") and folded[-2:-1].isalpha():
        return folded[:-1]
    return folded.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", folded) else folded


def fold_header(text: object) -> str:
    return re.sub(r"[\s_-]+", "", fold(text))


def truth_value(text: object) -> bool | None:
    folded = fold(text)
    return True if folded in _TRUE else False if folded in _FALSE else None


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as stripped text, with empty cells as null."""
    if isinstance(cells.dtype, pl.List | pl.Struct | pl.Array | pl.Object):
        texts = [None if cell is None else _flatten(cell) for cell in cells.to_list()]
        cells = pl.Series(cells.name, texts, pl.String)
    elif cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _flatten(cell: object) -> str:
    if isinstance(cell, dict):
        cell = list(cell.values())
    if isinstance(cell, list):
        return "\n".join(_flatten(part) for part in cell if part is not None)
    return str(cell)


def as_labels(cells: pl.Series) -> pl.Series:
    """Text in which all spellings of a label become its most frequent one."""
    cells = as_text(cells).str.normalize("NFC")
    counts = cells.drop_nulls().rename("label").value_counts(name="times")
    usual: dict[str, str] = {}
    respelt = {}
    for spelling in counts.sort(["times", "label"], descending=[True, False])["label"]:
        if (chosen := usual.setdefault(fold(spelling), spelling)) != spelling:
            respelt[spelling] = chosen
    return cells.replace(respelt) if respelt else cells


def as_numbers(cells: pl.Series, decimal: str | None, place_of: PlaceOf) -> pl.Series:
    """Numbers, with null where a cell holds none.

    `decimal` is "point", "comma", "likely point" or None; the column's own evidence settles the
    last two, and a column that reads either way is refused.
    """
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        numbers = cells.cast(pl.Float64)
    else:
        texts = as_text(cells)
        spellings = texts.drop_nulls().unique(maintain_order=True)
        bare = (
            spellings.str.normalize("NFKC")
            .str.to_lowercase()
            .str.replace_all(_UNIT + r"|[\s'’]", "")
            .str.replace("[−–]", "-")
            .str.replace(r"^\((.+)\)$", "-$1")
            .str.replace(r"^([\d.,]+)-$", "-$1")
        )
        if decimal not in ("point", "comma"):
            decimal = _decimal_mark(bare, spellings, decimal, place_of)
        mark, group = (",", r"\.") if decimal == "comma" else (r"\.", ",")
        valid = bare.str.contains(
            rf"^[-+]?(?:\d*|\d{{1,3}}(?:{group}\d{{3}})+)(?:{mark}\d*)?(?:e[-+]?\d+)?$"
        )
        plain = bare.str.replace_all(group, "").str.replace(mark, ".")
        parsed = plain.cast(pl.Float64, strict=False).set(~valid, None)
        numbers = texts.replace_strict(spellings, parsed, default=None, return_dtype=pl.Float64)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def _decimal_mark(
    bare: pl.Series, spellings: pl.Series, likely: str | None, place_of: PlaceOf
) -> str:
    comma_grouped = bare.str.contains(_GROUPED.format(","))
    point_grouped = bare.str.contains(_GROUPED.format(r"\."))
    commas = bare.str.contains(r"^[-+]?[\d.]*,\d+$") & ~comma_grouped
    points = bare.str.contains(r"^[-+]?[\d,]*\.\d+$") & ~point_grouped
    if commas.any() and points.any():
        comma, point = spellings.filter(commas)[0], spellings.filter(points)[0]
        raise InputError(
            f'column "{bare.name}" has both decimal commas ("{comma}") and decimal points '
            f'("{point}"). Write them all one way.',
            place=place_of(comma),
        )
    if commas.any() or bare.str.contains(r"^[-+]?\d+\.\d{3}\.\d").any():
        return "comma"
    if points.any() or bare.str.contains(r"^[-+]?\d+,\d{3},\d").any():
        return "point"
    unclear = spellings.filter(comma_grouped if likely else comma_grouped | point_grouped)
    if len(unclear):
        raise InputError(
            f'"{unclear[0]}" in column "{bare.name}" can be read with a decimal mark or with a '
            "thousands mark. Set the option decimal to point or comma.",
            place=place_of(unclear[0]),
        )
    return "point"


def as_times(cells: pl.Series, order: str | None, place_of: PlaceOf) -> pl.Series:
    """Moments in UTC; one without a zone is taken as UTC. An unreadable date is an error."""
    kind = pl.Datetime("ms", "UTC")
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.cast(kind)
    texts = as_text(cells)
    spellings = texts.drop_nulls().unique(maintain_order=True)
    counts = spellings.str.replace(",", ".").cast(pl.Float64, strict=False)
    compact = spellings.str.contains(r"^(?:19|20)\d\d[01]\d[0-3]\d$").all()
    if counts.null_count() == 0 and not compact:
        times = _from_counts(counts)
    else:
        times = _from_spellings(spellings, order, place_of)
    possible = times.dt.epoch("ms").is_between(*_MILLISECONDS_OF_YEARS_1_TO_9999)
    times = times.set(~possible.fill_null(False), None)
    unread = spellings.filter(times.is_null() & spellings.str.contains(r"\d"))
    if len(unread):
        raise InputError(
            f'"{unread[0]}" in column "{cells.name}" is not a date. Write it like 2026-03-31.',
            place=place_of(unread[0]),
        )
    return texts.replace_strict(spellings, times.cast(kind), default=None, return_dtype=kind)


def _from_counts(counts: pl.Series) -> pl.Series:
    """Spreadsheet day numbers, or seconds or finer units since 1970, told apart by their size."""
    typical = abs(counts.to_frame().select(pl.all().median()).item() or 0)
    if typical < 1e6:
        milliseconds = (counts - _EXCEL_DAYS_TO_1970) * 86_400_000
    else:
        milliseconds = counts * 1000.0 ** (1 - sum(typical > size for size in (1e11, 1e14, 1e17)))
    return (
        milliseconds.clip(-1e15, 1e15).round().cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
    )


def _from_spellings(spellings: pl.Series, order: str | None, place_of: PlaceOf) -> pl.Series:
    tidy = spellings.str.normalize("NFKC").str.to_uppercase()
    if tidy.str.contains("[A-Z]{3}").any():
        tidy = _month_names_as_numbers(tidy)
    tidy = tidy.str.replace(r"^(\d{4})(\d\d)(\d\d)", "$1-$2-$3")
    pattern = rf"^(\d{{1,4}})[-/. ]+(\d{{1,2}})[-/. ]+(\d{{1,4}})[.,]?{_TIME}{_ZONE}$"
    pattern = pattern.replace(r"\d", "[0-9]")  # Other scripts' digits cannot be cast.
    names = ["a", "b", "c", "hour", "minute", "second", "part", "half", "sign", "hours", "minutes"]
    parts = tidy.str.extract_groups(pattern).struct.rename_fields(names).struct.unnest()
    parts = parts.with_columns(
        pl.exclude("part", "half", "sign").cast(pl.Int64),
        year_first=pl.col("a").str.len_chars() == 4,
        spelling=spellings,
    )
    order = order or _day_order(parts.filter(~pl.col("year_first")), spellings.name, place_of)
    day, month = ("a", "b") if order == "dmy" else ("b", "a")
    short_year = pl.when(pl.col("c") < 70).then(2000).when(pl.col("c") < 100).then(1900)
    date = (
        pl.when("year_first")
        .then(pl.format("{}-{}-{}", "a", "b", "c"))
        .otherwise(pl.format("{}-{}-{}", pl.col("c") + short_year.otherwise(0), month, day))
    )
    hour = pl.col("hour").fill_null(0)
    hour = (
        pl.when(pl.col("half").is_null())
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "PM"))
    )
    offset = (pl.col("hours").fill_null(0) * 60 + pl.col("minutes").fill_null(0)) * (
        pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    )
    clock = pl.duration(
        hours=hour,
        minutes=pl.col("minute").fill_null(0) - offset,
        seconds=pl.col("second").fill_null(0),
        milliseconds=pl.col("part").str.pad_end(3, "0").str.head(3).cast(pl.Int64).fill_null(0),
        time_unit="ms",
    )
    midnight = date.str.to_datetime("%Y-%m-%d", time_unit="ms", strict=False)
    return parts.select(midnight + clock).to_series()


def _month_names_as_numbers(tidy: pl.Series) -> pl.Series:
    """Rewrite "Tue, 3rd March 2026" and "Mar 3, 26" as 2026-3-3, which has only one reading."""
    tidy = tidy.str.replace(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? ", "")
    tidy = tidy.str.replace(r"(\d)(?:ST|ND|RD|TH)\b", "$1").str.replace(" AT ", " ")
    for number, month in enumerate(_MONTHS, start=1):
        name = rf"{month}[A-Z]*\.?"
        for day_and_month in (rf"(\d{{1,2}})[-/. ]+{name}", rf"{name}[-/ ]+(\d{{1,2}})"):
            tidy = tidy.str.replace(rf"^{day_and_month}[-/, ]+(\d{{4}})\b", f"$2-{number}-$1")
            tidy = tidy.str.replace(rf"^{day_and_month}[-/, ]+(\d\d)\b", f"20$2-{number}-$1")
    return tidy


def _day_order(parts: pl.DataFrame, column: str, place_of: PlaceOf) -> str:
    if (parts["a"] > 12).any():
        return "dmy"
    if (parts["b"] > 12).any():
        return "mdy"
    # Nobody writes the month first with dots.
    dotted = pl.col("spelling").str.contains(r"^\d+\.")
    unclear = parts.filter((pl.col("a") != pl.col("b")) & ~dotted)["spelling"]
    if len(unclear):
        raise InputError(
            f'"{unclear[0]}" in column "{column}" can be day first or month first. '
            "Set the option dates to dmy or mdy.",
            place=place_of(unclear[0]),
        )
    return "dmy"
