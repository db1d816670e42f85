"""Keeps a run within its budget of calls and dollars."""

import asyncio
import math

from samecase.collect.prices import Tariff, tariff_of
from samecase.errors import InputError
from samecase.records.provider_kinds import Price
from samecase.records.targets import Budget, Target

_ROUNDING_ERROR = 1e-12


class BudgetSpent(Exception):
    """The budget does not cover another call."""


class BudgetTracker:
    """A hard limit. Each request reserves the most that it could cost before it is sent."""

    def __init__(self, budget: Budget) -> None:
        self.calls_left = math.inf if budget.calls is None else budget.calls
        self.dollars_left = math.inf if budget.dollars is None else budget.dollars
        self._counts_money = budget.dollars is not None
        self._open_reservations = 0
        self._settled = asyncio.Event()

    def price(self, target: Target) -> Tariff:
        """What calls to the target count against the budget: nothing, if it has no dollars."""
        if not self._counts_money:
            return Tariff(target, Price())
        price = tariff_of(target)
        if price is None:
            raise InputError(
                f"a budget in dollars needs the price of {target.label}. Add price: "
                "{input: ..., output: ...} for a million tokens, or price: {call: ...}."
            )
        if price.is_unbounded:
            raise InputError(
                f"a budget in dollars needs max_tokens for {target.label}, or one reply could "
                "cost any amount. Add it."
            )
        return price

    def left(self, share: float = 1.0) -> Budget:
        """What is left, or a share of it."""
        calls = dollars = None
        if self.calls_left != math.inf:
            calls = math.ceil(self.calls_left * share)
        if self._counts_money:
            dollars = max(0.0, self.dollars_left) * share
        return Budget(calls=calls, dollars=dollars)

    def take(self, dollars: float, calls: int = 1) -> bool:
        """Spends that much if it is there, and says whether it was."""
        if calls > self.calls_left or dollars > self.dollars_left + _ROUNDING_ERROR:
            return False
        self.calls_left -= calls
        self.dollars_left -= dollars
        return True

    def give_back(self, dollars: float, calls: float) -> None:
        """Returns what another process had left of its part. An overspent part is negative."""
        self.calls_left += calls
        self.dollars_left += dollars

    async def reserve(self, dollars: float) -> None:
        """Waits while calls in flight may yet turn out cheaper than what they reserved."""
        while not self.take(dollars):
            if self.calls_left < 1 or not self._open_reservations:
                raise BudgetSpent
            self._settled.clear()
            await self._settled.wait()
        self._open_reservations += 1

    def settle(self, refund: float) -> None:
        """Ends a reservation. `refund` is the part of it that the call did not cost."""
        self.dollars_left += refund
        self._open_reservations -= 1
        self._settled.set()
