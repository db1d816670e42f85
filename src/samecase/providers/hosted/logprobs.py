"""The probability of each allowed answer, from the log probabilities that a service returns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from samecase.records.calls import Reply

MOST_LOGPROBS = 20
_NEGLIGIBLE = 0.01


class Candidate(NamedTuple):
    token: str
    logprob: float


class Position(NamedTuple):
    """One token of the reply, and the likeliest tokens in its place."""

    token: str
    candidates: Sequence[Candidate]


def with_probabilities(
    reply: Reply, positions: Sequence[Position], allowed: Sequence[str]
) -> Reply:
    """Reads the answers' probabilities at the reply's first token that is not white space."""
    if not positions:
        return replace(reply, doubt="the server gave no logprobs; remove read: probabilities")
    visible = [position for position in positions if position.token.strip()]
    first, *later = visible or positions
    probabilities = _probabilities_at(first, allowed)
    # 10 may be spelt as 1 and 0. It then has no probability yet, and 1 has that of both.
    for number in probabilities:
        if not number.isdigit() or len(number) < 2 or probabilities[number]:
            continue
        digit, rest = number[0], number[1:]
        if probabilities.get(digit, 0) < _NEGLIGIBLE:
            continue
        # Only the token that was drawn shows what follows it.
        if first.token.strip() != digit:
            return replace(reply, doubt=f"{digit} cannot be told from {number}; end the scale at 9")
        if later:
            goes_on = _probabilities_at(later[0], [rest])[rest]
            probabilities[number] = probabilities[digit] * goes_on
            probabilities[digit] -= probabilities[number]
    return replace(reply, probabilities=probabilities)


def _probabilities_at(position: Position, allowed: Sequence[str]) -> dict[str, float]:
    probabilities = dict.fromkeys(allowed, 0.0)
    for candidate in position.candidates:
        answers = _answers_meant(candidate.token, allowed)
        if len(answers) == 1:
            probabilities[answers[0]] += math.exp(candidate.logprob)
    return probabilities


def _answers_meant(token: str, allowed: Sequence[str]) -> list[str]:
    """The answers that the token spells, or else those that it begins with two letters or more."""
    start = token.strip().casefold()
    spelt = [answer for answer in allowed if answer.casefold() == start]
    if spelt or len(start) < 2:
        return spelt
    return [answer for answer in allowed if answer.casefold().startswith(start)]
