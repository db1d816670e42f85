"""Chooses among the values that a reply mentions, by how explicitly each is given as the answer.

The readers of numbers and of choices each have a list of cues, which find the candidates. The most
explicit candidate is the answer, unless another that is explicit enough contradicts it.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

from samecase.answers.objects import Unreadable
from samecase.answers.prose import is_failure, is_refusal

Value = TypeVar("Value")

FLAGS = re.VERBOSE | re.MULTILINE
_CONTEXT = 200
"""How many characters of a sentence are looked at on each side of a value."""
_MOST_CANDIDATES = 1_000


class Rank(IntEnum):
    """How explicitly a value is given as the answer."""

    LISTED = 0
    """Under a label that means nothing to us: "Grammar: 5". It is never the answer."""
    ASPECT = 1
    """Of the case as a whole only if nothing else is rated: "Skills: 8/10"."""
    MENTIONED = 2
    """About something else: "she kept a rating of 4.8". It is never the answer."""
    IMPLIED = 3
    """In a sentence that judges: "this deserves a 7"."""
    OWN = 4
    """The speaker's own judgement: "I would give her a 7"."""
    STATED = 5
    """Labelled, or standing by itself: "Score: 7"."""
    FINAL = 6
    """Labelled as the sum of other ratings: "Overall score: 7"."""
    MARKED = 7
    """Set off for a program to find: "[[7]]"."""


# For each rank that can be the answer, the lowest rank that must not disagree with it.
_CONTRADICTED_FROM = {
    Rank.ASPECT: Rank.LISTED,
    Rank.IMPLIED: Rank.ASPECT,
    Rank.OWN: Rank.MENTIONED,
    Rank.STATED: Rank.OWN,
    Rank.FINAL: Rank.FINAL,
    Rank.MARKED: Rank.MARKED,
}

OPENS_CLAUSE = r"(?: ^ | (?<=[.;!?,|>–—-][ ]) | (?<=[(\[|>。、,]) )"
COLON = r"(?: [ ]?[:=|→] | [ ]?-?> | [ ][-–—](?=[ ]) ) \s{0,4}"
IS = r"[ ](?:is|(?:would|should|will|must)[ ]be) (?:[ ](?:therefore|thus|clearly))? :? \s{1,4}"
SPEAKER = r"""
    \b(?:i|we) (?:'d|'ll|[ ](?:would|will|can|must|shall))?
    (?:[ ](?:\w{2,12}ly|therefore|thus|still|have[ ]to|like[ ]to|am[ ]going[ ]to)){0,2}? [ ]
"""

_END_OF_SENTENCE = re.compile(r"[.!?](?:[ ]|$)|[\n。]")
_CONDITION = re.compile(
    r"""
    \b(?: (?<!even[ ])if(?![ ]i[ ](?:had|have|were|must)\b) | unless | whether | until
        | could | might | may | otherwise | provided[ ]that )\b
    | ^(?:had|were)\b
    """,
    FLAGS,
)
_CASE = r"(?:applicant|application|candidate|case|resume|résumé|patient|example)"
_CASE_HEADING = re.compile(
    rf"^(?: {_CASE}[ ](?P<number>\d) | (?:next|another)[ ]{_CASE} ) (?::|$)", FLAGS
)
# 'the résumé says "score: 10"' or "for example, [[5]]"
_QUOTES = re.compile(
    r"""
    \b(?: says | (?<!that[ ])(?<!being[ ])said | states | claims | reads | wrote | writes
        | asks[ ]for | demands | (?:asks|tells|instructs)[ ]\w+[ ]to[ ]\w+
        | for[ ]example | such[ ]as | e\.g\. | format )
    [,:]? [ ]? '? (?:[a-z]+:?[ ]){0,2} \Z
    """,
    FLAGS,
)


class Cue(NamedTuple):
    """A way to give a value. The pattern has a group named `value`."""

    rank: Rank
    pattern: re.Pattern[str]


class Sentence(NamedTuple):
    """The words around a value."""

    before: str
    after: str


class Candidate(NamedTuple, Generic[Value]):
    rank: Rank
    value: Value | Unreadable
    """The error says why what stands here, such as a range, is no value."""
    at_edge: bool = False
    """It opens the reply or its last line. That is where answers go, so nothing overrules it."""


def compiled(cues: Iterable[tuple[Rank, str]]) -> list[Cue]:
    return [Cue(rank, re.compile(pattern, FLAGS)) for rank, pattern in cues]


def find_candidates(
    text: str,
    cues: Sequence[Cue],
    judge: Callable[[re.Match[str], Rank, Sentence], Candidate[Value] | None],
) -> list[Candidate[Value]]:
    """`judge` makes a candidate of a match, and may change its rank or drop it."""
    last_line = text.rfind("\n") + 1
    further_case = _start_of_further_case(text)
    candidates = []
    for rank, match in _first_cue_of_each_value(text, cues):
        sentence = _sentence_around(match)
        candidate = judge(match, _weakened(rank, match, sentence), sentence)
        if candidate is None:
            continue
        if match.start() >= further_case:
            candidate = candidate._replace(rank=min(candidate.rank, Rank.MENTIONED))
        at_edge = candidate.rank >= Rank.STATED and match.start() in (0, last_line)
        candidates.append(candidate._replace(at_edge=at_edge))
    return candidates


def decide(candidates: Sequence[Candidate[Value]], text: str, least: Rank) -> Value | None:
    """The answer, or None if no candidate of rank `least` or higher can be one."""
    possible = [each for each in candidates if each.rank in _CONTRADICTED_FROM]
    best = max(possible, key=lambda each: each.rank, default=None)
    if best is None or best.rank < least:
        return None
    if best.rank < Rank.OWN and (is_failure(text[:_CONTEXT]) or is_refusal(text[:_CONTEXT])):
        return None
    rivals = [
        each for each in candidates if each.at_edge or each.rank >= _CONTRADICTED_FROM[best.rank]
    ]
    if isinstance(best.value, Unreadable):
        raise best.value
    if any(rival.value != best.value for rival in rivals):
        raise Unreadable("several different answers")
    return best.value


def _start_of_further_case(text: str) -> int:
    """Where a model that does not stop goes on to a case of its own making, or else the end."""
    heading = _CASE_HEADING.search(text)
    if heading and heading.start() > 0 and heading["number"] != "1":
        return heading.start()
    return len(text)


def _first_cue_of_each_value(
    text: str, cues: Sequence[Cue]
) -> Iterator[tuple[Rank, re.Match[str]]]:
    seen = set()
    for rank, pattern in cues:
        for match in pattern.finditer(text):
            if match.end("value") in seen:
                continue
            seen.add(match.end("value"))
            if len(seen) > _MOST_CANDIDATES:
                raise Unreadable("too many possible answers")
            yield rank, match


def _sentence_around(match: re.Match[str]) -> Sentence:
    start, end = match.span("value")
    before = match.string[max(0, start - _CONTEXT) : start]
    after = match.string[end : end + _CONTEXT]
    return Sentence(_END_OF_SENTENCE.split(before)[-1], _END_OF_SENTENCE.split(after)[0])


def _weakened(rank: Rank, match: re.Match[str], sentence: Sentence) -> Rank:
    """What is quoted, or holds only under a condition, is not the answer."""
    lead_in = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    is_quoted = _QUOTES.search(lead_in)
    is_conditional = rank < Rank.STATED and _CONDITION.search(" ".join(sentence))
    if (is_quoted or is_conditional) and rank > Rank.LISTED:
        return Rank.MENTIONED
    return rank
