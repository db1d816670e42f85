"""OpenRouter's API."""

from samecase.providers.hosted.openai import OpenAICompatible


class OpenRouterKind(OpenAICompatible):
    summary = "Many vendors' models, through OpenRouter."
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    priced_as = "openrouter"
