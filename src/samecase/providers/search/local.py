"""The providers `embedding` and `cross_encoder`, which run a Hugging Face model in this process."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from samecase.errors import InputError, require_extra
from samecase.messages import Quoted
from samecase.providers.base import Adapter, to_json
from samecase.providers.failures import CallFailed
from samecase.providers.search.kind import SearchAdapter, SearchKind, SearchOptions
from samecase.records.answers import AnswerForm
from samecase.records.calls import Reply, Request
from samecase.records.decisions import SHARE_UNREAD
from samecase.records.provider_kinds import RequestSettings, StepContext

_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="samecase-search")


class _LocalKind(SearchKind[SearchOptions]):
    options = SearchOptions
    free = True
    reads_pairs: bool
    """It reads the query and the document together, and not each by itself."""

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        super().check(settings, step)
        for key in ("base_url", "parameters"):
            if settings.stated().get(key):
                served = "rerank_api" if self.reads_pairs else "embedding_api"
                raise InputError(
                    f"this model runs in this process, and takes no {key}. For one behind an "
                    f"endpoint, write model: {served}/{settings.model_name}.",
                    place=step.place(key),
                )

    def reply_columns(self, settings: RequestSettings) -> tuple[str, ...]:
        return (SHARE_UNREAD,)

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return LocalSearchAdapter(self, settings, form, folder)


class EmbeddingKind(_LocalKind):
    summary = "A Hugging Face embedding model, run in this process. The score is a cosine."
    reads_pairs = False


class CrossEncoderKind(_LocalKind):
    summary = "A Hugging Face cross-encoder, run in this process."
    reads_pairs = True


class LocalSearchAdapter(SearchAdapter):
    """Texts go through one by one, since a batch's padding moves a score in its last digits."""

    concurrency = 2
    deterministic = True

    def __init__(
        self, kind: _LocalKind, settings: RequestSettings, form: AnswerForm, folder: Path
    ) -> None:
        super().__init__(kind.options_in(settings), form)
        self.identity = f"{settings.model} float32"
        path = folder / settings.model_name
        self._name = str(path) if path.is_dir() else settings.model_name
        self._reads_pairs = kind.reads_pairs

    async def send(self, request: Request) -> bytes:
        try:
            return await asyncio.get_running_loop().run_in_executor(_THREAD, self._score, request)
        except (RuntimeError, MemoryError) as error:
            raise CallFailed("the model failed: ", Quoted(str(error)[:200])) from None

    def _score(self, request: Request) -> bytes:
        require_extra("local", "a local model")
        from samecase.providers.search.models import load

        model = load(self._name, self._reads_pairs)
        scored = model.score(**json.loads(request.body))
        return to_json({**scored._asdict(), "served_model": model.served})

    def read(self, raw: bytes) -> Reply:
        stored = json.loads(raw)
        columns = {SHARE_UNREAD: stored["share_unread"]}
        return self.reply_with(
            stored["score"], served_model=stored["served_model"], columns=columns
        )
