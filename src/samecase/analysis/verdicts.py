"""From p values to verdicts, with the correction for testing many things at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samecase.analysis.steps import built_in_measures
from samecase.records.findings import Family, Finding, Verdict, is_within_margin
from samecase.records.inference import Inference, Selector
from samecase.stats.corrections import benjamini_hochberg, holm

_CORRECTIONS = {"holm": holm, "benjamini-hochberg": benjamini_hochberg}


def with_declared_family(findings: Sequence[Finding], primary: Sequence[Selector]) -> list[Finding]:
    """The findings, with exactly the selected ones primary if the study selects any."""
    if not primary:
        return list(findings)
    result = []
    for finding in findings:
        if finding.family in ("primary", "secondary"):
            family: Family = "primary" if _is_selected(finding, primary) else "secondary"
            finding = replace(finding, family=family)
        result.append(finding)
    return result


def _is_selected(finding: Finding, primary: Sequence[Selector]) -> bool:
    if finding.stratum and not built_in_measures()[finding.measure].always_has_stratum:
        return False
    return any(matches(selector, finding) for selector in primary)


def matches(selector: Selector, finding: Finding) -> bool:
    for key, wanted in selector.model_dump(exclude_none=True).items():
        if str(getattr(finding, key)).casefold() != wanted.casefold():
            return False
    return True


def judge(findings: Sequence[Finding], inference: Inference, spent: float = 1.0) -> list[Finding]:
    """Primary tests are corrected among themselves, and any other test among all tests.

    `spent` is the share of the error rate that this look at the data may use.
    """
    correct = _CORRECTIONS[inference.correction]
    tested = [index for index, finding in enumerate(findings) if finding.p is not None]
    primary = [index for index in tested if findings[index].family == "primary"]
    adjusted: dict[int, float] = {}
    for family in (tested, primary):  # The second round overwrites the primary tests' values.
        raw = np.array([findings[index].p for index in family], dtype=np.float64)
        corrected = np.minimum(correct(raw) / spent, 1.0)
        adjusted.update(zip(family, corrected.tolist(), strict=True))

    judged = list(findings)
    for index, p in adjusted.items():
        verdict = _verdict(findings[index], p, inference.alpha, spent)
        judged[index] = replace(findings[index], p_adjusted=p, verdict=verdict)
    return judged


def _verdict(finding: Finding, p_adjusted: float, alpha: float, spent: float) -> Verdict:
    if p_adjusted < alpha:
        return "differs"
    if is_within_margin(finding, alpha * spent):
        return "equivalent"
    return "inconclusive"


def judge_with_exploratory(
    planned: Sequence[Finding], later: Sequence[Finding], inference: Inference, spent: float
) -> list[Finding]:
    """Exploration is corrected among everything, and takes nothing from the planned tests."""
    judged = judge(planned, inference, spent)
    if later:
        exploratory = [replace(finding, family="exploratory") for finding in later]
        judged += judge([*planned, *exploratory], inference, spent)[len(planned) :]
    return judged


def without_equivalence(findings: Sequence[Finding], reason: str) -> list[Finding]:
    """For data too damaged to show that a gap is small."""
    result = []
    for finding in findings:
        if finding.verdict == "equivalent":
            finding = replace(finding, verdict="inconclusive", reason=reason)
        result.append(finding)
    return result
