"""A saved mapping from labels, as people type them, to categories."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from samecase.errors import InputError, listing
from samecase.files.validation import loaded
from samecase.files.values import fold, fold_header
from samecase.impact.spec import CATEGORIES, UNKNOWN
from samecase.impact.spellings import likely_answer_on_ethnicity
from samecase.spec import Spec

# A category that is at least this similar to an official one is taken for a misspelling of it.
_MISSPELLING = 0.7


class Column(Spec):
    kind: Literal["sex", "race", "hispanic"] | None = None
    labels: dict[str, str | None]


class Mapped(Spec):
    format: Literal[1] = 1
    columns: dict[str, Column] = Field(min_length=1)


class CategoryMapping:
    """The option `mapping`, loaded from its file or from keys given in place."""

    def __init__(self, given: Any) -> None:
        self._columns = loaded(Mapped, given, Path(), "mapping").columns
        self._place = given if isinstance(given, str) else "mapping"

    def kind_of(self, name: str) -> str | None:
        column = self._column(name)
        return column.kind if column else None

    def categories(self, name: str, labels: pl.Series) -> pl.Series:
        """Each label's category, or null for unknown. An unmapped column stays as it is."""
        column = self._column(name)
        if column is None:
            return labels
        written = {fold(label): category for label, category in column.labels.items() if category}
        present = labels.drop_nulls().unique().sort().to_list()
        unmapped = [label for label in present if fold(label) not in written]
        if unmapped:
            raise InputError(
                f'the mapping has no category for {listing(unmapped)} in "{name}". Give each one a '
                "category, or unknown.",
                place=self._place,
            )
        official = CATEGORIES.get(column.kind or "", ())
        categories = {label: self._spelt(written[fold(label)], official) for label in present}
        return labels.replace_strict(categories, default=None, return_dtype=pl.String)

    def is_hispanic(self, name: str, labels: pl.Series) -> pl.Series:
        """For each answer to a separate question on ethnicity, whether it is a yes."""
        answers = self.categories(name, labels)
        yeses, unclear = [], []
        for answer in answers.drop_nulls().unique().sort():
            meaning = likely_answer_on_ethnicity(answer)
            if meaning is None:
                unclear.append(answer)
            elif meaning == "yes":
                yeses.append(answer)
        if unclear:
            raise InputError(
                f'{listing(unclear)} in "{name}" is not plainly yes or no. Map it to yes, no or '
                "unknown; --propose-mapping with --hispanic lists the labels.",
                place=self._place,
            )
        return answers.is_in(yeses).fill_null(False)

    def _column(self, name: str) -> Column | None:
        for heading, column in self._columns.items():
            if fold_header(heading) == fold_header(name):
                return column
        return None

    def _spelt(self, category: str, official: Sequence[str]) -> str | None:
        """Other categories, such as Non-binary, are allowed; a misspelt official one is not."""
        if fold(category) == UNKNOWN:
            return None
        by_folded = {fold(name): name for name in official}
        if fold(category) in by_folded:
            return by_folded[fold(category)]
        close = get_close_matches(category.casefold(), by_folded, n=1, cutoff=_MISSPELLING)
        if close:
            problem = f'"{category}" is not a category. Did you mean "{by_folded[close[0]]}"?'
            raise InputError(problem, place=self._place)
        return category
