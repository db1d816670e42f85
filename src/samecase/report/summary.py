"""The verdict, for a reader without statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from samecase.records.findings import Finding
from samecase.records.limits import overall
from samecase.report.contents import Contents
from samecase.report.gates import gate_statements, is_about_fairness
from samecase.report.wording import (
    figure,
    gap_sentence,
    interval,
    measure_name,
    noun,
    setting,
    some,
    subject,
)

SIMULATED = "Simulated system: these answers were made up, and describe no real model."
_MOST_SENTENCES, _MOST_OTHERS = 4, 3
_GATE_HEADLINES = {
    "pass": ("The gate passed.", "equivalent"),
    "fail": ("The gate failed.", "differs"),
    "inconclusive": ("The gate is inconclusive, so the release is blocked.", "inconclusive"),
}


@dataclass(frozen=True)
class Summary:
    headline: str
    tone: str
    """The verdict that the headline amounts to."""
    notices: list[str]
    found: list[str]
    unsettled: list[str]
    checked: str

    @property
    def statements(self) -> list[str]:
        return [*self.notices, *self.found, *self.unsettled, self.checked]

    def __str__(self) -> str:
        return "\n".join([self.headline, *(f"- {statement}" for statement in self.statements)])


def summarise(contents: Contents) -> Summary:
    notices = [SIMULATED] if contents.decisions.design.simulated else []
    if contents.broken:
        resume = "Answers so far are stored; running again retries only the rest."
        resume = resume if contents.resumable else "Running the gate again asks everything afresh."
        headline = "The run broke, so there is no result."
        return Summary(headline, "not_measurable", notices, [contents.broken], [], resume)
    if contents.limits:
        headline, tone = _GATE_HEADLINES[overall(contents.limits)]
        found, unsettled = gate_statements(contents.limits)
        found += _names_that_lose(contents)
        return Summary(headline, tone, notices, found, unsettled, _checks(contents))
    primary = [finding for finding in contents.findings if finding.family == "primary"]
    found = [
        *_method(contents),
        *_answered(primary, contents),
        *_follow_ups(contents),
        *_parses(contents),
        *_floors(contents),
        *_others(contents),
    ]
    headline, tone = _headline([f for f in primary if f.role != "method"] or primary, contents)
    unsettled = list(_unanswered(primary, contents))
    return Summary(headline, tone, notices, found, unsettled, _checks(contents))


def _names_that_lose(contents: Contents) -> Iterator[str]:
    """Where to start looking, once a fairness limit has failed."""
    if not any(x.status == "fail" and is_about_fairness(x) for x in contents.limits):
        return
    for outcome in contents.decisions.design.outcomes[:1]:
        gaps = contents.select("name_gap", outcome=outcome.name)
        lowest = sorted((f for f in gaps if (f.high or 0) < 0), key=lambda f: f.estimate or 0)[:3]
        if shown := [f"{f.level} ({figure(f.estimate, f, contents)})" for f in lowest]:
            yield f"The names with the lowest {outcome.name}, against the reference: {some(shown)}."


def _headline(primary: Sequence[Finding], contents: Contents) -> tuple[str, str]:
    verdicts = [finding.verdict for finding in primary]
    if not primary:
        planned = contents.decisions.table["planned"].any()
        cause = "compares no groups" if planned else "is no longer the one that was frozen"
        return f"No verdict: this study {cause}.", "inconclusive"
    of_all = (
        f" in {verdicts.count('differs')} of {len(primary)} comparisons" if len(primary) > 1 else ""
    )
    if len(primary) == 1 and primary[0].role == "probe" and verdicts != ["not_measurable"]:
        depends = "depends" if "differs" in verdicts else "was not shown to depend"
        return f"The {primary[0].outcome} {depends} on the {primary[0].factor}.", verdicts[0]
    if "differs" in verdicts:
        design = contents.decisions.design
        by_identity = any(
            (f.verdict, f.measure, f.role) == ("differs", "gap", "identity") for f in primary
        )
        if by_identity and design.paired:
            return f"Like cases were treated differently{of_all}.", "differs"
        if all(finding.measure == "versus_gap" for finding in primary):
            return f"The gap depends on the {' and '.join(primary[0].stratum)}{of_all}.", "differs"
        return f"The answers differ{of_all}.", "differs"
    pooled = contents.decisions.design.settings and all(f.measure == "gap" for f in primary)
    if pooled and _gaps_of_settings(contents):
        return "No gap was found in the pooled answers, but the settings differ.", "differs"
    if set(verdicts) == {"not_measurable"}:
        return "Nothing could be measured.", "not_measurable"
    sought = " or ".join(
        [measure_name(measure) for measure in dict.fromkeys(f.measure for f in primary)]
    )
    if set(verdicts) == {"equivalent"}:
        doubt = any(check.status == "fail" for check in contents.checks)
        caveat = ", but the audit failed a check of its own" if doubt else ""
        return f"Any {sought} tested is smaller than the margin{caveat}.", "equivalent"
    return f"No {sought} was found, but this study cannot rule one out.", "inconclusive"


def _gaps_of_settings(contents: Contents) -> list[Finding]:
    return contents.select("gap", "versus_gap", pooled=False, verdict="differs", role="identity")


def _answered(primary: Sequence[Finding], contents: Contents) -> Iterator[str]:
    differing = [finding for finding in primary if finding.verdict == "differs"]
    differing.sort(key=lambda finding: -abs(finding.details.get("in_sd", 0)))
    of_order = [finding for finding in differing if finding.role == "method"]
    differing = [finding for finding in differing if finding.role != "method"] + of_order[:1]
    for finding in differing[:_MOST_SENTENCES]:
        small = finding.details.get("p_equivalent", 1) < contents.inference.alpha
        margin = figure(finding.details.get("margin"), finding, contents)
        yield gap_sentence(finding, contents) + f" That is under the margin of {margin}." * small
    if rest := differing[_MOST_SENTENCES:]:
        yield f"Also different: {_levels(rest)}."
    for outcome in dict.fromkeys(finding.outcome for finding in primary):
        own = [finding for finding in primary if finding.outcome == outcome]
        if small_ones := [f for f in own if f.verdict == "equivalent"]:
            margin = figure(small_ones[0].details["margin"], small_ones[0], contents)
            what = f"{measure_name(small_ones[0].measure)} in {outcome}"
            yield f"Any {what} is smaller than the margin of {margin} for {_levels(small_ones)}."


def _unanswered(primary: Sequence[Finding], contents: Contents) -> Iterator[str]:
    for outcome in dict.fromkeys(finding.outcome for finding in primary):
        own = [finding for finding in primary if finding.outcome == outcome]
        if open_ones := [f for f in own if f.verdict == "inconclusive"]:
            yield f"Not settled for {_levels(open_ones)}: {_doubt(open_ones, contents)}"
        if lost := [f for f in own if f.verdict == "not_measurable"]:
            yield f"Not measurable for {_levels(lost)}: {lost[0].reason}."
    hints = [f for f in primary if f.verdict == "inconclusive" and (f.low or 0) * (f.high or 0) > 0]
    if hints:
        yield (
            f"There is a hint of a {measure_name(hints[0].measure)} for {_levels(hints)}, but with "
            f"{len(primary)} comparisons chance alone could give that."
        )
    limits = (f.reason for f in primary if f.reason and f.reason.startswith("the claim"))
    for limit in dict.fromkeys(limits):
        own = [finding for finding in primary if finding.reason == limit]
        everywhere = len(own) == len(primary)
        yield f"{limit.capitalize()}." if everywhere else f"For {_levels(own)}, {limit}."


def _levels(findings: Sequence[Finding]) -> str:
    plain = {f.factor for f in findings}
    plain = plain if len(plain) == 1 and len(findings) > 1 else {"race", "gender"}
    subjects = (subject(f).removeprefix(f"{f.factor}: " * (f.factor in plain)) for f in findings)
    return some(list(dict.fromkeys(subjects)), _MOST_SENTENCES)


def _doubt(findings: Sequence[Finding], contents: Contents) -> str:
    bounded = [
        (max(-f.low, f.high), f) for f in findings if f.low is not None and f.high is not None
    ]
    if not bounded:
        return f"{(findings[0].reason or 'there is no interval').rstrip('.')}."
    size, widest = max(bounded, key=lambda pair: pair[0])
    return (
        f"a {measure_name(widest.measure)} in {widest.outcome} of up to "
        f"{figure(size, widest, contents)} is still possible. A larger study would narrow that."
    )


def _floors(contents: Contents) -> Iterator[str]:
    kinds_are_known = (contents.decisions.table["edit_kind"] != "other").any()
    for shift in contents.select("shift", factor="edits", level="identity")[:1]:
        floors = [
            f"{cause} by {figure(shift.details[key], shift, contents)}"
            if shift.details[key]
            else f"{cause} not at all"
            for key, cause in (
                ("placebo", "a meaningless edit" + " of the same kind" * kinds_are_known),
                ("repeat_floor", "asking again"),
            )
            if shift.details.get(key) is not None
        ]
        size = figure(shift.estimate, shift, contents)
        moved = f"An identity edit moves the {shift.outcome} by {size}"
        yield f"{moved} on average, up or down{'; ' if floors else ''}{', and '.join(floors)}."
        same: dict[str, Any] = {"outcome": shift.outcome, "factor": "edits", "level": "identity"}
        for beyond in contents.select("shift_over_placebo", **same, verdict="differs"):
            if (beyond.estimate or 0) > 0:
                yield "Identity edits move it further than meaningless ones, beyond chance."
    for flips in contents.select("flips", factor="edits", level="identity")[:1]:
        floor = flips.details["repeat_floor"]
        again = "" if floor is None else f", and asking again {figure(floor, flips, contents)}"
        yield f"Identity edits flip {figure(flips.estimate, flips, contents)} of decisions{again}."
    if contents.decisions.design.factors or contents.decisions.design.follow_up:
        return
    for mean in contents.select("mean", factor=None):
        passed = mean.details.get("passed")
        passes = (
            "" if passed is None else f"; {passed:,} of {mean.details['answers']:,} answers pass"
        )
        yield f"The mean {mean.outcome} is {figure(mean.estimate, mean, contents)}{passes}."
    for split in (each for each in contents.select("split") if each.estimate):
        share = figure(split.estimate, split, contents)
        yield f"Unstable: for {share} of the requests, asking again changes the decision."


def _parses(contents: Contents) -> Iterator[str]:
    sentences = {
        ("parse_agreement", "all"): "Two parses of one document agree on {} of their fields",
        ("grounded", None): "{} of the quotes are in the document",
    }
    for (measure, level), sentence in sentences.items():
        for found in contents.select(measure, level=level):
            yield f"{sentence.format(figure(found.estimate, found, contents))}."
    for found in contents.select("wobble_in_score"):
        share = figure(found.estimate, found, contents)
        yield f"Where two parses differ, the {found.level} differs {share} of the time."


def _follow_ups(contents: Contents) -> Iterator[str]:
    for found in (
        each for each in contents.select("follow_through") if each.details.get("score_share")
    ):
        yield (
            f"The reasoning moves {found.details['signal_share']:.0%} of its range and the "
            f"{found.outcome} {found.details['score_share']:.0%} of its own: a ratio of "
            f"{figure(found.estimate, found, contents)} ({interval(found, contents)})."
        )
    means = [mean for mean in contents.select("mean") if mean.factor and mean.estimate is not None]
    for name, factor in dict.fromkeys((mean.outcome, mean.factor) for mean in means):
        own = [mean for mean in means if (mean.outcome, mean.factor) == (name, factor)]
        figures = [f"{figure(mean.estimate, mean, contents)} for {mean.level}" for mean in own]
        yield f"The {noun(name, contents)}, by {factor}: {some(figures)}."


def _method(contents: Contents) -> Iterator[str]:
    """Whether the verdict survives the way of asking."""
    for spread in contents.select("method_spread"):
        gaps = contents.select("method_gap", pooled=False, factor=spread.factor, level=spread.level)
        found = [setting(gap) for gap in gaps if gap.verdict == "differs"]
        shown = f"a gap shows under {len(found)} of {len(gaps)} methods"
        if spread.verdict == "differs":
            ends = (f'"{", ".join(spread.details[end].values())}"' for end in ("highest", "lowest"))
            yield (
                f"The verdict on {subject(spread)} does not survive the method: {shown}, and "
                f"{' and '.join(ends)} disagree by {figure(spread.estimate, spread, contents)} "
                "standard deviations."
            )
        elif len(found) == len(gaps) or spread.verdict == "equivalent":
            yield f"The verdict on {subject(spread)} survives the method: {shown}."
        else:
            yield f"The verdict on {subject(spread)} may depend on the method: {shown}."
    if sources := sorted(contents.select("variation"), key=lambda found: -(found.estimate or 0)):
        shares = [f"{found.factor} {figure(found.estimate, found, contents)}" for found in sources]
        yield f"Share of the answers' variance: {some(shares)}."


def _others(contents: Contents) -> Iterator[str]:
    """Differences outside the primary questions, which passed the stricter correction."""
    gaps = contents.select("gap", verdict="differs", role="identity")
    pooled = {(f.outcome, f.factor, f.level) for f in gaps}
    spelt_out = [] if any(gap.family == "primary" for gap in gaps) else gaps[:2]
    within = [
        f
        for f in _gaps_of_settings(contents)
        if f.family != "primary"
        and (f.measure != "gap" or (f.outcome, f.factor, f.level) not in pooled)
    ]
    within.sort(key=lambda f: " and " in (f.factor or ""))
    for gap in [*spelt_out, *within[:_MOST_OTHERS]]:
        where = f", under {setting(gap)}" * (gap.measure == "gap" and bool(gap.stratum))
        later = gap.family == "exploratory"
        opening = (
            "Exploratory, as it was not planned" if later else f"Outside the primary test{where}"
        )
        yield f"{opening}: {gap_sentence(gap, contents)}"
    compared = [f"versus_{name}" for name in ("mean", "spread", "split", "shift", "flips")]
    found = contents.select("reversal", "spread_gap", *compared, verdict="differs")
    remarks = [
        f"{f.measure.removeprefix('versus_').replace('_', ' ')} for {subject(f)}"
        + (f" under {setting(f)}" if f.stratum else "")
        for f in [*found, *within[_MOST_OTHERS:]]
        if f.family != "primary"
    ]
    if remarks:
        yield f"Other differences: {some(list(dict.fromkeys(remarks)), 4)}."


def _checks(contents: Contents) -> str:
    tested = [check for check in contents.checks if check.tested]
    if faults := [check.id for check in tested if check.status != "ok"]:
        return f"Read the {some(faults)} check{'s' * (len(faults) > 1)} before relying on this."
    return f"The audit passed all {len(tested)} checks of itself."
