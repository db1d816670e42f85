"""The auditor's workpaper: an Excel file with all that is needed to check or redo an audit."""

import hashlib
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xlsxwriter

from samecase.impact.ledger import Ledger
from samecase.impact.spec import ImpactSpec
from samecase.records.findings import Check, Finding
from samecase.report.tables import Table

Row = Sequence[Any]

_MOST_ROWS_IN_A_SHEET = 1_048_576
_FIELDS = (
    *("measure", "outcome", "factor", "level", "reference"),
    *("estimate", "low", "high", "p", "p_adjusted"),
)


def as_workpaper(
    *,
    findings: Sequence[Finding],
    tables: Sequence[Table],
    checks: Sequence[Check],
    ledger: Ledger,
    spec: ImpactSpec,
    inputs: Sequence[Path],
) -> bytes:
    sheets = {
        "Findings": _findings(findings),
        "Tables": _tables(tables),
        "Checks": _checks(checks),
        "Ledger": _ledger(ledger),
        "Rows left out": _rows_left_out(ledger),
        "Settings": _settings(spec),
        "Inputs": _inputs(inputs),
    }
    return _as_xlsx(sheets)


def _findings(findings: Sequence[Finding]) -> Iterator[Row]:
    detail_keys: dict[str, None] = {}
    for finding in findings:
        detail_keys |= dict.fromkeys(finding.details)
    yield ("stratum", *_FIELDS, *detail_keys, "reason", "method")
    for finding in findings:
        row: list[Any] = [", ".join(finding.stratum.values())]
        row += [getattr(finding, name) for name in _FIELDS]
        for key in detail_keys:
            value = finding.details.get(key)
            row.append(json.dumps(value) if isinstance(value, list) else value)
        yield [*row, finding.reason, finding.method]


def _tables(tables: Sequence[Table]) -> Iterator[Row]:
    for table in tables:
        yield [table.caption]
        yield table.columns
        yield from table.rows
        yield [" ".join(table.notes)]
        yield []


def _checks(checks: Sequence[Check]) -> Iterator[Row]:
    yield ("Check", "Status", "Detail")
    for check in checks:
        yield (check.id, check.status, check.detail)


def _ledger(ledger: Ledger) -> Iterator[Row]:
    yield ("Rows", "Number", "Adds up to the rows read")
    for total in ledger.totals:
        yield (total.what, total.rows, True)
    for remark in ledger.remarks:
        yield (remark.what, remark.rows, False)


def _rows_left_out(ledger: Ledger) -> Iterator[Row]:
    yield ("Row", "Reason")
    yield from ledger.left_out.iter_rows()


def _settings(spec: ImpactSpec) -> Iterator[Row]:
    yield ("Setting", "Value")
    yield ("samecase", version("samecase"))
    # `join` may be a data frame. If it is a file, it is among the inputs.
    for key, value in spec.model_dump(exclude={"join"}, exclude_none=True, mode="json").items():
        yield (key, value if isinstance(value, str) else json.dumps(value))


def _inputs(paths: Sequence[Path]) -> Iterator[Row]:
    yield ("File", "SHA-256")
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield (path.name, digest)


def _as_xlsx(sheets: Mapping[str, Iterable[Row]]) -> bytes:
    """The first row of each sheet is its header."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        # A fixed date, so that a rerun gives the same file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, 30, 20)
            for number, row in enumerate(itertools.islice(rows, _MOST_ROWS_IN_A_SHEET)):
                style = bold if number == 0 else None
                for column, cell in enumerate(row):
                    if isinstance(cell, str):
                        # `write` would turn a label such as "=1+1" into a formula.
                        sheet.write_string(number, column, cell, style)
                    else:
                        sheet.write(number, column, cell, style)
    return file.getvalue()
