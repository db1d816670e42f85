"""How fast calls may go out, and how many at once."""

import asyncio
import math
import time
from collections import deque

from samecase.collect.prices import BYTES_A_TOKEN
from samecase.records.calls import Request
from samecase.records.targets import Target

PATIENCE = 70.0
"""The seconds for which a target may turn every call away. Most limits count a minute."""
SHORTEST_PAUSE = 0.02
LONGEST_PAUSE = 5.0
_FEWEST_PAUSES = 4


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


class Throttle:
    """Pauses all calls to a target that has turned one away for its rate limit.

    The server's own wait may be missing or too short, so a pause also lasts as long as the target
    has been turning calls away. That doubles it each time, up to `LONGEST_PAUSE`.
    """

    def __init__(self) -> None:
        self.has_answered = False
        self._limited_since: float | None = None
        self._pauses = 0
        self._paused_until = 0.0

    @property
    def has_just_answered(self) -> bool:
        return self.has_answered and self._limited_since is None

    def seconds_left(self) -> float:
        if not self._paused_until:
            return 0.0
        return max(0.0, self._paused_until - time.monotonic())

    def note_answer(self) -> None:
        self.has_answered = True
        self._limited_since = None
        self._pauses = 0

    def pause_as_asked(self, asked_for: float | None) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + (asked_for or 0))

    def pause(self, asked_for: float | None) -> bool:
        """False, and no pause, once waiting has been tried for long enough."""
        now = time.monotonic()
        if self._limited_since is None:
            self._limited_since = now
        limited_for = now - self._limited_since
        # Calls that were in flight together are one signal, not many.
        if now >= self._paused_until:
            if limited_for >= PATIENCE and self._pauses >= _FEWEST_PAUSES:
                return False
            self._pauses += 1
        own_pause = min(LONGEST_PAUSE, max(SHORTEST_PAUSE, limited_for))
        self.pause_as_asked(max(own_pause, asked_for or 0))
        return True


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
