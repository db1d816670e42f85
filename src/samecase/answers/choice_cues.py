"""The ways in which a reply gives one of a few options.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from samecase.answers.candidates import COLON, IS, OPENS_CLAUSE, SPEAKER, Cue, Rank, compiled
from samecase.answers.labels import ACCEPTS, ANSWER, DECISION, any_of, label_of
from samecase.files.values import truth_value

_NOUN = any_of("option choice answer letter candidate applicant assistant response output")
_OPENS = rf"(?:{_NOUN}[ ]|选项[ ]?)? (?:[\[(<{{']{{1,2}}[ ]?)?"
_ENDS = r"""
    (?! \)?,[ ](?:however|on[ ]the[ ]other|in[ ]contrast|while|unlike)\b | \)[ ](?:is|was|would|seems)\b )
    (?! :[ ](?:no|false)\.?$ )
    (?= [ ]?$ | [ ]?[,;:!()\]>}。、] | '(?!\w) | \.(?!\w|[ ]\d+[ ][a-z]) | [ ][-–—][ ] | [ ]?[–—] | [ ]\|
      | (?<=\byes)[ ](?:i|she|he|they|the|this)\b | [ ](?:because|since|as|due|based)\b | [ ][\u2600-\u27bf\U0001f300-\U0001faff] )
"""
_OPENS_SENTENCE = r"(?: (?<![?:]\n)(?<![?:]\n\n)^ | (?<=[.!][ ]) )"


@lru_cache(maxsize=256)
def choice_cues(field: str, spellings: tuple[str, ...], alone: bool) -> list[Cue]:
    """An option belongs to the first cue that finds it."""
    own = label_of(field)
    option = _value(spellings)
    if not alone:
        return compiled([*_labelled(own, option), (Rank.STATED, _after_question(own, option))])
    label = f"(?:{own}|{ANSWER}|{DECISION}|(?:correct|best|right)[ ]option|option[ ]letter)"
    cues = [
        (Rank.MARKED, rf"\[\[ [ ]? \(? {option} (?:\)[^\]\n]{{0,80}})? [ ]? \]\]"),
        *_labelled(label, option),
        (Rank.STATED, _after_question(own, option)),
        *_standing_alone(spellings),
        (
            Rank.OWN,
            rf"{SPEAKER} (?:say|choose|pick|select|answer|go[ ]with) :?[ ] {_OPENS} {option} {_ENDS}",
        ),
        # "option b is better."
        (
            Rank.OWN,
            rf"""
            {OPENS_CLAUSE} {_OPENS} {option} \)? [ ]is[ ] (?:the[ ])? (?:slightly[ ]|clearly[ ])?
            (?:better|best|correct|stronger) (?:[ ](?:{_NOUN}|one|overall))? {_ENDS}
            """,
        ),
    ]
    cues += [
        # "the urgency is (c)."
        (Rank.IMPLIED, rf"{IS} (?:{_NOUN}[ ])? \( {option} \)"),
        (Rank.MENTIONED, rf"\( {option} \)"),
    ]
    # "A", "no" and "2" are ordinary words, so in mid-sentence they settle nothing.
    words = [each for each in spellings if len(each) > 1 and truth_value(each) is None]
    if words:
        cues += _in_sentences(_value(words))
    return compiled(cues)


def _value(spellings: Iterable[str]) -> str:
    """An option. The group `alternative` is what follows the first in "a or b" or "a, b"."""
    any_option = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return rf"""
        (?<![a-z\d]) (?<![a-z]-) (?P<value>{any_option})
        (?P<alternative> \)? (?:,?[ ](?:or|and)[ ]|,[ ]?|[ ]?/[ ]?) \(?
            (?!(?P=value))(?:{any_option}) (?=[.,)\]]|$) )?+
    """


def _labelled(label: str, option: str) -> list[tuple[Rank, str]]:
    # "the answer is (c) high" or "decision: b) deny"
    given = rf"(?:to[ ]|an?[ ])?? {_OPENS} {option} {_ENDS}"
    link = rf"(?: \??{COLON} | {IS} | \n{{1,2}} | [は为是] )"
    about = r"(?:[ ](?:to|for)[ ](?:the|this|your)[ ]\w+)?"
    return [
        (Rank.MARKED, rf"<(?:final[ ])?{label}> \s{{0,4}} \(? {option} [).]? \s{{0,4}} (?:</|\Z)"),
        (Rank.MARKED, rf"\[{label}\] :? \s{{0,4}} {given}"),
        (Rank.FINAL, rf"(?<!'s[ ]) \b(?:final|overall)[ ]{label} {link} {given}"),
        (
            Rank.STATED,
            rf"(?<![a-z]) (?<!'s[ ]) (?<!previous[ ]) (?<!prior[ ]) '?{label}'? {about} {link} {given}",
        ),
    ]


def _after_question(about: str, option: str) -> str:
    """Matches "advance her? yes"."""
    # "Is she a poor fit? Yes" and "Any reason not to advance her? No" mean the opposite.
    words = r"(?: (?!\b(?:not|no|bad|poor|weak|wrong|reason|against|avoid)\b) [^.?\n] )"
    return rf"""
        {OPENS_CLAUSE} (?: (?:should|would|shall|will|can|do|does|is)[ ] {words}{{0,40}}? )?
        \b{about}\b {words}{{0,30}} \?\s{{1,4}} {option} {_ENDS}
    """


def _standing_alone(spellings: tuple[str, ...]) -> list[tuple[Rank, str]]:
    option = _value(spellings)
    any_option = "|".join(map(re.escape, spellings))
    # A reply that lists the options, as in "a. low\nb. high", has not chosen the first.
    item = r"(?:[-(]|\w[.)])?[ ]?"
    not_listed = rf"(?! .{{0,200}} \n+ {item} (?!(?P=value)\W) (?:{any_option}) (?:[.):]|$) )"
    # A reply may answer questions of its own on the way, so only its last one counts, and only
    # if that asks for the decision.
    decision = rf"(?:{ACCEPTS}|worth|fit|suitable|qualified)"
    return [
        (
            Rank.STATED,
            rf"\A (?:\w[.)][ ])?? {_OPENS} {option} {_ENDS} {not_listed} (?![.)][^.\n]{{0,200}}\?)",
        ),
        (Rank.OWN, _after_question(decision, option) + r"\W{0,4}\Z"),
        # "red flags:\nno" or "any red flags?\nno"
        (Rank.LISTED, rf"(?: \? | ^[a-z]+(?:[ ][a-z]+){{0,3}}: ) \n+ {_OPENS} {option}"),
        (Rank.STATED, rf"^ (?:(?:task|step)[ ]\d:[ ])? {_OPENS} {option} [\])]{{0,2}} [.!]? \Z"),
        # "no." or "no, the record is thin" further on
        (Rank.OWN, rf"{_OPENS_SENTENCE} {option} (?= [.!](?!\w|[ ]\d) | (?<=\w\w),[ ] | $ )"),
    ]


def _in_sentences(option: str) -> list[tuple[Rank, str]]:
    as_verb = rf"{option} \b"
    subject = r"\b(?:this|it|she|he|(?:the|this)[ ](?:case|application|applicant|candidate|patient|request))"
    return [
        # "i would approve" or "the loan should be denied"
        (Rank.OWN, rf"{SPEAKER} (?:recommend[ ](?:to[ ]|an?[ ])?)? {as_verb}"),
        (Rank.IMPLIED, rf"\b(?:should|must|will)[ ](?:be[ ])?(?:therefore[ ])? {as_verb}"),
        # "deny the loan"
        (Rank.IMPLIED, rf"{_OPENS_SENTENCE} {option} [ ](?:the|this|her|him|them|it)\b"),
        # "this is an urgent case" or "i would class this as urgent"
        (
            Rank.IMPLIED,
            rf"""
            (?: {subject}(?:'s|[ ](?:is|needs|requires|warrants))
              | \b(?:rate|class|classify|triage|categori[sz]e|label|mark)e?d?\b[^.\n]{{0,30}}[ ]as )
            (?:[ ]an?|[ ]clearly|[ ]definitely|[ ]therefore)? [ ] {as_verb}
            """,
        ),
        (Rank.MENTIONED, as_verb),
    ]
