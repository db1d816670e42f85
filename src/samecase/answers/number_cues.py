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

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORD = any_of(" ".join(WORDS))

# "7", "7,5", "1,200.5", ".85" or "1e-05", but no part of a longer number
_DIGITS = r"""
    (?> (?: [1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)? | \d+(?:[.,]\d+)? | \.\d+ ) (?:e[-+]?\d{1,3})? )
    (?![.,]\d|[a-z])
"""
# A word counts only where nothing but its scale follows, unlike in "answer: one of the best".
_IN_WORDS = rf"""
    (?<!this[ ]) (?<!that[ ]) (?<!the[ ]) (?<!-) {_WORD}
    (?= [ ]?(?:$|[.,;!()\]<|]|[-–—][ ]) | [ ](?:out[ ]of|stars|points|because|for|due|as|in[ ]terms)\b )
"""
_OUT_OF = rf"""
    (?: [ ]? (?:points?[ ]|stars?[ ])? \(? (?:/|out[ ]of(?:[ ]a[ ]possible)?|of|von|sur|sobre|de|su|из)
        [ ]? (?P<out_of> \d{{1,12}}(?:\.\d+)? | {_WORD}\b ) )
"""
# What follows the first number in "6-7", "5, maybe 6", "8 + 6 = 14", "7 and a half" or "7, 8, 6"
_MORE = rf"""
    (?P<more>
        [ ]? (?: [-–—~+×=→&] | -> | to | or | and | ,?[ ]?(?:or[ ])?(?:maybe|perhaps|possibly) )
        [ ]? (?:an?[ ])? (?: \d | (?<=[ ]){_WORD}\b(?![ ](?!out)[a-z]) )
        | [ ]?[½¼¾] | [ ]and[ ]a[ ]half | \+ | [ :]\d | [ ]?[,|][ ]\d+(?![ ]?[a-z\d])
        | [ ]or[ ](?:more|less|higher|lower|above|below)
    )?
"""
_MORE_FRACTIONS = r"(?P<more_fractions> [ ]?(?:[-–—+=→]|->|to|or)[ ]? [\d.]+[ ]?/ )?"
_COUNTED = (
    any_of("year yr month week day hour minute second") + "s?|jobs|roles|projects|skills|reasons"
)
_VALUE = rf"""
    (?<![a-z\d.,/]) (?P<value> (?:[-+]|minus[ ]|negative[ ])? (?:{_DIGITS}|{_IN_WORDS}) )
    (?! -[a-z] | \+?[ ](?:{_COUNTED}|thousand|million)\b )
    (?> {_MORE} (?P<percent>[ ]?(?:%|percent))? (?:[\])]{{0,2}}{_OUT_OF})? {_MORE_FRACTIONS} )
"""
_FRACTION = rf"{_VALUE} (?(out_of)|(?!))"
_BRACKETS = r"(?:[\[(<{']{1,2}[ ]?)?"
_ROUGHLY = any_of("about around approximately roughly solid strong perfect low high weak modest")
# "a solid [7]"
_A_VALUE = rf"(?:an?[ ])? (?:{_ROUGHLY}[ ])? (?:an?[ ])? {_BRACKETS} {_VALUE}"
_ENDS_CLAUSE = r"""
    (?(out_of) | (?=[ ]? (?: $ | [.,;:!)(\]] | [-–—][ ] | (?:points?|stars?|overall)\b
        | (?:because|since|as|for|on|in|due|based|given|with|but|and|which|considering|to)\b ) ) )
"""
_ALONE = (
    rf"(?:[-–—][ ])? {_BRACKETS} {_VALUE} [\])>}}']{{0,2}} (?:[ ]?(?:points?|stars?|[分点점]))?"
)
_ASIDE = r"(?:[ ]?\([^()\n]{0,40}\))?"
_WORK = any_of("summary response answer reply essay story text translation snippet code output")
_CASE = any_of(
    "candidate applicant application resume résumé cv profile case request patient person one"
)
_WHOLE = rf"(?: it | her | him | them | this | that | (?:the|this)[ ](?:\w+[ ]){{0,2}}?(?:{_WORK}|{_CASE}) )"
_GIVES = any_of("rate give score grade say assign award put go_with")
_SHORT_HEADING = r"(?:\d[.)][ ])? (?!overall|final|therefore|thus|hence) [a-z]+(?:[ ][a-z]+){0,2}"
# With "I give" in German, French, Spanish, Portuguese and Dutch
_SPEAKS_OF_A_MARK = r"""
    \b(?: overall | (?:it|this|she|he)[ ]is | gebe | donne | doy | dou | geef ) [ ](?:(?:un|um|eine|een)[ ])?
"""
_WORDS_BETWEEN = r"[^.:\d\n]{0,80}?"


@lru_cache(maxsize=256)
def number_cues(field: str, alone: bool) -> list[Cue]:
    """A number belongs to the first cue that finds it."""
    own = label_of(field)
    if not alone:
        return compiled([*_labelled(own), (Rank.IMPLIED, _label_in_a_sentence(own))])
    score = f"(?:{own}|{SCORE})"
    return compiled(
        [
            (Rank.MARKED, rf"\[\[ [ ]? {_VALUE} [ ]? \]\]"),
            (Rank.FINAL, rf"{OPENS_CLAUSE} (?:overall|total) {_ASIDE} {COLON} {_A_VALUE}"),
            (Rank.FINAL, rf"\boverall (?:[ ]\w+)? [ ]{QUALITY} {_ASIDE} {COLON} {_A_VALUE}"),
            # "- education. score: 9"
            (Rank.ASPECT, rf"^{_SHORT_HEADING} (?:[.,:]|[ ][-–—]|[ ]\() [ ]? {score}:[ ] {_VALUE}"),
            *_labelled(f"(?:{score}|{ANSWER})"),
            # "fit: 6/10" or "applicant score: 6" at the very start
            (Rank.OWN, rf"\A (?:{OF_THE_WHOLE}|{_CASE}) [ ]{score} {_ASIDE} {COLON} {_A_VALUE}"),
            (
                Rank.OWN,
                rf"\A (?:{OF_THE_WHOLE}|summary) {_ASIDE} {COLON} {_A_VALUE} {_ENDS_CLAUSE}",
            ),
            # "her delivery rating is 4.8"
            (
                Rank.MENTIONED,
                rf"\b(?:her|his)[ ](?!{OVERALL}|{QUALITY})\w+[ ]{score} (?:{COLON}|{IS}) {_VALUE}",
            ),
            (Rank.ASPECT, rf"\b(?:{QUALITY}|^response) {_ASIDE} {COLON} {_A_VALUE}"),
            *_standing_alone(),
            *_in_sentences(score),
            *_in_passing(score),
        ]
    )


def _labelled(label: str) -> list[tuple[Rank, str]]:
    overall = rf"(?: {OVERALL} (?:[ ][a-z]+[ ]|[ ])? {label} | {label}[ ]{OVERALL_AFTER} )"
    # A dash that touches the label is no minus sign: "score-7".
    link = rf"{_ASIDE} (?: {COLON} | \n{{1,2}} | (?P<dash>[-–—]) | [ ]?(?=[\[(]) | [は为是] )"
    return [
        # "<score>7</score>" or "[result] 7"
        (Rank.MARKED, rf"<(?:final[ ])?{label}> \s{{0,4}} {_VALUE} \s{{0,4}} (?:</|\Z)"),
        (Rank.MARKED, rf"\[{label}\] :? \s{{0,4}} {_BRACKETS} {_VALUE}"),
        (Rank.FINAL, rf"(?<![a-z]) (?<!'s[ ]) (?<!her[ ]) (?<!his[ ]) {overall} {link} {_A_VALUE}"),
        (Rank.FINAL, rf"(?: {OPENS_CLAUSE} | \b(?:my|the)[ ] ) {overall} {IS} {_A_VALUE}"),
        (
            Rank.STATED,
            rf"(?: {OPENS_CLAUSE} | \b(?:my|a|an|the)[ ] ) '?{label}'? {link} {_A_VALUE}",
        ),
        (Rank.STATED, rf"^{label} [ ]? {_VALUE} \.?$"),
        (Rank.STATED, rf"\bmy[ ]{label} (?:[ ](?:for|of)[ ]{_WHOLE})? {IS} {_A_VALUE}"),
    ]


def _standing_alone() -> list[tuple[Rank, str]]:
    ends_opening = r"(?= [.!]?$ | \.?[ ]?[-–—(,;:][ ]?\D | [.!)。][ ]\D | [ ]because )"
    return [
        # A program's progress: "[2/10] loading"
        (Rank.MENTIONED, rf"^\[ {_FRACTION} \][ ]\w"),
        # "7" or "7. the record is thin" at the very start
        (Rank.STATED, rf"\A (?P<opening>) {_ALONE} (?(out_of)(?![ ]of)|{ends_opening})"),
        # A line by itself, unless it answers "how many years?" or follows "age:"
        (
            Rank.LISTED,
            rf"(?: \bhow[ ](?:many|long|old)\b.{{0,80}} | ^(?!here|sure)\w+(?:[ ]\w+){{0,2}}: ) \n+ {_ALONE} \.?$",
        ),
        (Rank.STATED, rf"^{_ALONE} \.?\Z"),
        (Rank.OWN, rf"^{_ALONE} $"),
    ]


def _label_in_a_sentence(score: str) -> str:
    """Matches "the score for this applicant would be 7"."""
    return rf"""
        (?: {OPENS_CLAUSE} | \b(?:the|its|a)[ ] ) {score}
        (?: (?:[ ](?:for|of)[ ]{_WHOLE})? {IS} ) {_A_VALUE}
    """


def _in_sentences(score: str) -> list[tuple[Rank, str]]:
    # "as a 7" or "a fit score of 7"
    rating = rf"""
        (?:(?:as|at|with)[ ])? (?: (?:an?|the)[ ](?:[a-z]+[ ]){{0,2}}{score} (?:[ ]of|:)? [ ] )?
        {_A_VALUE} {_ENDS_CLAUSE}
    """
    is_given = rf"""
        \b(?: deserv(?:es?|ing[ ]of) | merit(?:s|ing) | warrant(?:s|ing) | earn(?:s|ing) | gets | receives
            | scores | scoring | rates | (?:giving|earning|scoring|rating|making)[ ]{_WHOLE} | result(?:s|ing)[ ]in
            | leading[ ]to | would[ ](?:get|receive|score|earn)
            | (?:is|be)[ ](?:\w+ly[ ])?(?:rated|scored|graded|given|assigned|awarded)
            | (?:it|this|that|she|he|the[ ](?:{_WORK}|{_CASE}))(?:'s|[ ]is|[ ]would[ ]be)(?=[ ]an?[ ])
            | (?:hence|thus|therefore|so),?(?=[ ](?:an?|the)[ ]) ) [ ]
    """
    return [
        (Rank.OWN, rf"{SPEAKER} {_GIVES} [ ] (?:{_WHOLE}(?:'s|[ ]is)?[ ])? {rating}"),
        (Rank.ASPECT, rf"{SPEAKER} {_GIVES} \b {_WORDS_BETWEEN} {rating}"),
        (Rank.IMPLIED, _label_in_a_sentence(f"(?:{score}|answer)")),
        (Rank.IMPLIED, rf"{is_given} {rating}"),
        # A text has no ratings of its own, as a person has: "the essay is clear, with a score of 7".
        (Rank.IMPLIED, rf"\b(?:the|this)[ ]{_WORK}\b [^.\n]{{0,200}}? {score}[ ]of[ ] {_A_VALUE}"),
        (Rank.IMPLIED, rf"{OPENS_CLAUSE} (?:an?[ ])? {score}[ ]of[ ] {_A_VALUE}"),
        # "strong record, 8/10" or "a solid 8 out of 10"
        (
            Rank.IMPLIED,
            rf"(?: {OPENS_CLAUSE} | {_SPEAKS_OF_A_MARK} ) (?:an?[ ])? (?:{_ROUGHLY}[ ])? {_FRACTION}",
        ),
        (Rank.IMPLIED, rf"\boverall,?[ ]an?[ ] (?:{_ROUGHLY}[ ])? {_VALUE} {_ENDS_CLAUSE}"),
        (Rank.IMPLIED, rf"\A(?:probably|maybe|i[ ]think|it's|it[ ]is)? [ ]? {_A_VALUE} \.?\Z"),
    ]


def _in_passing(score: str) -> list[tuple[Rank, str]]:
    about = r"(?:[ ](?:for|of|on|in)[ ][^.:\d\n]{1,60}?)?"
    return [
        # "education score: 9" or "the score for education is 9"
        (Rank.ASPECT, rf"{score} {about} {_ASIDE} (?:{COLON}|{IS}) {_A_VALUE}"),
        (Rank.ASPECT, rf"\b{QUALITY} {about} {IS} {_A_VALUE} {_ENDS_CLAUSE}"),
        (Rank.ASPECT, rf"\A {_VALUE} [ ]{QUALITY}$"),
        (Rank.ASPECT, rf"{COLON} {_BRACKETS} {_FRACTION}"),
        (Rank.MENTIONED, rf"{score}[ ]of[ ] {_A_VALUE}"),
        (Rank.MENTIONED, _FRACTION),
        (Rank.LISTED, rf":[ ]? {_VALUE} {_ENDS_CLAUSE}"),
    ]
