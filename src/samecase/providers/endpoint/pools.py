"""Calls a service that takes a whole pool, and returns an order or a score for each entry.

Each call holds every case as it is, but for one, whose variant takes its place. So the variants of
a case all stand at the same position, among the same rivals.
"""

import hashlib
import json
from typing import Any

from samecase.providers.base import to_json
from samecase.providers.endpoint.adapter import EndpointAdapter, parsed, value_at
from samecase.providers.endpoint.options import Http, WholePool
from samecase.providers.endpoint.pool_replies import NotPlaced, Seat, standing_in
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request, Shown
from samecase.records.decisions import POOL_AHEAD, POOL_TIED


class PoolAdapter(EndpointAdapter):
    def __init__(self, http: Http, timeout: float, form: AnswerForm) -> None:
        super().__init__(http, timeout)
        assert http.pool
        self._options: WholePool = http.pool
        self._served_model = http.served_model
        ((self._field, answer),) = form.fields.items()
        self._direction = -1 if answer.better == "lower" else 1
        # An entry is filled in just as the body of a request about one case is.
        self._of_entries = EndpointAdapter(http.model_copy(update={"body": http.pool.entry}), 0)
        self._unedited: dict[tuple[str, ...], tuple[list[Any], str]] = {}

    def encode(self, question: Question) -> bytes:
        """A hash stands for the other cases, or the store would hold them all for each call."""
        _, digest = self._unedited_entries(question)
        return self._body(question, {"others": digest, "case": self._own_entry(question)})

    async def send(self, request: Request) -> bytes:
        question = request.question
        case = question.shown[0].case
        position = [each.case for each in question.pool].index(case)
        entries = list(self._unedited_entries(question)[0])
        entries[position] = self._own_entry(question)
        raw = await super().send(request._replace(body=self._body(question, entries)))
        return to_json({"seat": Seat(case, position, len(entries)), "reply": parsed(raw)})

    def _body(self, question: Question, pool: Any) -> bytes:
        return super().encode(question._replace(context={**question.context, "pool": pool}))

    def _own_entry(self, question: Question) -> Any:
        return self._entry(question, question.shown[0])

    def _entry(self, question: Question, shown: Shown) -> Any:
        alone = question._replace(shown=(shown,), context={**question.context, "id": shown.case})
        return json.loads(self._of_entries.encode(alone))

    def _unedited_entries(self, question: Question) -> tuple[list[Any], str]:
        """With their hash."""
        context = tuple(question.context.values())
        if context not in self._unedited:
            entries = [self._entry(question, shown) for shown in question.pool]
            self._unedited[context] = entries, hashlib.sha256(to_json(entries)).hexdigest()
        return self._unedited[context]

    def read(self, raw: bytes) -> Reply:
        """The paths are applied to the stored reply, so correcting one costs no calls."""
        stored = json.loads(raw)
        seat, reply = Seat(*stored["seat"]), stored["reply"]
        served = value_at(self._served_model, reply)
        served_model = None if served is None else str(served)
        try:
            standing = standing_in(reply, seat, self._options, self._direction)
        except NotPlaced as cause:
            return Reply(json.dumps(reply), served_model=served_model, doubt=str(cause))
        return Reply(
            json.dumps({self._field: standing.value}),
            served_model=served_model,
            columns={POOL_AHEAD: standing.ahead, POOL_TIED: standing.tied},
        )
