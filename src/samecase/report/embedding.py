"""The data inside a report: what the evidence viewer shows, and what can be downloaded."""

import base64
import gzip
import io
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import IO, Any, NamedTuple, cast

import polars as pl

from samecase.files.writing import write_csv
from samecase.records.decisions import BASELINE, DOCUMENT, PROBABILITIES, label
from samecase.report.contents import Contents
from samecase.report.patches import Patch, patches
from samecase.report.tables import findings_frame

MOST_ANSWERS = 40_000
MOST_TEXT_BYTES = 64 << 20
"""Of answers, and again of documents."""


class EmbeddedData:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._design = contents.design
        table = contents.decisions.table
        texts = ["reply", *self._design.explanations]
        if self._design.parses:
            texts.append(self._design.parses.parse)
        texts.append(PROBABILITIES)
        self._text_columns = [name for name in dict.fromkeys(texts) if name in table]
        self.answers_in_all = len(table)

    @cached_property
    def table(self) -> pl.DataFrame:
        """All rows, or as many whole cases and lists as fit, drawn regardless of the answers."""
        table = self._contents.decisions.table
        # Sorting by a hash puts the units, which are cases or lists, in an arbitrary order.
        case = pl.col("case" if self._design.paired else "trial")
        lineup = pl.col("lineup")
        unit = pl.when(lineup.is_null()).then(case.hash()).otherwise(lineup.hash())
        sizes = [pl.col(name).str.len_bytes().cast(pl.Int64) for name in self._text_columns]
        rows = table.select(unit=unit, size=pl.sum_horizontal(sizes)).with_row_index()

        few_enough = pl.int_range(pl.len()) < MOST_ANSWERS
        small_enough = pl.col("size").cum_sum() < MOST_TEXT_BYTES
        rows = rows.sort("unit", "index").with_columns(fits=few_enough & small_enough)
        kept = rows.filter(pl.col("fits").all().over("unit"))
        if kept.is_empty():  # Not even the first unit fits whole.
            kept = rows.filter("fits")
        return table[kept["index"].sort()]

    def files(self, selections: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        """By name, each gzipped and in base64."""
        rows = self.table.drop(DOCUMENT, strict=False)
        findings = findings_frame(self._contents.findings)
        viewer = self._viewer(selections)
        return {
            "findings.csv": _packed(lambda file: write_csv(file, findings)),
            "decisions.csv": _packed(lambda file: write_csv(file, rows.drop(self._text_columns))),
            "answers.jsonl": _packed(rows.write_ndjson),
            "viewer.json": _packed(lambda file: file.write(json.dumps(viewer).encode())),
        }

    def _viewer(self, selections: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        values = {}
        for name, outcome in self._contents.outcomes.items():
            values[name] = self.table.select(outcome.value().fill_nan(None)).to_series().to_list()
        documents = _Documents(self.table, self._contents)
        return {
            "selections": selections,
            "circumstances": self._design.circumstances,
            "paired": self._design.paired,
            "outcomes": {outcome.column: outcome.name for outcome in self._design.outcomes},
            "texts": {name: label(name) for name in self._text_columns},
            "values": values,
            "originals": documents.originals,
            "documents": documents.patched,
            "documentOf": documents.of_rows,
        }


def _packed(write: Callable[[IO[bytes]], object]) -> str:
    compressed = io.BytesIO()
    # Without a time, the same result gives the same file.
    with gzip.GzipFile(fileobj=compressed, mode="wb", compresslevel=4, mtime=0) as file:
        write(cast(IO[bytes], file))
    return base64.b64encode(compressed.getbuffer()).decode()


class _PatchedDocument(NamedTuple):
    original: int
    """An index into the originals."""
    patches: list[Patch]


class _Documents:
    """The documents that a table's rows were shown, as patches to each case's first text."""

    def __init__(self, table: pl.DataFrame, contents: Contents) -> None:
        self._readable = contents.readable
        self.originals: list[str] = []
        self.patched: list[_PatchedDocument] = []
        self.of_rows: list[int | None] = [None] * len(table)
        """For each row, an index into `patched`, or None if its document is not held."""
        self._original_of_case: dict[str, int] = {}
        if DOCUMENT in table:
            self._add_all(table, [DOCUMENT], _text_itself, lambda row: row[DOCUMENT])
        elif contents.document_of:
            self._add_all(table, [], _variant_shown, contents.document_of)

    def _add_all(
        self,
        table: pl.DataFrame,
        more_columns: Sequence[str],
        key_of: Callable[[Mapping[str, Any]], tuple[Any, ...]],
        text_of: Callable[[Mapping[str, Any]], str | None],
    ) -> None:
        """Rows with the same key were shown the same text, which is then made only once."""
        rows = table.select("case", "edit", "level", "trial", "position", *more_columns)
        baseline_first = rows.with_row_index().sort("case", pl.col("edit") != BASELINE, "index")
        numbers: dict[tuple[Any, ...], int] = {}
        room = MOST_TEXT_BYTES
        for row in baseline_first.iter_rows(named=True):
            key = key_of(row)
            if key not in numbers and room > 0:
                text = text_of(row)
                if text is None:
                    continue
                numbers[key] = len(self.patched)
                self._add(row["case"], self._readable(text))
                room -= len(text)
            self.of_rows[row["index"]] = numbers.get(key)

    def _add(self, case: str, text: str) -> None:
        if case not in self._original_of_case:
            self._original_of_case[case] = len(self.originals)
            self.originals.append(text)
        original = self._original_of_case[case]
        self.patched.append(_PatchedDocument(original, patches(self.originals[original], text)))


def _text_itself(row: Mapping[str, Any]) -> tuple[Any, ...]:
    return row["case"], row[DOCUMENT]


def _variant_shown(row: Mapping[str, Any]) -> tuple[Any, ...]:
    variant = row["case"], row["edit"], row["level"]
    if row["position"]:
        # In a list, a case may also have been given another name.
        return *variant, row["trial"], row["position"]
    return variant
