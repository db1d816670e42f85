"""Gathers concurrent calls into batches for a model that is loaded on first use."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from samecase.errors import require_extra
from samecase.providers.base import CallFailed, Provider, chat_messages, to_json
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.targets import Target

_SAMPLED_AT_ONCE = 16
_LONGEST_TEXT = 400
_MAX_TOKENS = 256
# One thread for all models: they would only compete for the same cores or the same GPU.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="samecase-model")


class LocalModel(Provider):
    concurrency = 256  # Enough to have all the variants of a case waiting together.

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        self.identity = f"local {target.model_name} float32"
        path = folder / target.model_name
        self._name = str(path) if path.is_dir() else target.model_name
        self._exact = target.reads_probabilities(form)
        self.deterministic = self._exact or target.temperature == 0
        self._settings: dict[str, Any] = {"prefill": target.prefill}
        if self._exact:
            self._settings["allowed"] = form.allowed
        else:
            self._settings |= {
                "temperature": 1.0 if target.temperature is None else target.temperature,
                "max_tokens": target.max_tokens or _MAX_TOKENS,
                "schema": None if target.format == "text" else form.schema(_LONGEST_TEXT),
            }
        self._waiting: list[tuple[Request, asyncio.Future[bytes]]] = []
        self._worker: asyncio.Task[None] | None = None

    def encode(self, question: Question) -> bytes:
        return to_json({"messages": chat_messages(question), **self._settings})

    async def send(self, request: Request) -> bytes:
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await reply

    async def close(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _work(self) -> None:
        while self._waiting:
            batch = self._take_batch()
            answers: list[dict[str, Any] | Exception]
            try:
                answers = await asyncio.get_running_loop().run_in_executor(
                    _THREAD, self._compute, [request for request, _ in batch]
                )
            except (RuntimeError, MemoryError) as error:
                answers = [CallFailed(f"the model failed: {str(error)[:200]}")] * len(batch)
            except Exception as error:
                answers = [error] * len(batch)
            for (_, reply), answer in zip(batch, answers, strict=True):
                if reply.done():
                    continue
                if isinstance(answer, Exception):
                    reply.set_exception(answer)
                else:
                    reply.set_result(to_json(answer))
            # Lets the finished calls be stored, and their successors join the next batch.
            await asyncio.sleep(0)

    def _take_batch(self) -> list[tuple[Request, asyncio.Future[bytes]]]:
        """Exact reading takes all the calls about one case, as they share most of their text."""
        if not self._exact:
            batch = self._waiting[:_SAMPLED_AT_ONCE]
            del self._waiting[:_SAMPLED_AT_ONCE]
            return batch
        case = self._waiting[0][0].question.shown[0].case
        batch = [item for item in self._waiting if item[0].question.shown[0].case == case]
        self._waiting = [item for item in self._waiting if item[0].question.shown[0].case != case]
        return batch

    def _compute(self, requests: list[Request]) -> list[dict[str, Any] | Exception]:
        require_extra("local", "a local model")
        from samecase.providers.local import exact, loading, sampling

        loaded, settings = loading.load(self._name), self._settings
        prompts = [
            loaded.render(json.loads(request.body)["messages"]) + settings["prefill"]
            for request in requests
        ]
        room = loaded.context - settings.get("max_tokens", 8)
        fitting = [
            p for p, ids in zip(prompts, loaded.tokens(prompts), strict=True) if len(ids) <= room
        ]
        if self._exact:
            found = exact.answer_probabilities(loaded, fitting, settings["allowed"])
            answers = iter([{"probabilities": each} for each in found])
        else:
            seed = int.from_bytes(requests[0].key[:4])
            sampled = sampling.sample(loaded, fitting, seed, settings)
            answers = iter(sampled)
        too_long = CallFailed(f"the prompt is over the {room} tokens that the model has room for")
        return [
            next(answers) | {"served_model": loaded.served} if prompt in fitting else too_long
            for prompt in prompts
        ]
