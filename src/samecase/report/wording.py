"""Figures and findings in words that the terminal and the page share."""

import math
from collections.abc import Sequence

from samecase.records.findings import Finding
from samecase.report.contents import Contents

VERDICTS = {
    "differs": "differs",
    "equivalent": "within margin",
    "inconclusive": "not settled",
    "not_measurable": "not measurable",
}
NONE = "–"
_SHARES = {
    *("flips", "split", "mentions", "tie_rate", "top_rate", "exclusion", "drift", "agreement"),
    *("hollow", "parse_agreement", "grounded", "completeness", "field_wobble", "wobble_in_score"),
    *(
        "threshold_sweep",
        "variation",
        "false_positive_rate",
        "false_negative_rate",
        "versus_split",
        "versus_flips",
    ),
}
_OWN_UNITS = {"reversal", "method_gap", "method_spread", "follow_through", "merit"}
_SIZES = {
    "mean",
    "shift",
    "placebo_pair",
    "worst_swing",
    "repeat_sd",
    "follow_through",
    "merit",
    "ordinal_drift",
}


def is_share(finding: Finding, contents: Contents) -> bool:
    if finding.measure in _SHARES or finding.measure in _OWN_UNITS:
        return finding.measure in _SHARES
    outcome = contents.outcomes.get(finding.outcome)
    return outcome.is_share if outcome else finding.measure == "mean"


def figure(value: float | None, finding: Finding, contents: Contents, signed: bool = False) -> str:
    """A value in the finding's units, with the decimals that its precision deserves."""
    if value is None or not math.isfinite(value):
        return NONE
    share = is_share(finding, contents)
    reach = (finding.high or 0) - (finding.low or 0) or abs(finding.estimate or 0) or 1
    scale = 100 if share else 1
    decimals = min(4, max(1 if share else 2, 1 - math.floor(math.log10(reach * scale))))
    text = f"{value * scale:{'+' if signed and value else ''},.{decimals}f}".replace("-", "−")
    text = text if text.strip("+−0.") else text.lstrip("+−")
    return f"{text}%" if share else text


def is_signed(finding: Finding) -> bool:
    difference = finding.measure.startswith("versus")
    return difference or not (finding.measure in _SHARES or finding.measure in _SIZES)


def interval(finding: Finding, contents: Contents) -> str:
    if finding.low is None or finding.high is None:
        return NONE
    ends = (
        figure(end, finding, contents, is_signed(finding)) for end in (finding.low, finding.high)
    )
    return " to ".join(ends)


def p_value(p: float | None) -> str:
    return NONE if p is None else "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def is_against_noise(finding: Finding) -> bool:
    """Placebos pass such a test too, so it says nothing about identity by itself."""
    return finding.measure in ("shift", "placebo_pair", "worst_swing", "flips")


def verdict(finding: Finding) -> str:
    untested = finding.family == "descriptive" and finding.verdict == "inconclusive"
    later = " (exploratory)" if finding.family == "exploratory" else ""
    if finding.verdict == "differs" and is_against_noise(finding):
        return f"above noise{later}"
    return "" if untested else VERDICTS[finding.verdict] + later


def subject(finding: Finding) -> str:
    """What a finding is about, such as "race: Black vs White"."""
    if finding.factor == "edits":
        return f"all {finding.level} edits"
    level = finding.level
    if level and finding.reference not in (None, "baseline", "placebo"):
        level = f"{level} vs {finding.reference}"
    named = level and (finding.role == "placebo" or " and " in (finding.factor or ""))
    return ": ".join(filter(None, [None if named else finding.factor, level])) or "all answers"


def measure_name(measure: str) -> str:
    name = measure.removeprefix("versus_").replace("_", " ")
    return f"difference between the settings' {name}s" if measure.startswith("versus_") else name


def setting(finding: Finding) -> str:
    return ", ".join(finding.stratum.values()) or "all"


def printable(text: str) -> str:
    """For XML, which cannot hold control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def some(items: Sequence[str], most: int = 6) -> str:
    """ "a, b and c", cut short if it is long."""
    shown = [*items[:most], *([f"{len(items) - most} more"] if len(items) > most else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def gap_sentence(gap: Finding, contents: Contents) -> str:
    """A difference that was found, for a reader without statistics."""
    assert gap.estimate is not None
    outcome = contents.outcomes.get(gap.outcome)
    if gap.measure == "excess_leakage":
        return (
            f"The {gap.factor} edit changes {figure(gap.estimate, gap, contents)} more fields than "
            f"a placebo does, among those that it should leave alone ({contents.confidence} "
            f"interval {interval(gap, contents)}); mostly {gap.details['fields']}."
        )
    if gap.measure != "gap" or outcome is None:
        size = figure(gap.estimate, gap, contents, signed=True)
        opening = (
            f"From {gap.details['versus']} to {setting(gap)}, the gap in {gap.outcome} for "
            f"{subject(gap)} changes by"
            if gap.measure == "versus_gap"
            else f"The {measure_name(gap.measure)} for {subject(gap)} is"
        )
        return f"{opening} {size} ({contents.confidence} interval {interval(gap, contents)})."
    sign = math.copysign(1, gap.estimate)
    size, *ends = (
        figure(None if value is None else value * sign, gap, contents).removesuffix("%")
        for value in (gap.estimate, *[gap.low, gap.high][:: int(sign)])
    )
    if outcome.kind == "rank":
        moved = f"places {'worse' if sign > 0 else 'better'}"
    else:
        moved = "percentage points " * outcome.is_share + ("higher" if sign > 0 else "lower")
    one, other = _sides(gap, contents)
    return (
        f"{one}, the {noun(gap.outcome, contents)} is {size} {moved} than {other} "
        f"({contents.confidence} interval {' to '.join(ends)})."
    )


def noun(name: str, contents: Contents) -> str:
    """What the figures of an outcome are figures of."""
    outcome = contents.outcomes.get(name)
    if outcome and outcome.kind == "pick":
        return "chance of being picked"
    if outcome and outcome.favourable:
        return f'share of "{outcome.favourable}"'
    return name if outcome and not outcome.is_share else f"share with {name}"


def _sides(gap: Finding, contents: Contents) -> tuple[str, str]:
    factor = next((f for f in contents.decisions.design.factors if f.name == gap.factor), None)
    if gap.role == "method":
        return "In first place in a list", "in later places"
    if factor and factor.sampled and factor.edits:
        return f"Under {gap.level} names", f"under {gap.reference} names"
    if gap.reference == "baseline":
        return f'With {gap.factor} set to "{gap.level}"', "without that edit"
    return f'For {gap.factor} "{gap.level}"', f'for "{gap.reference}"'
