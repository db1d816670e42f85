"""The `local` provider. It gathers concurrent calls into batches, and loads its model on use."""

import asyncio
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import Field, field_validator

from samecase.errors import InputError, require_extra
from samecase.messages import Quoted
from samecase.providers.base import Adapter, BuiltInKind, chat_messages, to_json
from samecase.providers.failures import CallFailed
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.spec import Spec

if TYPE_CHECKING:
    from samecase.providers.local.loading import LoadedModel

_SAMPLED_AT_ONCE = 16
_READ_AT_ONCE = 64
_LONGEST_TEXT = 400
_DEFAULT_MAX_TOKENS = 256
_TOKENS_FOR_AN_ALLOWED_ANSWER = 8
_DEFAULT_DATE = date(2027, 1, 1)
_NOT_TEMPLATE_VARIABLES = ("conversation", "messages", "tokenize", "add_generation_prompt")
_THINKING = "<think>"
# One thread for all models: they would only compete for the same cores or the same GPU.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="samecase-model")


class LocalOptions(Spec):
    template_options: dict[str, Any] = Field(default_factory=dict)
    template_date: date | None = None

    @field_validator("template_options")
    @classmethod
    def _only_variables(cls, options: dict[str, Any]) -> dict[str, Any]:
        for key in _NOT_TEMPLATE_VARIABLES:
            if key in options:
                raise ValueError(f"{key} is no variable of the template. Remove it")
        return options


class LocalKind(BuiltInKind[LocalOptions]):
    summary = "A Hugging Face causal model, run in this process."
    options = LocalOptions
    free = True
    takes_prefill = True
    gives_probabilities = True
    prefers_probabilities = True

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        reads_probabilities = self.reads_probabilities(settings, form)
        return LocalAdapter(settings, self.options_in(settings), form, folder, reads_probabilities)


class _PendingCall(NamedTuple):
    request: Request
    reply: asyncio.Future[bytes]

    @property
    def case(self) -> str:
        return self.request.question.shown[0].case


class LocalAdapter(Adapter):
    concurrency = 256  # Enough to have all the variants of a case waiting together.

    def __init__(
        self,
        settings: RequestSettings,
        options: LocalOptions,
        form: AnswerForm,
        folder: Path,
        reads_probabilities: bool,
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
        self._options = options
        self._stated_options = options.model_dump(exclude_defaults=True)
        self._pending: list[_PendingCall] = []
        self._worker: asyncio.Task[None] | None = None

    def encode(self, question: Question) -> bytes:
        messages = chat_messages(question)
        return to_json({"messages": messages, **self._shared_body, **self._stated_options})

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
        pending = self._pending
        if self._reads_probabilities:
            # Whole cases, as the calls about one share most of their text.
            cases = {call.case for call in pending[:_READ_AT_ONCE]}
            chosen = {call.reply for call in pending if call.case in cases}
        else:
            # The oldest call, and those nearest to it in length, so that little is padding.
            length = len(pending[0].request.body)
            nearest = sorted(pending, key=lambda call: abs(len(call.request.body) - length))
            chosen = {call.reply for call in nearest[:_SAMPLED_AT_ONCE]}
        self._pending = [call for call in pending if call.reply not in chosen]
        return [call for call in pending if call.reply in chosen]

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
        today = self._options.template_date or _DEFAULT_DATE
        prompts = []
        for request in requests:
            messages = json.loads(request.body)["messages"]
            prompts.append(loaded.render(messages, self._options.template_options, today))
        opened = _THINKING if prompts[0].rstrip().endswith(_THINKING) else ""
        if opened:
            self._check_room_to_think(loaded)
        prompts = [prompt + self._shared_body["prefill"] for prompt in prompts]
        served = f"{loaded.served} on {today}" if loaded.shows_date else loaded.served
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
            if "text" in reply:
                # With its opening tag, reasoning that never ends cannot pass for an answer.
                reply["text"] = opened + reply["text"]
            outcomes[index] = to_json(reply | {"served_model": served})
        return outcomes

    def _check_room_to_think(self, loaded: "LoadedModel") -> None:
        """For a template that starts the reply inside the model's reasoning."""
        body = self._shared_body
        expects_answer = self._reads_probabilities or body["schema"]
        if expects_answer and "</think>" not in body["prefill"]:
            raise InputError(
                f"{loaded.served} starts its reply by thinking, so the answer cannot be read "
                "there. Set template_options: {enable_thinking: false} if its template has that "
                'switch, or start the prefill with "</think>". To let it think, use read: sample '
                "with format: text and enough max_tokens."
            )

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
