"""Anthropic's messages, and its batches."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

from samecase.providers.base import Batches, CallFailed, to_json
from samecase.providers.chat import MAX_BATCH_RESULTS_BYTES, Chat, tokens
from samecase.records.calls import Question, Reply, Request

MAX_TOKENS = 4096
"""Anthropic requires a limit."""
_VERSION = "2026-10-21"
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_COMPLETE = ("end_turn", "stop_sequence", "tool_use")


class AnthropicMessages(Chat):
    def path(self) -> str:
        return "/messages" if str(self.base_url).endswith("/v1") else "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": key and f"Bearer {key}", "anthropic-version": _VERSION}

    def batches(self) -> Batches:
        return _Batches(self)

    def encode(self, question: Question) -> bytes:
        system = {} if question.system_prompt is None else {"system": question.system_prompt}
        messages = [{"role": "user", "content": question.prompt}]
        return to_json({**self._settings, **system, "messages": messages})

    @cached_property
    def _settings(self) -> dict[str, Any]:
        target = self.target
        settings: dict[str, Any] = {
            "model": target.model_name,
            "max_tokens": target.max_tokens or MAX_TOKENS,
        }
        if target.temperature is not None:
            settings["temperature"] = target.temperature
        output: dict[str, Any] = (
            {"effort": target.reasoning_effort} if target.reasoning_effort else {}
        )
        if target.format == "json":
            output["format"] = {"type": "json_schema", "schema": _accepted(self.form.schema())}
        if target.format == "function":
            settings["tools"] = [{"name": "answer", "input_schema": self.form.schema()}]
            settings["tool_choice"] = {"type": "tool", "name": "answer"}
        return settings | ({"output_config": output} if output else {}) | target.parameters

    def parse(self, envelope: Any) -> Reply:
        blocks, stop = envelope["content"], envelope["stop_reason"]
        calls = [json.dumps(block["input"]) for block in blocks if block["type"] == "tool_use"]
        text = "\n".join(calls) or "".join(b["text"] for b in blocks if b["type"] == "text")
        usage = tokens(envelope.get("usage"), _INPUT, ["output_tokens"])
        served = str(envelope["model"])
        if stop in _COMPLETE or stop == "refusal":
            return Reply(text, "refused" if stop == "refusal" else "complete", served, usage=usage)
        # The input of a call that was cut off arrives as closed JSON, and would pass for whole.
        return Reply("" if calls else text, "truncated", served, usage=usage)


def _accepted(schema: Any) -> Any:
    """Structured output takes no bounds on lengths or numbers. Replies are checked here anyway."""
    if not isinstance(schema, dict):
        return schema
    bounds = ("minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum")
    return {k: _accepted(v) for k, v in schema.items() if k not in bounds or isinstance(v, dict)}


class _Batches:
    most_requests, most_bytes = 100_000, 240_000_000

    def __init__(self, chat: AnthropicMessages) -> None:
        self._chat = chat

    async def submit(self, requests: Sequence[Request]) -> str:
        entry = b'{"custom_id":"%s","params":%s}'
        entries = b",".join(entry % (each.key.hex().encode(), each.body) for each in requests)
        return str(
            json.loads(await self._exchange("POST", "", b'{"requests":[%s]}' % entries))["id"]
        )

    async def results(self, job: str) -> dict[str, bytes | CallFailed] | None:
        path = f"/{quote(job, safe='')}"
        if json.loads(await self._exchange("GET", path))["processing_status"] != "ended":
            return None
        # Not the reply's results_url: the key goes to no address that the study did not name.
        content = await self._exchange("GET", f"{path}/results")
        found: dict[str, bytes | CallFailed] = {}
        for entry in map(json.loads, filter(bytes.strip, content.splitlines())):
            result = entry["result"]
            if result["type"] == "succeeded":
                raw = to_json(result["message"])
                found[entry["custom_id"]] = self._chat.fault_in(raw) or raw
            else:
                cause = result.get("error", {}).get("error", {}).get("message", "no answer")
                found[entry["custom_id"]] = CallFailed(f"{result['type']} in the batch: {cause}")
        return found

    async def _exchange(self, method: str, path: str, body: bytes | None = None) -> bytes:
        url = f"{self._chat.identity}/batches{path}"
        return await self._chat.client.exchange(method, url, body, MAX_BATCH_RESULTS_BYTES)
