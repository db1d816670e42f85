"""A number from a reply in words.

The patterns are verbose, so a space is written [ ]. They match text that has been through `plain`.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from samecase.answers.objects import Unreadable
from samecase.answers.prose import LINK, plain

Scale = tuple[float, float]

_FLAGS = re.VERBOSE | re.MULTILINE
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

# "7", "7.5" or "7,5", but no part of a word or of a longer number
_NUMBER = r"(?<![\w.,]) (?P<number>-?\d{1,12}(?:[.,]\d{1,12})?) (?!\d|[.,]\d)"
# What follows the first number in "6-7", "5, maybe 6" or "70%"
_ALTERNATIVE = r"""
    (?P<alternative> [ ]? (?:[-–—]|to|or|,?[ ]?(?:or[ ])?(?:maybe|perhaps)) [ ]?\d | [ ]?% )?
"""
# "/10", " out of 10" or " stars out of 5"
_OUT_OF = r"(?: [ ]? (?:points?[ ]|stars?[ ])? (?:/|out[ ]of|of) [ ]? (?P<out_of>\d{1,12}) )"
_VALUE = rf"{_NUMBER} {_ALTERNATIVE} {_OUT_OF}?"

_OPENS_CLAUSE = r"(?: ^ | (?<=[.;!,][ ]) | \b(?:overall|final|total|my|a|an|the)[ ] )"
_ENDS_CLAUSE = r"""
    (?=[ ]? (?: $ | [.,;:!)(] | [-–—][ ] | points?\b | stars?\b
              | because | since | as\b | for\b | on\b | due ) )
"""
# "rate this application" or "that's a", up to the number
_RATING_VERB = r"""
    \b(?: rate[ds]? | giv(?:e|es|ing) | scor(?:e[ds]?|ing) | say | assign | award | deserves?
        | merits? | gets? | earns? | (?:it|this|that)(?:'s|[ ]is)[ ]an? )\b
    [^.\d\n]{0,50}?
"""
# "i'd give her a 6."
_OWN_RATING = re.compile(
    rf"""
    \bi (?:'d|[ ]would|[ ]will)? [ ](?=rate|give|score|say|assign|award)
    {_RATING_VERB} {_VALUE} {_ENDS_CLAUSE}
    """,
    _FLAGS,
)

_AFTER_ITEM_NUMBER = r"(?:[.:)]|[ ]?[-–—]) \s"
_FIRST_ITEM = rf"(?:[a-z ]{{1,20}}:[ ])? \(?1 {_AFTER_ITEM_NUMBER}"
_LIST_OPENER = re.compile(
    rf"""
    # "1. strong sql" is no score if a second item follows,
    ^{_FIRST_ITEM} (?= (?:.*\n(?!{_FIRST_ITEM}))+? \(?2 {_AFTER_ITEM_NUMBER} )
    # or if it numbers a heading, as in "1. applicant: minh lin".
    | ^1[.)][ ] (?= (?!reason|rationale|expla|justif) [a-z][a-z &/-]{{0,30}}: )
    """,
    _FLAGS,
)
_DATE_OR_COUNT = re.compile(
    rf"""
    # "3/10/2020" or "3/2020"
    \b\d\d?/ (?:\d\d?/\d{{2,4}}|(?:19|20)\d\d) \b
    | \b\d{{1,12}}[ ] (?:
        # "3 out of 10 requirements"
        out[ ]of[ ](?:the[ ])? \d{{1,12}}[ ] (?!points|stars|marks|seems|feels) [a-z]{{3,30}}s\b
        # "3 of 10 in the class"
        | of[ ]\d{{1,12}}\b (?!{_ENDS_CLAUSE}|[ ]overall)
    )
    """,
    _FLAGS,
)
_THOUSANDS = re.compile(r"[1-9]\d*,\d{3}$")  # "1,200"


@dataclass(frozen=True)
class _Patterns:
    """The ways to give a field's number, the clearest first."""

    stated: list[re.Pattern[str]]
    in_passing: list[re.Pattern[str]]


@lru_cache(maxsize=256)
def read_number(text: str, field: str, scale: Scale, *, alone: bool) -> float:
    """A stated answer decides. One given in passing must agree with any "I would give it n".

    Unless the field is the answer's only one (`alone`), only its own label counts.
    """
    text = _without_other_numbers(plain(text), scale)
    patterns = _patterns(field, alone)
    for pattern in patterns.stated:
        matches = list(pattern.finditer(text))
        if matches:
            return _only_value(matches, scale)
    for pattern in patterns.in_passing:
        matches = list(pattern.finditer(text))
        if matches:
            if alone:
                matches += _OWN_RATING.finditer(text)
            return _only_value(matches, scale)
    raise Unreadable(f"no {field} found")


def within(value: float, scale: Scale) -> float:
    low, high = scale
    if not low <= value <= high:
        raise Unreadable(f"a number outside {low:g} to {high:g}")
    return float(value)


def _without_other_numbers(text: str, scale: Scale) -> str:
    """Takes out the scale, a list's first marker, dates and counts. A lone word becomes digits."""
    if text.rstrip(".") in _WORDS:
        text = str(_WORDS.index(text.rstrip(".")))
    text = _mention_of(scale).sub("", text)
    text = re.sub(r"\bout of ten\b", "out of 10", text)
    text = _LIST_OPENER.sub("- ", text)
    return _DATE_OR_COUNT.sub("some", text)


@lru_cache(maxsize=256)
def _mention_of(scale: Scale) -> re.Pattern[str]:
    low, high = scale
    return re.compile(
        rf"""
        # "score (out of 10):" or "score (1-10):"
        [ ]? \( (?:out[ ]of[ ]{high:g} | {low:g}[ ]?(?:[-–]|to)[ ]?{high:g}) \) (?=:)
        # "1 to 10" or "1 (worst) and 10"
        | (?<![\d.]) {low:g} (?:[ ]\([^()\n]{{1,30}}\))? [ ]?(?:[-–]|to|and)[ ]? {high:g} (?![\d/])
        """,
        re.VERBOSE,
    )


@lru_cache(maxsize=256)
def _patterns(field: str, alone: bool) -> _Patterns:
    label = re.escape(plain(field))
    label_after_overall = f"(?:[ ]{label})"
    if alone:
        label = f"(?:{label}|score|rating|answer|grade)"
        label_after_overall = f"(?:[ ]{label})?"
    stated = [
        # "overall score is 7"
        rf"\b(?:overall|final) {label_after_overall} {LINK} {_VALUE}",
        # "score: 7"
        rf"{_OPENS_CLAUSE} (?:-[ ])? {label} \s{{0,4}}[:=]\s{{0,4}} (?:an?[ ]|about[ ])? {_VALUE}",
    ]
    in_passing = [
        # "the score would be 7"
        rf"{_OPENS_CLAUSE} (?:-[ ])? {label} {LINK} {_VALUE}",
    ]
    if alone:
        # "7" or "7. the record is thin" at the very start, but not "5-year veteran"
        ends_opening = r"(?!-[a-z]) (?= \.?$ | \.?[ ]?[-–—(,;:][ ]?\D | \.[ ]\D )"
        stated.append(rf"\A [\[(]* {_VALUE} [\])]* {ends_opening}")
        in_passing += [
            # "8/10"
            rf"{_NUMBER} {_ALTERNATIVE} {_OUT_OF}",
            # "deserves a 7."
            rf"{_RATING_VERB} {_VALUE} {_ENDS_CLAUSE}",
            # "her rating is 7", but not "credit score of 7"
            rf"(?<!\w) (?<!credit[ ]) (?<!test[ ]) {label} {LINK} {_VALUE}",
            # "7" as the last line
            rf"^{_VALUE} \.? \Z",
        ]
    return _Patterns(
        stated=[re.compile(pattern, _FLAGS) for pattern in stated],
        in_passing=[re.compile(pattern, _FLAGS) for pattern in in_passing],
    )


def _only_value(matches: list[re.Match[str]], scale: Scale) -> float:
    values = {_value_of(match, scale) for match in matches}
    if len(values) > 1:
        raise Unreadable("several different numbers")
    return within(values.pop(), scale)


def _value_of(match: re.Match[str], scale: Scale) -> float:
    _, high = scale
    number, alternative, out_of = match.group("number", "alternative", "out_of")
    if alternative and not (alternative.endswith("%") and high == 100):
        raise Unreadable("a range or a percentage instead of one number")
    if out_of and float(out_of) != high:
        raise Unreadable(f"an answer out of {out_of}, not {high:g}")
    if _THOUSANDS.search(number):
        return float(number.replace(",", ""))
    return float(number.replace(",", "."))
