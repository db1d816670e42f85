"""Adverse-impact tables from records of real decisions."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from samecase.errors import InputError
from samecase.files.validation import from_options
from samecase.files.writing import check_writable, write_bytes, write_text
from samecase.impact.applicants import demographics, read_export, tally
from samecase.impact.mapping import proposal
from samecase.impact.paper import Paper, paper
from samecase.impact.ratios import impact_findings
from samecase.impact.spec import CATEGORIES, ImpactSpec
from samecase.pipeline.preparing import reader_check
from samecase.pipeline.result import Findings, Result

_METHOD = (
    "Method: a category's rate over the highest category's, with a 95% score interval and Fisher's "
    "exact test, adjusted for all pairs of categories. The shortfall is how many more people it "
    "would have had at the rate of the two together. Rows are taken as independent people."
)
_FIELDS = (
    "measure",
    "outcome",
    "factor",
    "level",
    "reference",
    "estimate",
    "low",
    "high",
    "p",
    "p_adjusted",
)


class ImpactResult(Findings):
    def __init__(self, records: Any, spec: ImpactSpec) -> None:
        self._spec, self._tally = spec, tally(records, spec)
        self.findings, checks = impact_findings(self._tally, spec)
        self.checks = [*checks, *filter(None, [reader_check(self._tally.notes)])]
        self.ledger = {entry.what: entry.rows for entry in self._tally.ledger if entry.counted}
        """The rows analysed, and those left out for each reason."""
        self._files = [
            Path(each)
            for each in (records, spec.join, spec.mapping)
            if isinstance(each, str | Path)
        ]
        self._name = Path(records).name if isinstance(records, str | Path) else "a data frame"

    def to_dict(self) -> dict[str, Any]:
        more = {"ledger": self.ledger, "test_data": self._tally.is_test_data, "causal": False}
        return super().to_dict() | more

    def write_summary(self, path: str | Path) -> None:
        """The public summary that Local Law 144 asks for, as HTML or, by its name, as DOCX."""
        from samecase.impact.office import as_docx
        from samecase.impact.output import render_paper

        spec = self._spec
        check_writable(Path(path), endings=(".html", ".htm", ".docx"), inputs=self._files)
        needed = {
            "--mapping, for one column of sex and one of race": set(self._tally.kinds.values())
            == set(CATEGORIES),
            "--test-data, saying why test data was used and how it was made": spec.test_data
            or not self._tally.is_test_data,
        }
        for what in (what for what, given in needed.items() if not given):
            raise InputError(f"the public summary needs {what}.", place=path)
        if Path(path).suffix.lower() == ".docx":
            write_bytes(Path(path), as_docx(self._paper(public=True), _METHOD))
        else:
            write_text(Path(path), render_paper(self._paper(public=True), _METHOD))

    def write_workpaper(self, path: str | Path) -> None:
        """XLSX with every figure, the ledger, the settings and a hash of each input."""
        from samecase.impact.office import as_xlsx

        check_writable(Path(path), endings=(".xlsx",), inputs=self._files)
        settings = self._spec.model_dump(exclude={"join"}, exclude_none=True, mode="json")
        tables = (
            row
            for table in self._paper().tables
            for row in ([table.caption], table.columns, *table.rows, [" ".join(table.notes)], [])
        )
        ledger = [(entry.what, entry.rows, entry.counted) for entry in self._tally.ledger]
        sheets = {
            "Findings": self._rows(),
            "Tables": tables,
            "Checks": [
                ("Check", "Status", "Detail"),
                *((c.id, c.status, c.detail) for c in self.checks),
            ],
            "Ledger": [("Rows", "Number", "Adds up to the rows read"), *ledger],
            "Rows left out": itertools.chain([("Row", "Reason")], self._tally.left_out.iter_rows()),
            "Settings": [
                ("Setting", "Value"),
                ("samecase", version("samecase")),
                *((k, v if isinstance(v, str) else json.dumps(v)) for k, v in settings.items()),
            ],
            "Inputs": [("File", "SHA-256"), *((file.name, _digest(file)) for file in self._files)],
        }
        write_bytes(Path(path), as_xlsx(sheets))

    def _rows(self) -> Iterator[Sequence[Any]]:
        keys = list(dict.fromkeys(key for found in self.findings for key in found.details))
        yield ("stratum", *_FIELDS, *keys, "reason", "method")
        for found in self.findings:
            details = (
                json.dumps(v) if isinstance(v := found.details.get(key), list) else v
                for key in keys
            )
            stratum = ", ".join(found.stratum.values())
            yield (
                stratum,
                *(getattr(found, name) for name in _FIELDS),
                *details,
                found.reason,
                found.method,
            )

    def _paper(self, *, public: bool = False) -> Paper:
        spec = self._spec
        unit = "person" + f", once for each {' and '.join(spec.by)}" * bool(spec.by)
        # The reader's notes quote the export.
        checks = [check for check in self.checks if not (public and check.id == "input")]
        facts = {
            "Date of the audit": spec.audit_date,
            "Source of the data": spec.source or self._name,
            "Tool in use since": spec.in_use_since,
            "Kind of data": f"test data. {spec.test_data or ''}"
            if self._tally.is_test_data
            else "historical",
            "Unit": unit if spec.id and spec.duplicates != "keep" else "application",
        }
        stated = {key: str(value or "not stated") for key, value in facts.items()}
        return paper("Summary of a bias audit", self.findings, checks, self._tally, stated)

    def __str__(self) -> str:
        found = self._paper()
        return "\n".join([found.headline, *(f"- {statement}" for statement in found.statements)])


def impact(records: Any, *, group: str | Sequence[str], **options: Any) -> ImpactResult:
    """Rates and impact ratios from a table file, a data frame or a study's `Result`.

    The options are those of `samecase impact`; docs/impact.md describes them.
    """
    spec = from_options(ImpactSpec, {"group": group, **options})
    return ImpactResult(records.decisions if isinstance(records, Result) else records, spec)


def propose_mapping(records: Any, *, group: str | Sequence[str], **options: Any) -> str:
    """YAML that maps each label to its likely category, for a person to check and save."""
    spec = from_options(ImpactSpec, {"group": group, **options})
    return proposal(demographics(records, read_export(records, spec), spec)[0], spec.hispanic)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
