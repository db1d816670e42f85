"""Google's Gemini API."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from samecase.providers.base import Adapter, to_json
from samecase.providers.failures import CallFailed, StopRun
from samecase.providers.hosted.chat import (
    MOST_LOGPROBS,
    ChatAdapter,
    count_in,
    name_in,
    without_none,
)
from samecase.providers.hosted.kind import HostedKind
from samecase.records.answers import AnswerForm
from samecase.records.calls import Candidate, Position, Question, Reply, Usage
from samecase.records.provider_kinds import RequestSettings

_BLOCKED = (
    *("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE"),
    *("ESCALATION", "MODEL_ARMOR"),
)
_OUT_OF_TOKENS = ("MAX_TOKENS", "CONTINUATION")
_ACCOUNT_LIMITED = "PUP_LIMITED_DISABLED"


class GeminiKind(HostedKind):
    summary = "Google's Gemini API."
    default_url = "https://generativelanguage.googleapis.com"
    key_variable = "GEMINI_API_KEY"
    priced_as = "google"
    gives_probabilities = True
    enforces_model_limits = True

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
        if (settings.reasoning_effort or "").lower() == "none":
            # It is no thinking level. The models that can do without take a budget of nothing.
            config["thinkingConfig"] = {"thinkingBudget": 0}
        elif settings.reasoning_effort:
            config["thinkingConfig"] = {"thinkingLevel": settings.reasoning_effort.upper()}
        if self.reads_probabilities:
            config |= {"responseLogprobs": True, "logprobs": MOST_LOGPROBS}
        if settings.format == "json":
            config["responseMimeType"] = "application/json"
            config["responseJsonSchema"] = self.form.schema()
        return without_none(config)

    def failure_in(self, raw: bytes) -> CallFailed | None:
        if f'"{_ACCOUNT_LIMITED}"'.encode() in raw:
            return StopRun(
                f"Google has limited this account under its Prohibited Use Policy "
                f"({_ACCOUNT_LIMITED}). Settle that with Google, and run again."
            )
        return super().failure_in(raw)

    def parse(self, envelope: Any) -> Reply:
        served_model = name_in(envelope, "modelVersion")
        usage = _usage_in(envelope.get("usageMetadata") or {})
        if not envelope.get("candidates"):
            reason = str(envelope["promptFeedback"]["blockReason"])
            return Reply(reason, "refused", served_model, usage=usage)
        candidate = envelope["candidates"][0]
        text = _text_of(candidate)
        finish = str(candidate["finishReason"])
        if finish in _BLOCKED:
            return Reply(text, "refused", served_model, usage=usage)
        if finish != "STOP" and finish not in _OUT_OF_TOKENS:
            doubt = f"the model stopped with {finish[:40]}"
            return Reply(text, served_model=served_model, usage=usage, doubt=doubt)
        positions = _positions(candidate) if self.reads_probabilities and text else None
        if finish == "STOP":
            return Reply(text, "complete", served_model, usage=usage, positions=positions)
        return Reply(text, "truncated", served_model, usage=usage, positions=positions)


def _usage_in(counts: Any) -> Usage | None:
    """None if the server's counts cannot be right."""
    tokens_in = count_in(counts, "promptTokenCount")
    tokens_out = count_in(counts, "candidatesTokenCount") + count_in(counts, "thoughtsTokenCount")
    reads = count_in(counts, "cachedContentTokenCount")
    if tokens_in <= 0 or min(tokens_out, reads) < 0:
        return None
    return Usage(tokens_in, tokens_out, reads, tier=name_in(counts, "serviceTier"))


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
            candidates.append(Candidate(str(each["token"]), float(each.get("logProbability", 0))))
        positions.append(Position(str(chosen["token"]), candidates))
    return positions
