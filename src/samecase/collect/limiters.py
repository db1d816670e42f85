"""How fast calls may go out, and how many at once."""

import asyncio
import math
import time
from collections import deque

from samecase.collect.prices import BYTES_A_TOKEN
from samecase.records.calls import Request
from samecase.records.targets import Target


class RateLimiter:
    """Spaces requests evenly, so that no minute holds more than its limit.

    `share` is the part of the limits that falls to this process.
    """

    def __init__(self, target: Target, share: float) -> None:
        self._seconds_a_request = 60 / share / (target.requests_per_minute or math.inf)
        self._seconds_a_token = 60 / share / (target.tokens_per_minute or math.inf)
        # Whoever had this share before may have sent a request just now.
        self._waits_first = share < 1
        self._next_start = 0.0

    def delay(self, target: Target, request: Request) -> float:
        """Books a time for the request, and returns the seconds until then."""
        tokens = len(request.body) / BYTES_A_TOKEN + (target.max_tokens or 0)
        spacing = max(self._seconds_a_request, self._seconds_a_token * tokens)
        if not spacing:
            return 0.0
        now = time.monotonic()
        start = max(now, self._next_start)
        if self._waits_first:
            start = now + spacing
            self._waits_first = False
        self._next_start = start + spacing
        return start - now


class AdaptiveLimiter:
    """Admits up to `most` calls at once, by additive increase and multiplicative decrease.

    The limit halves when a server says that it is busy, and grows by 1 / limit with each other
    call that ends.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._halvings = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def acquire(self) -> int:
        """Waits for a free place. Returns a value to hand to `release`."""
        while self._in_flight >= int(self._limit):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            await turn
        self._in_flight += 1
        return self._halvings

    def release(self, halvings_at_start: int, *, busy: bool) -> None:
        self._in_flight -= 1
        if not busy:
            self._limit = min(self._most, self._limit + 1 / self._limit)
        elif halvings_at_start == self._halvings:
            # Calls that were in flight together are one signal, not many.
            self._limit = max(1.0, self._limit / 2)
            self._halvings += 1
        free_places = int(self._limit) - self._in_flight
        for _ in range(min(len(self._waiting), free_places)):
            turn = self._waiting.popleft()
            if not turn.done():
                turn.set_result(None)
