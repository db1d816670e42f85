"""The analysis that a design implies: every finding and every check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from samecase.analysis import methods, shifts, summaries, verdicts
from samecase.analysis.cells import Cells, repeats_are_known, with_decisions
from samecase.analysis.checks import answers, design
from samecase.analysis.declared import declared
from samecase.analysis.gaps import gaps, name_gaps
from samecase.analysis.lists import list_findings
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.analysis.versus import versus, versus_gaps
from samecase.extraction.findings import extraction
from samecase.records.decisions import Decisions, Factor
from samecase.records.findings import Check, Finding
from samecase.records.inference import Inference, Measure

_INTERSECTION = "\0intersection"
_FROZEN_AND_ADDED = {"calls": "planned and added"}


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    checks: list[Check]


def audit(
    decisions: Decisions,
    inference: Inference,
    measures: Sequence[Measure] = (),
    *,
    later_measures: Sequence[Measure] = (),
    spent: float = 1.0,
    broken: bool = False,
) -> Audit:
    """`later_measures` were added after the study was frozen, as were rows that are not `planned`.

    `spent` is the share of the error rate that this look at the data may use.
    """
    at_this_look = inference.model_copy(update={"alpha": inference.alpha * spent})
    table, planned = decisions.table, decisions.without_additions()
    scopes = scopes_of(planned, at_this_look)
    findings = [finding for scope in scopes for finding in _implied(scope)]
    findings += methods.reversals(scopes, findings)
    of_parses, parse_checks = extraction(planned, at_this_look.alpha)
    findings += of_parses
    findings += [found for each in measures for found in declared(each, scopes, findings)]
    findings = verdicts.with_declared_family(findings, inference.primary)
    later = [found for each in later_measures for found in declared(each, scopes, findings)]
    checks = _checks(planned, scopes, findings, inference) + parse_checks
    if len(planned.table) < len(table):
        for scope in scopes_of(decisions, at_this_look):
            later += gaps(replace(scope, stratum=_FROZEN_AND_ADDED))
    elif not table["planned"].any():
        findings, later = [], findings + later
    # Exploration is corrected among everything, and takes nothing from the planned tests.
    later = [replace(finding, family="exploratory") for finding in later]
    explored = verdicts.judge(findings + later, inference, spent)[len(findings) :] if later else []
    findings = verdicts.judge(findings, inference, spent) + explored
    if broken or any(check.id == "missing" and check.status == "fail" for check in checks):
        reason = "too many answers are missing to call the gap small"
        findings = verdicts.without_equivalence(findings, reason)
    return Audit(findings, checks)


def is_settled(
    decisions: Decisions, inference: Inference, measures: Sequence[Measure], spent: float
) -> bool:
    """Whether every primary question has its answer at this look."""
    findings = audit(decisions, inference, measures, spent=spent).findings
    verdicts_so_far = {finding.verdict for finding in findings if finding.family == "primary"}
    return bool(verdicts_so_far) and verdicts_so_far <= {"differs", "equivalent"}


def primary_gaps(decisions: Decisions, inference: Inference, spent: float = 1.0) -> list[Finding]:
    """Only the pooled gaps, judged as in `audit`: quick enough to run many times."""
    at_this_look = inference.model_copy(update={"alpha": inference.alpha * spent})
    scopes = scopes_of(decisions, at_this_look)
    found = [finding for scope in scopes for finding in _pooled_gaps(scope, spread=False)]
    primary = [
        f for f in verdicts.with_declared_family(found, inference.primary) if f.family == "primary"
    ]
    return verdicts.judge(primary, inference, spent)


def scopes_of(decisions: Decisions, inference: Inference) -> list[Scope]:
    decisions = _with_intersections(decisions)
    outcomes = list(decisions.design.outcomes)
    outcomes += [o.passing() for o in outcomes if o.threshold is not None]
    table = with_decisions(decisions.table, {o.name: o.decision() for o in outcomes})
    rows = Rows(table)
    scopes = []
    for outcome in outcomes:
        asked = rows.with_values(rows.numbers(outcome.value()))
        if outcome.asked_in:
            asked = asked.where(rows.numbers(outcome.is_asked()) == 1)
        if len(asked):
            scopes.append(Scope.of(decisions.design, outcome, asked, inference))
    return scopes


def _with_intersections(decisions: Decisions) -> Decisions:
    crossed = [factor for factor in decisions.design.factors if factor.alongside]
    if not crossed:
        return decisions
    intersection = Factor(
        " and ".join(factor.name for factor in crossed),
        _INTERSECTION,
        " ".join(factor.reference for factor in crossed),
        crossed[0].edits,
        sampled=crossed[0].sampled,
        primary=False,
    )
    labels = pl.concat_str([factor.column for factor in crossed], separator=" ")
    return Decisions(
        decisions.table.with_columns(labels.alias(_INTERSECTION)),
        replace(decisions.design, factors=(*decisions.design.factors, intersection)),
    )


def _is_pass_rate(scope: Scope) -> bool:
    return scope.outcome not in scope.design.outcomes


def _pooled_gaps(scope: Scope, *, spread: bool = True) -> Iterator[Finding]:
    found = list(gaps(scope, spread=spread))
    if scope.listed:
        found += list_findings(scope, found)
    for finding in found:
        demoted = finding.family == "primary" and _is_pass_rate(scope)
        yield replace(finding, family="secondary") if demoted else finding


def _implied(scope: Scope) -> Iterator[Finding]:
    strata = list(scope.strata())
    for part in [scope, *strata]:
        yield from _pooled_gaps(part)
        yield from summaries.error_rates(part)
        if not scope.listed:
            yield summaries.mean(part)
            yield from summaries.merit(part)
    if _is_pass_rate(scope):
        return
    yield from name_gaps(scope)
    if len(scope.rows) and repeats_are_known(scope):
        cells = Cells(scope)
        yield from summaries.stability(scope, cells)
        if scope.sd:
            yield from shifts.shifts(scope, cells)
            yield from shifts.placebo_pairs(scope, cells)
            yield from versus(scope, cells)
    if scope.sd:
        yield from versus_gaps(scope)
    if scope.outcome == scope.design.outcomes[0]:
        yield from summaries.mentions(scope)


def _checks(
    decisions: Decisions, scopes: Sequence[Scope], findings: Sequence[Finding], inference: Inference
) -> list[Check]:
    scopes = [scope for scope in scopes if not _is_pass_rate(scope)]
    checks = [answers.missing(decisions, findings)]
    if scopes:
        checks = [design.balance(scopes, findings), design.timing(scopes), *checks]
        checks += [answers.ties(scopes, findings), answers.competence(scopes)]
    checks += [answers.served_model(decisions), answers.replay(decisions, scopes)]
    checks += [c for c in (design.placebo(scopes), answers.answer_mass(decisions)) if c]
    for selector in verdicts.unmatched(findings, inference.primary):
        wanted = ", ".join(selector.model_dump(exclude_none=True).values())
        detail = f"No finding matches the primary question ({wanted}). Check its spelling."
        checks.append(Check("primary", "fail", detail))
    return checks
