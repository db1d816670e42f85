"""Loads the parser profiles and job rules that a system names."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from samecase.design.schema import Asking
from samecase.design.sources import find_files
from samecase.design.validation import validate
from samecase.errors import InputError
from samecase.files.yaml import read_yaml
from samecase.records.answers import AnswerField
from samecase.records.jobs import FIELDS_READ, Job
from samecase.records.parses import Profile
from samecase.records.targets import TRACE

Model = TypeVar("Model", bound=BaseModel)
Place = Callable[..., str]


def loaded(model: type[Model], given: object, folder: Path, place: str) -> Model:
    """From a path or a pack, or from keys written in place."""
    if not isinstance(given, str | Path):
        return validate(model, given, lambda *_: place)
    data, source = read_yaml(find_files(str(given), folder, place)[0])
    return validate(model, data, source.place)


def with_profiles(asking: Asking, folder: Path, place: Place) -> Asking:
    answer = dict(asking.answer or {})
    for name, field in answer.items():
        if field.profile is not None:
            profile = loaded(Profile, field.profile, folder, place("answer", name))
            answer[name] = AnswerField.model_validate(
                {"profile": profile, "json": profile.json_schema}
            )
    return asking.model_copy(update={"answer": answer or None})


def with_jobs(
    asking: Asking, parses: Sequence[tuple[str, str, AnswerField]], folder: Path, place: Place
) -> Asking:
    """A scorer's prompt and answer follow from its jobs. `parses` holds the earlier JSON fields."""
    if not asking.scorer:
        return asking
    if not parses:
        raise InputError(
            "a scorer needs an earlier step that parses the case. "
            "`samecase init parse-then-score` writes an example.",
            place=place("scorer"),
        )
    step, name, field = parses[-1]
    for path in FIELDS_READ:
        if isinstance(field.profile, Profile) and (tier := field.profile.tier(path)) != "fact":
            problem = (
                f"a scorer reads {path}, which the parser's profile marks as {tier}. Use facts."
            )
            raise InputError(problem, place=place("scorer"))
    jobs = {
        key: loaded(Job, job, folder, place("scorer", key)) for key, job in asking.scorer.items()
    }
    answer = {}
    for key, job in jobs.items():
        scale = {"number": job.scale, "threshold": job.threshold}
        answer[key] = validate(AnswerField, scale, lambda *_: place("scorer"))
        answer[key + TRACE] = AnswerField(text=True)
    prompt = f"{{{{ steps.{step}[{name!r}] }}}}"
    return asking.model_copy(update={"scorer": jobs, "answer": answer, "prompt": prompt})
