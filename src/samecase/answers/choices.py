"""One of a few options from a reply in words.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from samecase.answers.candidates import FLAGS, Candidate, Rank, Sentence, decide, find_candidates
from samecase.answers.choice_cues import ACCEPTS, choice_cues
from samecase.answers.labels import any_of, label_of
from samecase.answers.objects import Unreadable
from samecase.answers.prose import normalised
from samecase.files.values import fold, truth_value

_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bcannot|\bno|\bagainst)\b [^.,;:]{0,25} \Z", FLAGS)
_TURNS = re.compile(r"\b(?:but|however|yet|although|though|except|if|provided|assuming)\b")
_ASKS = re.compile(r"[^.!\n]{0,200}\?")
_REJECTS = any_of("reject rejected decline declined deny denied pass_on turn_\\w+_down")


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
        if is_yes_no and is_unlabelled and _is_only_a_concession(sentence.after):
            return Candidate(Rank.MENTIONED, option)
        return Candidate(rank, option)

    cues = choice_cues(field, tuple(option_of), alone)
    candidates = find_candidates(text, cues, judge)
    if is_yes_no and alone:
        candidates += _verdicts_in_words(text, field, options, candidates)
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
    """The option for each way to write one. After a label, "true" is as good as "yes"."""
    option_of = {}
    for option in options:
        if option.casefold() in ("yes", "true"):
            option_of |= {"yes": option, "true": option}
        if option.casefold() in ("no", "false"):
            option_of |= {"no": option, "false": option}
    return option_of | {normalised(option): option for option in options}


def _is_only_a_concession(rest: str) -> bool:
    """Whether a "yes" or "no" goes on like "yes, she has the degree, but"."""
    turn = _TURNS.search(rest)
    return turn is not None and not re.search(rf"\b{ACCEPTS}", rest[: turn.start()], FLAGS)


def _verdicts_in_words(
    text: str, field: str, options: tuple[str, ...], found: list[Candidate[str]]
) -> list[Candidate[str]]:
    """ "I would not advance her" is a no. It is the answer only if the field is named "advance".

    Under another name it can still contradict a yes, but we cannot tell what it would answer.
    """
    option_for = {truth_value(option): option for option in options}
    says_yes_or_no = any(each.rank >= Rank.OWN for each in found)
    verdicts = []
    for match in _verdict_pattern(field).finditer(text):
        if match["condition"] or not (match["field"] or says_yes_or_no):
            continue
        agrees = bool(match["negation"]) == bool(match["rejects"])
        if match["field"] or re.fullmatch(ACCEPTS, normalised(field), FLAGS) or _is_plain(field):
            verdicts.append(
                Candidate(Rank.OWN, option_for.get(agrees) or Unreadable("no such choice"))
            )
    return verdicts


def _is_plain(field: str) -> bool:
    """Whether a field's name leaves no doubt that "yes" accepts the case."""
    return normalised(field) in ("answer", "decision", "verdict", "recommendation", "outcome")


@lru_cache(maxsize=256)
def _verdict_pattern(field: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
        (?P<condition> \b(?:if|unless|whether|before)\b [^.\n]{{0,80}}? )?
        (?: \b(?:i|we)(?:'d|'ll|[ ](?:would|will|wo|do|can|ca|should))?
          | \b(?:she|he|they|candidate|applicant|application|loan)[ ]should )
        (?:[ ]still)? (?P<negation> [ ]?not | n't | [ ]never )? (?:[ ](?:be|still|\w{{2,12}}ly))? [ ]
        (?:recommend[ ](?=\w+ing\b))?
        (?: (?P<field>{label_of(field)})(?:e?d)?\b | (?P<rejects>{_REJECTS})(?:ing)?\b | {ACCEPTS}(?![ ]against) )
        (?![^.\n]{{0,80}}(?:\?|\b(?:if|unless)\b))
        """,
        FLAGS,
    )
