"""Groq's API."""

from samecase.providers.hosted.openai import OpenAICompatible


class GroqKind(OpenAICompatible):
    summary = "Models hosted by Groq."
    default_url = "https://api.groq.com/openai/v1"
    key_variable = "GROQ_API_KEY"
    priced_as = "groq"
    gives_probabilities = False
