"""What the store already holds of a plan. Nothing here makes a call."""

from dataclasses import dataclass

from samecase.collect.asking import Asker, Exchange
from samecase.collect.tabulate import Tabulator
from samecase.design.plan import Plan
from samecase.records.decisions import Decisions
from samecase.store import Store


@dataclass(frozen=True)
class Stock:
    stored: int
    needed: int
    decisions: Decisions
    """Those of the trials that are finished."""


def take_stock(plan: Plan, store: Store) -> Stock:
    asker, tabulator = Asker(plan), Tabulator(plan)
    stored = needed = 0
    for number, trial in enumerate(plan.trials(), start=1):
        exchange = Exchange(trial)
        unanswered = next(asker.replay(exchange, store.find), None)
        stored += len(exchange.answers) + (unanswered is None)
        if unanswered:
            needed += len(trial.setting.steps) - len(exchange.answers)
        else:
            tabulator.add(number, exchange, planned=True)
    return Stock(stored, needed, tabulator.decisions(asker.deterministic))
