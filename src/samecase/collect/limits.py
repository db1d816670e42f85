"""How much a run may spend, and how fast."""

import asyncio
import math
import time
from collections import deque

from samecase.collect.prices import BYTES_A_TOKEN, price_of
from samecase.errors import InputError
from samecase.providers.base import StopRun
from samecase.records.calls import Request
from samecase.records.targets import Budget, Price, Target

# A provider wraps a request in tokens of its own, such as its instructions for function calls.
_HIDDEN_TOKENS = {"text": 50, "json": 1000, "function": 1000}


class BudgetSpent(StopRun):
    def __init__(self) -> None:
        super().__init__("the budget is spent. Run again, or raise it, to go on.")


class Purse:
    """A hard budget. Each request sets aside the most that it could cost before it is sent."""

    def __init__(self, budget: Budget) -> None:
        self.calls_left = math.inf if budget.calls is None else budget.calls
        self.dollars_left = math.inf if budget.dollars is None else budget.dollars
        self.counts_money = budget.dollars is not None
        self._unsettled = 0
        self._settled = asyncio.Event()

    def price(self, target: Target) -> Price:
        if not self.counts_money:
            return Price()
        if (price := price_of(target)) is None:
            raise InputError(
                f"a budget in dollars needs the price of {target.label}. Add price: "
                "{input: ..., output: ...} for a million tokens, or price: {call: ...}."
            )
        if price.output and not target.max_tokens:
            raise InputError(
                f"a budget in dollars needs max_tokens for {target.label}, or one reply could "
                "cost any amount. Add it."
            )
        return price

    def left(self, part: float = 1.0) -> Budget:
        calls = None if self.calls_left == math.inf else math.ceil(self.calls_left * part)
        dollars = max(0.0, self.dollars_left) * part if self.counts_money else None
        return Budget(calls=calls, dollars=dollars)

    def take(self, dollars: float, calls: int = 1) -> bool:
        if calls > self.calls_left or dollars > self.dollars_left + 1e-12:
            return False
        self.calls_left -= calls
        self.dollars_left -= dollars
        return True

    async def set_aside(self, dollars: float) -> None:
        """Waits while calls in flight may yet turn out cheaper than their most."""
        while not self.take(dollars):
            if self.calls_left < 1 or not self._unsettled:
                raise BudgetSpent
            self._settled.clear()
            await self._settled.wait()
        self._unsettled += 1

    def settle(self, refund: float) -> None:
        self.dollars_left += refund
        self._unsettled -= 1
        self._settled.set()


def most_tokens(target: Target, request: Request) -> tuple[int, int]:
    """In and out. No token is shorter than a byte."""
    return len(request.body) + _HIDDEN_TOKENS[target.format], target.max_tokens or 0


class Pace:
    """Spaces requests evenly, so that no minute holds more than its limit.

    `share` is the part of the limits that falls to this process.
    """

    def __init__(self, target: Target, share: float) -> None:
        self._seconds_a_request = 60 / share / (target.requests_per_minute or math.inf)
        self._seconds_a_token = 60 / share / (target.tokens_per_minute or math.inf)
        # Whoever had this share before may have sent a request just now.
        self._inherited = share < 1
        self._next = 0.0

    def delay(self, target: Target, request: Request) -> float:
        """Seconds to wait before sending."""
        tokens = len(request.body) / BYTES_A_TOKEN + (target.max_tokens or 0)
        spacing = max(self._seconds_a_request, self._seconds_a_token * tokens)
        if not spacing:
            return 0.0
        now = time.monotonic()
        start = max(now + spacing * self._inherited, self._next)
        self._next, self._inherited = start + spacing, False
        return start - now


class Door:
    """Admits up to `most` calls at once: half as many after a server says it is busy, and then
    slowly more again."""

    def __init__(self, most: int) -> None:
        self._most, self._limit, self._inside = most, float(most), 0
        self._cuts = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def enter(self) -> int:
        """Returns the ticket to leave with."""
        while self._inside >= int(self._limit):
            self._waiting.append(turn := asyncio.get_running_loop().create_future())
            await turn
        self._inside += 1
        return self._cuts

    def leave(self, ticket: int, *, busy: bool) -> None:
        self._inside -= 1
        if not busy:
            self._limit = min(self._most, self._limit + 1 / self._limit)
        elif ticket == self._cuts:
            # Calls that were in flight together are one signal, not many.
            self._limit, self._cuts = max(1.0, self._limit / 2), self._cuts + 1
        for _ in range(min(len(self._waiting), int(self._limit) - self._inside)):
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)
