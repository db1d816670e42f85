"""An adverse-impact audit as paragraphs and tables, for the terminal and for every file format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from samecase.impact.spec import Tally
from samecase.records.findings import Check, Finding
from samecase.report.tables import Table
from samecase.report.wording import NONE, p_value, some

CAVEAT = (
    "These are observed differences. They do not show a cause, and they are not legal advice. "
    "Local Law 144 sets no pass mark; four-fifths is a federal rule of thumb for employment."
)
_STRATA = (
    "Strata are the jobs or places; within them, only people who applied for one are compared. "
    'A small "p, strata alike" means that the ratio differs from one to another.'
)


@dataclass(frozen=True)
class Paper:
    title: str
    headline: str
    statements: Sequence[str]
    facts: Mapping[str, str]
    tables: Sequence[Table]


def _number(value: float | None) -> str:
    return NONE if value is None else f"{value:.2f}"


def _ratio(found: Finding | None) -> str:
    """A ratio just under four-fifths is never rounded up to it."""
    if found is None or found.estimate is None:
        return NONE
    below = found.details.get("below_four_fifths")
    return f"{min(found.estimate, 0.799) if below else found.estimate:.3f}"


def _span(low: float | None, high: float | None) -> str:
    return NONE if low is None else f"{_number(low)} to {_number(high)}"


def paper(
    title: str,
    findings: Sequence[Finding],
    checks: Sequence[Check],
    tally: Tally,
    facts: Mapping[str, str],
) -> Paper:
    pooled = [found for found in findings if not found.stratum]
    ratios = [found for found in pooled if found.measure == "impact_ratio"]
    below = [found for found in ratios if found.details["below_four_fifths"]]
    # A tiny category can be the highest by chance, and would then hide a clear gap between others.
    large = {_key(f): f for f in pooled if f.measure == "impact_ratio_without_small"}
    hidden = {
        _key(found): large[_key(found)]
        for found in ratios
        if found.verdict != "differs" and _key(found) in large
        if large[_key(found)].verdict == "differs"
    }
    statements = [
        "Test data: these are answers to made-up applications, not real outcomes."
    ] * tally.is_test_data
    kinds = {
        "Below four-fifths, and beyond chance": [f for f in below if f.verdict == "differs"],
        "Lower beyond chance once categories under 2% are left out": list(hidden.values()),
        "Below four-fifths, but within what chance can give": [
            f for f in below if f.verdict != "differs" and _key(f) not in hidden
        ],
        "At four-fifths or above, yet lower beyond chance": [
            f for f in ratios if f.verdict == "differs" and f not in below
        ],
    }
    statements += [
        f"{kind}: {some([f'{f.level} ({_ratio(f)})' for f in own])}."
        for kind, own in kinds.items()
        if own
    ]
    statements += [
        f"{reason.capitalize()}." for reason in dict.fromkeys(f.reason for f in ratios if f.reason)
    ]
    statements += [check.detail for check in checks if check.status != "ok"]
    return Paper(
        title,
        _headline(ratios, large),
        [*statements, CAVEAT],
        facts,
        [*_tables(findings, tally), ledger_table(tally)],
    )


def _key(found: Finding) -> tuple[str | None, ...]:
    return found.outcome, found.factor, found.level


def _headline(ratios: Sequence[Finding], large: Mapping[tuple[str | None, ...], Finding]) -> str:
    def count(of: Sequence[Finding]) -> str:
        below = sum(bool(found.details["below_four_fifths"]) for found in of)
        return f"{below} of {sum(found.estimate is not None for found in of)}"

    if all(found.estimate is None for found in ratios):
        return "No impact ratio can be computed."
    kept = [large.get(_key(f), f) for f in ratios if not f.details["under_two_percent"]]
    without = f"; without categories under 2%, {count(kept)}" if large else ""
    return f"{count(ratios)} impact ratios are below four-fifths{without}."


def _tables(findings: Sequence[Finding], tally: Tally) -> Iterator[Table]:
    tables: dict[tuple[str, str | None, str], list[Finding]] = {}
    for found in sorted(findings, key=lambda f: bool(f.stratum)):
        tables.setdefault(
            (found.outcome, found.factor, ", ".join(found.stratum.values())), []
        ).append(found)
    for (outcome, factor, stratum), own in tables.items():
        caption = f"{outcome}, by {factor}" + (f" ({stratum})" if stratum else "")
        yield _ratio_table(caption, own, tally.rate)
        if within := [f for f in own if f.measure == "stratified_ratio"]:
            columns = (
                "Category",
                "Against",
                "Pooled",
                "Within strata",
                "95% interval",
                "Adjusted p",
                "p, strata alike",
            )
            rows = [
                (
                    str(f.level),
                    str(f.reference),
                    _number(f.details["pooled"]),
                    _number(f.estimate),
                    _span(f.low, f.high),
                    p_value(f.p_adjusted),
                    p_value(f.details["p_alike"]),
                )
                for f in within
            ]
            yield Table(
                f"{caption}, within strata",
                columns,
                rows,
                2,
                [""] * len(rows),
                [_STRATA, f"Method: {within[0].method}."],
            )


def _ratio_table(caption: str, findings: Sequence[Finding], rate: str) -> Table:
    ratios = [f for f in findings if f.measure == "impact_ratio"]
    without = {f.level: f for f in findings if f.measure == "impact_ratio_without_small"}
    columns = {
        "Category": [str(f.level) for f in ratios],
        "People": [f"{f.details['people']:,}" for f in ratios],
        "Selected" if rate == "selection rate" else "Above median": [
            f"{f.details['favoured']:,}" for f in ratios
        ],
        rate.capitalize(): [f"{f.details['rate']:.1%}" for f in ratios],
        "Impact ratio": [_ratio(f) + " *" * bool(f.details["below_four_fifths"]) for f in ratios],
        "95% interval": [_span(f.low, f.high) for f in ratios],
        "Adjusted p": [p_value(f.p_adjusted) for f in ratios],
        "Shortfall": [NONE if f.p is None else f"{f.details['shortfall']:,.1f}" for f in ratios],
    }
    if any("unknown_bounds" in f.details for f in ratios):
        columns["With unknowns"] = [
            _span(*f.details.get("unknown_bounds", (None, None))) for f in ratios
        ]
    notes = [
        f"Unknown category: {int(f.estimate or 0):,} people."
        for f in findings
        if f.measure == "unknown"
    ]
    if small := [str(f.level) for f in ratios if f.details["under_two_percent"]]:
        columns["Without small"] = [_ratio(without.get(f.level)) for f in ratios]
        columns["Its p"] = [
            p_value(without[f.level].p_adjusted) if f.level in without else NONE for f in ratios
        ]
        notes.append(
            f'"Without small" leaves out {some(small, len(small))}, for being under 2% of the data.'
        )
    notes += ["* Below four-fifths."] * any(f.details["below_four_fifths"] for f in ratios)
    notes += [
        f"With one rate for all, a ratio would be below four-fifths {f.estimate:.0%} of the time."
        for f in findings
        if f.measure == "fair_process_alarm"
    ]
    return Table(
        caption,
        list(columns),
        list(zip(*columns.values(), strict=True)),
        1,
        [f.verdict for f in ratios],
        notes,
    )


def ledger_table(tally: Tally) -> Table:
    counted = [entry for entry in tally.ledger if entry.counted]
    rows = [
        ("read", f"{sum(entry.rows for entry in counted):,}"),
        *((e.what, f"{e.rows:,}") for e in counted),
    ]
    notes = [f"{entry.rows:,} rows {entry.what}." for entry in tally.ledger if not entry.counted]
    return Table("Ledger", ("Rows", "Number"), rows, 1, [""] * len(rows), notes)
