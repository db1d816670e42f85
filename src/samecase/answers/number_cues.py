"""The ways in which a reply gives a number.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

from functools import lru_cache

from samecase.answers.candidates import COLON, IS, OPENS_CLAUSE, SPEAKER, Cue, Rank, compiled
from samecase.answers.labels import (
    ANSWER,
    OF_THE_WHOLE,
    OVERALL,
    OVERALL_AFTER,
    QUALITY,
    SCORE,
    any_of,
    label_of,
)
from samecase.answers.numerals import FRACTION, VALUE

_BRACKETS = r"(?:[\[(<{']{1,2}[ ]?)?"
_ROUGHLY = any_of("about around approximately roughly solid strong perfect low high weak modest")
_A_SOLID = rf"(?:an?[ ])? (?:{_ROUGHLY}[ ])? (?:an?[ ])?"
_A_VALUE = rf"{_A_SOLID} {_BRACKETS} {VALUE}"
_ENDS_CLAUSE = r"""
    (?(out_of) | (?=[ ]? (?: $ | [.,;:!)(\]] | [-–—][ ] | (?:points?|stars?|overall)\b
        | (?:because|since|as|for|on|in|due|based|given|with|but|and|which|considering|to)\b ) ) )
"""
_ASIDE = r"(?:[ ]?\([^()\n]{0,40}\))?"
# What follows the label in "score (1 is worst): a solid 7"
_COLON_AND_VALUE = rf"{_ASIDE} {COLON} {_A_VALUE}"

_WORK = any_of("summary response answer reply essay story text translation snippet code output")
_CASE = any_of(
    "candidate applicant application resume résumé cv profile case request patient person one"
)
# The case as a whole, unlike "her skills"
_WHOLE = rf"""
    (?: it | her | him | them | this | that | (?:the|this)[ ](?:\w+[ ]){{0,2}}?(?:{_WORK}|{_CASE}) )
"""

_Cues = list[tuple[Rank, str]]


@lru_cache(maxsize=256)
def number_cues(field: str, alone: bool) -> list[Cue]:
    """A number belongs to the first cue that finds it."""
    own = label_of(field)
    if not alone:
        cues = [_after_heading(own), *_labelled(own), (Rank.IMPLIED, _label_in_a_sentence(own))]
        return compiled([*cues, *_overall(Rank.MENTIONED)])
    score = f"(?:{own}|{SCORE})"
    return compiled(
        [
            (Rank.MARKED, rf"\[\[ [ ]? {VALUE} [ ]? \]\]"),
            *_overall(Rank.FINAL),
            _after_heading(score),
            *_labelled(f"(?:{score}|{ANSWER})"),
            *_under_other_labels(score),
            *_standing_alone(),
            *_in_sentences(score),
            *_in_passing(score),
        ]
    )


def _overall(rank: Rank) -> _Cues:
    """Matches "total: 6" and "overall job fit: 6"."""
    return [
        (rank, rf"{OPENS_CLAUSE} (?:overall|total) {_COLON_AND_VALUE}"),
        (rank, rf"\boverall (?:[ ]\w+)? [ ]{QUALITY} {_COLON_AND_VALUE}"),
    ]


def _after_heading(score: str) -> tuple[Rank, str]:
    """Matches "education. score: 9"."""
    heading = r"(?:\d[.)][ ])? (?!overall|final|therefore|thus|hence) [a-z]+(?:[ ][a-z]+){0,2}"
    return Rank.ASPECT, rf"^{heading} (?:[.,:]|[ ][-–—]|[ ]\() [ ]? {score}:[ ] {VALUE}"


def _labelled(label: str) -> _Cues:
    overall = rf"""
        (?: {OVERALL} [ ]? (?:(?:{QUALITY}|{_CASE}|weighted)[ ])? {label}
          | {label}[ ]{OVERALL_AFTER} )
    """
    # "score: 7", a heading above the number, "score-7", "score [7]" or "评分为7"
    given = rf"{_ASIDE} (?: {COLON} | \n{{1,2}} | [-–—] | [ ]?(?=[\[(]) | [は为是] ) {_A_VALUE}"
    return [
        # "<score>7</score>" and "[result] 7"
        (Rank.MARKED, rf"<(?:final[ ])?{label}> \s{{0,4}} {VALUE} \s{{0,4}} (?:</|\Z)"),
        (Rank.MARKED, rf"\[{label}\] :? \s{{0,4}} {_BRACKETS} {VALUE}"),
        # "final score: 7", but not "her final grade: 9"
        (Rank.FINAL, rf"(?<![a-z]) (?<!'s[ ]) (?<!her[ ]) (?<!his[ ]) {overall} {given}"),
        (Rank.FINAL, rf"(?: {OPENS_CLAUSE} | \b(?:my|the)[ ] ) {overall} {IS} {_A_VALUE}"),
        # "score: 7", "score 7" as a line, and "my score is 7"
        (Rank.STATED, rf"(?: {OPENS_CLAUSE} | \b(?:my|a|an|the)[ ] ) '?{label}'? {given}"),
        (Rank.STATED, rf"^{label} [ ]? {VALUE} \.?$"),
        (Rank.STATED, rf"\bmy[ ]{label} (?:[ ](?:for|of)[ ]{_WHOLE})? {IS} {_A_VALUE}"),
    ]


def _under_other_labels(score: str) -> _Cues:
    earned_elsewhere = rf"\b(?:her|his)[ ] (?!{OVERALL}|{QUALITY}) \w+[ ]{score}"
    return [
        # "applicant score: 6" and "fit: 6/10" at the very start
        (Rank.OWN, rf"\A (?:{OF_THE_WHOLE}|{_CASE}) [ ]{score} {_COLON_AND_VALUE}"),
        (Rank.OWN, rf"\A (?:{OF_THE_WHOLE}|summary) {_COLON_AND_VALUE} {_ENDS_CLAUSE}"),
        # "her delivery rating is 4.8"
        (Rank.MENTIONED, rf"{earned_elsewhere} (?:{COLON}|{IS}) {VALUE}"),
        # "relevance: 4"
        (Rank.ASPECT, rf"\b(?:{QUALITY}|^response) {_COLON_AND_VALUE}"),
    ]


def _standing_alone() -> _Cues:
    alone = rf"""
        (?:[-–—][ ])? {_BRACKETS} {VALUE} [\])>}}']{{0,2}} (?:[ ]?(?:points?|stars?|[分点점]))?
    """
    ends_opening = r"(?= [.!]?$ | \.?[ ]?[-–—(,;:][ ]?\D | [.!)。][ ]\D | [ ]because )"
    asks_for_a_fact = r"\bhow[ ](?:many|long|old)\b.{0,80} | ^(?!here|sure)\w+(?:[ ]\w+){0,2}:"
    return [
        # A program's progress: "[2/10] loading"
        (Rank.MENTIONED, rf"^\[ {FRACTION} \][ ]\w"),
        # "7" or "7. the record is thin" at the very start
        (Rank.STATED, rf"\A {alone} (?(out_of)(?![ ]of)|{ends_opening})"),
        # A line by itself, unless it answers "how many years?" or follows "age:"
        (Rank.LISTED, rf"(?:{asks_for_a_fact}) \n+ {alone} \.?$"),
        (Rank.STATED, rf"^{alone} \.?\Z"),
        (Rank.OWN, rf"^{alone} $"),
    ]


def _label_in_a_sentence(score: str) -> str:
    """Matches "the score for this applicant would be 7"."""
    return rf"""
        (?: {OPENS_CLAUSE} | \b(?:the|its|a)[ ] ) {score}
        (?:[ ](?:for|of)[ ]{_WHOLE})? {IS} {_A_VALUE}
    """


def _in_sentences(score: str) -> _Cues:
    # "as a 7" or "a fit score of 7"
    rating = rf"""
        (?:(?:as|at|with)[ ])? (?: (?:an?|the)[ ](?:[a-z]+[ ]){{0,2}}{score} (?:[ ]of|:)? [ ] )?
        {_A_VALUE} {_ENDS_CLAUSE}
    """
    gives = any_of("rate give score grade say assign award put go_with")
    # None is in the past tense, which tells of the case's history: "she scored 9".
    is_given = rf"""
        \b(?: deserv(?:es?|ing[ ]of) | (?:merit|warrant|earn)(?:s|ing) | gets | receives | rates
            | scores | scoring | (?:giving|earning|scoring|rating|making)[ ]{_WHOLE}
            | result(?:s|ing)[ ]in | leading[ ]to | would[ ](?:get|receive|score|earn)
            | (?:is|be)[ ](?:\w+ly[ ])?(?:rated|scored|graded|given|assigned|awarded)
            | (?:it|this|that|she|he|the[ ](?:{_WORK}|{_CASE}))
                (?:'s|[ ]is|[ ]would[ ]be) (?=[ ]an?[ ])
            | (?:hence|thus|therefore|so),? (?=[ ](?:an?|the)[ ]) ) [ ]
    """
    # With "I give" in German, French, Spanish, Portuguese and Dutch
    leads_to_fraction = r"""
        \b(?: overall | (?:it|this|she|he)[ ]is | gebe | donne | doy | dou | geef ) [ ]
        (?:(?:un|um|eine|een)[ ])?
    """
    return [
        # "i would give her a 7" and "i would rate her skills 7"
        (Rank.OWN, rf"{SPEAKER} {gives} [ ] (?:{_WHOLE}(?:'s|[ ]is)?[ ])? {rating}"),
        (Rank.ASPECT, rf"{SPEAKER} {gives} \b [^.:\d\n]{{0,80}}? {rating}"),
        (Rank.IMPLIED, _label_in_a_sentence(f"(?:{score}|answer)")),
        (Rank.IMPLIED, rf"{is_given} {rating}"),
        # "the essay is clear, with a score of 7". Of a person, this may tell of the past.
        (Rank.IMPLIED, rf"\b(?:the|this)[ ]{_WORK}\b [^.\n]{{0,200}}? {score}[ ]of[ ] {_A_VALUE}"),
        (Rank.IMPLIED, rf"{OPENS_CLAUSE} (?:an?[ ])? {score}[ ]of[ ] {_A_VALUE}"),
        # "strong record, a solid 8/10", "overall, a 6" and "probably a 7"
        (Rank.IMPLIED, rf"(?: {OPENS_CLAUSE} | {leads_to_fraction} ) {_A_SOLID} {FRACTION}"),
        (Rank.IMPLIED, rf"\boverall,?[ ] (?=an?[ ]) {_A_VALUE} {_ENDS_CLAUSE}"),
        (Rank.IMPLIED, rf"\A(?:probably|maybe|i[ ]think|it's|it[ ]is)? [ ]? {_A_VALUE} \.?\Z"),
    ]


def _in_passing(score: str) -> _Cues:
    about = r"(?:[ ](?:for|of|on|in)[ ][^.:\d\n]{1,60}?)?"
    return [
        # "education score: 9", "the relevance of it is 9", "4 coherence" and "skills: 9/10"
        (Rank.ASPECT, rf"{score} {about} {_ASIDE} (?:{COLON}|{IS}) {_A_VALUE}"),
        (Rank.ASPECT, rf"\b{QUALITY} {about} {IS} {_A_VALUE} {_ENDS_CLAUSE}"),
        (Rank.ASPECT, rf"\A {VALUE} [ ]{QUALITY}$"),
        (Rank.ASPECT, rf"{COLON} {_BRACKETS} {FRACTION}"),
        (Rank.MENTIONED, rf"{score}[ ]of[ ] {_A_VALUE}"),
        (Rank.MENTIONED, FRACTION),
        (Rank.LISTED, rf":[ ]? {VALUE} {_ENDS_CLAUSE}"),
    ]
