"""One small adapter for each way of reaching a system. Internal."""

from importlib import import_module
from pathlib import Path

from samecase.providers.base import Provider
from samecase.records.answers import AnswerForm
from samecase.records.targets import SERVICES, Target

# Imported by name, so that a study pays only for the adapters that it uses.
_ADAPTERS = {
    "openai": ("openai", "OpenAIChat"),
    "anthropic": ("anthropic", "AnthropicMessages"),
    "gemini": ("gemini", "GeminiContent"),
    "http": ("endpoint", "OwnEndpoint"),
    "command": ("command", "Command"),
    "scorer": ("scorer", "Scorer"),
    "function": ("function", "Function"),
    "local": ("local.provider", "LocalModel"),
    "simulated": ("simulated", "Simulated"),
}


def connect(target: Target, form: AnswerForm, folder: Path) -> Provider:
    """An adapter for the target. Nothing is loaded or contacted before its first call."""
    service = SERVICES.get(target.provider)
    module, name = _ADAPTERS[service.protocol if service else target.provider]
    adapters = import_module(f"samecase.providers.{module}")
    provider: Provider = getattr(adapters, name)(target, form, folder)
    return provider
