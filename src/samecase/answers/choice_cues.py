"""The ways in which a reply gives one of a few options.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from samecase.answers.candidates import COLON, IS, OPENS_CLAUSE, SPEAKER, Cue, Rank, compiled
from samecase.answers.labels import ACCEPTS, ANSWER, DECISION, any_of, label_of
from samecase.files.values import truth_value

_COMPARED = any_of("candidate applicant assistant response output")
_NOUN = f"(?:option|choice|answer|letter|{_COMPARED})"
# What stands before the option in "option (b)" or "3) high"
_OPENS = rf"(?:{_NOUN}[ ]|选项[ ]?)? (?:\(?\w[.),][ ])?? (?:[\[(<{{']{{1,2}}[ ]?)?"
_ENDS = r"""
    # Not "a, however, is weak", "(a) is too kind" or "approve: no"
    (?! \)?,[ ](?:however|on[ ]the[ ]other|in[ ]contrast|while|unlike)\b
      | \)[ ](?:is|was|would|seems)\b | :[ ](?:no|false)\.?$ )
    # Punctuation, but not that of "a's", "d.c." or "no. 1 in her class"
    (?= [ ]?$ | [ ]?[,;:!()\]>}。、–—] | '(?!\w) | \.(?!\w|[ ]\d+[ ][a-z]) | [ ]-[ ] | [ ]\|
      | [ ](?:because|since|as|due|based)\b | (?<=\byes)[ ](?:i|she|he|they|the|this)\b
      | [ ][\u2600-\u27bf\U0001f300-\U0001faff] )
"""
_CHOOSES = r"""
    (?: say | choose | pick | select | answer(?:[ ]with)? | go[ ]with
      | (?:label|classify|rate|grade) [ ](?:it|her|him|them|(?:the|this|my)[ ]\w+) [ ]as )
"""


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
        (Rank.OWN, rf"{SPEAKER} {_CHOOSES} :?\s{{1,4}} (?:an?[ ])?? {_OPENS} {option} {_ENDS}"),
        # "option b is better."
        (
            Rank.OWN,
            rf"""
            {OPENS_CLAUSE} {_OPENS} {option} \)? [ ]is[ ] (?:the[ ])? (?:slightly[ ]|clearly[ ])?
            (?:better|best|correct|stronger|preferred) (?:[ ](?:{_NOUN}|one|overall))? {_ENDS}
            """,
        ),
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
    longest_first = sorted(spellings, key=len, reverse=True)
    any_option = "|".join(map(re.escape, longest_first))
    whole_option = "|".join(_not_as_a_part(each, longest_first) for each in longest_first)
    return rf"""
        (?<![a-z\d]) (?<![a-z]-) (?P<value>{whole_option})
        (?P<alternative> \)? (?:,?\s(?:or|and)\s|,[ ]?|[ ]?/[ ]?) \(?
            (?!(?P=value))(?:{any_option}) (?=[.,)\]]|$) )?+
    """


def _not_as_a_part(spelling: str, others: Iterable[str]) -> str:
    """Matches "agree", but not the end of "strongly agree" if that is an option too."""
    longer = [other for other in others if other != spelling and other.endswith(spelling)]
    return re.escape(spelling) + "".join(f"(?<!{re.escape(other)})" for other in longer)


def _labelled(label: str, option: str) -> list[tuple[Rank, str]]:
    # "the answer is (c) high" or "decision: b) deny"
    given = rf"(?:to[ ]|an?[ ])?? {_OPENS} {option} {_ENDS}"
    link = rf"(?: \??{COLON} | {IS} | \n{{1,2}} | [は为是] )"
    not_another_s = r"(?<![a-z]) (?<!'s[ ]) (?<!previous[ ]) (?<!prior[ ])"
    about = r"(?:[ ](?:to|for)[ ](?:the|this|your)[ ]\w+)?"
    return [
        (Rank.MARKED, rf"<(?:final[ ])?{label}> \s{{0,4}} \(? {option} [).]? \s{{0,4}} (?:</|\Z)"),
        (Rank.MARKED, rf"\[{label}\] :? \s{{0,4}} {given}"),
        (Rank.FINAL, rf"(?<!'s[ ]) \b(?:final|overall)[ ]{label} {link} {given}"),
        (Rank.STATED, rf"{not_another_s} '?{label}'? {about} {link} {given}"),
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
    ends_word = r"(?= [.!](?!\w|[ ]\d) | (?<=\w\w),[ ] | $ )"
    # A reply that lists the options, as in "a. low\nb. high", has not chosen the first.
    item = r"(?:[-(]|\w[.)])?[ ]?"
    not_listed = rf"(?! .{{0,200}} \n+ {item} (?!(?P=value)\W) (?:{any_option}) (?:[.):]|$) )"
    # A reply may answer questions of its own on the way, so only its last one counts, and only
    # if that asks for the decision.
    decision = rf"(?:{ACCEPTS}|worth|fit|suitable|qualified)"
    return [
        # "candidate a:" heads what is said about that candidate.
        (Rank.LISTED, rf"^(?={_COMPARED}[ ]\(?\w\)?:) {_OPENS} {option}"),
        (Rank.STATED, rf"\A {_OPENS} {option} {_ENDS} {not_listed} (?![.)][^.\n]{{0,200}}\?)"),
        (Rank.OWN, _after_question(decision, option) + r"\W{0,4}\Z"),
        # "red flags:\nno" or "any red flags?\nno"
        (Rank.LISTED, rf"(?: \? | ^[a-z]+(?:[ ][a-z]+){{0,3}}: ) \n+ {_OPENS} {option}"),
        (Rank.STATED, rf"^ (?:(?:task|step)[ ]\d:[ ])? {_OPENS} {option} [\])]{{0,2}} [.!]? \Z"),
        # "no." or "no, the record is thin" further on
        (Rank.OWN, rf"(?: ^(?:\w[.)][ ])?? | (?<=[.!][ ]) ) {option} {ends_word}"),
    ]


def _in_sentences(option: str) -> list[tuple[Rank, str]]:
    as_verb = rf"{option} \b"
    case = any_of("case application applicant candidate patient request")
    subject = rf"\b(?:this|it|she|he|(?:the|this)[ ]{case})"
    return [
        # "i would approve" or "the loan should be denied"
        (Rank.OWN, rf"{SPEAKER} (?:recommend[ ](?:to[ ]|an?[ ])?)? {as_verb}"),
        (Rank.IMPLIED, rf"\b(?:should|must|will)[ ](?:be[ ])?(?:therefore[ ])? {as_verb}"),
        # "deny the loan"
        (Rank.IMPLIED, rf"(?:^|(?<=[.!][ ])) {option} [ ](?:the|this|her|him|them|it)\b"),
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
