"""The `local` provider. It gathers concurrent calls into batches, and loads its model on use."""

import asyncio
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from samecase.errors import require_extra
from samecase.messages import Quoted
from samecase.providers.base import Adapter, BuiltInKind, chat_messages, to_json
from samecase.providers.failures import CallFailed
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.spec import NoOptions

if TYPE_CHECKING:
    from samecase.providers.local.loading import LoadedModel

_SAMPLED_AT_ONCE = 16
_LONGEST_TEXT = 400
_DEFAULT_MAX_TOKENS = 256
_TOKENS_FOR_AN_ALLOWED_ANSWER = 8
# One thread for all models: they would only compete for the same cores or the same GPU.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="samecase-model")


class LocalKind(BuiltInKind[NoOptions]):
    summary = "A Hugging Face causal model, run in this process."
    options = NoOptions
    free = True
    takes_prefill = True
    gives_probabilities = True
    prefers_probabilities = True

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return LocalAdapter(settings, form, folder, self.reads_probabilities(settings, form))


class _PendingCall(NamedTuple):
    request: Request
    reply: asyncio.Future[bytes]

    @property
    def case(self) -> str:
        return self.request.question.shown[0].case


class LocalAdapter(Adapter):
    concurrency = 256  # Enough to have all the variants of a case waiting together.

    def __init__(
        self, settings: RequestSettings, form: AnswerForm, folder: Path, reads_probabilities: bool
    ) -> None:
        self.identity = f"local {settings.model_name} float32"
        self.deterministic = reads_probabilities or settings.temperature == 0
        path = folder / settings.model_name
        self._name = str(path) if path.is_dir() else settings.model_name
        self._reads_probabilities = reads_probabilities
        self._shared_body: dict[str, Any] = {"prefill": settings.prefill}
        if reads_probabilities:
            self._shared_body["allowed"] = form.allowed
        else:
            self._shared_body |= _sampling_settings(settings, form)
        self._pending: list[_PendingCall] = []
        self._worker: asyncio.Task[None] | None = None

    def encode(self, question: Question) -> bytes:
        return to_json({"messages": chat_messages(question), **self._shared_body})

    async def send(self, request: Request) -> bytes:
        call = _PendingCall(request, asyncio.get_running_loop().create_future())
        self._pending.append(call)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._answer_pending())
        return await call.reply

    async def close(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _answer_pending(self) -> None:
        while self._pending:
            batch = self._take_batch()
            outcomes = await self._outcomes([call.request for call in batch])
            for call, outcome in zip(batch, outcomes, strict=True):
                if call.reply.done():
                    continue
                if isinstance(outcome, Exception):
                    call.reply.set_exception(outcome)
                else:
                    call.reply.set_result(outcome)
            # Lets the finished calls be stored, and their successors join the next batch.
            await asyncio.sleep(0)

    def _take_batch(self) -> list[_PendingCall]:
        """For probabilities, all the calls about one case, as they share most of their text."""
        pending = self._pending
        if not self._reads_probabilities:
            self._pending = pending[_SAMPLED_AT_ONCE:]
            return pending[:_SAMPLED_AT_ONCE]
        case = pending[0].case
        self._pending = [call for call in pending if call.case != case]
        return [call for call in pending if call.case == case]

    async def _outcomes(self, requests: list[Request]) -> Sequence[bytes | Exception]:
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(_THREAD, self._compute, requests)
        except (RuntimeError, MemoryError) as error:
            return [CallFailed("the model failed: ", Quoted(str(error)[:200]))] * len(requests)
        except Exception as error:
            # Raised again in the callers, since nobody awaits this task.
            return [error] * len(requests)

    def _compute(self, requests: list[Request]) -> list[bytes | Exception]:
        """Runs in the models' thread."""
        require_extra("local", "a local model")
        from samecase.providers.local.loading import load

        loaded = load(self._name)
        prompts = []
        for request in requests:
            messages = json.loads(request.body)["messages"]
            prompts.append(loaded.render(messages) + self._shared_body["prefill"])
        room = loaded.context - self._shared_body.get("max_tokens", _TOKENS_FOR_AN_ALLOWED_ANSWER)
        fitting = {}
        for index, tokens in enumerate(loaded.tokens(prompts)):
            if len(tokens) <= room:
                fitting[index] = prompts[index]

        too_long = CallFailed(f"the prompt is over the {room} tokens that the model has room for")
        outcomes: list[bytes | Exception] = [too_long] * len(requests)
        seed = int.from_bytes(requests[0].key[:4])
        replies = self._replies(loaded, list(fitting.values()), seed)
        for index, reply in zip(fitting, replies, strict=True):
            outcomes[index] = to_json(reply | {"served_model": loaded.served})
        return outcomes

    def _replies(
        self, loaded: "LoadedModel", prompts: list[str], seed: int
    ) -> list[dict[str, Any]]:
        """For each prompt, fields of a `Reply`."""
        from samecase.providers.local import exact, sampling

        if not self._reads_probabilities:
            return sampling.sample(loaded, prompts, seed, **self._shared_body)
        found = exact.answer_probabilities(loaded, prompts, self._shared_body["allowed"])
        return [{"probabilities": probabilities} for probabilities in found]


def _sampling_settings(settings: RequestSettings, form: AnswerForm) -> dict[str, Any]:
    return {
        "temperature": 1.0 if settings.temperature is None else settings.temperature,
        "max_tokens": settings.max_tokens or _DEFAULT_MAX_TOKENS,
        "schema": None if settings.format == "text" else form.schema(_LONGEST_TEXT),
    }
