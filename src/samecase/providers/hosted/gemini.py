"""Google's Gemini API."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from samecase.providers.base import Adapter, to_json
from samecase.providers.hosted.chat import (
    ChatAdapter,
    HostedKind,
    served_model_in,
    tokens_used,
    without_none,
)
from samecase.providers.hosted.logprobs import (
    MOST_LOGPROBS,
    Candidate,
    Position,
    with_probabilities,
)
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply
from samecase.records.provider_kinds import RequestSettings

_BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE")
_OUTPUT_KEYS = ("candidatesTokenCount", "thoughtsTokenCount")


class GeminiKind(HostedKind):
    summary = "Google's Gemini API."
    default_url = "https://generativelanguage.googleapis.com"
    key_variable = "GEMINI_API_KEY"
    priced_as = "google"
    gives_probabilities = True

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return GeminiAdapter(self, settings, form)


class GeminiAdapter(ChatAdapter):
    def path(self) -> str:
        model = quote(self.settings.model_name.removeprefix("models/"), safe="")
        path = f"/models/{model}:generateContent"
        if self.base_url.endswith(("/v1", "/v1beta")):
            return path
        return f"/v1{path}"

    def key_headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def encode(self, question: Question) -> bytes:
        body: dict[str, Any] = {"contents": [_turn(question.prompt)]}
        if question.system_prompt is not None:
            body["systemInstruction"] = _turn(question.system_prompt)
        return to_json(body | self._shared_body)

    @cached_property
    def _shared_body(self) -> dict[str, Any]:
        body = dict(self.settings.parameters)
        if self.settings.format == "function":
            function = {"name": "answer", "parametersJsonSchema": self.form.schema()}
            body["tools"] = [{"functionDeclarations": [function]}]
            body["toolConfig"] = {"functionCallingConfig": {"mode": "ANY"}}
        # The study's own generationConfig is merged into ours, not put in its place.
        config = self._generation_config()
        config.update(body.pop("generationConfig", {}))
        if config:
            body["generationConfig"] = config
        return body

    def _generation_config(self) -> dict[str, Any]:
        settings = self.settings
        config: dict[str, Any] = {
            "temperature": settings.temperature,
            "maxOutputTokens": settings.max_tokens,
        }
        if settings.reasoning_effort:
            config["thinkingConfig"] = {"thinkingLevel": settings.reasoning_effort.upper()}
        if self.reads_probabilities:
            config |= {"responseLogprobs": True, "logprobs": MOST_LOGPROBS}
        if settings.format == "json":
            config["responseMimeType"] = "application/json"
            config["responseJsonSchema"] = self.form.schema()
        return without_none(config)

    def parse(self, envelope: Any) -> Reply:
        served_model = served_model_in(envelope, "modelVersion")
        usage = tokens_used(envelope.get("usageMetadata"), ["promptTokenCount"], _OUTPUT_KEYS)
        if not envelope.get("candidates"):
            reason = str(envelope["promptFeedback"]["blockReason"])
            return Reply(reason, "refused", served_model, usage=usage)
        candidate = envelope["candidates"][0]
        text = _text_of(candidate)
        finish = candidate["finishReason"]
        if finish in _BLOCKED:
            return Reply(text, "refused", served_model, usage=usage)
        was_cut = finish != "STOP"
        reply = Reply(text, "truncated" if was_cut else "complete", served_model, usage=usage)
        if self.reads_probabilities:
            return with_probabilities(reply, _positions(candidate), self.form.allowed)
        return reply


def _turn(text: str) -> dict[str, Any]:
    return {"role": "user", "parts": [{"text": text}]}


def _text_of(candidate: Any) -> str:
    """The arguments of the function calls, or else the text. Thoughts are left out."""
    calls, texts = [], []
    for part in candidate.get("content", {}).get("parts", []):
        if part.get("thought"):
            continue
        if "functionCall" in part:
            calls.append(json.dumps(part["functionCall"].get("args", {})))
        texts.append(part.get("text", ""))
    return "\n".join(calls) or "".join(texts)


def _positions(candidate: Any) -> list[Position]:
    result = candidate.get("logprobsResult", {})
    chosen_tokens = result.get("chosenCandidates", [])
    positions = []
    for chosen, top in zip(chosen_tokens, result.get("topCandidates", []), strict=False):
        candidates = []
        for each in top["candidates"]:
            # The API leaves out a field whose value is zero.
            candidates.append(Candidate(each["token"], each.get("logProbability", 0.0)))
        positions.append(Position(chosen["token"], candidates))
    return positions
