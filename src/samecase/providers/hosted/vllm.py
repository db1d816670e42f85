"""vLLM's OpenAI-compatible API."""

from samecase.providers.hosted.openai import OpenAICompatible


class VllmKind(OpenAICompatible):
    summary = "A vLLM server, by default on this machine."
    default_url = "http://127.0.0.1:8000/v1"
    key_variable = "VLLM_API_KEY"
    free = True
