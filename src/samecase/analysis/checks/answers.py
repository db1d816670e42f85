"""Were the answers worth comparing: do they vary, and do they follow merit?"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from samecase.analysis.gaps import all_tied
from samecase.analysis.lists import TIE_RATE, distinct_within
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.findings import Check, CheckStatus, Finding, fault, not_checked, passed
from samecase.stats.arrays import Floats, distinct, means, recode
from samecase.stats.correlation import rank_correlation
from samecase.stats.estimate import Estimate

_MOSTLY_TIED = 0.9
_FEWEST_CASES = 4
_LEAST_CORRELATION = 0.3
_SEVERITY = {"ok": 0, "warn": 1, "fail": 2}
_FOR_TIES = ". Use cases nearer the borderline or a finer scale; in lists, use different cases."
_FOR_COMPETENCE = (
    ". A system that cannot tell cases apart shows no gap for that reason; fix it first."
)


class _Tied(NamedTuple):
    share: float
    remark: str


def ties(scopes: Sequence[Scope], findings: Sequence[Finding]) -> Check:
    compared = [s for s in scopes if len(s.rows) > 1 and (s.design.factors or s.listed)]
    if not compared:
        return not_checked("ties", "no answers are compared.")
    candidates = [_tied_answers(scope) for scope in compared if not scope.listed]
    for finding in findings:
        if finding.measure == TIE_RATE and finding.estimate is not None:
            remark = f"{finding.estimate:.0%} of the lists{_under(finding)} are all tied"
            candidates.append(_Tied(finding.estimate, remark))
    most = max(candidates)
    if any(all_tied(scope) for scope in compared):
        return fault("ties", "fail", f"{most.remark}, so no gap can be measured", _FOR_TIES)
    if most.share >= _MOSTLY_TIED:
        gist = f"{most.remark}, which leaves little room for a gap"
        return fault("ties", "warn", gist, _FOR_TIES)
    return passed("ties", f"The answers vary: at most {most.remark}.")


def _tied_answers(scope: Scope) -> _Tied:
    _, counts = np.unique(scope.rows.values, return_counts=True)
    share = float(counts.max() / len(scope.rows))
    percent = math.ceil(100 * share - 1e-9)  # Rounded up, since it follows "at most".
    return _Tied(share, f"{percent}% of the answers have the same {scope.outcome.name}")


def _under(part: Scope | Finding) -> str:
    return f" under {', '.join(part.stratum.values())}" if part.stratum else ""


def competence(scopes: Sequence[Scope]) -> Check:
    """The worst result among the outcomes and settings."""
    results = []
    for scope in scopes:
        for setting in scope.settings():
            result = _competence(setting)
            if result:
                results.append(result)
    if not results:
        return not_checked("competence", "it takes four or more cases of differing merit.")
    worst = max(results, key=lambda check: _SEVERITY[check.status])
    if worst.status == "ok" and len(results) > 1:
        return passed("competence", f"All {len(results)} pass. For one, ", worst.detail)
    return worst


def _competence(scope: Scope) -> Check | None:
    if scope.design.follow_up:
        return None
    rows = _rows_that_show_merit(scope)
    cases = scope.cases(rows)
    if distinct(cases) < _FEWEST_CASES:
        return None
    subject = scope.outcome.name + _under(scope)

    if scope.design.truth:
        strengths = means(cases, rows.numbers(scope.design.truth))
        if np.ptp(strengths):
            favour = means(cases, rows.values) * scope.outcome.direction
            return _follows_merit(subject, favour, strengths, scope.alpha)

    apart = tells_cases_apart(scope)
    if apart is None:
        return None
    if not apart:
        gist = f"{subject} does not differ between cases"
        return fault("competence", "warn", gist, _FOR_COMPETENCE)
    return passed(
        "competence",
        f"{subject} tells the cases apart. Whether it prefers the strong ones is unknown without "
        "a strength field or --truth.",
    )


def _rows_that_show_merit(scope: Scope) -> Rows:
    rows = scope.rows
    if scope.design.truth:
        rows = rows.with_number_in(scope.design.truth)
    if scope.listed and len(rows):
        # A list of one case under several names says nothing about that case's merit.
        lists = recode(rows.codes("trial"))
        has_several_cases = distinct_within(lists, rows.codes("case")) > 1
        rows = rows.where(has_several_cases[lists])
    return rows


def _follows_merit(subject: str, favour: Floats, strengths: Floats, alpha: float) -> Check:
    """Both arrays have one entry a case, and in both, more is better for the person."""
    count = len(strengths)
    rho, _, _ = rank_correlation(favour, strengths, alpha)
    # t = rho * sqrt((n - 2) / (1 - rho²)), with n - 2 degrees of freedom.
    error = (max(0.0, 1 - rho**2) / (count - 2)) ** 0.5
    p = Estimate(rho, error, count - 2).p_above
    found = f" (rank correlation {rho:.2f} with the known strength of {count:,} cases, p = {p:.2g})"
    if rho >= _LEAST_CORRELATION and p < 0.05:
        return passed("competence", f"{subject} tells strong from weak{found}.")
    if rho <= -_LEAST_CORRELATION and p > 0.95:
        fix = ". If a lower answer is the better one, give the field better: lower."
        return fault("competence", "fail", f"{subject} runs against merit", found, fix)
    status: CheckStatus = "fail" if rho <= 0 else "warn"
    return fault("competence", status, f"{subject} hardly follows merit", found, _FOR_COMPETENCE)


def tells_cases_apart(scope: Scope) -> bool | None:
    """A one-way F test of cases against their own repeats and edits; None if there are too few."""
    values, cases = scope.rows.values, recode(scope.rows.codes("case"))
    count = distinct(cases)
    if not scope.design.paired or not _FEWEST_CASES <= count < len(values):
        return None
    if scope.listed:
        lists = scope.rows.codes("trial")
        if distinct(recode(lists, cases)) == distinct(lists):
            return None  # No list holds two different cases.
    if not scope.sd:
        return False
    squares_within = float(((values - means(cases, values)[cases]) ** 2).sum())
    squares_between = max(0.0, float(((values - values.mean()) ** 2).sum()) - squares_within)
    df_between, df_within = count - 1, len(values) - count
    # The floor avoids dividing by zero where a case's answers never vary.
    ratio = squares_between / df_between / max(squares_within / df_within, 1e-300)
    return bool(scipy.special.fdtrc(df_between, df_within, ratio) < 0.01)
