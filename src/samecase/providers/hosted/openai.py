"""OpenAI, its batches, and its chat completions, which many other services speak too."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from samecase.messages import Quoted
from samecase.providers.base import Adapter, Batches, chat_messages, to_json
from samecase.providers.batch_results import ListedJob, listed_jobs, outcomes_in
from samecase.providers.failures import BatchRejected, CallFailed
from samecase.providers.hosted.chat import (
    MAX_BATCH_RESULTS_BYTES,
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
from samecase.records.calls import Question, Reply, Request
from samecase.records.provider_kinds import RequestSettings

_BATCH_ENDPOINT = "/v1/chat/completions"
_BATCH_LINE = b'{"custom_id":"%s","method":"POST","url":"%s","body":%s}\n'
_POSITIONS_READ = 4


class OpenAICompatible(HostedKind):
    """A service that speaks OpenAI's chat completions."""

    gives_probabilities = True
    token_limit_key = "max_tokens"
    """What the vendor itself calls the limit. Another server under its name gets `max_tokens`."""

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        token_limit_key = self.token_limit_key if self.is_vendor(settings) else "max_tokens"
        return OpenAIAdapter(self, settings, form, token_limit_key)


class OpenAIKind(OpenAICompatible):
    summary = "OpenAI or, with base_url, any server that speaks its chat completions."
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    priced_as = "openai"
    has_batches = True
    # Its newer models reject the older name.
    token_limit_key = "max_completion_tokens"


class OpenAIAdapter(ChatAdapter):
    def __init__(
        self, kind: HostedKind, settings: RequestSettings, form: AnswerForm, token_limit_key: str
    ) -> None:
        super().__init__(kind, settings, form)
        self._model_name = settings.model_name
        self._token_limit_key = token_limit_key

    def path(self) -> str:
        return "/chat/completions"

    def key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def batches(self) -> Batches:
        return _Batches(self)

    def encode(self, question: Question) -> bytes:
        messages = chat_messages(question)
        return to_json({"model": self._model_name, "messages": messages, **self._shared_body})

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

    def parse(self, envelope: Any) -> Reply:
        choice = envelope["choices"][0]
        message = choice["message"]
        finish = choice.get("finish_reason")
        if finish == "error":
            raise ValueError("a gateway reports that the model failed")
        served_model = served_model_in(envelope, "model")
        usage = tokens_used(envelope.get("usage"), ["prompt_tokens"], ["completion_tokens"])
        text = _text_of(message)
        if message.get("refusal") or finish == "content_filter":
            return Reply(str(message.get("refusal") or text), "refused", served_model, usage=usage)
        was_cut = finish in ("length", "model_length")
        reply = Reply(text, "truncated" if was_cut else "complete", served_model, usage=usage)
        if self.reads_probabilities:
            return with_probabilities(reply, _positions(choice), self.form.allowed)
        return reply


def _text_of(message: Any) -> str:
    """The arguments of the message's function calls, or else its content."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    calls = []
    for call in message.get("tool_calls") or ():
        arguments = call["function"]["arguments"]
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        calls.append(arguments)
    if calls:
        return "\n".join(calls)
    return str(content)


def _positions(choice: Any) -> list[Position]:
    entries = (choice.get("logprobs") or {}).get("content") or []
    positions = []
    for entry in entries[:_POSITIONS_READ]:
        candidates = [Candidate(top["token"], top["logprob"]) for top in entry["top_logprobs"]]
        positions.append(Position(entry["token"], candidates))
    return positions


class _Batches:
    most_requests = 50_000
    most_bytes = 190_000_000

    def __init__(self, adapter: OpenAIAdapter) -> None:
        self._adapter = adapter

    async def submit(self, requests: Sequence[Request]) -> str:
        import aiohttp

        lines = []
        for request in requests:
            custom_id = request.key.hex().encode()
            lines.append(_BATCH_LINE % (custom_id, _BATCH_ENDPOINT.encode(), request.body))
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", b"".join(lines), filename="requests.jsonl")
        file_id = json.loads(await self._exchange("POST", "files", form))["id"]
        job = {"input_file_id": file_id, "endpoint": _BATCH_ENDPOINT, "completion_window": "24h"}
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
        raw = to_json(response["body"])
        if response["status_code"] != 200:
            return self._adapter.client.failure(response["status_code"], {}, raw)
        return self._adapter.failure_in(raw) or raw

    async def _exchange(self, method: str, path: str, body: Any = None) -> bytes:
        url = f"{self._adapter.base_url}/{path}"
        return await self._adapter.client.exchange(method, url, body, MAX_BATCH_RESULTS_BYTES)
