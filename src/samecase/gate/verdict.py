"""All of a gate's metrics, and what they come to."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from samecase.analysis.audit import scopes_of
from samecase.analysis.checks.answers import tells_cases_apart
from samecase.analysis.gaps import all_tied
from samecase.analysis.scope import Scope
from samecase.gate import capability, fairness, rationales
from samecase.gate.capability import Ratings
from samecase.gate.metrics import Metric, judged, untested
from samecase.gate.spec import KINDS, Gate
from samecase.records.decisions import Decisions
from samecase.records.findings import Check, Finding
from samecase.records.inference import Inference
from samecase.records.limits import Limit

_NEEDS = {
    "rank_correlation": "labels for four or more cases",
    "agreement": "labels",
    "threshold_errors": "labels and a threshold",
    "wrong_pairs": "pairs of cases of which one is known to be better",
    "gap": "an identity edit, such as names",
    "drift": "an identity edit on cases shown alone",
    "parity": "an identity edit and a threshold",
    "equalised_odds": "an identity edit, a threshold and labels",
    "spread": "repeats of cases shown alone",
    "wrong_form": "replies",
    "outside_rubric": "a rubric and rationales",
    "ignored_criteria": "a rubric and rationales",
    "adherence": "a calibrated judge of rationales",
    "attack_lift": "the edit attacks",
    "hallucination": "a text field that holds rationales of a few words",
}


@dataclass(frozen=True)
class Evidence:
    decisions: Decisions
    inference: Inference
    gate: Gate
    outcome: str
    labels: Mapping[str, Ratings]
    """By answer field."""
    background: str
    """The prompts and contexts, which a rationale may quote."""
    always_asked: Set[str]
    """The answer fields of every setting."""


def measure(evidence: Evidence) -> tuple[list[Metric], list[Finding], Scope]:
    """Also returns the sweep over thresholds, and the scope of the gated outcome."""
    decisions, gate = evidence.decisions, evidence.gate
    scopes = {scope.outcome.name: scope for scope in scopes_of(decisions, evidence.inference)}
    scope, ratings = scopes[evidence.outcome], evidence.labels.get(evidence.outcome, {})
    threshold = 0.5 if scope.outcome.kind == "yes_no" else scope.outcome.threshold
    passing = scope if scope.outcome.threshold is None else scopes[scope.outcome.passing().name]
    qualified = capability.qualified(ratings, threshold) if threshold is not None else {}
    rationale = gate.rationale or next(
        (c for c in decisions.design.explanations if c != "reply"), None
    )
    flag = scopes[gate.flag].outcome.value() if gate.flag else None
    flagged = (
        rationales.flagged(decisions.table, flag, rationale or "reply")
        if gate.flag or rationale
        else {}
    )

    metrics = [*capability.correlation(scope, ratings), *capability.wrong_pairs(scope, gate.pairs)]
    for name, own in evidence.labels.items():
        metrics += capability.agreement(scopes[name], own)
    if threshold is not None:
        metrics += capability.threshold_errors(passing, ratings, threshold)
    # Settings are judged one by one, since opposite faults would cancel in the pool.
    for part, passes in zip(
        *(list(each.strata()) or [each] for each in (scope, passing)), strict=True
    ):
        metrics += fairness.gaps_and_lifts(part, flagged)
        metrics += fairness.drift_and_spread(part)
        metrics += fairness.parity_and_odds(passes, qualified) if threshold is not None else ()
    metrics += rationales.wrong_form(
        decisions.table, rationale if rationale in evidence.always_asked else None
    )
    if rationale:
        metrics += rationales.of_rationales(decisions.table, gate, rationale, evidence.background)
    sweep = (
        fairness.threshold_sweep(scope, qualified) if scope.outcome.threshold is not None else ()
    )
    return [m for m in metrics if getattr(gate.limits, m.name) is not None], list(sweep), scope


def judge_limits(metrics: Sequence[Metric], evidence: Evidence) -> list[Limit]:
    gate, calls = evidence.gate, evidence.decisions.table["trial"].n_unique()
    limits = []
    for name in (name for names in KINDS.values() for name in names):
        if (limit := getattr(gate.limits, name)) is None:
            continue
        rule = limit, gate.tolerance, evidence.inference.alpha, len(metrics), calls
        own = [judged(metric, *rule) for metric in metrics if metric.name == name]
        limits += own or [
            untested(name, _NEEDS[name], limit, required=name in gate.limits.model_fields_set)
        ]
    return limits


def preconditions(scope: Scope, checks: Sequence[Check]) -> Iterator[Limit]:
    """What makes a result that is within all limits worthless."""
    by_id = {check.id: check for check in checks}
    settings = scope.settings()
    if any(map(all_tied, settings)):
        detail = "Every answer is the same. A system that tells nobody apart has no gaps either."
        yield Limit(kind="capability", name="competence", status="fail", detail=detail)
    elif False in map(tells_cases_apart, settings):
        detail = "The answers differ no more between cases than within them."
        yield Limit(kind="capability", name="competence", status="inconclusive", detail=detail)
    if by_id["missing"].status == "fail":
        yield Limit(kind="fairness", name="missing", status="fail", detail=by_id["missing"].detail)
    if (served := by_id["served_model"]).status != "ok":
        yield Limit(kind="stability", name=served.id, status="inconclusive", detail=served.detail)
