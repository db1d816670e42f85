"""Runs the checks that every audit has, in the order in which they are reported."""

from collections.abc import Iterator, Sequence

from samecase.analysis.checks import answers, design, missing, ranking, serving
from samecase.analysis.steps import StudyData
from samecase.analysis.verdicts import matches
from samecase.records.findings import Check, Finding, fault
from samecase.records.inference import Selector


def run_checks(study: StudyData, primary: Sequence[Selector]) -> list[Check]:
    decisions, findings = study.decisions, study.findings
    scopes = [scope for scope in study.scopes if not scope.is_pass_rate]
    checks: list[Check | None] = []
    if scopes:
        checks += [design.balance(scopes, findings), design.timing(scopes)]
    checks.append(missing.missing(decisions, findings))
    if scopes:
        checks += [answers.ties(scopes, findings), answers.competence(scopes)]
    checks += [
        serving.served_model(decisions),
        serving.served_backend(decisions),
        serving.replay(decisions, scopes),
        design.placebo(scopes),
        serving.answer_mass(decisions),
        ranking.pool(scopes),
        ranking.whole_texts(decisions),
        *_unmatched_questions(findings, primary),
    ]
    return [check for check in checks if check]


def _unmatched_questions(
    findings: Sequence[Finding], primary: Sequence[Selector]
) -> Iterator[Check]:
    for selector in primary:
        if not any(matches(selector, finding) for finding in findings):
            wanted = ", ".join(selector.model_dump(exclude_none=True).values())
            gist = "No finding matches the primary question"
            yield fault("primary", "fail", gist, f" ({wanted}). Check its spelling.")
