"""One small adapter for each way of reaching a system. Internal."""

from pathlib import Path

from samecase.providers.base import Provider
from samecase.records.answers import AnswerForm
from samecase.records.settings import Target


def connect(target: Target, form: AnswerForm, folder: Path) -> Provider:
    """An adapter for the target. Nothing is loaded or contacted before its first call."""
    if target.provider == "function":
        from samecase.providers.function import Function

        return Function(target, folder)
    if target.provider == "local":
        from samecase.providers.local.provider import LocalModel

        return LocalModel(target, form, folder)
    if target.provider == "simulated":
        from samecase.providers.simulated import Simulated

        return Simulated(target, form)
    from samecase.providers.openai import OpenAIChat

    return OpenAIChat(target, form)
