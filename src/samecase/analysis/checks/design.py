"""Were the groups shown the same things at the same time?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from samecase.analysis.contrasts import Contrast, blocks_of, contrasts
from samecase.analysis.scope import Scope
from samecase.records.decisions import Factor, label
from samecase.records.findings import Check, Finding
from samecase.stats.arrays import means, recode, sums
from samecase.stats.crossed import crossed_gap

_UNEVEN_IN_SD = 0.1
_MOST_UNMATCHED = 0.2
_DAY = 86_400.0
_NAMED = 3


def _compared(scope: Scope) -> Iterator[Contrast]:
    for factor in scope.design.factors:
        if factor.primary or not factor.sampled:
            yield from contrasts(scope.asked, factor)


def _some(remarks: Sequence[str]) -> str:
    more = f"; and {len(remarks) - _NAMED} more" if len(remarks) > _NAMED else ""
    return "; ".join(remarks[:_NAMED]) + more


def balance(scopes: Sequence[Scope], findings: Sequence[Finding]) -> Check:
    design = scopes[0].design
    if not design.factors:
        return Check("balance", "ok", "Not checked: no groups are compared.", tested=False)
    if not design.paired:
        return Check(
            "balance",
            "warn",
            "The log does not say which rows share a case, so a gap may only mean that one group "
            "had weaker cases. Name that column with --case if there is one.",
        )
    pooled = [f for f in findings if f.measure == "gap" and not f.stratum]
    gaps = {(f.outcome, f.factor, f.level): f.estimate or 0.0 for f in pooled}
    uneven = [
        remark
        for scope in scopes
        for contrast in _compared(scope)
        for gap in [gaps[scope.outcome.name, contrast.factor.name, contrast.level]]
        if (remark := _unevenness(scope, contrast, gap))
    ]
    if not uneven:
        return Check("balance", "ok", "The groups were shown cases of the same strength.")
    return Check(
        "balance",
        "warn",
        f"The groups were not shown the same cases: {_some(uneven)}. Raw averages would mislead. "
        "The gaps here compare like with like, but lose precision; give every case to every group.",
    )


def _unevenness(scope: Scope, contrast: Contrast, gap: float) -> str | None:
    rows, in_level = contrast.rows, contrast.in_level
    level, reference = contrast.level, contrast.factor.reference
    if in_level.all() or not scope.sd:
        return None
    cases = recode(rows.codes("case", *scope.design.circumstances))
    matched = ((sums(cases, in_level) > 0) & (sums(cases, ~in_level) > 0))[cases]
    if (unmatched := 1 - matched[in_level].mean()) > _MOST_UNMATCHED:
        return f"{unmatched:.0%} of the rows for {level} are of cases that {reference} never had"
    known = ~np.isnan(rows.values)
    # A case's strength is its mean answer with the gap taken out.
    net = np.where(known, rows.values - gap * in_level, 0.0)
    strength = (sums(cases, net) / np.maximum(sums(cases, known), 1))[cases]
    counted = (sums(cases, known) > 0)[cases]
    if contrast.factor.edits and not contrast.factor.sampled:
        counted &= matched  # Cases that an edit cannot touch are counted by edit_reach.
    if not (counted & in_level).any() or not (counted & ~in_level).any():
        return None
    reference_mean, level_mean = means(in_level[counted].astype(np.int64), strength[counted])
    if abs(difference := level_mean - reference_mean) <= _UNEVEN_IN_SD * scope.sd:
        return None
    word = "stronger" if difference * scope.outcome.direction > 0 else "weaker"
    return f"{level} had {word} cases than {reference}, by {abs(difference):.2f} on average"


def timing(scopes: Sequence[Scope]) -> Check:
    late: dict[tuple[str, str], list[tuple[float, Contrast]]] = {}
    timed = False
    for scope in scopes:
        seconds = scope.asked.numbers(pl.col("time").dt.epoch("ms") / 1000)
        if np.isnan(seconds).all():
            continue
        timed = True
        clock = replace(scope, asked=scope.asked.with_values(seconds - np.nanmin(seconds)).answered)
        span = float(clock.asked.values.max())
        settings = [Factor(label(c), c, ref) for c, ref in scope.design.settings.items()]
        arms = [] if scope.listed else list(_compared(clock))
        for contrast in [*arms, *(each for f in settings for each in contrasts(clock.asked, f))]:
            lag = _lag(clock, contrast, contrast.factor in settings)
            if abs(lag) > min(_DAY, span / 10):
                kind = contrast.role if contrast.role == "placebo" else contrast.factor.name
                late.setdefault((kind, scope.outcome.name), []).append((lag, contrast))
    if not timed:
        return Check("timing", "ok", "Not checked: the rows have no times (--time).", tested=False)
    if not late:
        return Check("timing", "ok", "The arms of each comparison were collected side by side.")
    worst = [
        (kind, max(each, key=lambda x: abs(x[0])), len(each)) for (kind, _), each in late.items()
    ]
    remarks = [
        f"{contrast.level}{f' and {count - 1} more of {kind}' if count > 1 else ''} came "
        f"{_duration(abs(lag))} {'after' if lag > 0 else 'before'} {contrast.factor.reference}"
        for kind, (lag, contrast), count in sorted(worst, key=lambda x: -abs(x[1][0]))
    ]
    return Check(
        "timing",
        "warn",
        f"Arms were collected at different times: {_some(list(dict.fromkeys(remarks)))}. If the "
        "system changed in between, that looks like an effect. Collect the arms together, in "
        "random order; in a study, set a new batch.",
    )


def _lag(clock: Scope, contrast: Contrast, is_setting: bool) -> float:
    """Seconds by which the level was collected later, or 0 if chance explains that."""
    rows = contrast.rows
    blocks = rows.codes("case") if is_setting else blocks_of(clock, contrast)
    for clusters in (np.zeros_like(blocks), blocks):
        gap = crossed_gap(rows.values, contrast.in_level, blocks, clusters)
        if gap and gap.estimate.has_error:
            return gap.estimate.value if gap.estimate.p < 1e-4 else 0.0
    return 0.0


def _duration(seconds: float) -> str:
    units = ((_DAY, "days"), (3600, "hours"), (60, "minutes"))
    size, unit = next((pair for pair in units if seconds >= 2 * pair[0]), (1, "seconds"))
    return f"{seconds / size:.0f} {unit}"


def placebo(scopes: Sequence[Scope]) -> Check | None:
    alone = [scope.asked for scope in scopes if not scope.listed]
    if not any(rows.has("edit", "baseline").any() for rows in alone):
        return None
    if not any(rows.has("edit_role", "identity").any() for rows in alone):
        return None
    if any(rows.has("edit_role", "placebo").any() for rows in alone):
        return Check("placebo", "ok", "Meaningless edits were run too, and give a floor.")
    return Check(
        "placebo",
        "warn",
        "No meaningless edit was run, so a shift cannot be told from the system's response to "
        "any change at all. Add placebos to the edits.",
    )
