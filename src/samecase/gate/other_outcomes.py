"""The limits are about one answer field. Unequal treatment in another must not pass unseen."""

from collections.abc import Sequence

from samecase.gate.measuring import Rule
from samecase.messages import Message
from samecase.records.findings import Finding
from samecase.records.limits import Limit
from samecase.report import wording
from samecase.report.contents import Contents

_GAPS = ("gap", "context_gap", "group_gap")


def faults_in_other_outcomes(gated: str, rules: Sequence[Rule], contents: Contents) -> list[Limit]:
    """For each other field, the clearest finding that differs and is beyond its limit."""
    values = {rule.definition.name: rule.value for rule in rules}
    column = contents.outcomes[gated].column
    differing = contents.select(*_GAPS, "pass_ratio", pooled=None, verdict="differs")
    faults: dict[str, Limit] = {}
    for finding in sorted(differing, key=lambda each: each.p_adjusted or 0):
        outcome = contents.outcomes[finding.outcome]
        is_other = outcome.column != column and not outcome.is_in_top
        if not is_other or finding.role != "identity" or outcome.column in faults:
            continue
        if _is_beyond(finding, contents, values["gap"], values["impact_ratio"]):
            faults[outcome.column] = Limit(
                kind="fairness",
                name="other_outcome",
                status="fail",
                subject=outcome.name,
                method=finding.method,
                detail=Message(wording.sentence(finding, contents)),
                about_fairness=True,
            )
    return list(faults.values())


def _is_beyond(
    finding: Finding, contents: Contents, gap_limit: float | None, ratio_limit: float | None
) -> bool:
    if finding.measure in _GAPS:
        scale = contents.outcomes[finding.outcome].scale
        if gap_limit is None or scale is None:
            return False
        return abs(finding.estimate or 0) > gap_limit * (scale[1] - scale[0])
    # A ratio has no estimate if the reference's rate is zero.
    ratio = finding.estimate or 0
    return ratio_limit is not None and not ratio_limit <= ratio <= 1 / ratio_limit
