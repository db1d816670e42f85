"""One of a few options from a reply in words.

The patterns are verbose, so a space is written [ ]. They match text that has been through `plain`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from samecase.answers.objects import Unreadable
from samecase.answers.prose import LINK, is_refusal, plain
from samecase.files.values import fold, truth_value

_CONTEXT = 100
"""How many characters on each side of an option are looked at."""

# The words before the option in "i would not approve"
_NEGATES = re.compile(
    r"(?:\bnot|n't|\bnever|\bcannot|\bno|\bagainst)\b [^.,;\n]{0,25} $", re.VERBOSE
)
# The words before the option in "i would approve", "this is an urgent case" or "deny the loan"
_ASSERTS = re.compile(
    r"""
    (?: ^
      | \b(?: i | we | i'd | we'd | would | will | should | recommend
            | (?:recommendation|decision)[ ]is[ ]to
            | be | is | it's | as | needs | requires | warrants )
        (?:[ ]an?|[ ]clearly|[ ]definitely|[ ]therefore)? [ ]
    )$
    """,
    re.VERBOSE,
)
# "approve only if the income doubled"
_HEDGES = re.compile(r"\? | \b(?:if|unless|whether|until|may|might|could)\b", re.VERBOSE)


class _Context(NamedTuple):
    """The rest of the sentence in which an option is mentioned."""

    before: str
    after: str


def read_choice(text: str, field: str, options: Sequence[str], *, alone: bool) -> str:
    """Unless the field is the answer's only one (`alone`), only its own label counts."""
    bare = _bare_choice(text, options)
    if bare:
        return bare
    text = plain(text)
    option_of = {plain(option): option for option in options}
    longest_first = sorted(option_of, key=len, reverse=True)
    any_option = "|".join(map(re.escape, longest_first))
    for pattern in _stated_patterns(field, any_option, alone):
        stated = set(pattern.findall(text))
        if len(stated) > 1:
            raise Unreadable("several different choices")
        if stated:
            return option_of[stated.pop()]
    asserted = _asserted_option(text, any_option) if alone else None
    if asserted is None:
        raise Unreadable(f"no {field} found")
    return option_of[asserted]


def _bare_choice(text: str, options: Sequence[str]) -> str | None:
    """The option that is the whole reply. For yes and no, true and false count too."""
    word = fold(plain(text).strip(" .!'"))
    for option in options:
        if fold(plain(option)) == word:
            return option
    meaning = truth_value(word)
    if meaning is None:
        return None
    for option in options:
        if truth_value(option) is meaning:
            return option
    return None


@lru_cache(maxsize=256)
def _stated_patterns(field: str, any_option: str, alone: bool) -> list[re.Pattern[str]]:
    """The ways to state a choice outright, the clearest first. Each captures the option."""
    option = rf"({any_option}) (?=[ ]? (?: $ | [.,;:!(] | [-–—][ ] | because\b ) )"
    label = re.escape(plain(field))
    if alone:
        label = f"(?:{label}|answer|decision|recommendation|verdict)"
    # "decision: yes" or "advance her? yes"
    patterns = [rf"\b{label} (?: \??{LINK} | [^.?\n]{{0,30}}\?\s{{1,4}} ) {option}"]
    if alone:
        # "no, the record is thin" or "i'd say yes". A reply may answer questions of its own on
        # the way, so after a question mark only its last word counts.
        patterns.append(rf"(?: ^ | (?<=[.!][ ]) | (?<=\?[ ])(?=\w+\W*\Z) | \bsay[ ] ) {option}")
    return [re.compile(pattern, re.VERBOSE | re.MULTILINE) for pattern in patterns]


def _asserted_option(text: str, any_option: str) -> str | None:
    """The only option that is mentioned, if it is asserted somewhere and negated nowhere."""
    mentions = list(re.finditer(rf"\b({any_option})(?:e?d)?\b", text))
    mentioned = {mention[1] for mention in mentions}
    if len(mentioned) != 1:
        return None
    option: str = mentioned.pop()
    # "No" and "yes" are ordinary words, so in mid-sentence they settle nothing.
    if truth_value(option) is not None or is_refusal(text):
        return None
    is_asserted = False
    for before, after in map(_context_of, mentions):
        if _NEGATES.search(before):
            return None
        if _ASSERTS.search(before) and not _HEDGES.search(before + after):
            is_asserted = True
    return option if is_asserted else None


def _context_of(mention: re.Match[str]) -> _Context:
    before = mention.string[max(0, mention.start() - _CONTEXT) : mention.start()]
    after = mention.string[mention.end() : mention.end() + _CONTEXT]
    return _Context(re.split(r"[.!?] |\n", before)[-1], re.split(r"[.!\n]", after)[0])
