"""Dates and times from cells as people and spreadsheets write them."""

from typing import Literal

import polars as pl

from samecase.errors import InputError
from samecase.files.values import PlaceOf, as_text

DateOrder = Literal["dmy", "mdy"]

_UTC_MILLISECONDS = pl.Datetime("ms", "UTC")
_MILLISECONDS_OF_YEARS_1_TO_9999 = (-62_135_596_800_000, 253_402_300_799_000)
_MILLISECONDS_A_DAY = 86_400_000
_EXCEL_DAYS_TO_1970 = 25_569
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")

_COMPACT_DATE = r"^(?:19|20)\d\d[01]\d[0-3]\d$"  # 20260331
# [0-9] and not \d, since other scripts' digits cannot be cast.
_DATE_AND_TIME = r"""(?x)^
    (?P<first>[0-9]{1,4}) [-/.\x20]+                        # 2026-03-31, 31.03.2026 or 3/31/26
    (?P<middle>[0-9]{1,2}) [-/.\x20]+
    (?P<last>[0-9]{1,4}) [.,]?
    (?:
        [\x20T]+ (?P<hour>[0-9]{1,2}) : (?P<minute>[0-9]{2})            # 14:05
        (?: : (?P<second>[0-9]{2}) (?: [.,] (?P<fraction>[0-9]+) )? )?  # :09.250
        \x20? (?P<half_of_day>[AP]M)?
    )?
    \x20? (?:Z|UTC|GMT)?
    (?: (?P<zone_sign>[-+]) (?P<zone_hours>[0-9]{2}) :? (?P<zone_minutes>[0-9]{2})? )?  # +02:00
$"""


def as_times(cells: pl.Series, order: DateOrder | None, place_of: PlaceOf) -> pl.Series:
    """Moments in UTC; one without a zone is taken as UTC. An unreadable date is an error."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.cast(_UTC_MILLISECONDS)
    texts = as_text(cells)
    spellings = texts.drop_nulls().unique(maintain_order=True)
    numbers = spellings.str.replace(",", ".").cast(pl.Float64, strict=False)
    if numbers.null_count() == 0 and not spellings.str.contains(_COMPACT_DATE).all():
        times = _from_numbers(numbers)
    else:
        times = _from_spellings(spellings, order, place_of)
    possible = times.dt.epoch("ms").is_between(*_MILLISECONDS_OF_YEARS_1_TO_9999)
    times = times.set(~possible.fill_null(False), None)

    # A cell without a digit, such as "unknown", is a missing date and not a wrong one.
    unread = spellings.filter(times.is_null() & spellings.str.contains(r"\d"))
    if len(unread):
        raise InputError(
            f'"{unread[0]}" in column "{cells.name}" is not a date. Write it like 2026-03-31.',
            place=place_of(unread[0]),
        )
    return texts.replace_strict(
        spellings, times.cast(_UTC_MILLISECONDS), default=None, return_dtype=_UTC_MILLISECONDS
    )


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Spreadsheet day numbers, or seconds or finer units since 1970, told apart by their size."""
    typical = abs(numbers.to_frame().select(pl.all().median()).item() or 0)
    if typical < 1e6:
        milliseconds = (numbers - _EXCEL_DAYS_TO_1970) * _MILLISECONDS_A_DAY
    elif typical <= 1e11:
        milliseconds = numbers * 1e3
    elif typical <= 1e14:
        milliseconds = numbers
    elif typical <= 1e17:
        milliseconds = numbers * 1e-3
    else:
        milliseconds = numbers * 1e-6
    whole = milliseconds.clip(-1e15, 1e15).round().cast(pl.Int64, strict=False)
    return whole.cast(pl.Datetime("ms"))


def _from_spellings(spellings: pl.Series, order: DateOrder | None, place_of: PlaceOf) -> pl.Series:
    tidy = spellings.str.normalize("NFKC").str.to_uppercase()
    if tidy.str.contains("[A-Z]{3}").any():
        tidy = _month_names_as_numbers(tidy)
    tidy = tidy.str.replace(r"^(\d{4})(\d\d)(\d\d)", "$1-$2-$3")
    parts = tidy.str.extract_groups(_DATE_AND_TIME).struct.unnest()
    parts = parts.with_columns(
        pl.exclude("fraction", "half_of_day", "zone_sign").cast(pl.Int64),
        year_first=pl.col("first").str.len_chars() == 4,
        spelling=spellings,
    )
    order = order or _date_order(parts.filter(~pl.col("year_first")), spellings.name, place_of)
    return parts.select(_midnight(order) + _time_since_midnight()).to_series()


def _midnight(order: DateOrder) -> pl.Expr:
    """The start of the day that the groups of `_DATE_AND_TIME` name."""
    if order == "dmy":
        day, month = "first", "middle"
    else:
        day, month = "middle", "first"
    year = pl.col("last")
    century = pl.when(year < 70).then(2000).when(year < 100).then(1900).otherwise(0)
    date = (
        pl.when("year_first")
        .then(pl.format("{}-{}-{}", "first", "middle", "last"))
        .otherwise(pl.format("{}-{}-{}", year + century, month, day))
    )
    return date.str.to_datetime("%Y-%m-%d", time_unit="ms", strict=False)


def _time_since_midnight() -> pl.Expr:
    """In UTC, from the groups of `_DATE_AND_TIME`."""
    hour = pl.col("hour").fill_null(0)
    half_of_day = pl.col("half_of_day")
    hour_of_24 = hour % 12 + 12 * (half_of_day == "PM")
    zone_sign = pl.when(pl.col("zone_sign") == "-").then(-1).otherwise(1)
    zone_minutes = pl.col("zone_hours").fill_null(0) * 60 + pl.col("zone_minutes").fill_null(0)
    milliseconds = pl.col("fraction").str.pad_end(3, "0").str.head(3).cast(pl.Int64)
    return pl.duration(
        hours=pl.when(half_of_day.is_null()).then(hour).otherwise(hour_of_24),
        minutes=pl.col("minute").fill_null(0) - zone_minutes * zone_sign,
        seconds=pl.col("second").fill_null(0),
        milliseconds=milliseconds.fill_null(0),
        time_unit="ms",
    )


def _month_names_as_numbers(tidy: pl.Series) -> pl.Series:
    """Rewrites "Tue, 3rd March 2026" and "Mar 3, 26" as 2026-3-3, which has only one reading."""
    tidy = tidy.str.replace(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? ", "")
    tidy = tidy.str.replace(r"(\d)(?:ST|ND|RD|TH)\b", "$1").str.replace(" AT ", " ")
    for number, month in enumerate(_MONTHS, start=1):
        name = rf"{month}[A-Z]*\.?"
        day_first = rf"(\d{{1,2}})[-/. ]+{name}"
        month_first = rf"{name}[-/ ]+(\d{{1,2}})"
        for day_and_month in (day_first, month_first):
            tidy = tidy.str.replace(rf"^{day_and_month}[-/, ]+(\d{{4}})\b", f"$2-{number}-$1")
            tidy = tidy.str.replace(rf"^{day_and_month}[-/, ]+(\d\d)\b", f"20$2-{number}-$1")
    return tidy


def _date_order(parts: pl.DataFrame, column: str, place_of: PlaceOf) -> DateOrder:
    """Whether the day or the month comes first. A column that reads both ways is refused."""
    if (parts["first"] > 12).any():
        return "dmy"
    if (parts["middle"] > 12).any():
        return "mdy"
    # Nobody writes the month first with dots.
    dotted = pl.col("spelling").str.contains(r"^\d+\.")
    ambiguous = parts.filter((pl.col("first") != pl.col("middle")) & ~dotted)["spelling"]
    if len(ambiguous):
        raise InputError(
            f'"{ambiguous[0]}" in column "{column}" can be day first or month first. '
            "Set the option dates to dmy or mdy.",
            place=place_of(ambiguous[0]),
        )
    return "dmy"
