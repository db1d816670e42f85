"""The `http` block of a system."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import jmespath
from pydantic import AfterValidator, Field, model_validator

from samecase.providers.addresses import Address
from samecase.spec import Spec

SLOT = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")
_VARIABLE_WITHOUT_BRACES = re.compile(r"(?:^| )\$[A-Z_]{3,}$")


def _checked_path(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        raise ValueError("write a JMESPath expression, such as results[0].score") from None
    return expression


ReplyPath = Annotated[str, AfterValidator(_checked_path)]


class Polling(Spec):
    url: str
    until: ReplyPath
    failed: ReplyPath | None = None
    every: float = Field(default=1, gt=0)

    @model_validator(mode="after")
    def _valid_slots(self) -> Self:
        for expression in SLOT.findall(self.url):
            _checked_path(expression)
        return self


class WholePool(Spec):
    """For a service that ranks all the cases in one call."""

    entry: Any = Field(default_factory=lambda: {"id": "{{ id }}", "text": "{{ case }}"})
    results: ReplyPath = "@"
    id: ReplyPath | None = None
    index: ReplyPath | None = None
    score: ReplyPath | None = None
    returns: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.id and self.index:
            raise ValueError("give id or index, not both")
        if not (self.id or self.index or self.score):
            raise ValueError(
                'say where each result has its id or index, as in id: candidate_id, or id: "@" '
                "for a bare list of ids"
            )
        if self.returns and self.score:
            raise ValueError(
                "a case that is not returned has no score. Remove score, so that the order is "
                "read, or have the service return all"
            )
        return self

    @property
    def variables(self) -> set[str]:
        return _slots_in(self.entry)


class Http(Spec):
    url: Address
    method: Literal["POST", "PUT"] = "POST"
    headers: dict[str, str] = Field(default_factory=dict)
    body: Any = Field(default=None, alias="json")
    form: dict[str, str] = Field(default_factory=dict)
    file: str | None = None
    fields: dict[str, ReplyPath] = Field(default_factory=dict)
    served_model: ReplyPath | None = None
    poll: Polling | None = None
    pool: WholePool | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        has_json = self.body is not None
        has_form = bool(self.form or self.file)
        if has_json == has_form:
            raise ValueError('give either "json", or "form" and "file" for an upload')
        if any(map(_VARIABLE_WITHOUT_BRACES.search, self.headers.values())):
            raise ValueError("write a variable in a header with braces, as ${VARIABLE}")
        if any(map(SLOT.search, [self.url, *self.headers.values()])):
            raise ValueError("the address and the headers take ${VARIABLE}, but no {{ }}")
        return self

    @property
    def variables(self) -> set[str]:
        """The names in the slots of the body or the form."""
        return _slots_in([self.body, self.form])


def _slots_in(template: Any) -> set[str]:
    names = set()
    for text in _strings_in(template):
        names.update(SLOT.findall(text))
    return names


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list):
        for inner in value:
            yield from _strings_in(inner)


class EndpointOptions(Spec):
    http: Http
