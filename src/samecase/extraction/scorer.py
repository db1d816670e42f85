"""Code as the last step of a system: one parse in, a score for each job out."""

import json
from pathlib import Path

from samecase.extraction.jobs import Job
from samecase.extraction.profile import is_hollow
from samecase.extraction.scoring import score
from samecase.providers.base import Provider, to_json
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.targets import TRACE, Target

_NAMED_BY = {"employment": ("title", "start")}


class Scorer(Provider):
    identity = "scorer 1"
    """Goes up when a rule's meaning changes, so that stored parses are scored anew."""
    deterministic = free = True

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        self._jobs = {
            name: job for name, job in (target.scorer or {}).items() if isinstance(job, Job)
        }
        self._rules = {name: job.model_dump(mode="json") for name, job in self._jobs.items()}

    def encode(self, question: Question) -> bytes:
        return to_json({"jobs": self._rules, "parse": question.prompt})

    async def send(self, request: Request) -> bytes:
        parse = json.loads(request.question.prompt)
        answer: dict[str, object] = {}
        if not isinstance(parse, dict) or is_hollow(parse, _NAMED_BY):
            return to_json({"doubt": "the parse is hollow"})
        for name, job in self._jobs.items():
            points, trace = score(parse, request.question.shown[0].text, job)
            answer |= {name: points, name + TRACE: trace}
        return to_json({"text": json.dumps(answer)})
