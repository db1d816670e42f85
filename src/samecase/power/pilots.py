"""The answers that a plan is based on, and the comparison in them that gaps are planted in."""

from dataclasses import dataclass
from pathlib import Path

from samecase.analysis.audit import audit, primary_gaps, scopes_of
from samecase.analysis.contrasts import Contrast, contrasts, estimate
from samecase.analysis.scope import Scope
from samecase.analysis.verdicts import shares_of
from samecase.errors import InputError, suggest
from samecase.pipeline.collecting import stored_part
from samecase.pipeline.options import StudySource
from samecase.pipeline.result import Result
from samecase.pipeline.stages import prepare_without_calls
from samecase.records.decisions import Decisions
from samecase.records.inference import Inference

_FEWEST_CASES = 3


@dataclass(frozen=True)
class Pilot:
    decisions: Decisions | None
    """None where there are no answers yet."""
    alpha: float
    """For one comparison: the primary comparisons' share of the error rate, over their number."""


def load_pilot(source: StudySource | Result | None, folder: str | Path | None) -> Pilot:
    """From a result, or from a study's stored answers. No call is made."""
    if source is None:
        return Pilot(None, Inference().alpha)
    if isinstance(source, Result):
        decisions, inference = source._contents.decisions, source._contents.inference
    else:
        plan, stored, _ = stored_part(prepare_without_calls(source, folder).plan)
        decisions, inference = stored.decisions, plan.study.spec.analysis
    decisions = decisions.first_pass()

    # Holm's correction divides the error rate like this for the clearest gap.
    if decisions.table.is_empty():
        return Pilot(None, inference.alpha / max(1, len(inference.primary)))
    alpha = inference.alpha * shares_of(decisions).primary
    return Pilot(decisions, alpha / max(1, _primary_comparisons(decisions, inference)))


def _primary_comparisons(decisions: Decisions, inference: Inference) -> int:
    if not inference.primary:
        return len(primary_gaps(decisions, inference))
    return sum(finding.family == "primary" for finding in audit(decisions, inference).findings)


def scope_for(decisions: Decisions, alpha: float, outcome: str | None) -> Scope:
    """The named outcome, or else the first."""
    scopes = {scope.outcome.name: scope for scope in scopes_of(decisions, Inference(alpha=alpha))}
    if outcome and outcome not in scopes:
        raise InputError(f'the pilot has no outcome "{outcome}". {suggest(outcome, scopes)}')
    return scopes[outcome or next(iter(scopes))]


def contrast_for(scope: Scope, level: str | None) -> Contrast:
    """The named level against its reference, or else the first level that has enough answers."""
    usable = {}
    for factor in scope.design.factors:
        if not factor.primary or not scope.sd:
            continue
        for contrast in contrasts(scope.rows, factor):
            gap = estimate(scope, contrast)
            if gap and gap.clusters >= _FEWEST_CASES:
                usable[contrast.level] = contrast
    if not usable:
        raise InputError(
            "the pilot needs varying answers for two groups on at least three shared cases. Run "
            "more of it, or leave it out to plan on simulated answers."
        )
    if level and level not in usable:
        raise InputError(f'the pilot compares no level "{level}". {suggest(level, usable)}')
    return usable[level or next(iter(usable))]
