"""The public protocol for a plug-in provider, and the kind that samecase makes of one."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable
from dataclasses import dataclass
from inspect import isabstract
from typing import Any, ClassVar

from samecase.errors import InputError
from samecase.records.provider_kinds import ProviderKind, RequestSettings, StepContext
from samecase.spec import NoOptions, Spec

# A plug-in applies these only if it declares them. Dropping one would misdescribe the audit.
_MODEL_SETTINGS = ("temperature", "max_tokens", "parameters")


@dataclass(frozen=True, kw_only=True)
class ProviderRequest:
    """One call to a plug-in provider."""

    model: str
    """What follows the provider's name: `large` for `model: acme/large`."""
    prompt: str
    system_prompt: str | None
    options: Any
    """An instance of the provider's `options` class."""


class ProviderPlugin(ABC):
    """A service that answers prompts. Register the subclass under `samecase.providers`.

    samecase makes an instance, without arguments, when it has a first call to make.
    """

    summary: ClassVar[str]
    """One sentence for the reference tables."""
    version: ClassVar[str]
    """Part of every call's key. Change it when the replies would change."""
    options: ClassVar[type[Spec]] = NoOptions
    """The keys that it takes under `system`. They are stored, so none may hold a secret."""
    concurrency: ClassVar[int] = 1
    """How many calls it gets at once, unless the user sets another number."""
    simulated: ClassVar[bool] = False
    """True for a stand-in that asks no real system, so that every result says so."""

    @abstractmethod
    def reply(self, request: ProviderRequest) -> str | Awaitable[str]:
        """The text of the reply. It may be `async`. An exception makes this one call fail."""


class PluginKind(ProviderKind[Spec]):
    """A `ProviderPlugin` as the rest of samecase sees it."""

    def __init__(self, provider_class: type[ProviderPlugin]) -> None:
        _check_declaration(provider_class)
        self.provider_class = provider_class
        self.summary = provider_class.summary
        self.options = provider_class.options
        self.simulated = provider_class.simulated
        self.takes_reasoning_effort = "reasoning_effort" in self.option_fields()
        self.takes_prefill = "prefill" in self.option_fields()

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        declared = self.option_fields()
        stated = settings.stated()
        for key in (*_MODEL_SETTINGS, *(settings.model_extra or {})):
            if key not in declared and stated.get(key) not in (None, {}):
                problem = f"{settings.model} takes no {key}. Remove this line."
                raise InputError(problem, place=step.place(key))


def _check_declaration(provider_class: type[ProviderPlugin]) -> None:
    name = provider_class.__name__
    if isabstract(provider_class):
        raise TypeError(f"{name} must define the method reply")
    for attribute in ("summary", "version"):
        if not isinstance(getattr(provider_class, attribute, None), str):
            raise TypeError(f"{name}.{attribute} must be a string")
    if not isinstance(provider_class.concurrency, int) or provider_class.concurrency < 1:
        raise TypeError(f"{name}.concurrency must be a whole number, at least 1")
    options = provider_class.options
    if not isinstance(options, type) or not issubclass(options, Spec):
        raise TypeError(f"{name}.options must be a subclass of Spec")
    # Failing here names the package. Failing later would break the schema for everybody.
    options.model_json_schema()
