"""OpenRouter's API."""

from samecase.providers.hosted.openai import OpenAICompatible
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_models import Breakpoint


class OpenRouterKind(OpenAICompatible):
    summary = "Many vendors' models, through OpenRouter."
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    priced_as = "openrouter"
    breakpoints = (Breakpoint.OPENAI, Breakpoint.ANTHROPIC)

    def cut_prompt_advice(self, settings: RequestSettings) -> str | None:
        return "Choose a model or a backend with a longer context, or shorten the prompt."
