"""What the hosted services' adapters have in common: their keys, their calls and their errors."""

import json
from abc import abstractmethod
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from samecase.providers.addresses import secret
from samecase.providers.base import Adapter, to_json
from samecase.providers.failures import MALFORMED, CallFailed, StopRun, TryAgain
from samecase.providers.hosted.caching import HINT_NAMES, SHORTEST_CACHED, CacheWarmer, with_hints
from samecase.providers.hosted.kind import HostedKind
from samecase.providers.hosted.rejections import (
    ServiceError,
    error_in,
    error_of,
    fix_for,
    rejected_key,
    result_in,
)
from samecase.providers.http_failures import broken_envelope
from samecase.records.answers import AnswerForm
from samecase.records.calls import Reply, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_models import Breakpoint, Sampling

if TYPE_CHECKING:
    from samecase.providers.http_client import Client

MAX_BATCH_RESULTS_BYTES = 1 << 30
MOST_LOGPROBS = 20
_REPLIES_REMEMBERED = 256
_BAD_REQUEST = (400, 422)
# A study that sets one of these has its own plan for the cache, or its own messages.
_NO_HINTS_BESIDE = ("cache_control", "prompt_cache_options", "messages", "input", "system")


class Wire(NamedTuple):
    """How a request travels. None of it changes what is asked, so none of it is in a key."""

    breakpoint: Breakpoint | None = None
    token_limit_key: str | None = None
    """The name to give the limit, or None to leave it."""
    as_response: bool = False
    """Whether a chat completion goes through the Responses API."""


class ChatAdapter(Adapter):
    """Posts each question as JSON, and stores the service's whole envelope."""

    def __init__(self, kind: HostedKind, settings: RequestSettings, form: AnswerForm) -> None:
        self.kind = kind
        self.settings = settings
        self.form = form
        self._options = kind.options_in(settings)
        self.base_url = str(self._options.base_url or kind.default_url)
        self.identity = f"{self.base_url}{self.path()}"
        self.reads_probabilities = settings.read == "probabilities"
        self.model = kind.known_model(settings)
        is_greedy = settings.temperature == 0 and self.model.sampling is not Sampling.IGNORED
        self.deterministic = self.reads_probabilities or is_greedy
        has_own_plan = any(key in settings.parameters for key in _NO_HINTS_BESIDE)
        self._may_hint = self._options.prompt_cache is not False and not has_own_plan
        self.wire = Wire()
        if self._may_hint:
            self.wire = Wire(self.breakpoint_style(insist=bool(self._options.prompt_cache)))
        self._rejected_wires: set[Wire] = set()
        self._has_answered = False
        self._warmer = CacheWarmer()
        self._client: Client | None = None
        # A fresh reply is read several times: to check it, to price it and to score it. Other
        # replies arrive in between.
        self._remembered_reply = lru_cache(maxsize=_REPLIES_REMEMBERED)(self._reply_in)

    @abstractmethod
    def path(self) -> str:
        """What follows the base URL."""

    def url(self, wire: Wire) -> str:
        return self.identity

    @abstractmethod
    def key_headers(self, key: str) -> dict[str, str]:
        """The headers that carry the key."""

    def other_headers(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def parse(self, envelope: Any) -> Reply:
        """Raises one of `MALFORMED` if the envelope has the wrong shape."""

    def breakpoint_style(self, insist: bool) -> Breakpoint | None:
        """How to mark a prefix for this model. With `insist`, also if it is not known to help."""
        return None

    def respelt(self, body: dict[str, Any], wire: Wire) -> dict[str, Any]:
        return body

    def body_to_send(self, request: Request, wire: Wire) -> bytes:
        hint = wire.breakpoint if len(request.body) >= SHORTEST_CACHED else None
        if not (hint or wire.token_limit_key or wire.as_response):
            return request.body
        body = self.respelt(json.loads(request.body), wire)
        if hint:
            body = with_hints(body, request.question.opening, hint)
        return to_json(body)

    @property
    def client(self) -> "Client":
        if self._client is None:
            self._client = self._open()
        return self._client

    def _open(self) -> "Client":
        from samecase.providers.http_client import Client

        variable = self._options.api_key_env or self.kind.key_variable
        needs_key = self._options.api_key_env or self.kind.is_vendor(self.settings)
        key = secret(variable, needed_by=self.settings.model if needs_key else None)
        headers = self.other_headers()
        if key:
            headers = self.key_headers(key) | headers
        return Client(self.identity, headers, {variable: key}, self.settings.timeout)

    async def send(self, request: Request) -> bytes:
        opening = request.question.opening
        is_cached = self.wire.breakpoint or self.model.shortest_cached
        if not is_cached or opening.length < SHORTEST_CACHED:
            return await self._post(request)
        async with self._warmer.turn(opening):
            return await self._post(request)

    async def _post(self, request: Request) -> bytes:
        wire = self.wire
        body = self.body_to_send(request, wire)
        try:
            raw = await self.client.exchange("POST", self.url(wire), body)
        except CallFailed as failure:
            if failure.status is None:
                raise
            status, raw = failure.status, failure.body
            error = error_of(raw)
            if status in _BAD_REQUEST and result_in(error):
                return raw
            raise self._sharpened(failure, status, error, wire) from None
        broken = self.failure_in(raw)
        if broken:
            raise broken
        self._note_answer(self.read(raw))
        return raw

    def _sharpened(
        self, failure: CallFailed, status: int, error: ServiceError, sent: Wire
    ) -> CallFailed:
        """The failure, given what the error says about the request."""
        better = self.wire_after(status, error, sent)
        if better not in (sent, *self._rejected_wires):
            self._rejected_wires.add(sent)
            # Another call that was rejected beside this one may have moved on already.
            if self.wire in self._rejected_wires:
                self.wire = better
            return TryAgain(failure.message, wait=0)
        if sent != self.wire and status in _BAD_REQUEST:
            return TryAgain(failure.message, wait=0)
        # Once a call has got through with these settings, an error is about its own case.
        if status in _BAD_REQUEST and not self._has_answered:
            key = rejected_key(error, self.settings)
            if key:
                fix = fix_for(key, self.model, self.settings)
                return StopRun(
                    f"{self.settings.model} rejects {key} (", failure.message, f"). {fix}"
                )
        return failure

    def wire_after(self, status: int, error: ServiceError, sent: Wire) -> Wire:
        """The way of sending that the error asks for, which is `sent` if it asks for no other."""
        if status in _BAD_REQUEST and error.mentions(*HINT_NAMES):
            return sent._replace(breakpoint=None)
        return sent

    def _note_answer(self, reply: Reply) -> None:
        is_first = not self._has_answered
        self._has_answered = True
        # A deployment can have any name, but one that charges for writes takes breakpoints.
        if is_first and reply.usage and reply.usage.cache_writes and self._may_hint:
            hinting = self.wire._replace(breakpoint=self.breakpoint_style(insist=True))
            if hinting not in self._rejected_wires:
                self.wire = hinting

    def outcome_in_batch(self, status: int, raw: bytes) -> bytes | CallFailed:
        if status == 200:
            return self.failure_in(raw) or raw
        if status in _BAD_REQUEST and result_in(error_of(raw)):
            return raw
        return self.client.failure(status, {}, raw)

    def failure_in(self, raw: bytes) -> CallFailed | None:
        """Why a reply with a good status is not worth storing, if it is not."""
        try:
            self.read(raw)
        except MALFORMED:
            status = self.status_inside(raw)
            return self.client.failure(status, {}, raw) if status else broken_envelope(raw)
        return None

    def status_inside(self, raw: bytes) -> int | None:
        """A gateway that has begun its reply can give an error's status only in the body."""
        return None

    def read(self, raw: bytes) -> Reply:
        return self._remembered_reply(raw)

    def _reply_in(self, raw: bytes) -> Reply:
        envelope = json.loads(raw)
        error = error_in(envelope)
        return (error and result_in(error)) or self.parse(envelope)

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None


def count_in(counts: Any, key: str) -> int:
    return int(counts.get(key) or 0)


def name_in(envelope: Any, key: str) -> str | None:
    if not envelope.get(key):
        return None
    return str(envelope[key])


def without_none(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}
