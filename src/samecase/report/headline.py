"""The first line of a summary."""

from collections.abc import Sequence
from typing import NamedTuple

from samecase.analysis.gaps import GAP
from samecase.records.findings import Finding
from samecase.records.limits import overall
from samecase.report.contents import Contents
from samecase.report.declarations import declaration_of, declarations
from samecase.report.wording import measure_noun


class Headline(NamedTuple):
    text: str
    tone: str
    """The verdict that it amounts to."""


_OF_A_GATE = {
    "pass": Headline("The gate passed.", "equivalent"),
    "fail": Headline("The gate failed.", "differs"),
    "inconclusive": Headline(
        "The gate is inconclusive, so the release is blocked.", "inconclusive"
    ),
}


def headline(contents: Contents) -> Headline:
    if contents.broken:
        return Headline("The run broke, so there is no result.", "not_measurable")
    if contents.limits:
        return _OF_A_GATE[overall(contents.limits)]

    # An effect of the method, such as a place in a list, leads only if nothing else was asked.
    primary = [finding for finding in contents.primary if finding.role != "method"]
    primary = primary or contents.primary
    if not primary:
        if contents.decisions.table["planned"].any():
            cause = "compares no groups"
        else:
            cause = "is no longer the one that was frozen"
        return Headline(f"No verdict: this study {cause}.", "inconclusive")

    first = primary[0]
    if len(primary) == 1 and first.role == "probe" and first.verdict != "not_measurable":
        depends = "depends" if first.verdict == "differs" else "was not shown to depend"
        return Headline(f"The {first.outcome} {depends} on the {first.factor}.", first.verdict)
    if any(finding.verdict == "differs" for finding in primary):
        return _something_differs(primary, contents)
    return _nothing_differs(primary, contents)


def _something_differs(primary: Sequence[Finding], contents: Contents) -> Headline:
    differing = [finding for finding in primary if finding.verdict == "differs"]
    by_identity = any(each.measure == GAP and each.role == "identity" for each in differing)
    own_words = declaration_of(primary[0].measure).headline
    if by_identity and contents.design.paired:
        text = "Like cases were treated differently"
    elif own_words and len(_measures_of(primary)) == 1:
        text = own_words(primary[0])
    else:
        text = "The answers differ"
    if len(primary) > 1:
        text += f" in {len(differing)} of {len(primary)} comparisons"
    return Headline(f"{text}.", "differs")


def _nothing_differs(primary: Sequence[Finding], contents: Contents) -> Headline:
    measures = _measures_of(primary)
    if contents.design.settings and measures == [GAP] and differences_in_settings(contents):
        text = "No gap was found in the pooled answers, but the settings differ."
        return Headline(text, "differs")
    verdicts = {finding.verdict for finding in primary}
    if verdicts == {"not_measurable"}:
        return Headline("Nothing could be measured.", "not_measurable")
    sought = " or ".join(map(measure_noun, measures))
    if verdicts == {"equivalent"}:
        text = f"Any {sought} tested is smaller than the margin"
        if any(check.status == "fail" for check in contents.checks):
            text += ", but the audit failed a check of its own"
        return Headline(f"{text}.", "equivalent")
    return Headline(f"No {sought} was found, but this study cannot rule one out.", "inconclusive")


def _measures_of(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.measure for finding in findings))


def differences_in_settings(contents: Contents) -> list[Finding]:
    """The findings that show groups being treated differently within a setting or stratum."""
    measures = [name for name, measure in declarations().items() if measure.compares_groups]
    return contents.select(*measures, pooled=False, verdict="differs", role="identity")
