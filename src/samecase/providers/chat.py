"""What the adapters for hosted models have in common."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from samecase.providers.base import MALFORMED, CallFailed, Provider
from samecase.providers.http import Client, broken_envelope, secret
from samecase.records.answers import AnswerForm
from samecase.records.calls import Reply, Request
from samecase.records.targets import SERVICES, Target

MOST_LOGPROBS = 20
MAX_BATCH_RESULTS_BYTES = 1 << 30
_NEGLIGIBLE = 0.01

Step = tuple[str, Iterable[tuple[str, float]]]
"""A token of the reply, and the likeliest tokens in its place with their log probabilities."""


class Chat(Provider):
    """A subclass gives `path`, `headers`, `encode` and `parse`."""

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        self.target, self.form, self.service = target, form, SERVICES[target.provider]
        self.base_url = target.base_url or self.service.base_url
        self.identity = f"{self.base_url}{self.path()}"
        self.exact = target.read == "probabilities"
        self.deterministic = self.exact or target.temperature == 0
        self._client: Client | None = None
        self._last: tuple[bytes, Reply] | None = None

    def path(self) -> str:
        raise NotImplementedError

    def headers(self, key: str) -> dict[str, str]:
        raise NotImplementedError

    def parse(self, envelope: Any) -> Reply:
        raise NotImplementedError

    @property
    def client(self) -> Client:
        if self._client is None:
            target = self.target
            variable = target.api_key_env or self.service.key_variable
            hosted = self.service.priced_as and not (target.base_url and self.service.base_url)
            key = secret(variable, target.model if hosted or target.api_key_env else None)
            headers = {name: value for name, value in self.headers(key).items() if value}
            self._client = Client(self.identity, headers, {variable: key}, target.timeout)
        return self._client

    async def send(self, request: Request) -> bytes:
        raw = await self.client.exchange("POST", self.identity, request.body)
        if failure := self.fault_in(raw):
            raise failure
        return raw

    def fault_in(self, raw: bytes) -> CallFailed | None:
        try:
            self.read(raw)
        except MALFORMED:
            return broken_envelope(raw)
        return None

    def read(self, raw: bytes) -> Reply:
        # A fresh reply is read to check it, to price it and to score it.
        if self._last is None or self._last[0] is not raw:
            self._last = raw, self.parse(json.loads(raw))
        return self._last[1]

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None

    def with_probabilities(self, reply: Reply, steps: Sequence[Step]) -> Reply:
        """The chance of each allowed answer at the reply's first token that is not white space."""
        if not self.exact or reply.ending == "refused":
            return reply
        steps = [step for step in steps if step[0].strip()] or steps
        if not steps:
            return replace(reply, doubt="the server gave no logprobs; remove read: probabilities")
        chances = _chances(steps[0], self.form.allowed)
        for longer in (answer for answer in chances if answer.isdigit() and not chances[answer]):
            first, rest = longer[0], longer[1:]
            if not rest or chances.get(first, 0) < _NEGLIGIBLE:
                continue
            # 10 may be spelt as 1 and 0, and only the token that was drawn shows what follows.
            if steps[0][0].strip() != first:
                return replace(
                    reply, doubt=f"{first} cannot be told from {longer}; end the scale at 9"
                )
            chances[longer] = chances[first] * (
                _chances(steps[1], [rest])[rest] if steps[1:] else 0
            )
            chances[first] -= chances[longer]
        return replace(reply, probabilities=chances)


def _chances(step: Step, allowed: Sequence[str]) -> dict[str, float]:
    chances = dict.fromkeys(allowed, 0.0)
    for token, logprob in step[1]:
        start = token.strip().casefold()
        whole = [answer for answer in allowed if answer.casefold() == start]
        begun = [answer for answer in allowed if answer.casefold().startswith(start)]
        if len(fitting := whole or (begun if len(start) > 1 else [])) == 1:
            chances[fitting[0]] += math.exp(logprob)
    return chances


def tokens(usage: Any, inward: Sequence[str], outward: Sequence[str]) -> tuple[int, int] | None:
    """`inward` and `outward` each name the counts to add up."""
    if not usage:
        return None
    one = sum([int(usage.get(key) or 0) for key in inward])
    two = sum([int(usage.get(key) or 0) for key in outward])
    return (one, two) if one > 0 and two >= 0 else None
