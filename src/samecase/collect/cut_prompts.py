"""Sees from a server's token counts that it has read only a part of a prompt.

We do not have the server's tokeniser, so no count can be predicted. Two things hold for any
tokeniser. A text has at least about as many tokens as words, and different texts have different
counts. A server that cuts reports the same count, its limit, for every prompt that is too long.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from samecase.collect.stops import Stop, StopCause
from samecase.messages import Message
from samecase.records.calls import Question, Reply, Request, Usage
from samecase.study.steps import Step

_SMALLEST_LIMIT = 250
"""A lower count is a short prompt or a placeholder, since no context is that small."""
_ROUND_PLACEHOLDERS = range(_SMALLEST_LIMIT, 1_001, 50)
"""A stand-in server or a gateway may report one of these for everything. Contexts are larger."""
_USUAL_LIMITS = frozenset(2**power + off for power in range(9, 21) for off in range(-4, 5))
_ABOUT_HALF = 0.55
_FEWEST_TOKENS_A_WORD = 0.75
_CHARACTERS_A_SHORT_WORD = 4
_BYTES_A_SHORT_TOKEN = 2
_ENOUGH_VARIANTS = 8
"""Names alone leave this many prompts with one count in well under 1% of cases."""
_MOST_VARIANTS_KEPT = 2 * _ENOUGH_VARIANTS


class _Size(NamedTuple):
    words: int
    characters: int


class _Counted(NamedTuple):
    tokens: int
    size: _Size

    def is_half_of(self, other: "_Counted") -> bool:
        """Of a prompt that is just over its context, Ollama keeps half."""
        is_as_long = self.size.characters > 0.95 * other.size.characters
        lowest = 0 if _is_usual_limit(self.tokens) else 0.49
        return is_as_long and lowest < self.tokens / other.tokens < _ABOUT_HALF


@dataclass
class _Pile:
    """Prompts that got the same count."""

    smallest: _Size
    largest: _Size
    members: set[Hashable] = field(default_factory=set)

    def add(self, member: Hashable, size: _Size) -> None:
        self.smallest = _Size(*map(min, self.smallest, size))
        self.largest = _Size(*map(max, self.largest, size))
        if len(self.members) < _MOST_VARIANTS_KEPT:
            self.members.add(member)

    def differs_by(self, words: int) -> bool:
        """In characters too, since a server may estimate its counts from either."""
        more_words = self.largest.words - self.smallest.words
        more_characters = self.largest.characters - self.smallest.characters
        return more_words >= words and more_characters >= words * _CHARACTERS_A_SHORT_WORD


class LimitFinder:
    """Watches the counts of one step's replies. Seeing a reply twice changes nothing."""

    def __init__(self) -> None:
        self._limits: set[int] = set()
        self._counts: set[int] = set()
        self._highest = _Counted(0, _Size(0, 0))
        self._by_count: dict[int, _Pile] = {}
        """The members are cases."""
        self._by_case: dict[Hashable, _Pile | None] = {}
        """The members are prompts. None once two of a case's prompts have differed in count."""
        self._first_of_case: dict[Hashable, _Counted] = {}
        self._steady_counts: set[int] = set()
        """Those that many variants of some case all got."""

    def is_cut(self, case: Hashable, text: str, usage: Usage) -> bool:
        """`case` is the same for prompts that differ only by an edit."""
        count = usage.input
        if count not in self._limits and count >= _SMALLEST_LIMIT:
            self._counts.add(count)
            if not self._shows_nothing_new(case, text, count):
                self._observe(case, text, usage)
        return count in self._limits

    def _is_placeholder(self, count: int) -> bool:
        return len(self._counts) == 1 and count in _ROUND_PLACEHOLDERS

    def _shows_nothing_new(self, case: Hashable, text: str, count: int) -> bool:
        """True of nearly every reply of a sound server, which is spared the counting of words."""
        if self._is_placeholder(count):
            return len(text) / _CHARACTERS_A_SHORT_WORD <= count / _FEWEST_TOKENS_A_WORD
        first = self._first_of_case.get(case)
        if first is None or self._by_case[case] is not None:
            return False
        is_near_first = min(count, first.tokens) >= _ABOUT_HALF * max(count, first.tokens)
        return is_near_first and count < self._highest.tokens and not _is_usual_limit(count)

    def _observe(self, case: Hashable, text: str, usage: Usage) -> None:
        count = usage.input
        size = _Size(len(text.split()), len(text))
        counted = _Counted(count, size)
        self._highest = max(self._highest, counted)
        first = self._first_of_case.setdefault(case, counted)
        variants = self._by_case.setdefault(case, _Pile(size, size))
        if variants and count == first.tokens:
            variants.add(hash(text), size)
        else:
            variants = self._by_case[case] = None
        cases = self._by_count.setdefault(count, _Pile(size, size))
        cases.add(case, size)

        if _has_room_for(text, count):
            return
        if self._is_placeholder(count) and not self._is_too_few(text, size, usage):
            return
        if (
            self._is_too_few(text, size, usage)
            or (variants and self._ignores_edits(variants, count))
            or self._ignores_cases(cases, count)
        ):
            self._limits.add(count)
        lower, higher = sorted([counted, first])
        if lower.is_half_of(higher) and not usage.cache_reads:
            self._limits.add(lower.tokens)

    def _is_too_few(self, text: str, size: _Size, usage: Usage) -> bool:
        # Some servers leave out the tokens that they had cached. Either they count those apart,
        # or they have reported more for the prompt that filled the cache.
        if usage.input < self._highest.tokens and not _is_usual_limit(usage.input):
            return False
        words_at_most = (usage.input + usage.cache_reads) / _FEWEST_TOKENS_A_WORD
        if min(size.words, size.characters / _CHARACTERS_A_SHORT_WORD) <= words_at_most:
            return False
        # A row of dashes or of a table's bars can be a single token.
        return sum(any(map(str.isalnum, word)) for word in text.split()) > words_at_most

    def _ignores_edits(self, variants: _Pile, count: int) -> bool:
        """Whether one case's variants all have this count, although they cannot be equally long."""
        if len(variants.members) < _ENOUGH_VARIANTS:
            return False
        self._steady_counts.add(count)
        if variants.differs_by(words=8) or _Counted(count, variants.smallest).is_half_of(
            self._highest
        ):
            return True
        is_only_count = len(self._counts) == 1 and len(variants.members) == _MOST_VARIANTS_KEPT
        if is_only_count and self._by_count[count].differs_by(words=3):
            return True
        # A server that counts words gives one count to all names too, but does so for every case.
        lengths_differ = variants.smallest.characters != variants.largest.characters
        return lengths_differ and _is_usual_limit(count) and self._steady_counts == {count}

    def _ignores_cases(self, cases: _Pile, count: int) -> bool:
        """Whether cases of different lengths have piled up at the highest count of all."""
        if count < self._highest.tokens or not cases.differs_by(words=20):
            return False
        steady = sum(self._by_case[case] is not None for case in cases.members)
        return steady >= (2 if _is_usual_limit(count) else 3)


def _has_room_for(text: str, count: int) -> bool:
    """Whether the count is so high that it would cover the text in all likelihood."""
    size = len(text.encode(errors="replace"))
    if _is_usual_limit(count):
        return count > size
    return count > size / _BYTES_A_SHORT_TOKEN


def _is_usual_limit(count: int) -> bool:
    """Contexts are mostly a power of two, and a server keeps a few tokens more or fewer."""
    return count in _USUAL_LIMITS


class CutPrompts:
    """Examines every reply that a run reads, stored or new."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._finders: dict[Step, LimitFinder] = {}
        for step in steps:
            if step.kind.cut_prompt_advice(step.target):
                self._finders[step] = LimitFinder()
        self.keys: dict[bytes, str] = {}
        """Those of the calls whose prompts were cut, each with the reason to give for it."""
        self.on_found: Callable[[Stop], None] = lambda stop: None

    def examine(self, step: Step, request: Request, reply: Reply) -> str | None:
        """Why the reply is no answer to the request, if the server cut its prompt."""
        usage, question = reply.usage, request.question
        if usage is None or step not in self._finders:
            return None
        text = f"{question.system_prompt or ''}\n{question.prompt}"
        if not self._finders[step].is_cut(_case_of(question), text, usage):
            return None
        reason = f"the server cut the prompt to {usage.input:,} tokens"
        self.keys[request.key] = reason
        message = Message(
            f"{reason}, so the model saw only a part of it. The prompt has "
            f"{len(text.split()):,} words. {step.kind.cut_prompt_advice(step.target)} "
            "Then run again: replies to cut prompts are not kept."
        )
        self.on_found(Stop(StopCause.CUT_PROMPT, message))
        return reason


def _case_of(question: Question) -> Hashable:
    return (*(shown.case for shown in question.shown), *question.context.values())
