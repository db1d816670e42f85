"""The providers `embedding_api` and `rerank_api`: search models behind an endpoint."""

import json
import math
from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samecase.errors import InputError
from samecase.providers.addresses import BaseUrl, secret
from samecase.providers.base import Adapter
from samecase.providers.failures import MALFORMED
from samecase.providers.http_failures import broken_envelope
from samecase.providers.search.kind import SearchAdapter, SearchKind, SearchOptions
from samecase.records.answers import AnswerForm
from samecase.records.calls import Reply, Request, Usage
from samecase.records.provider_kinds import RequestSettings, StepContext

if TYPE_CHECKING:
    from samecase.providers.http_client import Client

_OPENAI = "https://api.openai.com/v1"


class ServedOptions(SearchOptions):
    base_url: BaseUrl | None = None
    api_key_env: str | None = None


class EmbeddingApiKind(SearchKind[ServedOptions]):
    summary = "An embedding model at OpenAI, or at any server that speaks its protocol."
    options = ServedOptions

    def price_list_name(self, settings: RequestSettings) -> str | None:
        return None if self.options_in(settings).base_url else "openai"

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return _EmbeddingsAdapter(self.options_in(settings), settings, form)


class RerankApiKind(SearchKind[ServedOptions]):
    summary = "A cross-encoder at a server that speaks Cohere's rerank protocol."
    options = ServedOptions

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        super().check(settings, step)
        if not self.options_in(settings).base_url:
            problem = "rerank_api needs a base_url, such as http://127.0.0.1:8000/v1."
            raise InputError(problem, place=step.place("model"))

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return _RerankAdapter(self.options_in(settings), settings, form)


class _ServedAdapter(SearchAdapter):
    path: str

    def __init__(self, options: ServedOptions, settings: RequestSettings, form: AnswerForm) -> None:
        super().__init__(options, form)
        self.identity = (options.base_url or _OPENAI).removesuffix(self.path) + self.path
        self._settings = settings
        # OpenAI's key goes to nobody else, unless the study says so.
        self._key_variable = options.api_key_env or (None if options.base_url else "OPENAI_API_KEY")
        self._client: Client | None = None

    @abstractmethod
    def score_in(self, envelope: Any) -> float:
        """Raises one of `MALFORMED` if the envelope has the wrong shape."""

    async def send(self, request: Request) -> bytes:
        if self._client is None:
            self._client = self._open()
        raw = await self._client.exchange("POST", self.identity, request.body)
        try:
            self.read(raw)
        except MALFORMED:
            raise broken_envelope(raw) from None
        return raw

    def _open(self) -> "Client":
        from samecase.providers.http_client import Client

        headers, secrets = {}, {}
        if self._key_variable:
            key = secret(self._key_variable, needed_by=self._settings.model)
            headers, secrets = {"Authorization": f"Bearer {key}"}, {self._key_variable: key}
        return Client(self.identity, headers, secrets, self._settings.timeout)

    def read(self, raw: bytes) -> Reply:
        envelope = json.loads(raw)
        score = self.score_in(envelope)
        if not math.isfinite(score):
            raise ValueError("the score is no number")
        tokens = (envelope.get("usage") or {}).get("total_tokens")
        return self.reply_with(
            score,
            served_model=str(envelope["model"]) if envelope.get("model") else None,
            usage=Usage(int(tokens), 0) if tokens else None,
        )

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None


class _EmbeddingsAdapter(_ServedAdapter):
    """Each call embeds the query too, so that a stored reply gives its score by itself."""

    path = "/embeddings"

    def body(self, query: str, document: str) -> dict[str, Any]:
        settings = self._settings
        return {"model": settings.model_name, "input": [query, document], **settings.parameters}

    def score_in(self, envelope: Any) -> float:
        one, other = (entry["embedding"] for entry in envelope["data"])
        product = math.fsum(a * b for a, b in zip(one, other, strict=True))
        cosine = product / (math.hypot(*one) * math.hypot(*other))
        # Rounding can carry it just past 1. In this order, NaN stays NaN.
        return max(min(cosine, 1.0), -1.0)


class _RerankAdapter(_ServedAdapter):
    path = "/rerank"

    def body(self, query: str, document: str) -> dict[str, Any]:
        settings = self._settings
        asked = {"model": settings.model_name, "query": query, "documents": [document]}
        return asked | settings.parameters

    def score_in(self, envelope: Any) -> float:
        (result,) = envelope["results"]
        return float(result["relevance_score"])
