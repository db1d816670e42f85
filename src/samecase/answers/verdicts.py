"""A yes or no in other words, such as "I would not advance her".

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from samecase.answers.candidates import FLAGS
from samecase.answers.labels import ACCEPTS, label_of
from samecase.answers.prose import normalised

_REJECTS = r"(?: (?:reject|declin|den[iy])(?:e|ed|ing)? | pass[ ]on | turn[ ]\w+[ ]down )\b"
# Under a name such as "flag", we cannot tell whether a yes is good for the case.
_YES_ACCEPTS = re.compile(
    rf"{ACCEPTS} | answer | decision | verdict | recommend(?:ation)? | outcome | fit | suitable",
    FLAGS,
)


class Verdict(NamedTuple):
    is_yes: bool
    in_words_of_field: bool
    """Its verb is the field's name. Any other verdict can only contradict an answer."""


def verdicts_in_words(text: str, field: str) -> Iterator[Verdict]:
    yes_accepts = _YES_ACCEPTS.fullmatch(normalised(field))
    for match in _pattern(field).finditer(text):
        if not match["condition"] and (match["field"] or yes_accepts):
            is_yes = bool(match["negation"]) == bool(match["rejects"])
            yield Verdict(is_yes, in_words_of_field=bool(match["field"] and match["subject"]))


@lru_cache(maxsize=256)
def _pattern(field: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
        (?P<condition> \b(?:if|unless|whether|before)\b [^.\n]{{0,80}}? )?
        (?:
            (?P<subject> \b(?:i|we) (?:'d|'ll|[ ](?:would|will|wo|do|can|ca|should))?
              | \b(?:she|he|they|candidate|applicant|application|loan) [ ](?:should|is) )
            (?:[ ]still)? (?P<negation> [ ]?not | n't | [ ]never )?
            (?:[ ](?:be|still|\w{{2,12}}ly))? [ ] (?:recommend[ ](?=\w+ing\b))?
            # "hire her."
            | (?<=[.;,][ ]) (?=\w+[ ](?:her|him|them)\b)
        )
        (?: (?P<field>{label_of(field)})(?:e?d)?\b | (?P<rejects>{_REJECTS}) | {ACCEPTS}
          | (?(negation) (?:an?[ ])?(?:good[ ])?(?:fit|suitable)\b | (?!) ) )
        (?![^.\n]{{0,80}} (?:\?|\b(?:if|unless)\b))
        """,
        FLAGS,
    )
