"""What the hosted services declare alike: their options, and what their models accept."""

from typing import Any, Literal

from samecase.errors import InputError
from samecase.providers.addresses import BaseUrl
from samecase.providers.base import BuiltInKind
from samecase.providers.hosted.rejections import fix_for
from samecase.records.provider_kinds import OutputLimit, RequestSettings, StepContext
from samecase.records.provider_models import Breakpoint, Model, Sampling, model_named
from samecase.spec import Spec

# The names under which `parameters` can set the length and the number of replies.
_TOKEN_LIMITS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "n_predict",
)
_REPLY_COUNTS = ("n", "best_of", "candidateCount", "candidate_count")


class HostedOptions(Spec):
    base_url: BaseUrl | None = None
    api_key_env: str | None = None
    openai_api: Literal["chat", "responses"] | None = None
    prompt_cache: bool | None = None


class HostedKind(BuiltInKind[HostedOptions]):
    options = HostedOptions
    takes_reasoning_effort = True
    names_backends = True

    default_url: str | None = None
    """None for a service where each customer has an address of their own."""
    key_variable: str
    priced_as: str | None = None
    """Its name in the price list, or None for a server of one's own."""
    breakpoints: tuple[Breakpoint, ...] = ()
    """The kinds of cache breakpoint that it is known to take."""
    enforces_model_limits = False
    """The vendor makes the models itself, and rejects what they are known not to take. A gateway
    may drop such a setting instead, and a deployment may have any name."""

    def is_vendor(self, settings: RequestSettings) -> bool:
        """Whether calls go to the vendor itself, not to another server with its protocol."""
        redirected = self.default_url and self.options_in(settings).base_url
        return self.priced_as is not None and not redirected

    def price_list_name(self, settings: RequestSettings) -> str | None:
        return self.priced_as if self.is_vendor(settings) else None

    def known_model(self, settings: RequestSettings) -> Model:
        return model_named(settings.model_name)

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        if not (self.enforces_model_limits and self.is_vendor(settings)):
            return
        model = self.known_model(settings)
        refused = _refused_setting(model, settings)
        if refused:
            key, described = refused
            problem = f"{settings.model} rejects {described}. {fix_for(key, model, settings)}"
            raise InputError(problem, place=step.place(key))

    def cautions(self, settings: RequestSettings) -> list[str]:
        ignores = self.known_model(settings).sampling is Sampling.IGNORED
        if ignores and settings.temperature is not None:
            return [f"{settings.model} may ignore temperature, and varies even at 0"]
        return []

    def output_limit(self, settings: RequestSettings) -> OutputLimit:
        parameters = dict(settings.parameters)
        for key in ("generationConfig", "generation_config"):
            if isinstance(parameters.get(key), dict):
                parameters |= parameters[key]
        counts = [_positive(parameters.get(key)) or 1 for key in _REPLY_COUNTS]
        limits = [_positive(parameters[key]) for key in _TOKEN_LIMITS if key in parameters]
        if None in limits:
            # A null or a -1 takes the limit off.
            return OutputLimit(None, max(counts))
        # Which of two limits a server goes by is its own affair.
        highest = max(filter(None, [settings.max_tokens, *limits]), default=None)
        return OutputLimit(highest, max(counts))

    def caches_from(self, settings: RequestSettings) -> int | None:
        model = self.known_model(settings)
        wanted = self.options_in(settings).prompt_cache
        gets_hints = model.breakpoint in self.breakpoints if wanted is None else wanted
        if model.breakpoint and not gets_hints:
            return None
        return model.shortest_cached

    def cut_prompt_advice(self, settings: RequestSettings) -> str | None:
        if self.is_vendor(settings):
            return None
        return (
            "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx; for "
            "llama.cpp, --ctx-size), or shorten the prompt."
        )


def _refused_setting(model: Model, settings: RequestSettings) -> tuple[str, str] | None:
    """The key of a setting that the model is known to reject, and that setting in words."""
    effort = settings.effort
    if effort and model.efforts and effort.lower() not in model.efforts:
        return "reasoning_effort", f"reasoning_effort: {effort}"
    # 1 is the default, which these models let pass.
    if settings.temperature not in (None, 1) and model.rejects_sampling(effort):
        return "temperature", "a temperature"
    if settings.read == "probabilities" and model.rejects_sampling(effort):
        return "read", "logprobs"
    forces_tool = settings.format == "function" and "tool_choice" not in settings.parameters
    if forces_tool and not model.takes_forced_tool:
        return "format", "a forced function call"
    return None


def _positive(value: Any) -> int | None:
    try:
        number = int(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number > 0 else None
