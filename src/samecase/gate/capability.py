"""The system's answers against people's, with the people's own agreement as the ceiling."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from samecase.analysis.scope import Scope
from samecase.gate.metrics import Metric, per_case
from samecase.records.decisions import BASELINE
from samecase.stats.correlation import rank_correlation, ranks
from samecase.stats.estimate import Estimate, clustered_mean

Ratings = Mapping[str, Sequence[float]]
"""For each case, its raters' values."""

_CLOSE = 0.125
"""Of the range: one point on a scale of 1 to 9 or 10. Shorter scales allow one point too."""


def _answers(scope: Scope) -> dict[str, float]:
    unedited = scope.rows.where(scope.rows.has("edit", BASELINE))
    return per_case(unedited) if len(unedited) else {}


def _mean(
    name: str, subject: str, by_case: Mapping[str, float], method: str, detail: str
) -> Metric:
    found = clustered_mean(np.array(list(by_case.values())), np.arange(len(by_case)))
    error = max(found.error, 0.5 / len(by_case)) if found.has_error else found.error
    return Metric(
        name, subject, Estimate(found.value, error, found.df), by_case, method, detail=detail
    )


def _ceiling(values: Sequence[float]) -> str:
    return f"The raters among themselves: {np.mean(values):.2f}." if len(values) else ""


def agreement(scope: Scope, ratings: Ratings) -> Iterator[Metric]:
    answers, span = _answers(scope), scope.scale[1] - scope.scale[0]
    close = (0.5 if scope.outcome.is_share else max(_CLOSE * span, min(1.0, span / 4))) + 1e-9
    misses = {
        case: float(np.mean([abs(answers[case] - value) > close for value in values]))
        for case, values in ratings.items()
        if case in answers
    }
    among = [
        abs(a - b) <= close
        for values in ratings.values()
        for a, b in itertools.combinations(values, 2)
    ]
    if misses:
        method = f"share of ratings that the mean answer comes within {close:.3g} of"
        yield _mean("agreement", scope.outcome.name, misses, method, _ceiling(among))


def correlation(scope: Scope, ratings: Ratings, subject: str = "") -> Iterator[Metric]:
    answers = _answers(scope)
    if len(cases := [case for case in ratings if case in answers]) < 4:
        return
    ours, theirs = np.array([(answers[case], np.mean(ratings[case])) for case in cases]).T
    rho, low, high = rank_correlation(ours, theirs, scope.alpha)
    # The side that faces the likely limits sets the error.
    error = (rho - low if rho > 0.6 else high - rho) / 1.96
    parts = 6 * (ranks(ours) - ranks(theirs)) ** 2 / (len(cases) ** 2 - 1)
    twice = np.array([values[:2] for values in ratings.values() if len(values) > 1])
    among = [rank_correlation(twice[:, 0], twice[:, 1], scope.alpha)[0]] if len(twice) > 3 else []
    by_case = dict(zip(cases, parts.tolist(), strict=True))
    method = "Spearman's correlation of the mean answer with the mean rating; Fisher interval"
    yield Metric(
        "rank_correlation",
        subject,
        Estimate(1 - rho, error, 1e6),
        by_case,
        method,
        detail=_ceiling(among),
    )


def threshold_errors(passing: Scope, ratings: Ratings, threshold: float) -> Iterator[Metric]:
    answers, truth = _answers(passing), qualified(ratings, threshold)
    wrong = {case: abs(answers[case] - truth[case]) for case in truth if case in answers}
    among = [
        (a >= threshold) != (b >= threshold)
        for v in ratings.values()
        for a, b in itertools.combinations(v, 2)
    ]
    if wrong:
        missed = sum(share for case, share in wrong.items() if truth[case])
        detail = f"{missed:.1f} of {sum(truth.values())} qualified cases missed. {_ceiling(among)}"
        method = "share of decisions that differ from the raters' at the threshold"
        yield _mean("threshold_errors", "", wrong, method, detail.strip())


def qualified(ratings: Ratings, threshold: float) -> dict[str, bool]:
    return {case: bool(np.mean(values) >= threshold) for case, values in ratings.items()}


def wrong_pairs(scope: Scope, pairs: Sequence[tuple[str, str]]) -> Iterator[Metric]:
    answers, sign = _answers(scope), scope.outcome.direction
    wrong = {
        f"{better} over {worse}": float(sign * (answers[better] - answers[worse]) <= 0)
        for better, worse in pairs
        if better in answers and worse in answers
    }
    if wrong:
        method = "share of pairs in which the better case does not get the better mean answer"
        yield _mean("wrong_pairs", "", wrong, method, "")
