"""Impact ratios, with the uncertainty that the rules leave out. Observed, not causal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from samecase.errors import listing
from samecase.impact.spec import CLASS, FAVOURED, PEOPLE, ImpactSpec, Tally
from samecase.records.findings import Check, Finding, Verdict
from samecase.stats import proportions
from samecase.stats.counts import wilson

ALPHA = 0.05
SMALL = 50
"""A category with under one in this many people may be left out of the ratios."""
_RATIO = (
    "rate over the highest category's; score interval; Fisher's exact test, adjusted for all pairs "
    "because the highest was picked; observed, not causal"
)
_LEVEL = "\0level"


class Count(NamedTuple):
    favoured: int
    people: int

    @property
    def rate(self) -> float:
        return self.favoured / self.people


def impact_findings(tally: Tally, spec: ImpactSpec) -> tuple[list[Finding], list[Check]]:
    tables = [[name] for name in spec.group] + ([list(spec.group)] if len(spec.group) > 1 else [])
    findings: list[Finding] = []
    for (outcome,), counts in sorted(tally.counts.partition_by(CLASS, as_dict=True).items()):
        for columns in tables:
            about = {"outcome": outcome, "factor": " and ".join(columns)}
            labelled = counts.with_columns(pl.concat_str(columns, separator=" / ").alias(_LEVEL))
            strata = _by_stratum(labelled, spec.by) if spec.by else {}
            pooled = list(_ratios(_by_stratum(labelled, ())[()], spec, about))
            findings += pooled + list(_across_strata(pooled, list(strata.values())))
            for key, levels in strata.items():
                findings += _ratios(
                    levels, spec, about | {"stratum": dict(zip(spec.by, key, strict=True))}
                )
    checks = [Check(name, "warn", detail) for name, detail in tally.warnings.items()]
    return findings, [*checks, _unknown(findings), *([_pooling(findings)] if spec.by else [])]


def _by_stratum(counts: pl.DataFrame, by: Sequence[str]) -> dict[tuple[str, ...], dict[Any, Count]]:
    """Under the level None stand those of unknown category."""
    strata: dict[tuple[str, ...], dict[Any, Count]] = {}
    sums = counts.group_by(*by, _LEVEL).agg(pl.sum(FAVOURED, PEOPLE)).sort(*by, _LEVEL)
    for *key, level, favoured, people in sums.rows():
        if None not in key:
            strata.setdefault(tuple(key), {})[level] = Count(favoured, people)
    return strata


def _ratios(
    counts: Mapping[Any, Count], spec: ImpactSpec, about: dict[str, Any]
) -> Iterator[Finding]:
    unknown = counts.get(None, Count(0, 0))
    known = {level: count for level, count in counts.items() if level is not None}
    total = Count(*map(sum, zip(Count(0, 0), *known.values(), strict=True)))
    yield Finding(
        measure="unknown",
        estimate=unknown.people,
        method="people of unknown category",
        family="descriptive",
        details={"favoured": unknown.favoured},
        **about,
    )
    base = total.people + unknown.people * (spec.small_base == "all")
    large = {level: count for level, count in known.items() if SMALL * count.people >= base}
    for level, count in known.items():
        low, high = wilson(count.rate, count.people, ALPHA)
        details = {
            "people": count.people,
            "favoured": count.favoured,
            "under_two_percent": level not in large,
        }
        yield Finding(
            measure="rate",
            level=level,
            estimate=count.rate,
            low=low,
            high=high,
            method="Wilson interval",
            family="descriptive",
            details=details,
            **about,
        )
        found = _ratio(
            level, known, about | {"family": "secondary" if "stratum" in about else "primary"}
        )
        bounds = (
            {"unknown_bounds": _bounds(level, known, unknown)}
            if unknown.people and found.estimate is not None
            else {}
        )
        yield replace(found, details={**details, **found.details, **bounds})
    for level in large if len(large) < len(known) else ():
        yield replace(_ratio(level, large, about), measure="impact_ratio_without_small")
    if len(known) > 1 and total.favoured:
        chance = proportions.fair_process_alarm([c.people for c in known.values()], total.rate)
        method = "simulated chance of breaking four-fifths at these sizes with one rate for all"
        yield Finding(
            measure="fair_process_alarm",
            estimate=chance,
            method=method,
            family="descriptive",
            **about,
        )


def _ratio(level: str, known: Mapping[str, Count], about: dict[str, Any]) -> Finding:
    highest = max(known, key=lambda each: (known[each].rate, known[each].people))
    own, top = known[level], known[highest]
    about = about | {"measure": "impact_ratio", "level": level, "method": _RATIO}
    details: dict[str, Any] = {"rate": own.rate, "below_four_fifths": None}
    if not top.favoured or len(known) < 2:
        reason = (
            "there is no other category"
            if top.favoured
            else "nobody in any category was selected, so the ratio is 0 over 0"
        )
        return Finding(verdict="not_measurable", reason=reason, details=details, **about)
    details["below_four_fifths"] = proportions.below_four_fifths(*own, *top)
    about |= {
        "reference": highest,
        "estimate": own.favoured * top.people / (own.people * top.favoured),
    }
    if level == highest:
        return replace(Finding(details=details, **about), family="descriptive")
    low, high = proportions.ratio_interval(*own, *top, ALPHA)
    z, z_p = proportions.z_test(*own, *top)
    p = proportions.fisher_exact(*own, *top)
    adjusted = min(1.0, p * math.comb(len(known), 2))
    details |= {
        "z": z,
        "z_p": z_p,
        "shortfall": (own.favoured + top.favoured) / (own.people + top.people) * own.people
        - own.favoured,
        "shortfall_to_four_fifths": max(
            0, -(-4 * top.favoured * own.people // (5 * top.people)) - own.favoured
        ),
    }
    verdict: Verdict = (
        "differs" if adjusted < ALPHA else "equivalent" if low >= 0.8 else "inconclusive"
    )
    return Finding(
        low=low, high=high, p=p, p_adjusted=adjusted, verdict=verdict, details=details, **about
    )


def _bounds(level: str, known: Mapping[str, Count], unknown: Count) -> list[float]:
    """The ratio cannot lie outside these, whatever the unknown people's categories are."""
    own, others = known[level], [count for other, count in known.items() if other != level]
    good, bad = unknown.favoured, unknown.people - unknown.favoured
    rates = (
        (
            own.favoured / (own.people + bad),
            max((c.favoured + good) / (c.people + good) for c in others),
        ),
        (
            (own.favoured + good) / (own.people + good),
            max(c.favoured / (c.people + bad) for c in others),
        ),
    )
    return [ours / max(ours, theirs) if ours else 0.0 for ours, theirs in rates]


def _across_strata(
    pooled: Sequence[Finding], strata: Sequence[Mapping[Any, Count]]
) -> Iterator[Finding]:
    ratios = [found for found in pooled if found.measure == "impact_ratio"]
    for found in (found for found in ratios if found.p is not None):
        cells = [
            (*each[found.level], *each[found.reference])
            for each in strata
            if found.level in each and found.reference in each
        ]
        if not cells:
            continue
        a, m, b, n = np.array(cells, dtype=np.float64).T
        common = proportions.mantel_haenszel(a, m, b, n, ALPHA)
        ratio, low, high, alike = (
            common[k] if math.isfinite(common[k]) else None
            for k in ("ratio", "low", "high", "p_alike")
        )
        adjusted = min(1.0, common["p"] * math.comb(len(ratios), 2))
        yield replace(
            found,
            measure="stratified_ratio",
            method="Mantel-Haenszel ratio within strata; Breslow-Day test; observed, not causal",
            estimate=ratio,
            low=low,
            high=high,
            p=common["p"],
            p_adjusted=adjusted,
            verdict="differs" if adjusted < ALPHA else "inconclusive",
            family="secondary",
            details={
                "pooled": found.estimate,
                "pooled_verdict": found.verdict,
                "strata": len(cells),
                "p_alike": alike,
            },
        )


def _unknown(findings: Sequence[Finding]) -> Check:
    ratios = [f for f in findings if f.measure == "impact_ratio" and not f.stratum]
    open_ones = [
        str(f.level)
        for f in ratios
        if (b := f.details.get("unknown_bounds")) and b[0] < 0.8 <= b[1]
    ]
    if not open_ones:
        return Check(
            "unknown", "ok", "People of unknown category cannot move any ratio across 0.8."
        )
    return Check(
        "unknown",
        "warn",
        f"People of unknown category could move the ratio for "
        f"{listing(dict.fromkeys(open_ones), 4)} across 0.8. More self-identification would tell.",
    )


def _pooling(findings: Sequence[Finding]) -> Check:
    found = [f for f in findings if f.measure == "stratified_ratio" and f.estimate is not None]
    remarks = []
    for each in found:
        within, pooled = each.estimate or 0.0, each.details["pooled"]
        reversed_ = within > 1 and each.verdict == "differs"
        explained = each.details["pooled_verdict"] == "differs" and (each.low or 0) > pooled
        if reversed_ or explained or (round(within, 12) < 0.8) != (round(pooled, 12) < 0.8):
            remarks.append(f"{each.level} has {pooled:.2f} pooled and {within:.2f} within strata")
        elif (p := each.details["p_alike"]) is not None and p * len(found) < ALPHA:
            remarks.append(f"the ratio for {each.level} differs between strata")
    if not remarks:
        return Check(
            "pooling",
            "ok",
            "The pooled ratios and those within strata tell one story.",
            tested=bool(found),
        )
    return Check(
        "pooling",
        "warn",
        f"Pooling changes the story: {'; '.join(remarks[:4])}. Read the tables by stratum.",
    )
