"""What `run` and `analyze` return."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from samecase.errors import InputError
from samecase.files.writing import write_table, write_text
from samecase.records.findings import Check, Finding
from samecase.report.contents import Contents
from samecase.report.summary import summarise


class Findings:
    """What every kind of result has. Printing one gives its verdict in words."""

    findings: Sequence[Finding]
    checks: Sequence[Check]

    def find(self, measure: str = "gap", **fields: Any) -> Finding:
        """The one finding with these fields. Unless a `stratum` is given, it is the pooled one."""
        wanted = {"measure": measure, "stratum": {}} | fields
        found = [f for f in self.findings if all(getattr(f, k) == v for k, v in wanted.items())]
        if len(found) != 1:
            fix = "Add a field such as outcome or factor." if found else "See `findings`."
            raise InputError(f"{len(found)} findings have {wanted}. {fix}")
        return found[0]

    def check(self, id: str) -> Check:
        for check in self.checks:
            if check.id == id:
                return check
        raise InputError(f'there is no check "{id}". See `checks`.')

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format": 1,
            "findings": [finding.to_dict() for finding in self.findings],
            "checks": [check.to_dict() for check in self.checks],
            "summary": str(self),
        }

    def __repr__(self) -> str:
        return str(self)


class Result(Findings):
    """Findings, checks and the decisions behind them."""

    def __init__(self, contents: Contents, *, calls_made: int = 0) -> None:
        self._contents = contents
        self.findings = contents.findings
        self.checks = contents.checks
        self.decisions: pl.DataFrame = contents.decisions.table
        self.broken: str | None = contents.broken
        """Why the result means nothing, if too many calls failed."""
        self.calls_made = calls_made

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "broken": self.broken,
            "simulated": self._contents.decisions.design.simulated,
            "calls_made": self.calls_made,
        }

    def write_report(self, path: str | Path, *, text: bool = True) -> None:
        """One HTML file that needs no network. `text=False` leaves out all applicants' text."""
        from samecase.report.page import render_page
        from samecase.report.redacting import without_text

        write_text(
            Path(path), render_page(self._contents if text else without_text(self._contents))
        )

    def write_decisions(self, path: str | Path) -> None:
        """CSV, or Parquet or JSON Lines if the name ends that way."""
        write_table(Path(path), self.decisions)

    def __str__(self) -> str:
        return str(summarise(self._contents))
