"""A first draft of a mapping, as YAML for a person to check."""

import json
from collections.abc import Iterable, Mapping

import polars as pl

from samecase.impact.spec import CATEGORIES, UNKNOWN
from samecase.impact.spellings import likely_answer_on_ethnicity, likely_category

_ADVICE = "# Check every line. An empty one has to be filled in: with a category, or with unknown."


def draft_mapping(columns: Mapping[str, pl.Series], hispanic_column: str | None) -> str:
    lines = [_ADVICE]
    for kind, categories in CATEGORIES.items():
        lines.append(f"# {kind}: {'; '.join(categories)}")
    if hispanic_column:
        lines.append("# hispanic: yes; no")
    lines += ["format: 1", "columns:"]
    for name, labels in columns.items():
        lines += _draft_column(name, labels, asks_ethnicity=name == hispanic_column)
    return "\n".join(lines) + "\n"


def _draft_column(name: str, labels: pl.Series, *, asks_ethnicity: bool) -> list[str]:
    counts = labels.drop_nulls().rename("label").value_counts(name="rows").sort("label")
    kind = "hispanic" if asks_ethnicity else _likely_kind(counts["label"])
    lines = [f"  {_quoted(name)}:", f"    kind: {kind}", "    labels:"]
    for label, rows in counts.rows():
        lines.append(f"      {_quoted(label)}: {_proposed(label, kind)}  # rows: {rows:,}")
    return lines


def _likely_kind(labels: Iterable[str]) -> str:
    """The kind of column that most labels fit, or "" if none fits any."""
    likely = [likely_category(label) for label in labels]
    best_kind, most_fitting = "", 0
    for kind, categories in CATEGORIES.items():
        fitting = sum(category in categories for category in likely)
        if fitting > most_fitting:
            best_kind, most_fitting = kind, fitting
    return best_kind


def _proposed(label: str, kind: str) -> str:
    """Empty where a person has to decide."""
    if kind == "hispanic":
        return likely_answer_on_ethnicity(label) or ""
    category = likely_category(label) or ""
    return category if category in (UNKNOWN, *CATEGORIES.get(kind, ())) else ""


def _quoted(text: str) -> str:
    """A JSON string is also one in YAML."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
