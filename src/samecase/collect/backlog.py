"""The order in which a round's trials are taken up, when some have to wait."""

from collections import deque
from collections.abc import Iterator

from samecase.collect.asking import Exchange
from samecase.study.blocks import Trial


class Backlog:
    """Gives the trials in their planned order. One that is put off comes back after the next
    answer, or when no other is left."""

    def __init__(self, trials: Iterator[Trial]) -> None:
        self._untried = trials
        self.has_untried = True
        self._due: deque[Exchange] = deque()
        self._after_an_answer: deque[Exchange] = deque()
        self._last: deque[Exchange] = deque()

    def take(self) -> Exchange | None:
        if self._due:
            return self._due.popleft()
        trial = next(self._untried, None)
        if trial is not None:
            return Exchange(trial)
        self.has_untried = False
        for waiting in (self._after_an_answer, self._last):
            if waiting:
                return waiting.popleft()
        return None

    def put_off(self, exchange: Exchange) -> None:
        self._after_an_answer.append(exchange)

    def put_last(self, exchange: Exchange) -> None:
        self._last.append(exchange)

    def note_answer(self) -> None:
        if self._after_an_answer:
            self._due += self._after_an_answer
            self._after_an_answer.clear()
