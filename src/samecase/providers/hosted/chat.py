"""What the hosted services have in common: their options, their keys and their calls."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from samecase.providers.addresses import BaseUrl, secret
from samecase.providers.base import Adapter, BuiltInKind
from samecase.providers.failures import MALFORMED, CallFailed
from samecase.providers.http_failures import broken_envelope
from samecase.records.answers import AnswerForm
from samecase.records.calls import Reply, Request, Tokens
from samecase.records.provider_kinds import RequestSettings
from samecase.spec import Spec

if TYPE_CHECKING:
    from samecase.providers.http_client import Client

MAX_BATCH_RESULTS_BYTES = 1 << 30


class HostedOptions(Spec):
    base_url: BaseUrl | None = None
    api_key_env: str | None = None


class HostedKind(BuiltInKind[HostedOptions]):
    options = HostedOptions
    takes_reasoning_effort = True

    default_url: str | None = None
    """None for a service where each customer has an address of their own."""
    key_variable: str
    priced_as: str | None = None
    """Its name in the price list, or None for a server of one's own."""

    def is_vendor(self, settings: RequestSettings) -> bool:
        """Whether calls go to the vendor itself, not to another server with its protocol."""
        redirected = self.default_url and self.options_in(settings).base_url
        return self.priced_as is not None and not redirected

    def price_list_name(self, settings: RequestSettings) -> str | None:
        return self.priced_as if self.is_vendor(settings) else None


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
        self.deterministic = self.reads_probabilities or settings.temperature == 0
        self._client: Client | None = None
        self._last_raw: bytes | None = None
        self._last_reply = Reply()

    @abstractmethod
    def path(self) -> str:
        """What follows the base URL."""

    @abstractmethod
    def key_headers(self, key: str) -> dict[str, str]:
        """The headers that carry the key."""

    def other_headers(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def parse(self, envelope: Any) -> Reply:
        """Raises one of `MALFORMED` if the envelope has the wrong shape."""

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
        raw = await self.client.exchange("POST", self.identity, request.body)
        failure = self.failure_in(raw)
        if failure:
            raise failure
        return raw

    def failure_in(self, raw: bytes) -> CallFailed | None:
        """Why a reply with a good status is not worth storing, if it is not."""
        try:
            self.read(raw)
        except MALFORMED:
            return broken_envelope(raw)
        return None

    def read(self, raw: bytes) -> Reply:
        # A fresh reply is read three times: to check it, to price it and to score it.
        if raw is not self._last_raw:
            self._last_reply = self.parse(json.loads(raw))
            self._last_raw = raw
        return self._last_reply

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None


def tokens_used(usage: Any, input_keys: Sequence[str], output_keys: Sequence[str]) -> Tokens | None:
    """Adds up the counts under those keys. None if the server's counts cannot be right."""
    if not usage:
        return None
    tokens = Tokens(_total(usage, input_keys), _total(usage, output_keys))
    if tokens.input <= 0 or tokens.output < 0:
        return None
    return tokens


def _total(usage: Any, keys: Sequence[str]) -> int:
    total = 0
    for key in keys:
        total += int(usage.get(key) or 0)
    return total


def served_model_in(envelope: Any, key: str) -> str | None:
    if not envelope.get(key):
        return None
    return str(envelope[key])


def without_none(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}
