"""The figures that come from the judge's grades.

Besides `adherence`, the judge adds a figure of its own to `hallucination` or `rank_correlation`.
"""

from collections.abc import Iterator

import polars as pl

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.gate.definitions import LimitDefinition
from samecase.gate.grading import BEST_GRADE, WORST_GRADE
from samecase.gate.limits.capability import correlation
from samecase.gate.limits.rationales import HALLUCINATION
from samecase.gate.metrics import Metric, Subject, mean_of_rows
from samecase.gate.observations import Observations, unedited_answers
from samecase.messages import Message


def measure(observations: Observations) -> Iterator[Metric]:
    judge, grades = observations.spec.judge, observations.grades
    if judge is None or grades is None:
        return
    graded = grades.drop_nulls("grade")
    if judge.grades == "answers":
        yield from _correlation_with_judge(observations.scope, graded)
        return

    shortfalls = Rows(graded, (BEST_GRADE - pl.col("grade")) / (BEST_GRADE - WORST_GRADE))
    ungraded = Message(f"{len(grades) - len(graded)} texts got no grade.")
    yield mean_of_rows(ADHERENCE, Subject(), shortfalls, "the judge's grade, from 0 to 1", ungraded)

    unsupported = Rows(graded, pl.col("supported") == "no")
    method = "share that it calls unsupported"
    yield mean_of_rows(HALLUCINATION, Subject.of("by the judge"), unsupported, method)


ADHERENCE = LimitDefinition(
    name="adherence",
    summary="The judge's grade for how closely the rationales keep to the rubric.",
    kind="instruction",
    position=440,
    default=0.7,
    minimum=True,
    unit="grade from 0 to 1",
    needs="a calibrated judge of rationales",
    measure=measure,
)


def _correlation_with_judge(scope: Scope, graded: pl.DataFrame) -> Iterator[Metric]:
    # A higher grade is always better, so it is turned round where a lower answer is.
    ratings = {}
    for case, grade in graded.select("origin", "grade").rows():
        ratings[case] = [scope.outcome.direction * grade]
    return correlation(unedited_answers(scope), ratings, Subject.of("with the judge"), scope.alpha)
