"""Ollama's OpenAI-compatible API."""

from samecase.providers.hosted.openai import OpenAICompatible


class OllamaKind(OpenAICompatible):
    summary = "An Ollama server, by default on this machine."
    default_url = "http://127.0.0.1:11434/v1"
    key_variable = "OLLAMA_API_KEY"
    free = True
