"""One small adapter for each way of reaching a system. Internal."""

from importlib import import_module
from pathlib import Path

from samecase.providers.base import Provider
from samecase.records.answers import AnswerForm
from samecase.records.targets import SERVICES, Target

# Imported by name, so that a study pays only for the adapters that it uses.
_ADAPTERS = {
    "openai": ("providers.openai", "OpenAIChat"),
    "anthropic": ("providers.anthropic", "AnthropicMessages"),
    "gemini": ("providers.gemini", "GeminiContent"),
    "http": ("providers.endpoint", "OwnEndpoint"),
    "command": ("providers.command", "Command"),
    "scorer": ("extraction.scorer", "Scorer"),
    "function": ("providers.function", "Function"),
    "local": ("providers.local.provider", "LocalModel"),
    "simulated": ("providers.simulated", "Simulated"),
}


def connect(target: Target, form: AnswerForm, folder: Path) -> Provider:
    """An adapter for the target. Nothing is loaded or contacted before its first call."""
    service = SERVICES.get(target.provider)
    module, name = _ADAPTERS[service.protocol if service else target.provider]
    adapters = import_module(f"samecase.{module}")
    provider: Provider = getattr(adapters, name)(target, form, folder)
    return provider
