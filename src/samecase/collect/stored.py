"""What the store already holds of a plan, and what the rest should cost. No call is made."""

from collections import Counter
from dataclasses import dataclass

from samecase.collect.asking import Asker, Exchange
from samecase.collect.prices import BYTES_A_TOKEN, price_of
from samecase.collect.tabulate import Tabulator
from samecase.records.decisions import Decisions
from samecase.store.store import Store
from samecase.study.plan import Plan
from samecase.study.systems import Step

_TOKENS_OUT = {"text": 80, "quote": 30, "json": 400}
_TOKENS_OUT_OTHERWISE = 6


@dataclass(frozen=True)
class Stock:
    stored: int
    needed: int
    tokens: tuple[int, int]
    """In and out, estimated for the calls needed."""
    dollars: float | None
    """None if a price is unknown."""
    decisions: Decisions
    """Those of the trials that are finished."""


def take_stock(plan: Plan, store: Store) -> Stock:
    """Where replies are stored, their usage replaces the rules of thumb."""
    asker, tabulator, stored = Asker(plan), Tabulator(plan), 0
    needed: Counter[Step] = Counter()
    sizes: Counter[Step] = Counter()
    usages: dict[Step, list[tuple[int, int]]] = {}
    for trial in plan.trials():
        exchange = Exchange(trial)
        request = asker.next_request(exchange, store.find)
        stored += len(exchange.answers) + (request is None and not exchange.step.target.scorer)
        if request is None:
            tabulator.add(exchange, planned=True)
            if exchange.reply and exchange.reply.usage:
                usages.setdefault(exchange.step, []).append(exchange.reply.usage)
            continue
        needed[exchange.step] += 1
        sizes[exchange.step] += len(request.body)
        for later in trial.setting.steps[len(exchange.answers) + 1 :]:
            needed[later] += 1
            sizes[later] += len(later.prompt.source) + sum(
                len(v.shown.text) for v in trial.variants
            )
    needed = Counter({step: calls for step, calls in needed.items() if not step.target.scorer})
    tokens = {
        step: _tokens(step, calls, sizes[step], usages.get(step)) for step, calls in needed.items()
    }
    prices = {step: price_of(step.target) for step in needed}
    costs = [p.of(*tokens[s]) + p.call * (needed[s] - 1) for s, p in prices.items() if p]
    return Stock(
        stored,
        needed.total(),
        (round(sum(t[0] for t in tokens.values())), round(sum(t[1] for t in tokens.values()))),
        sum(costs) if len(costs) == len(prices) else None,
        tabulator.decisions(asker.deterministic),
    )


def _tokens(
    step: Step, calls: int, size: int, usages: list[tuple[int, int]] | None
) -> tuple[float, float]:
    if usages:
        inward, outward = (calls * sum(side) / len(usages) for side in zip(*usages, strict=True))
        return inward, outward
    guess = sum(_TOKENS_OUT.get(f.kind, _TOKENS_OUT_OTHERWISE) for f in step.form.fields.values())
    return size / BYTES_A_TOKEN, calls * min(guess, step.target.max_tokens or guess)
