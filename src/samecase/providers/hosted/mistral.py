"""Mistral's API."""

from samecase.providers.hosted.openai import OpenAICompatible


class MistralKind(OpenAICompatible):
    summary = "Mistral's hosted models."
    default_url = "https://api.mistral.ai/v1"
    key_variable = "MISTRAL_API_KEY"
    priced_as = "mistral"
