"""Tells a system that does not work from one that cannot answer some cases."""

import math
from collections import Counter
from collections.abc import Iterable

from samecase.collect.asking import Exchange
from samecase.collect.stops import Stop, StopCause
from samecase.messages import Message, Quoted
from samecase.providers.failures import CallFailed
from samecase.records.decisions import ANSWERED
from samecase.study.blocks import Trial

TRIALS_TO_STOP = 40
CASES_TO_STOP = 8
_CASES_IN_A_SMALL_ROUND = 3
_LONGEST_SAMPLE = 300
_FIXES = {
    "unparsed": (
        "Ask for the answer's form in the prompt, or make the study's answer fit the replies. "
        "Stored replies are read again at no cost."
    ),
    "truncated": "Raise max_tokens, since reasoning counts against it too.",
    "refused": "The system refuses the task, so reword the prompt or choose another model.",
}


class Streak:
    """The trials that have come to nothing since the last good one.

    A run begins in a streak, so its first calls are a trial of the system. Until one reply has
    been read, an unreadable one counts like a failure. After that it is a result like any other.
    """

    def __init__(self, cases_in_study: int) -> None:
        self.has_read_a_reply = False
        self.is_open = True
        self.length = 0
        self._cases_needed = max(1, min(CASES_TO_STOP, cases_in_study))
        self._round_is_small = False
        self._share = math.ceil(TRIALS_TO_STOP / self._cases_needed)
        self._started: Counter[tuple[str, ...]] = Counter()
        self._cases_started: set[str] = set()
        self._cases_lost: set[str] = set()
        self._last_failure = CallFailed()
        self._unread: list[Exchange] = []

    def end(self) -> None:
        self.is_open = not self.has_read_a_reply
        self.length = 0
        self._started.clear()
        self._cases_started.clear()
        self._cases_lost.clear()
        self._unread.clear()

    def note_no_further_case(self) -> None:
        """A first round of only a few cases has to do for the trial."""
        self._round_is_small = True

    def _are_enough(self, cases: set[str]) -> bool:
        if self._round_is_small and not self.has_read_a_reply:
            return len(cases) >= min(self._cases_needed, _CASES_IN_A_SMALL_ROUND)
        return len(cases) >= self._cases_needed

    def has_had_its_share(self, trial: Trial) -> bool:
        """Whether another try of this case would say nothing new about the system."""
        return self._started[cases_of(trial)] >= self._share

    def note_start(self, trial: Trial) -> None:
        cases = cases_of(trial)
        self._started[cases] += 1
        self._cases_started.update(cases)

    def note_failure(self, cases: Iterable[str], failure: CallFailed) -> None:
        self._last_failure = failure
        self._lengthen(cases)

    def note_reply(self, exchange: Exchange) -> None:
        """For a trial that has just ended in a reply."""
        if is_answered(exchange):
            self.has_read_a_reply = True
        if self.has_read_a_reply:
            self.end()
        else:
            self._unread.append(exchange)
            self._lengthen(cases_of(exchange.trial))

    def _lengthen(self, cases: Iterable[str]) -> None:
        self.is_open = True
        self.length += 1
        self._cases_lost.update(cases)

    def could_be_settled_by(self, in_flight: int) -> bool:
        """Whether the run would stop if the trials in flight came to nothing too."""
        enough_cases = self._are_enough(self._cases_started | self._cases_lost)
        return enough_cases and self.length + in_flight >= TRIALS_TO_STOP

    def stop(self) -> Stop | None:
        """None as long as a few bad cases could explain the streak."""
        if self.length < TRIALS_TO_STOP or not self._are_enough(self._cases_lost):
            return None
        over = f"over {len(self._cases_lost)} case(s)"
        if self._unread:
            return Stop(StopCause.UNREADABLE, self._why_unreadable(over))
        failure = self._last_failure
        opening = f"{self.length} calls in a row failed, {over}, the last with: "
        return Stop(StopCause.FAILURES, Message(opening, failure.message, failure.advice))

    def _why_unreadable(self, over: str) -> Message:
        statuses = Counter(exchange.readings[0].status for exchange in self._unread)
        ((status, _),) = statuses.most_common(1)
        sample = next(each for each in self._unread if each.readings[0].status == status)
        text = sample.reply.text if sample.reply else ""
        return Message(
            f"no reply could be read in {self.length} tries {over}. One reply was ",
            Quoted(f'"{text[:_LONGEST_SAMPLE].encode(errors="replace").decode()}"'),
            " (",
            Quoted(sample.readings[0].detail or status),
            "). ",
            _FIXES.get(status, _FIXES["unparsed"]),
        )


def cases_of(trial: Trial) -> tuple[str, ...]:
    return tuple([variant.shown.case for variant in trial.variants])


def is_answered(exchange: Exchange) -> bool:
    return any(reading.status in ANSWERED for reading in exchange.readings)
