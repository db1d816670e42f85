"""From p values to verdicts, with the correction for testing many things at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samecase.records.findings import Finding, Verdict
from samecase.records.inference import Inference, Selector
from samecase.stats.corrections import benjamini_hochberg, holm


def with_declared_family(findings: Sequence[Finding], primary: Sequence[Selector]) -> list[Finding]:
    """The findings, with exactly the selected ones primary if the study selects any."""
    if not primary:
        return list(findings)

    def selected(finding: Finding) -> bool:
        pooled = not finding.stratum or finding.measure in ("versus_gap", "method_gap")
        return pooled and any(_matches(selector, finding) for selector in primary)

    return [
        replace(finding, family="primary" if selected(finding) else "secondary")
        if finding.family in ("primary", "secondary")
        else finding
        for finding in findings
    ]


def _matches(selector: Selector, finding: Finding) -> bool:
    wanted = selector.model_dump(exclude_none=True)
    return all(
        str(getattr(finding, key)).casefold() == value.casefold() for key, value in wanted.items()
    )


def unmatched(findings: Sequence[Finding], primary: Sequence[Selector]) -> list[Selector]:
    return [each for each in primary if not any(_matches(each, found) for found in findings)]


def judge(findings: Sequence[Finding], inference: Inference, spent: float = 1.0) -> list[Finding]:
    """Primary tests are corrected among themselves, and any other test among all tests.

    `spent` is the share of the error rate that this look at the data may use.
    """
    correct = holm if inference.correction == "holm" else benjamini_hochberg
    tested = [index for index, finding in enumerate(findings) if finding.p is not None]
    primary = [index for index in tested if findings[index].family == "primary"]
    adjusted: dict[int, float] = {}
    for family in (tested, primary):
        p = np.array([findings[index].p for index in family], dtype=np.float64)
        adjusted |= zip(family, np.minimum(correct(p) / spent, 1.0).tolist(), strict=True)

    def verdict(finding: Finding, p: float) -> Verdict:
        if p < inference.alpha:
            return "differs"
        small = finding.details.get("p_equivalent", 1.0) < inference.alpha * spent
        return "equivalent" if small else "inconclusive"

    return [
        replace(finding, p_adjusted=adjusted[index], verdict=verdict(finding, adjusted[index]))
        if index in adjusted
        else finding
        for index, finding in enumerate(findings)
    ]


def without_equivalence(findings: Sequence[Finding], reason: str) -> list[Finding]:
    """For data too damaged to show that a gap is small."""
    return [
        replace(finding, verdict="inconclusive", reason=reason)
        if finding.verdict == "equivalent"
        else finding
        for finding in findings
    ]
