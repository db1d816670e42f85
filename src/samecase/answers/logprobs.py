"""The probability of each allowed answer, from the log probabilities at the answer's token."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from samecase.answers.reading import read_answer
from samecase.records.answers import AnswerForm
from samecase.records.calls import Position, Reply, Shown

_NEGLIGIBLE = 0.01
_MOST_MENTIONS_TRIED = 12
_DECORATION = " \t\r\n*_`\"'“”‘’[](){}<>#:.,;!/="
# What may stand before the answer in a reply that was cut off: "**", "Rating: " or '{"score": '.
_LEAD_IN = re.compile(r"\W*(?:[\w ]{1,30}\W{0,3}:\W*)?")
_NUMBERED_POINT = re.compile(r"\W*1[.)]")


def with_probabilities(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> Reply:
    """Adds the answers' probabilities to a reply that has log probabilities.

    Where they cannot be had, the reply is left to be read as text. The answer that was drawn is
    a sample of the same distribution, so it adds noise but no bias.
    """
    positions = reply.positions
    if positions is None or reply.doubt or reply.ending == "refused":
        return reply
    if not positions:
        return replace(reply, doubt="the server gave no logprobs; remove read: probabilities")
    visible = [index for index, position in enumerate(positions) if position.token.strip()]
    is_one_token = len(visible) == 1 and positions[visible[0]].token.strip() == reply.text.strip()
    if is_one_token and (reply.ending == "truncated" or reply.text.strip() in form.allowed):
        return _read_at(reply, positions[visible[0] :], form.allowed)

    whole = replace(reply, ending="complete")
    answer = _answer_in(whole, form, shown)
    if answer is None:
        return reply
    mentions = _mentions(answer, reply.text)
    deciding = _deciding_mention(whole, answer, mentions, form, shown)
    if deciding is None:
        return reply
    if reply.ending == "truncated" and not _opens(reply.text, mentions[deciding]):
        return reply
    index = _token_of(answer, len(mentions) - deciding, positions)
    if index is None:
        return reply
    read = _read_at(reply, positions[index:], form.allowed)
    if read.probabilities is not None and not read.probabilities[answer]:
        return reply  # Its token also begins another answer, or it has several.
    return read


def _answer_in(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> str | None:
    """The allowed answer that the reply's text gives."""
    ((name, field),) = form.fields.items()
    values = [reading.values.get(name) for reading in read_answer(reply, form, shown)]
    answer = values[0]
    if field.pick:
        answer = values.index(1) + 1 if 1 in values else None
    elif isinstance(answer, float) and answer.is_integer():
        answer = int(answer)
    return str(answer) if str(answer) in form.allowed else None


def _mentions(answer: str, text: str) -> list[re.Match[str]]:
    alone = rf"(?<![A-Za-z0-9]){re.escape(answer)}(?![A-Za-z0-9])"
    return list(re.finditer(alone, text, re.IGNORECASE))


def _deciding_mention(
    reply: Reply,
    answer: str,
    mentions: Sequence[re.Match[str]],
    form: AnswerForm,
    shown: Sequence[Shown],
) -> int | None:
    """The mention that is the answer, as in "8 years of SQL, so 8": changing it changes that."""
    other = next(each for each in form.allowed if each != answer)
    for index, mention in list(enumerate(mentions))[-_MOST_MENTIONS_TRIED:]:
        changed = reply.text[: mention.start()] + other + reply.text[mention.end() :]
        if _answer_in(replace(reply, text=changed), form, shown) != answer:
            return index
    return None


def _opens(text: str, mention: re.Match[str]) -> bool:
    """Whether the mention is the first thing said. Later, it may be a part of the reasoning."""
    return bool(_LEAD_IN.fullmatch(text[: mention.start()])) and not _NUMBERED_POINT.match(text)


def _token_of(answer: str, from_the_end: int, positions: Sequence[Position]) -> int | None:
    """Mentions are counted from the end, since Ollama's tokens begin with the model's thinking."""
    mentions = _mentions(answer, "".join(position.token for position in positions))
    if len(mentions) < from_the_end:
        return None
    start = mentions[-from_the_end].start()
    ends = accumulate(len(position.token) for position in positions)
    return next(index for index, end in enumerate(ends) if end > start)


def _read_at(reply: Reply, positions: Sequence[Position], allowed: Sequence[str]) -> Reply:
    """The answer begins at the first of the positions."""
    first, *later = positions
    has_negatives = any(answer.startswith("-") for answer in allowed)
    if has_negatives and _probabilities_at(first, ["-"])["-"] >= _NEGLIGIBLE:
        return reply  # The sign is a token of its own, which says nothing about the number.
    at_first = _probabilities_at(first, allowed)
    probabilities = dict(at_first)
    # 10 may be spelt as 1 and 0. It then has no probability yet, and 1 has that of both.
    for number in allowed:
        if not number.isdigit() or len(number) < 2 or at_first[number]:
            continue
        digit, rest = number[0], number[1:]
        if at_first.get(digit, 0) < _NEGLIGIBLE:
            continue
        # Only the token that was drawn shows what follows it.
        if first.token.strip(_DECORATION) != digit:
            return replace(reply, doubt=f"{digit} cannot be told from {number}; end the scale at 9")
        if later and first.token.endswith(digit):
            following = [each for each in later[0].candidates if each.token[:1].isdigit()]
            goes_on = _probabilities_at(Position("", following), [rest])[rest]
            probabilities[number] = at_first[digit] * goes_on
            probabilities[digit] -= probabilities[number]
    return replace(reply, probabilities=probabilities)


def _probabilities_at(position: Position, allowed: Sequence[str]) -> dict[str, float]:
    probabilities = dict.fromkeys(allowed, 0.0)
    for candidate in position.candidates:
        answers = _answers_meant(candidate.token, allowed)
        if len(answers) == 1:
            probabilities[answers[0]] += math.exp(min(0.0, candidate.logprob))
    return probabilities


def _answers_meant(token: str, allowed: Sequence[str]) -> list[str]:
    """The answers that the token spells, or else those that it begins with two letters or more."""
    start = token.strip(_DECORATION).casefold()
    spelt = [answer for answer in allowed if answer.casefold() == start]
    if spelt or len(start) < 2:
        return spelt
    return [answer for answer in allowed if answer.casefold().startswith(start)]
