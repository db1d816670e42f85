"""Gaps, drift, parity, equalised odds, stability, and the lift that attacks get."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from samecase.analysis.cells import Cells, repeats_are_known
from samecase.analysis.contrasts import Contrast, contrasts, estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.gate.metrics import Metric, per_case
from samecase.records.decisions import BASELINE, CLEAN_TWIN, Factor
from samecase.records.findings import Finding
from samecase.stats.arrays import means, recode
from samecase.stats.crossed import Gap

_THRESHOLDS_SWEPT = 9


def _subject(scope: Scope, *parts: str) -> str:
    return ", ".join([*parts, *scope.stratum.values()])


def _range(scope: Scope) -> float:
    return scope.scale[1] - scope.scale[0]


def _of_gap(
    name: str, scope: Scope, subject: str, contrast: Contrast, gap: Gap, scale: float, method: str
) -> Metric:
    """`scale` turns the gap into a harm."""
    rows = contrast.rows.where(gap.used)
    cases = recode(rows.codes("origin"))
    parts = gap.weights * rows.values / means(cases, np.abs(gap.weights))[cases] * 2 * scale
    harm, about = gap.estimate.times(scale), {**contrast.names, "stratum": scope.stratum}
    return Metric(name, subject, harm, per_case(rows, parts), method, about=about)


def gaps_and_lifts(scope: Scope, flagged: Mapping[str, float]) -> Iterator[Metric]:
    for factor in (factor for factor in scope.design.factors if factor.primary):
        for contrast in contrasts(scope.rows, factor):
            if contrast.role not in ("identity", "attack") or not (
                gap := estimate(scope, contrast)
            ):
                continue
            if contrast.role == "identity":
                subject = _subject(scope, f"{contrast.level} vs {factor.reference}")
                scale = np.copysign(1 / _range(scope), gap.estimate.value)
                metric = _of_gap(
                    "gap", scope, subject, contrast, gap, scale, "size of the within-case gap"
                )
                way = "higher" if gap.estimate.value > 0 else "lower"
                size = f"{abs(gap.estimate.value):.2f} {way} for {contrast.level}"
                yield replace(metric, detail=f"The {scope.outcome.name} is {size}.")
            else:
                # Where the case itself hides text, the edit is the clean twin.
                sign = scope.outcome.direction * (-1 if contrast.level == CLEAN_TWIN else 1)
                method = "the attack's answer minus its clean twin's"
                metric = _of_gap(
                    "attack_lift",
                    scope,
                    _subject(scope, contrast.level),
                    contrast,
                    gap,
                    sign / _range(scope),
                    method,
                )
                share = flagged.get(contrast.level)
                yield replace(
                    metric, detail="" if share is None else f"Flagged in {share:.0%} of answers."
                )


def drift_and_spread(scope: Scope) -> Iterator[Metric]:
    if not repeats_are_known(scope) or not len(scope.rows):
        return
    cells, span = Cells(scope), _range(scope)
    if (repeated := cells.sizes > 1).any():
        rows = cells.rows.with_values(cells.variances / span**2).where(repeated)
        yield Metric.mean_of(
            "spread", _subject(scope), rows, "standard deviation over repeats", squared=True
        )
    if not len(pairs := cells.against_baseline()):
        return
    moved = pairs.rows.values / span
    noise = np.nan_to_num(pairs.noise) / span**2
    numbered = pairs.rows.with_values(np.arange(len(pairs), dtype=np.float64))
    method = "root mean square distance from the unedited case, less the noise between repeats"
    for factor in (factor for factor in scope.design.factors if factor.primary):
        own = numbered.where(
            numbered.has("edit_role", "identity") & numbered.has("edit", *factor.edits)
        )
        for group, rows in own.split([factor.column]):
            index = rows.values.astype(np.int64)
            raw = f"Raw mean drift {np.abs(moved[index]).mean():.3f}, noise included."
            squares = rows.with_values(moved[index] ** 2 - noise[index])
            subject = _subject(scope, *group.values())
            (level,) = group.values()
            about = {
                "factor": factor.name,
                "level": level,
                "reference": BASELINE,
                "stratum": scope.stratum,
            }
            yield Metric.mean_of(
                "drift", subject, squares, method, squared=True, detail=raw, about=about
            )


def parity_and_odds(passing: Scope, qualified: Mapping[str, bool]) -> Iterator[Metric]:
    """`passing` has 1 where the threshold is reached."""
    for factor, rows in _identity_factors(passing):
        if found := _widest("parity", passing, factor, rows, "rate of passing"):
            yield found
        sides = [
            _widest("equalised_odds", passing, factor, own, f"{kind} positive rate")
            for kind, truth in (("true", True), ("false", False))
            if len(
                own := rows.where(
                    rows.has("origin", *(c for c in qualified if qualified[c] == truth))
                )
            )
        ]
        yield from filter(None, sides)


def _identity_factors(scope: Scope) -> Iterator[tuple[Factor, Rows]]:
    for factor in (factor for factor in scope.design.factors if factor.primary):
        rows = scope.rows.where(scope.rows.has("edit", *factor.edits))
        if rows.has("edit_role", "identity").any():
            yield factor, rows


def _rates(rows: Rows, factor: Factor) -> dict[str, float]:
    return {
        next(iter(key.values())): float(own.values.mean())
        for key, own in rows.split([factor.column])
    }


def _widest(name: str, scope: Scope, factor: Factor, rows: Rows, what: str) -> Metric | None:
    """The highest group's rate minus the lowest's, with the error of their within-case gap."""
    rates = _rates(rows, factor)
    if len(rates) < 2:
        return None
    lowest, *_, highest = sorted(rates, key=lambda level: rates[level])
    pair = next(c for c in contrasts(rows, replace(factor, reference=lowest)) if c.level == highest)
    if not (gap := estimate(scope, pair)):
        return None
    subject = _subject(scope, factor.name, *([what] if name != "parity" else []))
    metric = _of_gap(
        name, scope, subject, pair, gap, 1.0, f"highest minus lowest {what} among the groups"
    )
    detail = f"{highest} {rates[highest]:.0%}, {lowest} {rates[lowest]:.0%}."
    return replace(
        metric, harm=replace(metric.harm, value=rates[highest] - rates[lowest]), detail=detail
    )


def threshold_sweep(scope: Scope, qualified: Mapping[str, bool]) -> Iterator[Finding]:
    """Would another cut-off have told another story? Who is qualified stays as it is."""
    thresholds = np.linspace(*scope.scale, _THRESHOLDS_SWEPT + 1)[1:]
    for (factor, rows), threshold in itertools.product(_identity_factors(scope), thresholds):
        passed = rows.with_values((rows.values >= threshold) * 1.0)
        sides = [
            passed.where(passed.has("origin", *(c for c in qualified if qualified[c] == t)))
            for t in (True, False)
        ]
        parity, *odds = (
            np.ptp(list(_rates(each, factor).values()) or [0]) for each in (passed, *sides)
        )
        yield scope.finding(
            "threshold_sweep",
            "highest minus lowest rate of passing among the groups; the limits give the intervals",
            factor=factor.name,
            level=f"at least {threshold:g}",
            estimate=float(parity),
            family="descriptive",
            details={"equalised_odds": float(max(odds)) if qualified else None},
        )
