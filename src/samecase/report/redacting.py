"""A report's contents without anything that applicants wrote, or that was written about them."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from samecase.messages import LEFT_OUT, Message, without_quotes
from samecase.records.decisions import COLUMNS, Decisions, Design, Grounds, label
from samecase.records.findings import Check, Fault, Finding
from samecase.report.contents import Contents
from samecase.report.declarations import declaration_of, plugin_named

_DETAILS_LEFT_OUT = Message("The details are left out with the applicants' text.")
_FREE_TEXT_COLUMNS = ("reply", "status_detail")
_CASE_ID_COLUMNS = ("case", "origin")


def without_text(contents: Contents) -> Contents:
    """Keeps only what is known to be safe. Ids become numbers, since they are often names."""
    names = _numbered_names(contents.decisions)
    decisions = _decisions(contents.decisions, names)
    labels = _labels(decisions)
    return replace(
        contents,
        decisions=decisions,
        findings=[_finding(finding, names, labels) for finding in contents.findings],
        checks=list(map(_check, contents.checks)),
        limits=[replace(limit, detail=_own_words(limit.detail)) for limit in contents.limits],
        facts={key: _own_words(fact, LEFT_OUT) for key, fact in contents.facts.items()},
        broken=contents.broken and _own_words(contents.broken),
        notices=list(map(_own_words, contents.notices)),
        document_of=None,
        redacted=True,
    )


def _own_words(text: str, otherwise: str = _DETAILS_LEFT_OUT) -> str:
    if not text:
        return text
    kept = without_quotes(text, otherwise)
    # A message that quotes nothing stays as it is, and so keeps its class.
    return text if kept == text else kept


def _numbered_names(decisions: Decisions) -> dict[str, str]:
    """What stands in for each name of a log, which may be a person's own. A study's are a pool."""
    if not any(factor.sampled and not factor.edits for factor in decisions.design.factors):
        return {}
    names = decisions.table.filter(edit_role="identity")["level"].drop_nulls().unique().sort()
    return {name: f"name {number}" for number, name in enumerate(names, start=1)}


def _decisions(decisions: Decisions, names: Mapping[str, str]) -> Decisions:
    kept = _safe_columns(decisions.design)
    table = decisions.table.select(name for name in decisions.table.columns if name in kept)
    for name in _FREE_TEXT_COLUMNS:
        table = table.with_columns(pl.lit(None, pl.String).alias(name))
    for name in _CASE_ID_COLUMNS:
        table = table.with_columns(pl.format("case {}", pl.col(name).rank("dense")).alias(name))
    if names:
        table = table.with_columns(pl.col("level").replace(names))
    return Decisions(
        table, replace(decisions.design, explanations=(), parses=None, grounds=Grounds())
    )


def _safe_columns(design: Design) -> set[str | None]:
    columns = {*COLUMNS, *design.circumstances, design.truth}
    for outcome in design.outcomes_and_pass_rates.values():
        columns |= {outcome.column, outcome.probability}
    for factor in design.factors:
        columns.add(factor.column)
    return columns


def _labels(redacted: Decisions) -> set[str | None]:
    """The names of columns, factors, groups and settings, which the page shows in any case."""
    table, design = redacted.table, redacted.design
    labels: set[str | None] = {None, *map(label, table.columns)}
    columns = ["edit", "level", *design.circumstances]
    for factor in design.factors:
        labels.add(factor.name)
        columns.append(factor.column)
    for column in columns:
        labels.update(table[column].unique().cast(pl.String))
    return labels


def _finding(finding: Finding, names: Mapping[str, str], labels: set[str | None]) -> Finding:
    if finding.reason:
        finding = replace(finding, reason=_own_words(finding.reason, LEFT_OUT))
    if plugin_named(finding.measure):
        return _with_known_labels(finding, labels)
    redact = declaration_of(finding.measure).without_text
    return redact(finding, names) if redact else finding


def _with_known_labels(finding: Finding, labels: set[str | None]) -> Finding:
    """A plug-in may label a figure with anything, such as a case's id or a word of a reply."""

    def kept(text: str | None) -> str | None:
        return text if text in labels else LEFT_OUT

    return replace(
        finding,
        factor=kept(finding.factor),
        level=kept(finding.level),
        reference=kept(finding.reference),
    )


def _check(check: Check) -> Check:
    if isinstance(check, Fault):
        check = replace(check, gist=_own_words(check.gist))
    return replace(check, detail=_own_words(check.detail))
