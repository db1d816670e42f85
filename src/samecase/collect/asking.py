"""Turns the steps of a trial into keyed requests, and stored replies into readings."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from samecase.answers import Reading, read_answer
from samecase.providers import connect
from samecase.providers.base import Provider
from samecase.records.calls import Call, Question, Reply, Request
from samecase.records.decisions import ANSWERED
from samecase.store.store import KEY_BYTES
from samecase.study.plan import Plan, Trial
from samecase.study.prompts import CaseList, StepAnswer
from samecase.study.systems import Setting, Step

Find = Callable[[bytes], Call | None]


@dataclass
class Exchange:
    """A trial on its way through the steps of its system."""

    trial: Trial
    answers: dict[str, StepAnswer] = field(default_factory=dict)
    readings: list[Reading] = field(default_factory=list)
    reply: Reply | None = None
    time: float | None = None
    first_key: bytes = b""

    @property
    def step(self) -> Step:
        return self.trial.setting.steps[len(self.answers)]

    @property
    def finished(self) -> bool:
        return bool(self.readings)


class Asker:
    def __init__(self, plan: Plan) -> None:
        self._study = study = plan.study
        self.providers: dict[Step, Provider] = {
            step: connect(step.target, step.form, study.folder)
            for setting in study.settings
            for step in setting.steps
        }
        self.deterministic = all(provider.deterministic for provider in self.providers.values())
        self._asked: dict[Setting, bytes] = {}

    async def close(self) -> None:
        for provider in self.providers.values():
            await provider.close()

    def next_request(self, exchange: Exchange, find: Find) -> Request | None:
        """The first request of a trial that is not stored, or None if it is finished."""
        return next(self.replay(exchange, find), None)

    def request(self, exchange: Exchange) -> Request:
        """The request for the exchange's next step."""
        trial, step = exchange.trial, exchange.step
        question = self.question(exchange)
        provider = self.providers[step]
        body = provider.encode(question)
        # Everything that makes two calls separate samples; docs/store.md says why each part is in.
        parts = [
            provider.identity,
            self._study.spec.batch,
            [(s.case, len(s.text), s.name, s.edit, s.level) for s in question.shown],
            [*trial.context.values(), *trial.setting.labels.values()],
            [trial.repeat, trial.wave, trial.lineup, step.name],
        ]
        texts = "".join([json.dumps(parts), *(shown.text for shown in question.shown)])
        key = hashlib.sha256(texts.encode(errors="surrogatepass") + body).digest()[:KEY_BYTES]
        exchange.first_key = exchange.first_key or key
        return Request(key, body, question)

    def question(self, exchange: Exchange) -> Question:
        trial, step = exchange.trial, exchange.step
        shown = tuple(variant.shown for variant in trial.variants)
        context = {key: self._study.contexts[key][label] for key, label in trial.context.items()}
        values: dict[str, object] = {**context, "steps": exchange.answers}
        if lineup := trial.setting.lineup:
            values["cases"] = CaseList([one.text for one in shown], lineup.label)
            values["names"] = [one.name for one in shown]
        else:
            values |= {"case": shown[0].text, "name": shown[0].name, "fields": shown[0].fields}
        system_prompt = step.system_prompt.render(values) if step.system_prompt else None
        return Question(step.prompt.render(values), system_prompt, shown, context)

    def receive(self, exchange: Exchange, request: Request, call: Call) -> None:
        """Move the exchange on to its next step, or finish it."""
        step, shown = exchange.step, request.question.shown
        exchange.time = call.time or None
        if call.reply is None:
            exchange.reply = None
            readings = [Reading("failed", detail=call.error)] * len(shown)
        else:
            exchange.reply = self.providers[step].read(call.reply)
            readings = read_answer(exchange.reply, step.form, shown)
        unanswered = next((r for r in readings if r.status not in ANSWERED), None)
        if step is exchange.trial.setting.steps[-1]:
            exchange.readings = readings
        elif unanswered or exchange.reply is None:
            cause = unanswered or readings[0]
            detail = f"in step {step.name}: {cause.detail or cause.status}"
            exchange.readings = [Reading(cause.status, detail=detail)] * len(shown)
        else:
            values = readings[0].values
            text = exchange.reply.text or ", ".join(map(str, values.values()))
            exchange.answers[step.name] = StepAnswer(text, values)

    def replay(self, exchange: Exchange, find: Find) -> Iterator[Request]:
        """Go through the stored steps. Each request that is yielded has to be answered."""
        while not exchange.finished:
            request = self.request(exchange)
            if call := find(request.key):
                self.receive(exchange, request, call)
            else:
                yield request

    def asked_as(self, step: Step) -> tuple[str, str, str]:
        """Stands for whom a step asks, in which words, and how its answer is read."""
        settings = step.target.model_dump_json(exclude=_NOT_ASKED, exclude_defaults=True)
        return self.providers[step].identity, settings, step.prompt.source

    def fingerprint(self, exchange: Exchange) -> bytes:
        """Stands for all that a trial asks."""
        setting = exchange.trial.setting
        if setting not in self._asked:
            self._asked[setting] = json.dumps(list(map(self.asked_as, setting.steps))).encode()
        first = exchange.first_key or self.request(exchange).key
        return hashlib.sha256(self._asked[setting] + first).digest()[:KEY_BYTES]


_NOT_ASKED = {
    *("function", "steps", "timeout", "api_key_env"),
    *("price", "requests_per_minute", "tokens_per_minute"),
}
