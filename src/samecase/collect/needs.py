"""The tokens and dollars that a step's remaining calls should take."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from samecase.collect.prices import BYTES_A_TOKEN, tariff_of
from samecase.records.calls import Opening, Usage
from samecase.study.steps import Step

# Rules of thumb for the tokens of one answer field, by its kind, and of reasoning, by its effort.
_OUTPUT_TOKENS = {"text": 80, "quote": 30, "json": 400}
_OUTPUT_TOKENS_OTHERWISE = 6
_REASONING_TOKENS = {"minimal": 30, "low": 150, "high": 1000, "xhigh": 2000, "max": 4000}
_REASONING_TOKENS_OTHERWISE = 400
_ENOUGH_TO_SHOW_CACHING = 20
"""Among fewer stored replies, the first one's write to the cache would weigh too much."""


@dataclass
class StepNeeds:
    calls: int = 0
    request_bytes: int = 0
    """The size of the requests of those calls, in all."""
    openings: Counter[Opening] = field(default_factory=Counter)
    """How many of the calls begin with each."""
    usages: list[Usage] = field(default_factory=list)
    """Those of the step's stored replies, which replace the rules of thumb."""

    def add(self, request_bytes: int, opening: Opening) -> None:
        self.calls += 1
        self.request_bytes += request_bytes
        self.openings[opening] += 1

    def input_tokens(self) -> float:
        if self.usages:
            return self.calls * fmean(usage.input for usage in self.usages)
        return self.request_bytes / BYTES_A_TOKEN

    def output_tokens(self, step: Step) -> float:
        if self.usages:
            return self.calls * fmean(usage.output for usage in self.usages)
        guess = 0
        for answer_field in step.form.fields.values():
            guess += _OUTPUT_TOKENS.get(answer_field.kind, _OUTPUT_TOKENS_OTHERWISE)
        effort = step.target.effort
        if step.kind.known_model(step.target).reasons(effort):
            guess += _REASONING_TOKENS.get(str(effort), _REASONING_TOKENS_OTHERWISE)
        limit = step.kind.output_limit(step.target)
        return self.calls * limit.replies * min(guess, limit.tokens or guess)

    def dollars(self, step: Step) -> float | None:
        """None if the price is not known."""
        stated = [usage.dollars for usage in self.usages if usage.dollars is not None]
        if stated:
            return self.calls * fmean(stated)
        tariff = tariff_of(step.target)
        if tariff is None:
            return None
        if len(self.usages) >= _ENOUGH_TO_SHOW_CACHING:
            return self.calls * fmean(map(tariff.cost, self.usages))

        tokens_in = self.input_tokens()
        shortest = step.kind.caches_from(step.target) or math.inf
        reads = writes = 0
        for opening, calls in self.openings.items():
            shared = int(opening.length * tokens_in / self.request_bytes)
            if shared >= shortest:
                writes += shared
                reads += shared * (calls - 1)
        if step.kind.known_model(step.target).breakpoint is None:
            writes = 0  # The cache is filled at no charge.
        tier = self.usages[-1].tier if self.usages else None
        usage = Usage(round(tokens_in), round(self.output_tokens(step)), reads, writes, tier=tier)
        return tariff.cost(usage, self.calls)
