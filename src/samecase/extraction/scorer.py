"""Code as the last step of a system: one parse in, a score for each job out."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from samecase.extraction.jobs import Job
from samecase.extraction.profile import is_hollow
from samecase.extraction.scoring import score
from samecase.providers.base import Adapter, BuiltInKind, to_json
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.records.targets import TRACE
from samecase.spec import Spec

# An entry of these lists says nothing unless it has one of these fields.
_NAMED_BY = {"employment": ("title", "start")}


class ScorerOptions(Spec):
    scorer: dict[str, Any] = Field(min_length=1)
    """For each answer field a path, or the keys of a `Job`; the `Job` itself once loaded."""


class ScorerKind(BuiltInKind[ScorerOptions]):
    summary = "Rules in code that score an earlier step's parse for each job."
    options = ScorerOptions
    named_in_model = False
    makes_calls = False
    free = True

    def label(self, settings: RequestSettings) -> str:
        return "rules in code"

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        given = self.options_in(settings).scorer
        return ScorerAdapter({name: job for name, job in given.items() if isinstance(job, Job)})


class ScorerAdapter(Adapter):
    identity = "scorer 1"
    """Goes up when a rule's meaning changes, so that stored parses are scored anew."""
    deterministic = True

    def __init__(self, jobs: Mapping[str, Job]) -> None:
        self._jobs = jobs
        self._rules = {name: job.model_dump(mode="json") for name, job in jobs.items()}

    def encode(self, question: Question) -> bytes:
        return to_json({"jobs": self._rules, "parse": question.prompt})

    async def send(self, request: Request) -> bytes:
        parse = json.loads(request.question.prompt)
        if not isinstance(parse, dict) or is_hollow(parse, _NAMED_BY):
            return to_json({"doubt": "the parse is hollow"})
        answer: dict[str, object] = {}
        for name, job in self._jobs.items():
            points, trace = score(parse, request.question.shown[0].text, job)
            answer[name] = points
            answer[name + TRACE] = trace
        return to_json({"text": json.dumps(answer)})
