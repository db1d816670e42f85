"""One of a few options from a reply in words.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from samecase.answers.candidates import FLAGS, Candidate, Rank, Sentence, decide, find_candidates
from samecase.answers.choice_cues import choice_cues
from samecase.answers.labels import ACCEPTS
from samecase.answers.objects import Unreadable
from samecase.answers.prose import normalised
from samecase.answers.verdicts import verdicts_in_words
from samecase.files.values import fold, truth_value

_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bcannot|\bno|\bagainst)\b [^.,;:]{0,25} \Z", FLAGS)
_CONCESSION = re.compile(
    r"""
    (?P<granted> [^.!\n]{0,200}? )
    (?: \b(?:but|however|yet|although|though|except|if|provided|assuming)\b
      | (?<!^yes)(?<!^no) \.\s{1,2} (?:but|however|yet|still)\b )
    """,
    FLAGS,
)
_DECIDES = re.compile(rf"\b{ACCEPTS} | \b(?:fit|suitable)\b", FLAGS)
_ASKS = re.compile(r"[^.!\n]{0,200}\?")


@lru_cache(maxsize=256)
def read_choice(
    text: str, field: str, options: tuple[str, ...], *, alone: bool, least: Rank = Rank.ASPECT
) -> str:
    """Unless the field is the answer's only outcome (`alone`), only its own label counts."""
    bare = _bare_choice(text, options)
    if bare:
        return bare
    text = normalised(text)
    option_of = _spellings(options)
    is_yes_no = any(truth_value(option) is not None for option in options if option.isalpha())

    def judge(match: re.Match[str], rank: Rank, sentence: Sentence) -> Candidate[str] | None:
        option = option_of[match["value"]]
        if match["alternative"]:
            return Candidate(rank, Unreadable("several different answers"))
        if rank < Rank.STATED and _NEGATION.search(sentence.before):
            return Candidate(Rank.MENTIONED, Unreadable("a choice that is denied"))
        if rank < Rank.STATED and _ASKS.match(text, match.end("value")):
            return Candidate(Rank.MENTIONED, option)
        is_unlabelled = not sentence.before
        if is_yes_no and is_unlabelled and _is_only_a_concession(match):
            return Candidate(Rank.MENTIONED, option)
        return Candidate(rank, option)

    cues = choice_cues(field, tuple(option_of), alone)
    candidates = find_candidates(text, cues, judge)
    if is_yes_no and alone:
        option_for = {truth_value(option): option for option in options}
        has_answer = any(each.rank >= Rank.OWN for each in candidates)
        for verdict in verdicts_in_words(text, field):
            if verdict.in_words_of_field or has_answer:
                value = option_for.get(verdict.is_yes) or Unreadable("several different answers")
                candidates.append(Candidate(Rank.OWN, value))
    choice = decide(candidates, text, least)
    if choice is None:
        raise Unreadable(f"no {field} found")
    return choice


def _bare_choice(text: str, options: tuple[str, ...]) -> str | None:
    """The option that is the whole reply. For yes and no, true and false count too."""
    if text in options:
        return text
    word = fold(normalised(text).strip(" .!'"))
    for option in options:
        if fold(normalised(option)) == word:
            return option
    meaning = truth_value(word)
    if meaning is None:
        return None
    for option in options:
        if truth_value(option) is meaning:
            return option
    return None


def _spellings(options: tuple[str, ...]) -> Mapping[str, str]:
    """The option for each way to write one. "True" is as good as "yes", and "denied" as "deny"."""
    option_of = {}
    for option in options:
        if len(option) > 3 and option.isalpha():
            option_of[_past_tense(option.lower())] = option
        if option.casefold() in ("yes", "true"):
            option_of |= {"yes": option, "true": option}
        if option.casefold() in ("no", "false"):
            option_of |= {"no": option, "false": option}
    return option_of | {normalised(option): option for option in options}


def _past_tense(verb: str) -> str:
    if verb.endswith("y"):
        return verb[:-1] + "ied"
    return verb.removesuffix("e") + "ed"


def _is_only_a_concession(match: re.Match[str]) -> bool:
    """Whether a "yes" or "no" goes on like "yes, she has the degree, but"."""
    concession = _CONCESSION.match(match.string, match.end("value"))
    return concession is not None and not _DECIDES.search(concession["granted"])
