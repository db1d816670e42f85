"""The user's own HTTP service: JSON or an upload, answered at once or by polling."""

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
from samecase.providers.base import (
    CallFailed,
    Provider,
    TryAgain,
    described_files,
    to_json,
    written_files,
)
from samecase.providers.http import Client, broken_envelope, secret
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request
from samecase.records.targets import SLOT, Polling, Target

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_TYPES = {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".md": "text/markdown",
}


class OwnEndpoint(Provider):
    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        assert target.http
        self._http, self._timeout = target.http, target.timeout
        self.identity = f"{self._http.method} {self._http.url}"
        self._client: Client | None = None
        self._secrets: dict[str, str] = {}

    def encode(self, question: Question) -> bytes:
        texts, names = [one.text for one in question.shown], [one.name for one in question.shown]
        values = {**question.context, "prompt": question.prompt}
        offered = {**values, "case": texts[0], "name": names[0], "cases": texts, "names": names}
        if self._http.body is not None:
            return to_json(_filled(self._http.body, offered))
        files = described_files(question) if self._http.file else []
        return to_json({"form": _filled(self._http.form, offered), "files": files})

    async def send(self, request: Request) -> bytes:
        client = self._client = self._client or self._open()
        body = request.body if self._http.body is not None else self._form(request)
        raw = await client.exchange(self._http.method, self._expanded(self._http.url), body)
        if self._http.poll:
            raw = await self._awaited(client, self._http.poll, _parsed(raw))
        if self._http.fields:
            _parsed(raw)
        return raw

    def read(self, raw: bytes) -> Reply:
        """The paths are applied to the stored reply, so correcting one costs no calls."""
        try:
            reply = _parsed(raw)
        except TryAgain:
            return Reply(raw.decode(errors="replace"))
        found = {name: _at(path, reply) for name, path in self._http.fields.items()}
        served = _at(self._http.served_model, reply)
        served = None if served is None else str(served)
        if found and all(value is None for value in found.values()):
            doubt = f"the reply has nothing at {', '.join(self._http.fields.values())}"
            return Reply(raw.decode(errors="replace"), served_model=served, doubt=doubt)
        answer = {name: value for name, value in found.items() if value is not None} or reply
        text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        return Reply(text, served_model=served)

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None

    def _open(self) -> Client:
        http = self._http
        texts = [http.url, *http.headers.values(), http.poll.url if http.poll else ""]
        self._secrets = {v: secret(v, http.url) for text in texts for v in _VARIABLE.findall(text)}
        headers = {name: self._expanded(value) for name, value in http.headers.items()}
        if not all(text.isprintable() for text in (*headers, *headers.values())):
            raise InputError("a header holds a line break. Write each on one line.")
        # The body's own type has the boundary that an upload needs.
        headers = {name: value for name, value in headers.items() if name.lower() != "content-type"}
        return Client(http.url, headers, self._secrets, self._timeout)

    def _expanded(self, text: str) -> str:
        return _VARIABLE.sub(lambda match: self._secrets[match[1]], text)

    def _form(self, request: Request) -> aiohttp.FormData:
        form = aiohttp.FormData(quote_fields=False, default_to_multipart=True)
        for name, value in json.loads(request.body)["form"].items():
            form.add_field(name, value if isinstance(value, str) else json.dumps(value))
        for name, content in written_files(request.question) if self._http.file else ():
            kind = _TYPES.get(Path(name).suffix.lower()) or mimetypes.guess_type(name)[0]
            form.add_field(str(self._http.file), content, filename=name, content_type=kind)
        return form

    async def _awaited(self, client: Client, poll: Polling, submitted: Any) -> bytes:
        """Trouble while polling never submits the case a second time."""
        url, deadline = self._poll_url(poll, submitted), time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            wait = poll.every
            try:
                state = _parsed(raw := await client.exchange("GET", url))
            except TryAgain as failure:
                wait = max(wait, failure.wait or 0)
            else:
                if _at(poll.failed, state):
                    raise _lost(f"the job failed ({json.dumps(state)[:200]})")
                if _at(poll.until, state):
                    return raw
            await asyncio.sleep(min(wait, deadline - time.monotonic()))
        raise _lost(f"the job was not done within {self._timeout:g} s")

    def _poll_url(self, poll: Polling, submitted: Any) -> str:
        def value(slot: re.Match[str]) -> str:
            if (found := _at(slot[1], submitted)) is None:
                raise _lost(f"the reply to the submission has nothing at {slot[1]}")
            return str(found) if slot[0] == poll.url else quote(str(found), safe="")

        url = urljoin(self._http.url, SLOT.sub(value, self._expanded(poll.url)))
        named = urljoin(self._http.url, SLOT.sub("", poll.url))
        if urlsplit(url)[:2] != urlsplit(named)[:2]:
            raise _lost("the address to poll is on another server, which must not get the headers")
        return url


def _lost(cause: str) -> CallFailed:
    failure = CallFailed(cause)
    failure.billed = True
    return failure


def _parsed(raw: bytes) -> Any:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        raise broken_envelope(raw) from None


def _at(path: str | None, reply: Any) -> Any:
    try:
        return jmespath.search(path, reply) if path else None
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
    if whole := SLOT.fullmatch(template):
        return values[whole[1]]
    return SLOT.sub(lambda slot: str(values[slot[1]]), template)
