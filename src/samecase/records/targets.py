"""Whom a step asks, at what price and how fast."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from samecase.records.answers import AnswerForm
from samecase.spec import Spec, Words

SLOT = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")
FILE_ARGUMENT = "{file}"
TRACE = "_trace"
"""Ends the name of the answer field in which a scorer accounts for its points."""


class Hosting(NamedTuple):
    protocol: Literal["openai", "anthropic", "gemini"]
    base_url: str | None
    key_variable: str
    priced_as: str | None
    """Its name in the price list, or None for a server of one's own."""


SERVICES = {
    "openai": Hosting("openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "openai"),
    "anthropic": Hosting(
        "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "anthropic"
    ),
    "gemini": Hosting(
        "gemini", "https://generativelanguage.googleapis.com", "GEMINI_API_KEY", "google"
    ),
    "azure": Hosting("openai", None, "AZURE_OPENAI_API_KEY", "azure"),
    "mistral": Hosting("openai", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "mistral"),
    "groq": Hosting("openai", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "groq"),
    "openrouter": Hosting(
        "openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter"
    ),
    "ollama": Hosting("openai", "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", None),
    "vllm": Hosting("openai", "http://127.0.0.1:8000/v1", "VLLM_API_KEY", None),
}
PROVIDERS = (*SERVICES, "local", "simulated")


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address such as http://127.0.0.1:8000/v1")
    if parts.username or re.search(r"(?i)(?:key|token|secret|sig|code)=(?!\$\{)", parts.query):
        raise ValueError(
            "the address is stored, so it may hold no key. Take that from the environment"
        )
    return url


def _base_url(url: str) -> str:
    if urlsplit(_address(url)).query:
        raise ValueError("write it without a query")
    return url.rstrip("/").removesuffix("/chat/completions")


def _path(expression: str) -> str:
    import jmespath

    try:
        jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        raise ValueError("write a JMESPath expression, such as results[0].score") from None
    return expression


ReplyPath = Annotated[str, AfterValidator(_path)]


class Simulation(Spec):
    """A made-up system with known effects, each as a share of the answer's range."""

    effects: dict[str, dict[str, float]] = Field(default_factory=dict)
    phrases: dict[str, float] = Field(default_factory=dict)
    muted_by: Words = ()
    strength: float = 0.1
    first_place: float = 0.0
    name_sd: float = Field(default=0.0, ge=0)
    noise_sd: float = Field(default=0.05, ge=0)


class Polling(Spec):
    url: str
    until: ReplyPath
    failed: ReplyPath | None = None
    every: float = Field(default=1, gt=0)

    @model_validator(mode="after")
    def _valid_slots(self) -> Self:
        for expression in SLOT.findall(self.url):
            _path(expression)
        return self


class Http(Spec):
    url: Annotated[str, AfterValidator(_address)]
    method: Literal["POST", "PUT"] = "POST"
    headers: dict[str, str] = Field(default_factory=dict)
    body: Any = Field(default=None, alias="json")
    form: dict[str, str] = Field(default_factory=dict)
    file: str | None = None
    fields: dict[str, ReplyPath] = Field(default_factory=dict)
    served_model: ReplyPath | None = None
    poll: Polling | None = None

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if (self.body is None) != bool(self.form or self.file):
            raise ValueError('give either "json", or "form" and "file" for an upload')
        if any(re.search(r"(?:^| )\$[A-Z_]{3,}$", text) for text in self.headers.values()):
            raise ValueError("write a variable in a header with braces, as ${VARIABLE}")
        if SLOT.search(self.url) or any(map(SLOT.search, self.headers.values())):
            raise ValueError("the address and the headers take ${VARIABLE}, but no {{ }}")
        return self

    @property
    def variables(self) -> set[str]:
        return {name for text in _texts([self.body, self.form]) for name in SLOT.findall(text)}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield value


class Price(Spec):
    """Dollars for a million tokens in and out, and for a call."""

    input: float = Field(default=0, ge=0)
    output: float = Field(default=0, ge=0)
    call: float = Field(default=0, ge=0)

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return self.call + (self.input * tokens_in + self.output * tokens_out) / 1e6


class Budget(Spec):
    """The most that one run may spend."""

    calls: int | None = Field(default=None, ge=0)
    dollars: float | None = Field(default=None, ge=0)


class Target(Spec):
    model: str | None = None
    function: Any = None
    http: Http | None = None
    scorer: dict[str, Any] | None = Field(default=None, min_length=1)
    """For each answer field a path, or the keys of a `Job`; the `Job` itself once loaded."""
    command: tuple[str, ...] | None = Field(default=None, min_length=1)
    base_url: Annotated[str, AfterValidator(_base_url)] | None = None
    api_key_env: str | None = None
    format: Literal["text", "json", "function"] = "text"
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    reasoning_effort: str | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    timeout: float = Field(default=120, gt=0)
    prefill: str = ""
    read: Literal["probabilities", "sample"] | None = None
    simulate: Simulation | None = None
    price: Price | None = None
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)

    @property
    def provider(self) -> str:
        kinds = (kind for kind in ("scorer", "function", "http", "command") if getattr(self, kind))
        return next(kinds, (self.model or "").partition("/")[0])

    @property
    def label(self) -> str:
        if self.scorer:
            return "rules in code"
        if self.http or self.command:
            return self.http.url if self.http else " ".join(self.command or ())
        return str(self.model or getattr(self.function, "__name__", None) or self._function_name())

    def _function_name(self) -> str:
        return self.function if isinstance(self.function, str) else type(self.function).__name__

    @property
    def model_name(self) -> str:
        return (self.model or "").partition("/")[2]

    @property
    def takes_files(self) -> bool:
        in_arguments = any(FILE_ARGUMENT in argument for argument in self.command or ())
        return in_arguments or bool(self.http and self.http.file)

    def reads_probabilities(self, form: AnswerForm) -> bool:
        by_default = self.provider == "local" and self.format == "text" and bool(form.allowed)
        return self.read == "probabilities" if self.read else by_default
