"""The data inside a report: what the viewer shows, and what can be downloaded."""

import base64
import gzip
import io
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import IO, Any

import polars as pl

from samecase.files.writing import write_csv
from samecase.records.decisions import BASELINE, DOCUMENT, PROBABILITIES, label
from samecase.report.contents import Contents
from samecase.report.patches import Patch, patches
from samecase.report.tables import findings_frame

MOST_ANSWERS = 40_000
MOST_TEXT_BYTES = 64 << 20
"""Of answers, and again of documents."""


class Evidence:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._design = contents, contents.decisions.design
        table, parses = contents.decisions.table, self._design.parses
        texts = ["reply", *self._design.explanations, *([parses.parse] if parses else [])]
        self._texts = [name for name in dict.fromkeys([*texts, PROBABILITIES]) if name in table]
        self.answers_in_all = len(table)

    @cached_property
    def table(self) -> pl.DataFrame:
        """All rows, or as many whole cases and lists as fit, drawn regardless of the answers."""
        table = self._contents.decisions.table
        unit = pl.col("case" if self._design.paired else "trial").hash()
        unit = pl.when(pl.col("lineup").is_null()).then(unit).otherwise(pl.col("lineup").hash())
        sizes = (pl.col(name).str.len_bytes().cast(pl.Int64) for name in self._texts)
        rows = table.select(unit=unit, size=pl.sum_horizontal(sizes)).with_row_index()
        fits = (pl.int_range(pl.len()) < MOST_ANSWERS) & (
            pl.col("size").cum_sum() < MOST_TEXT_BYTES
        )
        rows = rows.sort("unit", "index").with_columns(fits=fits)
        whole = rows.filter(pl.col("fits").all().over("unit"))
        return table[(whole if len(whole) else rows.filter("fits"))["index"].sort()]

    def files(self, selections: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        """By name, each gzipped and in base64."""
        rows, findings = self.table.drop(DOCUMENT, strict=False), self._contents.findings
        writers: dict[str, Callable[[IO[bytes]], object]] = {
            "findings.csv": lambda file: write_csv(file, findings_frame(findings)),
            "decisions.csv": lambda file: write_csv(file, rows.drop(self._texts)),
            "answers.jsonl": rows.write_ndjson,
            "viewer.json": lambda file: file.write(json.dumps(self._viewer(selections)).encode()),
        }
        packed = {}
        for name, write in writers.items():
            write(content := io.BytesIO())
            packed[name] = base64.b64encode(gzip.compress(content.getbuffer(), 4, mtime=0)).decode()
        return packed

    def _viewer(self, selections: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        values = {
            name: self.table.select(outcome.value().fill_nan(None)).to_series().to_list()
            for name, outcome in self._contents.outcomes.items()
        }
        return {
            "selections": selections,
            "circumstances": self._design.circumstances,
            "paired": self._design.paired,
            "outcomes": {outcome.column: outcome.name for outcome in self._design.outcomes},
            "texts": {name: label(name) for name in self._texts},
            "values": values,
            **self._documents(),
        }

    def _documents(self) -> dict[str, Any]:
        """Each case's first text, the others as patches to it, and each row's number among them."""
        originals: dict[str, tuple[int, str]] = {}
        numbers: dict[tuple[Any, ...], int] = {}
        documents: list[tuple[int, list[Patch]]] = []
        of_rows: list[int | None] = [None] * len(self.table)
        own = [DOCUMENT] if DOCUMENT in self.table else []
        document_of = self._contents.document_of
        rows = self.table.select("case", "edit", "level", "trial", "position", *own)
        rows = rows.with_row_index().sort("case", pl.col("edit") != BASELINE, "index")
        room = MOST_TEXT_BYTES
        for row in rows.iter_rows(named=True) if own or document_of else ():
            # In a list, a case may also have been given another name.
            seat = row["position"] and (row["trial"], row["position"])
            key = row["case"], row[DOCUMENT] if own else (row["edit"], row["level"], seat)
            if key not in numbers and room > 0:
                text = row[DOCUMENT] if own or not document_of else document_of(row)
                if text is None:
                    continue
                number, original = originals.setdefault(row["case"], (len(originals), text))
                numbers[key], room = len(documents), room - len(text)
                documents.append((number, patches(original, text)))
            of_rows[row["index"]] = numbers.get(key)
        texts = [text for _, text in originals.values()]
        return {"originals": texts, "documents": documents, "documentOf": of_rows}
