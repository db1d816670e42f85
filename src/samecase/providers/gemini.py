"""Google's Gemini API."""

import json
from functools import cached_property
from typing import Any
from urllib.parse import quote

from samecase.providers.base import to_json
from samecase.providers.chat import MOST_LOGPROBS, Chat, tokens
from samecase.records.calls import Question, Reply

_BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE")


class GeminiContent(Chat):
    def path(self) -> str:
        model = quote(self.target.model_name.removeprefix("models/"), safe="")
        version = "" if str(self.base_url).endswith(("/v1", "/v1beta")) else "/v1"
        return f"{version}/models/{model}:generateContent"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def encode(self, question: Question) -> bytes:
        body: dict[str, Any] = {"contents": [_turn(question.prompt)]}
        if question.system_prompt is not None:
            body["systemInstruction"] = _turn(question.system_prompt)
        return to_json(body | self._settings)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        target, schema = self.target, self.form.schema()
        config: dict[str, Any] = {
            "temperature": target.temperature,
            "maxOutputTokens": target.max_tokens,
        }
        settings = dict(target.parameters)
        if target.reasoning_effort:
            config["thinkingConfig"] = {"thinkingLevel": target.reasoning_effort.upper()}
        if self.exact:
            config |= {"responseLogprobs": True, "logprobs": MOST_LOGPROBS}
        if target.format == "json":
            config |= {"responseMimeType": "application/json", "responseJsonSchema": schema}
        if target.format == "function":
            function = {"name": "answer", "parametersJsonSchema": schema}
            settings["tools"] = [{"functionDeclarations": [function]}]
            settings["toolConfig"] = {"functionCallingConfig": {"mode": "ANY"}}
        config = {key: value for key, value in config.items() if value is not None}
        config |= settings.pop("generationConfig", {})
        return settings | ({"generationConfig": config} if config else {})

    def parse(self, envelope: Any) -> Reply:
        served = str(envelope["modelVersion"]) if envelope.get("modelVersion") else None
        outward = ("candidatesTokenCount", "thoughtsTokenCount")
        usage = tokens(envelope.get("usageMetadata"), ["promptTokenCount"], outward)
        if not envelope.get("candidates"):
            return Reply(
                str(envelope["promptFeedback"]["blockReason"]), "refused", served, usage=usage
            )
        candidate = envelope["candidates"][0]
        parts = [p for p in candidate.get("content", {}).get("parts", []) if not p.get("thought")]
        calls = [
            json.dumps(p["functionCall"].get("args", {})) for p in parts if "functionCall" in p
        ]
        text = "\n".join(calls) or "".join(part.get("text", "") for part in parts)
        finish = candidate["finishReason"]
        if finish in _BLOCKED:
            return Reply(text, "refused", served, usage=usage)
        reply = Reply(text, "complete" if finish == "STOP" else "truncated", served, usage=usage)
        found = candidate.get("logprobsResult", {})
        pairs = zip(found.get("chosenCandidates", []), found.get("topCandidates", []), strict=False)
        steps = [
            (
                chosen["token"],
                [(c["token"], c.get("logProbability", 0.0)) for c in top["candidates"]],
            )
            for chosen, top in pairs
        ]
        return self.with_probabilities(reply, steps)


def _turn(text: str) -> dict[str, Any]:
    return {"role": "user", "parts": [{"text": text}]}
