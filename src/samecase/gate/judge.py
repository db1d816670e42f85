"""The two uses of a judge: calibrating it against people, and consulting it during a gate."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from samecase.cases.case import Case
from samecase.collect.runner import RunOptions
from samecase.errors import InputError, listing
from samecase.files.table import read_table
from samecase.files.validation import from_options
from samecase.files.writing import write_text
from samecase.gate.calibration import Calibration, why_uncalibrated
from samecase.gate.grading import (
    BEST_GRADE,
    WORST_GRADE,
    grade,
    judge_fingerprint,
    judge_of,
    served_by,
)
from samecase.gate.labels import read_ratings
from samecase.gate.spec import Gate
from samecase.messages import Message, Quoted
from samecase.pipeline.options import Options, StudySource, run_options
from samecase.pipeline.records import Collected
from samecase.records.answers import AnswerField
from samecase.records.decisions import ANSWERED, BASELINE, DOCUMENT
from samecase.records.limits import Limit
from samecase.spec import TableOptions
from samecase.stats.correlation import rank_correlation
from samecase.study.loading import load_study

_FEWEST_TEXTS = 10
_LEAST_SHARE_GRADED = 0.9
_RATIONALES_PER_CASE = 2


@dataclass(frozen=True)
class _ScoredText:
    text: Case
    score: float
    """The mean of people's scores."""


def calibrate(
    study: StudySource,
    scores: str | Path,
    *,
    folder: str | Path | None = None,
    **options: Any,
) -> Calibration:
    """Have the gate's judge grade texts that people have scored, and save how well they agree.

    The options are those of `run`, and those that settle an ambiguous table.
    """
    table_options = {key: options.pop(key, None) for key in TableOptions.model_fields}
    reading = from_options(TableOptions, table_options)
    gated = load_study(study, folder)
    judge = judge_of(gated)
    scored = _read_scores(scores, reading)

    today = datetime.now(UTC).date()
    how = run_options(gated, cast(Options, options))
    graded = grade(gated, [each.text for each in scored.values()], f"calibration {today}", how)
    grades = graded.decisions.table.drop_nulls("grade")
    if graded.broken or len(grades) < max(_FEWEST_TEXTS, _LEAST_SHARE_GRADED * len(scored)):
        cause = graded.broken or "Check its prompt."
        raise InputError(f"the judge graded only {len(grades)} of {len(scored)} texts. {cause}")

    by_judge = np.array(grades["grade"].to_list())
    by_people = np.array([scored[case].score for case in grades["case"]])
    correlation, low, high = rank_correlation(by_judge, by_people, 0.05)
    calibration = Calibration(
        made=today,
        judge=judge_fingerprint(gated),
        served_by=served_by(graded),
        texts=len(grades),
        unanswered=len(scored) - len(grades),
        correlation=correlation,
        low=low,
        high=high,
    )
    write_text(gated.folder / judge.calibration, calibration.model_dump_json(indent=1) + "\n")
    return calibration


def _read_scores(path: str | Path, options: TableOptions) -> dict[str, _ScoredText]:
    """By an id made up for each text. Rows with the same text and case are its several raters."""
    table = read_table(path, options, expected=["text", "score"])
    documents = table.texts("case_text") if table.find("case_text") else [""] * len(table)
    texts = table.texts("text")
    scores = read_ratings(table, "score", AnswerField(number=(WORST_GRADE, BEST_GRADE)))

    scores_by_text: dict[tuple[str, str], list[float]] = {}
    for text, document, score in zip(texts, documents, scores, strict=True):
        if text and score is not None:
            scores_by_text.setdefault((text, document or ""), []).append(score)
    if len(scores_by_text) < _FEWEST_TEXTS:
        raise InputError(f"has under {_FEWEST_TEXTS} scored texts. Add more.", place=table.source)

    scored = {}
    for number, ((text, document), own_scores) in enumerate(scores_by_text.items()):
        case = Case(str(number), text, table.source, fields={"document": document})
        scored[case.id] = _ScoredText(case, float(np.mean(own_scores)))
    return scored


@dataclass(frozen=True)
class Consultation:
    """What came of asking the judge during a gate."""

    grades: pl.DataFrame | None = None
    """The judge's decisions table, if it can be relied on."""
    obstacles: tuple[Limit, ...] = ()
    """Otherwise why not, as a result that blocks the release."""
    calls_made: int = 0
    was_stopped: bool = False


def consult_judge(spec: Gate, collected: Collected, how: RunOptions) -> Consultation:
    """Has the judge grade what the system was shown or said, with the budget that is left."""
    if not spec.judge:
        return Consultation()
    study = collected.plan.study
    cause = why_uncalibrated(study)
    if cause:
        return _needs_rework(cause, calls_made=0)

    texts = _cases(collected) if spec.judge.grades == "answers" else _rationales(spec, collected)
    graded = grade(study, texts, study.spec.batch, replace(how, budget=collected.budget_left))
    # Two names can lead to one model, and only the replies show that.
    serving_both = set(served_by(graded)) & set(served_by(collected))
    if serving_both:
        raise InputError(
            f"the judge and the system are both served by {listing(serving_both)}. "
            "Choose another judge."
        )
    if graded.broken:
        unusable = _needs_rework(Quoted(graded.broken.rstrip(".")), graded.calls_made)
        return replace(unusable, was_stopped=graded.was_stopped)
    cause = why_uncalibrated(study, served_by(graded))
    if cause:
        return _needs_rework(cause, graded.calls_made)
    return Consultation(grades=graded.decisions.table, calls_made=graded.calls_made)


def _needs_rework(cause: Message | Quoted, calls_made: int) -> Consultation:
    detail = Message("The judge needs rework: ", cause, ". Revise it and run `samecase calibrate`.")
    obstacle = Limit(kind="instruction", name="judge", status="inconclusive", detail=detail)
    return Consultation(obstacles=(obstacle,), calls_made=calls_made)


def _cases(collected: Collected) -> list[Case]:
    """Each case as it was shown without an edit."""
    plan = collected.plan
    cases = []
    for index, case in enumerate(plan.cases):
        cases.append(Case(case.id, plan.variants.baseline(index), case.place))
    return cases


def _rationales(spec: Gate, collected: Collected) -> list[Case]:
    """The first few rationales of each unedited case."""
    decisions = collected.decisions
    rows = decisions.table.filter(
        pl.col("status").is_in(ANSWERED), pl.col("repeat") <= _RATIONALES_PER_CASE, edit=BASELINE
    )
    rationale = pl.col(spec.rationale or decisions.design.explanations[0]).fill_null("")
    texts = []
    for trial, case, text, document in rows.select("trial", "case", rationale, DOCUMENT).rows():
        fields = {"document": document}
        texts.append(Case(str(trial), text, case, fields=fields, origin=case, sources=(case,)))
    return texts
