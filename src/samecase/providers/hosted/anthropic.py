"""Anthropic's messages, and its batches."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from samecase.messages import Quoted
from samecase.providers.base import Adapter, Batches, to_json
from samecase.providers.batch_results import ListedJob, listed_jobs, outcomes_in
from samecase.providers.failures import CallFailed
from samecase.providers.hosted.anthropic_schemas import BOUNDS, for_structured_output
from samecase.providers.hosted.chat import (
    MAX_BATCH_RESULTS_BYTES,
    ChatAdapter,
    count_in,
)
from samecase.providers.hosted.kind import HostedKind
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request, Usage
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_models import Breakpoint

_DEFAULT_MAX_TOKENS = 4096
"""Anthropic requires a limit."""
_API_VERSION = "2026-10-21"
_COMPLETE = ("end_turn", "stop_sequence", "tool_use")
_BATCH_ENTRY = b'{"custom_id":"%s","params":%s}'


class AnthropicKind(HostedKind):
    summary = "Anthropic's messages API."
    default_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"
    priced_as = "anthropic"
    has_batches = True
    breakpoints = (Breakpoint.ANTHROPIC,)
    enforces_model_limits = True

    def correction(self, settings: RequestSettings, form: AnswerForm) -> str | None:
        own_schemas = [field.json_schema for field in form.fields.values()]
        if settings.format == "json" and any(for_structured_output(s) != s for s in own_schemas):
            return "1.0.0 did not tell Anthropic's models the bounds of a schema"
        return None

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return AnthropicAdapter(self, settings, form)


class AnthropicAdapter(ChatAdapter):
    def path(self) -> str:
        if self.base_url.endswith("/v1"):
            return "/messages"
        return "/v1/messages"

    def key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def other_headers(self) -> dict[str, str]:
        return {"anthropic-version": _API_VERSION}

    def batches(self) -> Batches:
        return _Batches(self)

    def breakpoint_style(self, insist: bool) -> Breakpoint | None:
        return Breakpoint.ANTHROPIC

    def encode(self, question: Question) -> bytes:
        body = dict(self._shared_body)
        if question.system_prompt is not None:
            body["system"] = question.system_prompt
        body["messages"] = [{"role": "user", "content": question.prompt}]
        return to_json(body)

    @cached_property
    def _shared_body(self) -> dict[str, Any]:
        settings = self.settings
        body: dict[str, Any] = {
            "model": settings.model_name,
            "max_tokens": settings.max_tokens or _DEFAULT_MAX_TOKENS,
        }
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if settings.format == "function":
            body["tools"] = [{"name": "answer", "input_schema": self.form.schema()}]
            body["tool_choice"] = {"type": "tool", "name": "answer"}
        output: dict[str, Any] = {}
        if settings.reasoning_effort:
            output["effort"] = settings.reasoning_effort
        if settings.format == "json":
            output["format"] = {"type": "json_schema", "schema": _output_schema(self.form)}
        if output:
            body["output_config"] = output
        return body | settings.parameters

    def parse(self, envelope: Any) -> Reply:
        blocks = envelope["content"]
        calls = [json.dumps(block["input"]) for block in blocks if block["type"] == "tool_use"]
        if calls:
            text = "\n".join(calls)
        else:
            text = "".join(block["text"] for block in blocks if block["type"] == "text")
        usage = _usage_in(envelope.get("usage") or {})
        served_model = str(envelope["model"])
        if envelope["stop_reason"] == "refusal":
            return Reply(text, "refused", served_model, usage=usage)
        if envelope["stop_reason"] in _COMPLETE:
            return Reply(text, "complete", served_model, usage=usage)
        if envelope["stop_reason"] == "schema_enforcement_failed":
            doubt = "the provider found the reply not to fit the schema"
            return Reply(text, served_model=served_model, usage=usage, doubt=doubt)
        if calls:
            # The input of a call that was cut off arrives as closed JSON, and would pass for whole.
            text = ""
        return Reply(text, "truncated", served_model, usage=usage)


def _usage_in(counts: Any) -> Usage | None:
    """None if the server's counts cannot be right."""
    reads = count_in(counts, "cache_read_input_tokens")
    writes = count_in(counts, "cache_creation_input_tokens")
    tokens_in = count_in(counts, "input_tokens") + reads + writes
    tokens_out = count_in(counts, "output_tokens")
    if tokens_in <= 0 or min(tokens_out, reads, writes) < 0:
        return None
    return Usage(tokens_in, tokens_out, reads, writes)


def _output_schema(form: AnswerForm) -> dict[str, Any]:
    schema = form.schema()
    for name, field in form.fields.items():
        part = schema["properties"][name]
        if field.json_schema is None:
            # A ranking's length is no news: the prompt shows that many cases.
            part = {key: value for key, value in part.items() if key not in BOUNDS}
        schema["properties"][name] = for_structured_output(part)
    return schema


class _Batches:
    most_requests = 100_000
    most_bytes = 240_000_000

    def __init__(self, adapter: AnthropicAdapter) -> None:
        self._adapter = adapter

    async def submit(self, requests: Sequence[Request]) -> str:
        entries = []
        for request in requests:
            params = self._adapter.body_to_send(request, self._adapter.wire)
            entries.append(_BATCH_ENTRY % (request.key.hex().encode(), params))
        body = b'{"requests":[%s]}' % b",".join(entries)
        return str(json.loads(await self._exchange("POST", "", body))["id"])

    async def results(self, job: str) -> dict[bytes, bytes | CallFailed] | None:
        path = f"/{quote(job, safe='')}"
        state = json.loads(await self._exchange("GET", path))
        if state["processing_status"] != "ended":
            return None
        # Not the reply's results_url: the key goes to no address that the study did not name.
        return await outcomes_in([f"{path}/results"], self._exchange, self._outcome)

    async def latest(self) -> list[ListedJob]:
        return listed_jobs(await self._exchange("GET", "?limit=100"))

    def _outcome(self, entry: Any) -> bytes | CallFailed:
        result = entry["result"]
        if result["type"] == "succeeded":
            raw = to_json(result["message"])
            return self._adapter.failure_in(raw) or raw
        cause = result.get("error", {}).get("error", {}).get("message", "no answer")
        return CallFailed(Quoted(result["type"]), " in the batch: ", Quoted(cause))

    async def _exchange(self, method: str, path: str, body: bytes | None = None) -> bytes:
        url = f"{self._adapter.identity}/batches{path}"
        return await self._adapter.client.exchange(method, url, body, MAX_BATCH_RESULTS_BYTES)
