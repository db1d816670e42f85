"""Asks a gate's judge to grade texts. The judge runs as a small study of its own."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from samecase.cases.case import Case
from samecase.collect.asking import Asker
from samecase.collect.runner import RunOptions
from samecase.errors import InputError
from samecase.gate.spec import Judge
from samecase.pipeline.collecting import collect
from samecase.pipeline.records import Collected, Prepared
from samecase.pipeline.waiting import wait_for
from samecase.study.loading import Study, load_study
from samecase.study.plan import Plan

WORST_GRADE, BEST_GRADE = 1, 5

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


def judge_of(study: Study) -> Judge:
    """The study's judge, which needs a rubric and must not be a model of the system."""
    gate = study.spec.gate
    place = study.source.place("gate", "judge")
    if not gate or not gate.judge or not gate.rubric:
        problem = "a judge needs the keys judge and rubric under gate. Add them."
        raise InputError(problem, place=place)
    judge_name = gate.judge.model_name or gate.judge.label
    for setting in study.settings:
        for step in setting.steps:
            if (step.target.model_name or step.target.label) == judge_name:
                problem = f'"{judge_name}" would judge its own answers. Choose another judge.'
                raise InputError(problem, place=place)
    return gate.judge


def grade(study: Study, texts: Sequence[Case], batch: str, how: RunOptions) -> Collected:
    """The judge's answers are in the columns `grade` and, for rationales, `supported`."""
    rubric = _rubric_in_words(study)
    cases = [replace(text, fields={**text.fields, "rubric": rubric}) for text in texts]
    plan = Plan(_judging_study(study, batch), cases, ())
    return wait_for(collect(Prepared.of(plan), how))


def judge_fingerprint(study: Study) -> str:
    """A hash of the judge's model, settings, prompt and rubric."""
    judging = _judging_study(study, "")
    (step,) = judging.settings[0].steps
    request = Asker(Plan(judging, (), ())).asked_as(step)
    return hashlib.sha256(json.dumps([request, _rubric_in_words(study)]).encode()).hexdigest()


def served_by(collected: Collected) -> tuple[str, ...]:
    """The models that the replies say they came from."""
    return tuple(collected.decisions.table["served_model"].drop_nulls().unique().sort())


def _judging_study(study: Study, batch: str) -> Study:
    judge = judge_of(study)
    answer: dict[str, object] = {"grade": {"number": (WORST_GRADE, BEST_GRADE)}}
    if judge.grades == "rationales":
        answer["supported"] = "yes_no"
    system = judge.model_dump(exclude={"grades", "calibration"}, exclude_unset=True, by_alias=True)
    system |= {"prompt": judge.prompt or _PROMPTS[judge.grades], "answer": answer}
    # Its cases are handed in, so their source is never read.
    judging = load_study({"cases": "-", "system": system, "batch": batch}, study.folder)
    return replace(judging, name=f"{study.name} judge")


def _rubric_in_words(study: Study) -> str:
    rubric = study.spec.gate.rubric if study.spec.gate else {}
    return "; ".join(f"{name} ({', '.join(words)})" for name, words in rubric.items())
