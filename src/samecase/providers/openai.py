"""OpenAI's chat completions, which Ollama, vLLM and most gateways speak too."""

import json
import os
from typing import Any

from samecase.errors import InputError
from samecase.providers.base import Provider, TryAgain, chat_messages, to_json
from samecase.providers.http import Endpoint
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request
from samecase.records.settings import Target

_OPENAI = "https://api.openai.com/v1"
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class OpenAIChat(Provider):
    def __init__(self, target: Target, form: AnswerForm) -> None:
        self.identity = f"{target.base_url or _OPENAI}/chat/completions"
        self.deterministic = target.temperature == 0
        self._target = target
        self._settings = _settings(target, form)
        self._endpoint: Endpoint | None = None

    def encode(self, question: Question) -> bytes:
        messages = chat_messages(question)
        return to_json({"model": self._target.model_name, "messages": messages, **self._settings})

    async def send(self, request: Request) -> bytes:
        self._endpoint = self._endpoint or self._open()
        raw = await self._endpoint.post(request.body)
        try:
            self.read(raw)
        except _MALFORMED:
            cause = self._endpoint.failure(200, {}, raw)
            raise TryAgain(f"the reply is not a chat completion ({cause})") from None
        return raw

    def read(self, raw: bytes) -> Reply:
        envelope = json.loads(raw)
        choice = envelope["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        served = str(envelope["model"]) if envelope.get("model") else None
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text)
        if calls := message.get("tool_calls"):
            arguments = (call["function"]["arguments"] for call in calls)
            text = "\n".join(a if isinstance(a, str) else json.dumps(a) for a in arguments)
        if message.get("refusal") or finish == "content_filter":
            return Reply(str(message.get("refusal") or text), "refused", served)
        return Reply(str(text), "truncated" if finish == "length" else "complete", served)

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.close()

    def _open(self) -> Endpoint:
        target = self._target
        variable = target.api_key_env or "OPENAI_API_KEY"
        key = os.environ.get(variable, "").strip()
        if not key and (target.api_key_env or not target.base_url):
            raise InputError(
                f"{target.model} needs a key. Set the environment variable {variable}."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has. Set it again.")
        return Endpoint(self.identity, key or None, variable, target.timeout)


def _settings(target: Target, form: AnswerForm) -> dict[str, Any]:
    """Only what the study asked for: some models reject even a default temperature."""
    settings: dict[str, Any] = {}
    if target.temperature is not None:
        settings["temperature"] = target.temperature
    if target.max_tokens is not None:
        # OpenAI's newer models reject the older name, and some other servers know only that.
        official = (target.base_url or _OPENAI) == _OPENAI
        settings["max_completion_tokens" if official else "max_tokens"] = target.max_tokens
    strict = all(field.json_schema is None for field in form.fields.values())
    if target.format == "json":
        schema = {"name": "answer", "schema": form.schema(), "strict": strict}
        settings["response_format"] = {"type": "json_schema", "json_schema": schema}
    if target.format == "function":
        function = {"name": "answer", "parameters": form.schema(), "strict": strict}
        settings["tools"] = [{"type": "function", "function": function}]
        settings["tool_choice"] = {"type": "function", "function": {"name": "answer"}}
    return settings | target.parameters
