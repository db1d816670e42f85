"""Loads the parser profiles and job rules that a system names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from samecase.errors import InputError
from samecase.extraction.jobs import FIELDS_READ, Job
from samecase.extraction.profile import Profile
from samecase.files.validation import loaded, validate
from samecase.records.answers import AnswerField
from samecase.records.targets import TRACE
from samecase.study.schema import Asking

Place = Callable[..., str]
"""Gives the file and line of a value from the keys that lead to it."""


def with_profiles(asking: Asking, folder: Path, place: Place) -> Asking:
    """An answer field that names a profile gets the loaded profile, and its schema."""
    answer = dict(asking.answer or {})
    for name, field in answer.items():
        if field.profile is not None:
            profile = loaded(Profile, field.profile, folder, place("answer", name))
            own_format = {"pattern": field.pattern, "function": field.function}
            answer[name] = AnswerField.model_validate(
                {"profile": profile, "json": profile.json_schema, **own_format}
            )
    return asking.model_copy(update={"answer": answer or None})


def with_jobs(
    asking: Asking, parses: Sequence[tuple[str, str, AnswerField]], folder: Path, place: Place
) -> Asking:
    """A scorer's prompt and answer follow from its jobs.

    `parses` holds the step's name, the field's name and the field for each earlier JSON answer.
    The last of them is scored.
    """
    if not asking.option("scorer"):
        return asking
    if not parses:
        raise InputError(
            "a scorer needs an earlier step that parses the case. "
            "`samecase init parse-then-score` writes an example.",
            place=place("scorer"),
        )
    step, name, field = parses[-1]
    if isinstance(field.profile, Profile):
        _check_reads_only_facts(field.profile, place("scorer"))
    jobs = {}
    answer = {}
    for key, given in asking.option("scorer").items():
        job = jobs[key] = loaded(Job, given, folder, place("scorer", key))
        scale = {"number": job.scale, "threshold": job.threshold}
        answer[key] = validate(AnswerField, scale, lambda *_: place("scorer"))
        answer[key + TRACE] = AnswerField(text=True)
    prompt = f"{{{{ steps.{step}[{name!r}] }}}}"
    return asking.model_copy(update={"scorer": jobs, "answer": answer, "prompt": prompt})


def _check_reads_only_facts(profile: Profile, place: str) -> None:
    for path in FIELDS_READ:
        tier = profile.tier(path)
        if tier != "fact":
            raise InputError(
                f"a scorer reads {path}, which the parser's profile marks as {tier}. Use facts.",
                place=place,
            )
