"""Calls the user's own HTTP service, and polls it where it answers later."""

import asyncio
import json
import mimetypes
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
import jmespath

from samecase.errors import InputError
from samecase.messages import Quoted
from samecase.providers.addresses import secret
from samecase.providers.base import Adapter, described_files, to_json, written_files
from samecase.providers.endpoint.identity import (
    ENVIRONMENT_VARIABLE,
    identity_of,
    keys_in_headers,
)
from samecase.providers.endpoint.options import SLOT, Http, Polling
from samecase.providers.failures import CallFailed, RateLimited, StopRun, TryAgain
from samecase.providers.http_client import Client
from samecase.providers.http_failures import broken_envelope
from samecase.records.calls import Question, Reply, Request
from samecase.records.json_fields import on_one_line, path_in_slot, read_path

_MOST_REFUSED_POLLS = 3
_LONGEST_TIME_LIMITED = 120.0
# Not every machine's table of media types knows these.
_MEDIA_TYPES = {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".md": "text/markdown",
}


class EndpointAdapter(Adapter):
    def __init__(self, http: Http, timeout: float) -> None:
        self._http = http
        self._timeout = timeout
        self.identity = identity_of(http)
        self._client: Client | None = None
        self._secrets: dict[str, str] = {}

    def encode(self, question: Question) -> bytes:
        values = {
            **question.context,
            "prompt": question.prompt,
            "case": question.shown[0].text,
            "name": question.shown[0].name,
            "cases": [shown.text for shown in question.shown],
            "names": [shown.name for shown in question.shown],
        }
        if question.shown[0].is_record:
            values |= _record_values(question, self._http.variables)
        if self._http.body is not None:
            return to_json(_filled(self._http.body, values))
        files = described_files(question) if self._http.file else []
        return to_json({"form": _filled(self._http.form, values), "files": files})

    async def send(self, request: Request) -> bytes:
        http = self._http
        if self._client is None:
            self._client = self._open()
        client = self._client
        body = request.body if http.body is not None else self._form(request)
        raw = await client.exchange(http.method, self._with_secrets(http.url), body)
        if http.poll:
            raw = await self._poll(client, http.poll, parsed(raw))
        if http.fields:
            parsed(raw)  # A reply that is not JSON is retried, not stored.
        return raw

    def read(self, raw: bytes) -> Reply:
        """The paths are applied to the stored reply, so correcting one costs no calls."""
        try:
            reply = parsed(raw)
        except TryAgain:
            return Reply(raw.decode(errors="replace"))
        served_model = value_at(self._http.served_model, reply)
        if served_model is not None:
            served_model = str(served_model)
        found = {}
        for name, path in self._http.fields.items():
            value = value_at(path, reply)
            if value is not None:
                found[name] = value
        if self._http.fields and not found:
            doubt = f"the reply has nothing at {', '.join(self._http.fields.values())}"
            return Reply(raw.decode(errors="replace"), served_model=served_model, doubt=doubt)
        answer = found or reply
        if not isinstance(answer, str):
            answer = json.dumps(answer, ensure_ascii=False)
        return Reply(answer, served_model=served_model)

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None

    def _open(self) -> Client:
        http = self._http
        templates = [http.url, *http.headers.values()]
        if http.poll:
            templates.append(http.poll.url)
        for template in templates:
            for variable in ENVIRONMENT_VARIABLE.findall(template):
                self._secrets[variable] = secret(variable, needed_by=http.url)
        headers = {}
        for name, template in http.headers.items():
            value = self._with_secrets(template)
            if not name.isprintable() or not value.isprintable():
                raise InputError("a header holds a line break. Write each on one line.")
            # The body's own type has the boundary that an upload needs.
            if name.lower() != "content-type":
                headers[name] = value
        return Client(http.url, headers, self._secrets | keys_in_headers(http), self._timeout)

    def _with_secrets(self, template: str) -> str:
        return ENVIRONMENT_VARIABLE.sub(lambda match: self._secrets[match[1]], template)

    def _form(self, request: Request) -> aiohttp.FormData:
        form = aiohttp.FormData(quote_fields=False, default_to_multipart=True)
        for name, value in json.loads(request.body)["form"].items():
            form.add_field(name, value if isinstance(value, str) else json.dumps(value))
        if self._http.file:
            for file in written_files(request.question):
                media_type = _media_type(file.name)
                form.add_field(
                    self._http.file, file.content, filename=file.name, content_type=media_type
                )
        return form

    async def _poll(self, client: Client, poll: Polling, submitted: Any) -> bytes:
        """The reply that says the job is done. Trouble here never submits the case again."""
        url = self._poll_url(poll, submitted)
        deadline = time.monotonic() + self._timeout
        last_deadline = deadline + _LONGEST_TIME_LIMITED
        refusals = 0
        while time.monotonic() < deadline:
            wait = poll.every
            try:
                raw = await client.exchange("GET", url)
                state = parsed(raw)
            except TryAgain as failure:
                wait = max(wait, failure.wait or 0)
                if isinstance(failure, RateLimited):
                    # The job may well be done, so this wait is not held against it.
                    deadline = min(deadline + wait, last_deadline)
            except CallFailed as failure:
                # A 404 here is about this job, which may not be listed yet, and not the address.
                if isinstance(failure, StopRun) and failure.status != 404:
                    raise
                refusals += 1
                if refusals == _MOST_REFUSED_POLLS:
                    cause = failure.message
                    raise CallFailed("the job cannot be polled: ", cause, billed=True) from None
            else:
                refusals = 0
                if value_at(poll.failed, state):
                    said = Quoted(json.dumps(state)[:200])
                    raise CallFailed("the job failed (", said, ")", billed=True)
                if value_at(poll.until, state):
                    return raw
            await asyncio.sleep(min(wait, deadline - time.monotonic()))
        raise CallFailed(f"the job was not done within {self._timeout:g} s", billed=True)

    def _poll_url(self, poll: Polling, submitted: Any) -> str:
        def slot_value(slot: re.Match[str]) -> str:
            value = value_at(slot[1], submitted)
            if value is None:
                problem = f"the reply to the submission has nothing at {slot[1]}"
                raise CallFailed(problem, billed=True)
            is_whole_url = slot[0] == poll.url
            return str(value) if is_whole_url else quote(str(value), safe="")

        url = urljoin(self._http.url, SLOT.sub(slot_value, self._with_secrets(poll.url)))
        actual = urlsplit(url)
        written = urlsplit(urljoin(self._http.url, SLOT.sub("", poll.url)))
        if (actual.scheme, actual.netloc) != (written.scheme, written.netloc):
            problem = "the address to poll is on another server, which must not get the headers"
            raise CallFailed(problem, billed=True)
        return url


def _media_type(file_name: str) -> str | None:
    return _MEDIA_TYPES.get(Path(file_name).suffix.lower()) or mimetypes.guess_type(file_name)[0]


def parsed(raw: bytes) -> Any:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        raise broken_envelope(raw) from None


def value_at(path: str | None, reply: Any) -> Any:
    if not path:
        return None
    try:
        return jmespath.search(path, reply)
    except (jmespath.exceptions.JMESPathError, TypeError):
        return None


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Slots are filled inside the structure, so a case's text cannot alter it."""
    if isinstance(template, dict):
        return {key: _filled(inner, values) for key, inner in template.items()}
    if isinstance(template, list):
        return [_filled(inner, values) for inner in template]
    if not isinstance(template, str):
        return template
    # A string that is one slot and nothing else takes the value's own type, such as a list.
    only_slot = SLOT.fullmatch(template)
    if only_slot:
        return values[only_slot[1]]
    return SLOT.sub(lambda slot: _as_words(slot[1], values), template)


def _as_words(slot: str, values: Mapping[str, Any]) -> str:
    """Within a longer text, a part of a record is written as JSON."""
    value = values[slot]
    is_of_a_record = slot == "records" or path_in_slot(slot) is not None
    return on_one_line(value) if is_of_a_record and not isinstance(value, str) else str(value)


def _record_values(question: Question, slots: set[str]) -> dict[str, Any]:
    records = [json.loads(shown.text) for shown in question.shown]
    values = {"records": records}
    for slot in slots:
        path = path_in_slot(slot)
        if path is not None:
            values[slot] = read_path(records[0], path)
    return values
