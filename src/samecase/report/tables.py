"""Findings as rows of text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import polars as pl

from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents

MOST_ROWS = 300


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    label_columns: int
    """The first columns name the row; figures follow, and the verdict if there is one."""
    tones: Sequence[str]
    notes: Sequence[str]
    findings: Sequence[Finding | None] = ()
    """The one behind each row, whose evidence the page links to."""


def findings_table(
    caption: str,
    findings: Sequence[Finding],
    contents: Contents,
    extras: Mapping[str, str] | None = None,
) -> Table | None:
    """`extras` maps the heading of a further column to its key in `details`."""
    if not findings:
        return None
    notes = [f"Method: {'. Or: '.join(dict.fromkeys(finding.method for finding in findings))}."]
    if len(findings) > MOST_ROWS:
        notes.append(f"The {MOST_ROWS} clearest of {len(findings):,} rows; the downloads have all.")
        findings = sorted(findings, key=lambda f: 2 if f.p is None else f.p)[:MOST_ROWS]
    reasons = dict.fromkeys(f.reason.rstrip(".") for f in findings if f.reason)
    notes += [f"Note: {reason}." for reason in list(reasons)[:4]]

    labels = {
        "Measure": [f.measure.removeprefix("versus_").replace("_", " ") for f in findings],
        "Outcome": [f.outcome for f in findings],
        "Setting": [wording.setting(f) for f in findings],
    }
    cells = {
        heading: column
        for heading, column in labels.items()
        if len(set(column)) > 1 or (heading == "Setting" and findings[0].stratum)
    }
    cells[""] = [wording.subject(f) for f in findings]
    label_columns = len(cells)
    figures = {
        "Estimate": [
            wording.figure(f.estimate, f, contents, wording.is_signed(f)) for f in findings
        ],
        f"{contents.confidence} interval": [wording.interval(f, contents) for f in findings],
        **{
            name: [_detail(f, key, contents) for f in findings]
            for name, key in (extras or {}).items()
        },
        "Adjusted p": [wording.p_value(f.p_adjusted) for f in findings],
        "Verdict": [wording.verdict(f) for f in findings],
    }
    cells |= {name: column for name, column in figures.items() if set(column) - {wording.NONE, ""}}
    rows = list(zip(*cells.values(), strict=True))
    tones = ["" if wording.is_against_noise(f) else f.verdict for f in findings]
    return Table(caption, list(cells), rows, label_columns, tones, notes, findings)


def findings_frame(findings: Sequence[Finding]) -> pl.DataFrame:
    """The fields of the JSON output as columns, with `stratum` and `details` as JSON."""
    rows = [
        {
            k: json.dumps(v, ensure_ascii=False) if isinstance(v, dict) else v
            for k, v in each.items()
        }
        for each in map(Finding.to_dict, findings)
    ]
    numbers = ("estimate", "low", "high", "p", "p_adjusted")
    return pl.DataFrame(
        rows,
        schema={f.name: pl.Float64 if f.name in numbers else pl.String for f in fields(Finding)},
    )


def _detail(finding: Finding, key: str, contents: Contents) -> str:
    value = finding.details.get(key)
    if isinstance(value, list):
        return " to ".join(wording.figure(end, finding, contents, signed=True) for end in value)
    if isinstance(value, int | str):
        return f"{value:,}" if isinstance(value, int) else value
    if value is not None and key.endswith("_p"):
        return wording.p_value(value)
    if value is not None and key.endswith("in_sd"):
        return f"{value:+.2f}".replace("-", "−")
    return wording.figure(value, finding, contents)
