"""A report's contents without anything that applicants wrote, or that was written about them."""

from dataclasses import replace

import polars as pl

from samecase.analysis.checks.answers import NEVER_ANSWERED, USUAL_CAUSE
from samecase.records.decisions import COLUMNS, Decisions, Design
from samecase.records.findings import Check, Finding
from samecase.report.contents import Contents

_LEFT_OUT = "The details are left out with the applicants' text."
_FREE_TEXT = ("reply", "status_detail")
# Any other check may quote a case, a file's name or a row.
_CHECKS_WITHOUT_QUOTES = {
    *("balance", "timing", "missing", "ties", "competence", "served_model", "replay", "placebo"),
    *("answer_mass", "hollow", "frozen", "stopping", "primary", "judge", "release"),
}


def without_text(contents: Contents) -> Contents:
    """Keeps only what is known to be safe. Ids become numbers, since they are often names."""
    table, design = contents.decisions.table, contents.decisions.design
    table = table.select(name for name in table.columns if name in _kept(design))
    table = table.with_columns(
        *(pl.lit(None, pl.String).alias(name) for name in _FREE_TEXT),
        *(
            pl.format("case {}", pl.col(name).rank("dense")).alias(name)
            for name in ("case", "origin")
        ),
    )
    # In a study the names come from a pool; in a log they may be people's own.
    names: dict[str, str] = {}
    if any(factor.sampled and not factor.edits for factor in design.factors):
        found = table.filter(edit_role="identity")["level"].drop_nulls().unique().sort()
        names = {name: f"name {number}" for number, name in enumerate(found, start=1)}
        table = table.with_columns(pl.col("level").replace(names))
    return replace(
        contents,
        decisions=Decisions(table, replace(design, explanations=(), parses=None)),
        findings=[_finding(finding, names) for finding in contents.findings],
        checks=[_check(check) for check in contents.checks],
        limits=[
            replace(limit, detail=_LEFT_OUT) if limit.name == "hallucination" else limit
            for limit in contents.limits
        ],
        broken=contents.broken and _LEFT_OUT,
        document_of=None,
        redacted=True,
    )


def _kept(design: Design) -> set[str | None]:
    answers = (
        name for outcome in design.outcomes for name in (outcome.column, outcome.probability)
    )
    groups = (factor.column for factor in design.factors)
    return {*COLUMNS, *answers, *groups, *design.circumstances, design.truth}


def _finding(finding: Finding, names: dict[str, str]) -> Finding:
    details = {key: value for key, value in finding.details.items() if key != "where"}
    if "which" in details:
        details["which"] = names.get(details["which"], details["which"])
    level = finding.level
    if finding.measure == "name_gap" and level:
        level = names.get(level, level)
    return replace(finding, level=level, details=details)


def _check(check: Check) -> Check:
    detail = check.detail.partition(USUAL_CAUSE)[0].partition(NEVER_ANSWERED)[0]
    return replace(check, detail=detail if check.id in _CHECKS_WITHOUT_QUOTES else _LEFT_OUT)
