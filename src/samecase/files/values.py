"""Text, labels and ids from cells as people type them."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import polars as pl

PlaceOf = Callable[[str], str]
"""Gives the file and row where a cell's text first stands."""

_TRUTH_VALUES = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"-?\d+\.0")


def fold(text: object) -> str:
    """The form in which two spellings of one label are equal."""
    return _without_stray_marks(unicodedata.normalize("NFKC", str(text)).casefold())


def fold_id(text: object) -> str:
    """The form in which two spellings of one id are equal. Letter case counts: 0gAb is not 0gAB."""
    return _without_stray_marks(unicodedata.normalize("NFKC", str(text)))


def _without_stray_marks(text: str) -> str:
    """Without extra spaces, a full stop after the last word, or a spreadsheet's ".0"."""
    text = " ".join(text.split())
    if text.endswith(".") and text[-2:-1].isalpha():
        return text[:-1]
    if _WHOLE_NUMBER_AS_FLOAT.fullmatch(text):
        return text.removesuffix(".0")
    return text


def fold_header(text: object) -> str:
    """The form in which "Case ID", "case_id" and "case-id" are equal."""
    return re.sub(r"[\s_-]+", "", fold(text))


def truth_value(text: object) -> bool | None:
    """True for yes, Y, TRUE and 1, False for their opposites, and None for any other text."""
    return _TRUTH_VALUES.get(fold(text))


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as stripped text, with empty cells as null."""
    if isinstance(cells.dtype, pl.List | pl.Struct | pl.Array | pl.Object):
        texts = [_flatten(cell) for cell in cells.to_list()]
        cells = pl.Series(cells.name, texts, pl.String)
    elif cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _flatten(cell: object) -> str:
    """A nested cell with one value on each line."""
    if cell is None:
        return ""
    if isinstance(cell, dict):
        cell = list(cell.values())
    if isinstance(cell, list):
        return "\n".join(_flatten(part) for part in cell if part is not None)
    return str(cell)


def as_labels(cells: pl.Series) -> pl.Series:
    """Text in which all spellings of a label become its most frequent one."""
    return _with_usual_spellings(cells, fold)


def as_ids(cells: pl.Series) -> pl.Series:
    """Like `as_labels`, but ids that differ by letter case stay apart."""
    return _with_usual_spellings(cells, fold_id)


def _with_usual_spellings(cells: pl.Series, folded: Callable[[str], str]) -> pl.Series:
    cells = as_text(cells).str.normalize("NFC")
    counts = cells.drop_nulls().rename("spelling").value_counts(name="times")
    most_frequent_first = counts.sort(["times", "spelling"], descending=[True, False])
    usual: dict[str, str] = {}
    replacements = {}
    for spelling in most_frequent_first["spelling"]:
        chosen = usual.setdefault(folded(spelling), spelling)
        if chosen != spelling:
            replacements[spelling] = chosen
    if not replacements:
        return cells
    return cells.replace(replacements)


def differing_only_by_case(ids: pl.Series) -> list[str]:
    """The ids that equal another but for letter case, with those alike next to each other."""
    distinct = ids.drop_nulls().unique()
    table = pl.DataFrame({"lower": distinct.str.to_lowercase(), "id": distinct})
    return table.filter(pl.col("lower").is_duplicated()).sort("lower", "id")["id"].to_list()


def told_apart(columns: Sequence[pl.Series], separator: str) -> list[pl.Series]:
    """Labels that can be joined by the separator without making two combinations the same.

    ("x / y", "z") and ("x", "y / z") would be. Only then do such labels get quotes.
    """
    if len(columns) < 2:
        return list(columns)
    numbered = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
    combinations = numbered.unique().drop_nulls()
    joined = combinations.select(pl.concat_str(pl.all(), separator=separator))
    if joined.n_unique() == len(combinations):
        return list(columns)
    marks = [separator.strip() or separator, '"']
    quoted = []
    for column in columns:
        in_quotes = '"' + column.str.replace_all('"', '""') + '"'
        is_plain = ~column.str.contains_any(marks).fill_null(False)
        quoted.append(column.zip_with(is_plain, in_quotes))
    return quoted
