"""OpenAI's chat completions, which many other services and servers speak too, and its batches."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

import aiohttp

from samecase.providers.base import Batches, CallFailed, chat_messages, to_json
from samecase.providers.chat import MAX_BATCH_RESULTS_BYTES, MOST_LOGPROBS, Chat, tokens
from samecase.records.calls import Question, Reply, Request

_ENDPOINT = "/v1/chat/completions"


class OpenAIChat(Chat):
    def path(self) -> str:
        return "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": key and f"Bearer {key}"}

    def batches(self) -> Batches | None:
        return _Batches(self) if self.target.provider == "openai" else None

    def encode(self, question: Question) -> bytes:
        messages = chat_messages(question)
        return to_json({"model": self.target.model_name, "messages": messages, **self._settings})

    @cached_property
    def _settings(self) -> dict[str, Any]:
        """Only what the study asked for: some models reject even a default temperature."""
        target, form = self.target, self.form
        # OpenAI's newer models reject the older name, and some other servers know only that.
        official = target.provider == "azure" or (
            target.provider == "openai" and not target.base_url
        )
        settings: dict[str, Any] = {
            "temperature": target.temperature,
            "max_completion_tokens" if official else "max_tokens": target.max_tokens,
            "reasoning_effort": target.reasoning_effort,
        }
        if self.exact:
            settings |= {"logprobs": True, "top_logprobs": MOST_LOGPROBS}
        strict = all(field.json_schema is None for field in form.fields.values())
        if target.format == "json":
            schema = {"name": "answer", "schema": form.schema(), "strict": strict}
            settings["response_format"] = {"type": "json_schema", "json_schema": schema}
        if target.format == "function":
            function = {"name": "answer", "parameters": form.schema(), "strict": strict}
            settings["tools"] = [{"type": "function", "function": function}]
            settings["tool_choice"] = {"type": "function", "function": {"name": "answer"}}
        return {k: v for k, v in settings.items() if v is not None} | target.parameters

    def parse(self, envelope: Any) -> Reply:
        choice = envelope["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        if finish == "error":
            raise ValueError("a gateway reports that the model failed")
        served = str(envelope["model"]) if envelope.get("model") else None
        usage = tokens(envelope.get("usage"), ["prompt_tokens"], ["completion_tokens"])
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text)
        if calls := message.get("tool_calls"):
            arguments = (call["function"]["arguments"] for call in calls)
            text = "\n".join(a if isinstance(a, str) else json.dumps(a) for a in arguments)
        if message.get("refusal") or finish == "content_filter":
            return Reply(str(message.get("refusal") or text), "refused", served, usage=usage)
        cut = finish in ("length", "model_length")
        reply = Reply(str(text), "truncated" if cut else "complete", served, usage=usage)
        if not self.exact:
            return reply
        steps = [
            (step["token"], [(top["token"], top["logprob"]) for top in step["top_logprobs"]])
            for step in ((choice.get("logprobs") or {}).get("content") or [])[:4]
        ]
        return self.with_probabilities(reply, steps)


class _Batches:
    most_requests, most_bytes = 50_000, 190_000_000

    def __init__(self, chat: OpenAIChat) -> None:
        self._chat = chat

    async def submit(self, requests: Sequence[Request]) -> str:
        line = b'{"custom_id":"%s","method":"POST","url":"%s","body":%s}\n'
        lines = b"".join(
            line % (r.key.hex().encode(), _ENDPOINT.encode(), r.body) for r in requests
        )
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", lines, filename="requests.jsonl")
        file = json.loads(await self._exchange("POST", "files", form))["id"]
        job = {"input_file_id": file, "endpoint": _ENDPOINT, "completion_window": "24h"}
        return str(json.loads(await self._exchange("POST", "batches", to_json(job)))["id"])

    async def results(self, job: str) -> dict[str, bytes | CallFailed] | None:
        state = json.loads(await self._exchange("GET", f"batches/{quote(job, safe='')}"))
        if state["status"] == "failed":
            errors = (state.get("errors") or {}).get("data") or [{}]
            raise CallFailed(f"the batch was rejected: {errors[0].get('message')}")
        if state["status"] not in ("completed", "expired", "cancelled"):
            return None
        found: dict[str, bytes | CallFailed] = {}
        for file in filter(None, (state.get("error_file_id"), state.get("output_file_id"))):
            content = await self._exchange("GET", f"files/{quote(file, safe='')}/content")
            for entry in map(json.loads, filter(bytes.strip, content.splitlines())):
                response = entry.get("response") or {"status_code": 500, "body": entry}
                raw, status = to_json(response["body"]), response["status_code"]
                failure = self._chat.client.failure(status, {}, raw) if status != 200 else None
                found[entry["custom_id"]] = failure or self._chat.fault_in(raw) or raw
        return found

    async def _exchange(self, method: str, path: str, body: Any = None) -> bytes:
        url = f"{self._chat.base_url}/{path}"
        return await self._chat.client.exchange(method, url, body, MAX_BATCH_RESULTS_BYTES)
