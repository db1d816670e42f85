"""What all search models declare alike: the study's `query`, and one number as the answer."""

import json
from typing import Any, TypeVar

from pydantic import Field

from samecase.errors import InputError, suggest
from samecase.providers.base import Adapter, BuiltInKind, to_json
from samecase.providers.endpoint.options import SLOT
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply
from samecase.records.provider_kinds import RequestSettings, StepContext
from samecase.spec import Spec

_ABOUT_THE_CASE = ("case", "name", "fields", "steps")
_ABOUT_WRITING = ("system_prompt", "temperature", "max_tokens")


class SearchOptions(Spec):
    query: str | None = Field(default=None, min_length=1)
    """What is searched for. It may show contexts, as in "{{ job }}"."""


Options = TypeVar("Options", bound=SearchOptions)


class SearchKind(BuiltInKind[Options]):
    """The document is the prompt, or else the case."""

    needs_prompt = False
    reserves_options = False

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        if not self.options_in(settings).query:
            problem = 'there is nothing to search for. Add a query, such as query: "{{ job }}".'
            raise InputError(problem, place=step.place())
        contexts = [name for name in step.variables if name not in _ABOUT_THE_CASE]
        for variable in sorted(self.template_variables(settings)):
            if variable not in contexts:
                problem = f"a query can show only a context, and {{{{ {variable} }}}} is none."
                fix = suggest(variable, contexts)
                raise InputError(f"{problem} {fix}", place=step.place("query"))
        for key in _ABOUT_WRITING:
            if settings.stated().get(key) is not None:
                problem = f"a search model has no {key}. Remove this line."
                raise InputError(problem, place=step.place(key))
        if [field.kind for field in step.answer_fields.values()] != ["number"]:
            raise InputError(
                "a search model gives one number. Write an answer such as "
                "{score: {number: [-1, 1], top: 8}}.",
                place=step.place("answer"),
            )

    def template_variables(self, settings: RequestSettings) -> set[str]:
        return set(SLOT.findall(self.options_in(settings).query or ""))


class SearchAdapter(Adapter):
    def __init__(self, options: SearchOptions, form: AnswerForm) -> None:
        self._query = options.query or ""
        (self._field,) = form.fields

    def body(self, query: str, document: str) -> dict[str, Any]:
        return {"query": query, "document": document}

    def encode(self, question: Question) -> bytes:
        query = SLOT.sub(lambda slot: question.context[slot[1]], self._query)
        return to_json(self.body(query, question.prompt))

    def reply_with(self, score: float, **fields: Any) -> Reply:
        return Reply(json.dumps({self._field: score}), **fields)
