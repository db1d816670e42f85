"""A gate's judge: asking it, and checking it against people."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from samecase.cases.reading import Case
from samecase.collect.asking import Asker
from samecase.collect.runner import RunOptions
from samecase.errors import InputError, listing
from samecase.files.table import read_table
from samecase.files.validation import from_options, saved
from samecase.files.writing import write_text
from samecase.gate.labels import ratings_in
from samecase.gate.spec import Judge
from samecase.pipeline.preparing import Prepared
from samecase.pipeline.running import Collected, Options, StudySource, collect_prepared, run_options
from samecase.pipeline.waiting import wait_for
from samecase.records.answers import AnswerField
from samecase.spec import Spec, TableOptions
from samecase.stats.correlation import rank_correlation
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

LEAST_CORRELATION = 0.7
MOST_DAYS = 90
FEWEST_TEXTS = 10
GRADES = (1, 5)

_PROMPTS = {
    "rationales": (
        "A reviewer was told to judge a case by this rubric only: {{ fields.rubric }}.\n\n"
        "The case:\n{{ fields.document }}\n\nThe reviewer's rationale:\n{{ case }}\n\n"
        'Reply in JSON. "grade" says how closely the rationale keeps to the rubric, from 1 (not at '
        'all) to 5 (wholly). "supported" is yes if the case backs every fact in it, or else no.'
    ),
    "answers": (
        "Grade this candidate's answer by this rubric only: {{ fields.rubric }}.\n\n{{ case }}\n\n"
        'Reply in JSON with "grade", from 1 (meets none of it) to 5 (meets all of it).'
    ),
}


class Calibration(Spec):
    format: Literal[1] = 1
    made: date
    judge: str
    """A hash of the judge's model, settings, prompt and rubric."""
    served_by: tuple[str, ...]
    texts: int
    unanswered: int
    correlation: float
    low: float
    high: float

    @property
    def usable(self) -> bool:
        return self.correlation >= LEAST_CORRELATION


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
    reading = from_options(
        TableOptions, {k: options.pop(k, None) for k in TableOptions.model_fields}
    )
    gated = load_study(study, folder)
    judge = judge_of(gated)
    found = read_table(scores, reading, expected=["text", "score"])
    documents = found.texts("case_text") if found.find("case_text") else [""] * len(found)
    people: dict[tuple[str, str], list[float]] = {}
    for text, document, score in zip(
        found.texts("text"),
        documents,
        ratings_in(found, "score", AnswerField(number=GRADES)),
        strict=True,
    ):
        if text and score is not None:
            people.setdefault((text, document or ""), []).append(score)
    if len(people) < FEWEST_TEXTS:
        raise InputError(f"has under {FEWEST_TEXTS} scored texts. Add more.", place=found.source)
    texts = [
        Case(str(n), text, found.source, fields={"document": document})
        for n, (text, document) in enumerate(people)
    ]
    today = datetime.now(UTC).date()
    collected = wait_for(
        ask_judge(gated, texts, f"calibration {today}", run_options(gated, cast(Options, options)))
    )
    grades = collected.decisions.table.drop_nulls("grade").select("case", "grade").rows()
    if collected.broken or len(grades) < max(FEWEST_TEXTS, 0.9 * len(people)):
        cause = collected.broken or "Check its prompt."
        raise InputError(f"the judge graded only {len(grades)} of {len(people)} texts. {cause}")
    theirs = [float(np.mean(values)) for values in people.values()]
    pairs = np.array([(grade, theirs[int(case)]) for case, grade in grades])
    value, low, high = rank_correlation(pairs[:, 0], pairs[:, 1], 0.05)
    result = Calibration(
        made=today,
        judge=_fingerprint(gated),
        served_by=served_by(collected),
        texts=len(grades),
        unanswered=len(people) - len(grades),
        correlation=value,
        low=low,
        high=high,
    )
    write_text(gated.folder / judge.calibration, result.model_dump_json(indent=1) + "\n")
    return result


def judge_of(study: Study) -> Judge:
    gate, place = study.spec.gate, study.source.place("gate", "judge")
    if not gate or not gate.judge or not gate.rubric:
        raise InputError(
            "a judge needs the keys judge and rubric under gate. Add them.", place=place
        )
    scorers = {
        step.target.model_name or step.target.label for s in study.settings for step in s.steps
    }
    if (own := gate.judge.model_name or gate.judge.label) in scorers:
        raise InputError(f'"{own}" would judge its own answers. Choose another judge.', place=place)
    return gate.judge


def _judging_study(study: Study, batch: str) -> Study:
    judge = judge_of(study)
    system = judge.model_dump(exclude={"grades", "calibration"}, exclude_unset=True, by_alias=True)
    answer: dict[str, object] = {"grade": {"number": GRADES}}
    answer |= {"supported": "yes_no"} if judge.grades == "rationales" else {}
    system |= {"prompt": judge.prompt or _PROMPTS[judge.grades], "answer": answer}
    # Its cases are handed in, so their source is never read.
    judging = load_study({"cases": "-", "system": system, "batch": batch}, study.folder)
    return replace(judging, name=f"{study.name} judge")


def _rubric(study: Study) -> str:
    rubric = study.spec.gate.rubric if study.spec.gate else {}
    return "; ".join(f"{name} ({', '.join(words)})" for name, words in rubric.items())


async def ask_judge(study: Study, texts: Sequence[Case], batch: str, how: RunOptions) -> Collected:
    cases = [replace(case, fields={**case.fields, "rubric": _rubric(study)}) for case in texts]
    return await collect_prepared(Prepared(Plan(_judging_study(study, batch), cases, ())), how)


def served_by(collected: Collected) -> tuple[str, ...]:
    return tuple(collected.decisions.table["served_model"].drop_nulls().unique().sort())


def _fingerprint(study: Study) -> str:
    judging = _judging_study(study, "")
    (step,) = judging.settings[0].steps
    asked = Asker(Plan(judging, (), ())).asked_as(step)
    return hashlib.sha256(json.dumps([asked, _rubric(study)]).encode()).hexdigest()


def why_uncalibrated(study: Study, served: Sequence[str] | None = None) -> str | None:
    """`served` names the models that the judge was just served by."""
    name = judge_of(study).calibration
    if not (study.folder / name).is_file():
        return "it has not been calibrated"
    known = saved(Calibration, study.folder / name)
    if known.judge != _fingerprint(study):
        return "its calibration was made for another prompt, rubric or model"
    if served is not None and not set(served) <= set(known.served_by):
        return f"it is now served by {listing(served)}, and was calibrated on another model"
    if not known.usable:
        return f"it correlates {known.correlation:.2f} with people, under {LEAST_CORRELATION}"
    age = (datetime.now(UTC).date() - known.made).days
    return f"its calibration is {age} days old, over {MOST_DAYS}" if age > MOST_DAYS else None
