"""Ollama's OpenAI-compatible API."""

from samecase.providers.hosted.openai import OpenAICompatible
from samecase.records.provider_kinds import RequestSettings


class OllamaKind(OpenAICompatible):
    summary = "An Ollama server, by default on this machine."
    default_url = "http://127.0.0.1:11434/v1"
    key_variable = "OLLAMA_API_KEY"
    free = True

    def cautions(self, settings: RequestSettings) -> list[str]:
        if settings.format == "function":
            return [
                "Ollama cannot force a function call, so only format: json holds it to the form"
            ]
        return []

    def cut_prompt_advice(self, settings: RequestSettings) -> str | None:
        return (
            "Restart Ollama with a longer context, as in OLLAMA_CONTEXT_LENGTH=16384 ollama serve, "
            "or raise num_ctx in the model's Modelfile."
        )
