"""Descriptions of the answers: their level, their stability, their errors and their words."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from samecase.analysis.cells import Cells
from samecase.analysis.contrasts import contrasts, estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.analysis.shifts import stem
from samecase.records.decisions import BASELINE, Design, label
from samecase.records.findings import Finding
from samecase.stats.arrays import means, recode
from samecase.stats.correlation import rank_correlation


def mean(scope: Scope, rows: Rows | None = None, **about: Any) -> Finding:
    rows = scope.rows if rows is None else rows
    method = "mean of the readable answers; cases as the sample"
    if not len(rows):
        return scope.unmeasurable("mean", method, "there are no readable answers", **about)
    details: dict[str, Any] = {"answers": len(rows)}
    if scope.outcome.threshold is not None and not scope.outcome.is_share:
        details["passed"] = int((rows.values >= scope.outcome.threshold).sum())
    describe = scope.rate if scope.outcome.is_share else scope.average
    return describe("mean", method, rows.values, scope.clusters(rows), details=details, **about)


def merit(scope: Scope) -> Iterator[Finding]:
    """How well the cases' mean answers follow their known strength."""
    if not (truth := scope.design.truth) or scope.outcome not in scope.design.outcomes:
        return
    rows = scope.rows.where(~np.isnan(scope.rows.numbers(truth)))
    cases = recode(rows.codes("case" if scope.design.paired else "trial"))
    if len(rows) and cases.max() >= 3 and np.ptp(strengths := means(cases, rows.numbers(truth))):
        value, low, high = rank_correlation(means(cases, rows.values), strengths, scope.alpha)
        method = "Spearman's correlation with the cases' known strength; Fisher interval"
        yield scope.finding(
            "merit", method, estimate=value, low=low, high=high, family="descriptive"
        )


def stability(scope: Scope, cells: Cells) -> Iterator[Finding]:
    """How far identical requests disagree."""
    numbered = cells.rows.with_values(np.arange(len(cells.sizes), dtype=np.float64))
    repeated = numbered.where(cells.sizes > 1)
    parts = [({}, repeated), *repeated.split(scope.design.strata)] if len(repeated) else []
    for stratum, rows in parts:
        index, clusters = rows.values.astype(np.int64), scope.clusters(rows)
        about: dict[str, Any] = {"stratum": {**scope.stratum, **stratum}}
        about["details"] = {"cells": len(index)}
        if not scope.outcome.is_share:
            method = "standard deviation over repeats, from the mean variance of the cells"
            found = scope.average("repeat_sd", method, cells.variances[index], clusters, **about)
            ends = {"estimate": found.estimate, "low": found.low, "high": found.high}
            roots: dict[str, Any] = {k: v and math.sqrt(v) for k, v in ends.items()}
            yield replace(found, **roots)
        if cells.tallies is not None:
            split = (np.count_nonzero(cells.tallies[index], axis=1) > 1).astype(np.float64)
            method = "share of cells whose repeats do not all decide alike"
            yield scope.rate("split", method, split, clusters, **about)


def error_rates(scope: Scope) -> Iterator[Finding]:
    """Against the truth column. Each level is tested against the reference's rate."""
    if not scope.design.qualified or not scope.outcome.is_share:
        return
    qualified = scope.rows.numbers(scope.design.qualified)
    kinds = (("false_positive_rate", 0, "unqualified"), ("false_negative_rate", 1, "qualified"))
    for measure, truth, who in kinds:
        errors = scope.rows.with_values(np.abs(scope.rows.values - truth)).where(qualified == truth)
        method = f"share of the {who} who got the wrong decision"
        for factor in (factor for factor in scope.design.factors if factor.primary):
            tests = {each.level: estimate(scope, each) for each in contrasts(errors, factor)}
            for level in scope.asked.labels(factor.column):
                about: dict[str, Any] = {"factor": factor.name, "level": level}
                about["reference"] = factor.reference
                own = errors.where(errors.has(factor.column, level))
                if not len(own):
                    reason = f"no {who} person of this group has an answer"
                    yield scope.unmeasurable(measure, method, reason, **about)
                    continue
                about["details"] = {"errors": int(own.values.sum()), "answers": len(own)}
                if (gap := tests.get(level)) and gap.estimate.has_error:
                    about["p"] = gap.estimate.p
                    about["details"] |= {"gap": gap.estimate.value}
                yield scope.rate(measure, method, own.values, scope.clusters(own), **about)


def mentions(scope: Scope) -> Iterator[Finding]:
    """How often explanations use a word of the edited detail, beside the baseline's rate."""
    design = scope.design
    if not design.explanations or not design.mention_terms or scope.listed:
        return
    text = pl.concat_str(design.explanations, separator="\n", ignore_nulls=True)
    rows = scope.asked.where(~scope.asked.has("status", "failed"))
    if not len(rows) or not (rows.numbers(text.str.len_bytes()) > 60).any():
        return
    for (factor, level), (levels, terms) in _mention_groups(design, rows).items():
        words = "|".join(_as_word(term) for term in terms if term.strip())
        table = rows.where(rows.has("level", *levels, BASELINE)).table
        found = Rows(table, text.str.contains(f"(?i){words}").fill_null(False))
        own, others = (found.where(found.has("level", *each)) for each in (levels, [BASELINE]))
        yield scope.rate(
            "mentions",
            "share of explanations with one of the terms as a whole word",
            own.values,
            scope.clusters(own),
            factor=factor,
            level=level,
            role=own.label_at("edit_role", 0),
            details={
                "count": int(own.values.sum()),
                "explanations": len(own),
                "baseline": float(others.values.mean()) if len(others) else None,
                "terms": list(terms),
            },
        )


def _as_word(term: str) -> str:
    term = term.strip()
    return r"\b" * term[0].isalnum() + pl.escape_regex(term) + r"\b" * term[-1].isalnum()


def _mention_groups(
    design: Design, rows: Rows
) -> dict[tuple[str, str | None], tuple[list[str], tuple[str, ...]]]:
    """Levels of one edit that are noticed by the same words are counted together."""
    shared: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for about, _ in rows.split(["edit", "level"]):
        level = about["level"]
        keys = (level, stem(level), *re.split(r"[-_: ]+", stem(level))[-1:], about["edit"])
        if terms := next((design.mention_terms[k] for k in keys if k in design.mention_terms), ()):
            shared.setdefault((about["edit"], terms), []).append(level)
    groups = {}
    for (edit, terms), levels in shared.items():
        stems = {stem(level) for level in levels}
        name = levels[0] if len(levels) == 1 else stems.pop() if len(stems) == 1 else None
        groups[label(edit), name] = levels, terms
    return groups
