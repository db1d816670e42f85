"""OpenAI, its batches, and its chat completions, which many other services speak too."""

import contextlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from samecase.messages import Quoted
from samecase.providers.base import Adapter, Batches, chat_messages, to_json
from samecase.providers.batch_results import ListedJob, listed_jobs, outcomes_in
from samecase.providers.failures import MALFORMED, BatchRejected, CallFailed
from samecase.providers.hosted.chat import (
    MAX_BATCH_RESULTS_BYTES,
    MOST_LOGPROBS,
    ChatAdapter,
    Wire,
    without_none,
)
from samecase.providers.hosted.kind import HostedKind
from samecase.providers.hosted.openai_replies import parse_completion
from samecase.providers.hosted.openai_responses import as_response_request, parse_response
from samecase.providers.hosted.rejections import ServiceError, error_in, rejected_key
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_models import Breakpoint

_CHAT, _RESPONSES = "/chat/completions", "/responses"
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_BATCH_LINE = b'{"custom_id":"%s","method":"POST","url":"%s","body":%s}\n'
_STATUS_OF_FAILED_RESPONSE = {"rate_limit_exceeded": 429, "server_error": 500}


class OpenAICompatible(HostedKind):
    """A service that speaks OpenAI's chat completions."""

    gives_probabilities = True
    token_limit_key = _OLD_LIMIT
    """The limit's name in the keys of calls to the vendor. Another server's have `max_tokens`."""
    serves_openai_models = False
    """Requests for OpenAI's models reach them as they are, so they have to suit the model."""

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return OpenAIAdapter(self, settings, form)


class OpenAIKind(OpenAICompatible):
    summary = "OpenAI or, with base_url, any server that speaks its chat completions."
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    priced_as = "openai"
    has_batches = True
    token_limit_key = _NEW_LIMIT
    serves_openai_models = True
    enforces_model_limits = True
    breakpoints = (Breakpoint.OPENAI,)


class OpenAIAdapter(ChatAdapter):
    """Unless the study asks for the Responses API, a call's key is that of a chat completion."""

    kind: OpenAICompatible

    def __init__(self, kind: OpenAICompatible, settings: RequestSettings, form: AnswerForm) -> None:
        self._api = kind.options_in(settings).openai_api
        super().__init__(kind, settings, form)
        self._model_name = settings.model_name
        self._token_limit_key = kind.token_limit_key if kind.is_vendor(settings) else _OLD_LIMIT
        if kind.serves_openai_models:
            if self._api is None and self._needs_responses():
                self.wire = self.wire._replace(as_response=True)
            if self.model.rejects_max_tokens and _OLD_LIMIT in self._shared_body:
                self.wire = self.wire._replace(token_limit_key=_NEW_LIMIT)
        self.batch_route = self._route(self.wire)

    def _needs_responses(self) -> bool:
        model, effort = self.model, self.settings.effort
        if model.only_responses or (effort == "max" and effort in (model.efforts or ())):
            return True
        return "tools" in self._shared_body and model.tools_need_responses and model.reasons(effort)

    def path(self) -> str:
        return _RESPONSES if self._api == "responses" else _CHAT

    def _route(self, wire: Wire) -> str:
        return _RESPONSES if wire.as_response else self.path()

    def url(self, wire: Wire) -> str:
        return self.base_url + self._route(wire)

    def key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def batches(self) -> Batches:
        return _Batches(self)

    def encode(self, question: Question) -> bytes:
        body = {"model": self._model_name, "messages": chat_messages(question), **self._shared_body}
        return to_json(as_response_request(body) if self._api == "responses" else body)

    @cached_property
    def _shared_body(self) -> dict[str, Any]:
        """Only what the study asked for: some models reject even a default temperature."""
        settings, form = self.settings, self.form
        body: dict[str, Any] = {
            "temperature": settings.temperature,
            self._token_limit_key: settings.max_tokens,
            "reasoning_effort": settings.reasoning_effort,
        }
        if self.reads_probabilities:
            body |= {"logprobs": True, "top_logprobs": MOST_LOGPROBS}
        # Strict mode takes only a part of JSON Schema, which a user's own schema may go beyond.
        strict = all(field.json_schema is None for field in form.fields.values())
        if settings.format == "json":
            schema = {"name": "answer", "schema": form.schema(), "strict": strict}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if settings.format == "function":
            function = {"name": "answer", "parameters": form.schema(), "strict": strict}
            body["tools"] = [{"type": "function", "function": function}]
            body["tool_choice"] = {"type": "function", "function": {"name": "answer"}}
        return without_none(body) | settings.parameters

    def breakpoint_style(self, insist: bool) -> Breakpoint | None:
        if self.model.breakpoint in self.kind.breakpoints:
            return self.model.breakpoint
        if insist:
            return self.model.breakpoint or Breakpoint.OPENAI
        return None

    def respelt(self, body: dict[str, Any], wire: Wire) -> dict[str, Any]:
        if wire.token_limit_key:
            # Of two limits the later one stays, which is that of `parameters`.
            names = dict.fromkeys((_OLD_LIMIT, _NEW_LIMIT), wire.token_limit_key)
            body = {names.get(key, key): value for key, value in body.items()}
        return as_response_request(body) if wire.as_response else body

    def wire_after(self, status: int, error: ServiceError, sent: Wire) -> Wire:
        if self._api is None and status in (400, 404, 405):
            if not sent.as_response and error.mentions("v1/responses"):
                return sent._replace(as_response=True)
            # A gateway may have chat completions only, and translate them itself.
            is_gateway = not self.kind.is_vendor(self.settings)
            if sent.as_response and status != 400 and is_gateway:
                return sent._replace(as_response=False)
        if status in (400, 422) and self._route(sent) == _CHAT and self._wants_other_limit(error):
            had_old_name = sent.token_limit_key is None and _OLD_LIMIT in self._shared_body
            return sent._replace(token_limit_key=_NEW_LIMIT if had_old_name else _OLD_LIMIT)
        return super().wire_after(status, error, sent)

    def _wants_other_limit(self, error: ServiceError) -> bool:
        """Not if it only dislikes the value. It might ignore the other name, and have no limit."""
        is_about_limit = rejected_key(error, self.settings) in (_OLD_LIMIT, _NEW_LIMIT)
        is_about_name = error.code == "unsupported_parameter" or error.mentions(_NEW_LIMIT)
        return is_about_limit and is_about_name

    def status_inside(self, raw: bytes) -> int | None:
        with contextlib.suppress(*MALFORMED):
            envelope = json.loads(raw)
            error = error_in(envelope) or error_in(envelope["choices"][0])
            if error and error.code.isdecimal() and 400 <= int(error.code) < 600:
                return int(error.code)
            if error and "output" in envelope:
                return _STATUS_OF_FAILED_RESPONSE.get(error.code, 400)
        return None

    def parse(self, envelope: Any) -> Reply:
        if "choices" not in envelope and "output" in envelope:
            return parse_response(envelope, self.reads_probabilities)
        return parse_completion(envelope, self.reads_probabilities)


class _Batches:
    most_requests = 50_000
    # It takes 200 MB. The rest is room for the cache hints of that many requests.
    most_bytes = 180_000_000

    def __init__(self, adapter: OpenAIAdapter) -> None:
        self._adapter = adapter

    async def submit(self, requests: Sequence[Request]) -> str:
        import aiohttp

        adapter = self._adapter
        endpoint = f"/v1{adapter.batch_route}"
        lines = []
        for request in requests:
            custom_id = request.key.hex().encode()
            body = adapter.body_to_send(request, adapter.wire)
            lines.append(_BATCH_LINE % (custom_id, endpoint.encode(), body))
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", b"".join(lines), filename="requests.jsonl")
        file_id = json.loads(await self._exchange("POST", "files", form))["id"]
        job = {"input_file_id": file_id, "endpoint": endpoint, "completion_window": "24h"}
        return str(json.loads(await self._exchange("POST", "batches", to_json(job)))["id"])

    async def results(self, job: str) -> dict[bytes, bytes | CallFailed] | None:
        state = json.loads(await self._exchange("GET", f"batches/{quote(job, safe='')}"))
        if state["status"] == "failed":
            errors = (state.get("errors") or {}).get("data") or [{}]
            raise BatchRejected("the batch was rejected: ", Quoted(errors[0].get("message")))
        if state["status"] not in ("completed", "expired", "cancelled"):
            return None
        files = filter(None, (state.get("error_file_id"), state.get("output_file_id")))
        paths = [f"files/{quote(file_id, safe='')}/content" for file_id in files]
        return await outcomes_in(paths, self._exchange, self._outcome)

    async def latest(self) -> list[ListedJob]:
        return listed_jobs(await self._exchange("GET", "batches?limit=100"))

    def _outcome(self, entry: Any) -> bytes | CallFailed:
        response = entry.get("response") or {"status_code": 500, "body": entry}
        return self._adapter.outcome_in_batch(response["status_code"], to_json(response["body"]))

    async def _exchange(self, method: str, path: str, body: Any = None) -> bytes:
        url = f"{self._adapter.base_url}/{path}"
        return await self._adapter.client.exchange(method, url, body, MAX_BATCH_RESULTS_BYTES)
