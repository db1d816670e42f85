"""How a number is written, with its scale and whatever makes it more than one number.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re

from samecase.answers.labels import any_of

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORD = any_of(" ".join(_WORDS))

BARE_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?"  # "1,200.5"
# "7", "7,5", ".85" or "1e-05", but no part of a longer number or of a word
_DIGITS = rf"""
    (?> (?: {_THOUSANDS} | \d+(?:[.,]\d+)? | \.\d+ ) (?:e[-+]?\d{{1,3}})? ) (?![.,]\d|[a-z])
"""
# A word counts only where it ends a clause, unlike in "answer: one of the best".
_IN_WORDS = rf"""
    (?<!this[ ]) (?<!that[ ]) (?<!the[ ]) (?<!-) {_WORD}
    (?= [ ]? (?: $ | [.,;!()\]<|] | [-–—][ ] )
      | [ ](?:out[ ]of|stars|points|because|for|due|as|in[ ]terms)\b )
"""
_UNITS = any_of("years? yrs? months? weeks? days? hours? minutes? seconds? thousand million")
_COUNTED = any_of("jobs roles projects skills reasons")
# What follows the first number in "6-7", "5, maybe 6", "8 + 6 = 14", "7 and a half" or "7, 8, 6"
_MORE = rf"""
    [ ]? (?: [-–—~+×=→&] | -> | to | or | and | ,?[ ]?(?:or[ ])?(?:maybe|perhaps|possibly) )
    [ ]? (?:an?[ ])? (?: \d | (?<=[ ]){_WORD}\b(?![ ](?!out)[a-z]) )
    | [ ]?[½¼¾] | [ ]and[ ]a[ ]half | \+ | [ :]\d | [ ]?[,|][ ]\d+(?![ ]?[a-z\d])
    | [ ]or[ ](?:more|less|higher|lower|above|below)
"""
# "/10", " stars out of five" or " von 10"
_OUT_OF = rf"""
    [\])]{{0,2}} [ ]? (?:points?[ ]|stars?[ ])? \(?
    (?: / | out[ ]of(?:[ ]a[ ]possible)? | of | von | sur | sobre | de | su | из ) [ ]?
    (?P<out_of> \d{{1,12}}(?:\.\d+)? | {_WORD}\b )
"""
# What follows the first fraction in "6/10 to 7/10"
_MORE_FRACTIONS = r"[ ]? (?:[-–—+=→]|->|to|or) [ ]? [\d.]+[ ]?/"

VALUE = rf"""
    (?<![a-z\d.,/]) (?P<value> (?:[-+]|minus[ ]|negative[ ])? (?:{_DIGITS}|{_IN_WORDS}) )
    (?! -[a-z] | \+?[ ](?:{_UNITS}|{_COUNTED})\b )
    (?> (?P<more>{_MORE})? (?P<percent>[ ]?(?:%|percent))? (?:{_OUT_OF})?
        (?P<more_fractions>{_MORE_FRACTIONS})? )
"""
FRACTION = rf"{VALUE} (?(out_of)|(?!))"
"""A value that has its scale with it."""


def as_float(numeral: str) -> float:
    """For what the group `value` or `out_of` has matched."""
    for sign in ("-", "minus ", "negative "):
        if numeral.startswith(sign):
            return -as_float(numeral.removeprefix(sign))
    numeral = numeral.removeprefix("+")
    if numeral in _WORDS:
        return float(_WORDS.index(numeral))
    if re.match(_THOUSANDS, numeral):
        return float(numeral.replace(",", ""))
    return float(numeral.replace(",", "."))
