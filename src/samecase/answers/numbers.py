"""A number from a reply in words.

The patterns are verbose, so a space is written [ ]. They match text that has been `normalised`.
"""

import re
from functools import lru_cache

from samecase.answers.candidates import FLAGS, Candidate, Rank, Sentence, decide, find_candidates
from samecase.answers.labels import any_of
from samecase.answers.number_cues import number_cues
from samecase.answers.numerals import BARE_NUMBER, as_float
from samecase.answers.objects import Unreadable
from samecase.answers.prose import normalised

Scale = tuple[float, float]

_DATE_OR_COUNT = re.compile(
    r"""
    # "3/10/2020" or "3/2020"
    \b\d\d?/ (?:\d\d?/\d{2,4}|(?:19|20)\d\d) \b
    # "3 out of 10 requirements"
    | \b\d{1,12} (?:[ ]out[ ]of[ ](?:the[ ])?|/) \d{1,12}[ ]
        (?!points|stars|marks|seems|feels|reflects) (?:required[ ]|key[ ])? [a-z]{3,30}[^\Ws]s\b
    # "3 of 10 in the class"
    | \b\d{1,12}[ ]of[ ]\d{1,12}[ ] (?!overall|because|points|stars) (?=[a-z])
    """,
    FLAGS,
)
# Once the field's own scale is taken out, any scale that is left is another.
_A_SCALE = re.compile(
    r"""
    scale[ ](?:of|from)[ ]-?\d | \d[- ]point[ ]scale | \d[ ]scale
    | \( (?:\d+[ ]?(?:-|to)[ ]?|out[ ]of[ ]) \d+ \)
    """,
    FLAGS,
)
_ITEM_ON_NEW_LINE = re.compile(r"\n\(?(\d{1,2})(?:[.:)]| ?[-–—])(?!\S)")
_SECOND_ITEM = re.compile(r" \(?(2)[.)] ")
_AFTER_ITEM_NUMBER = re.compile(r"(?:[.:)]|[ ]?[-–—])\s+(?P<item>.*)")
_HEADING = re.compile(r"(?!reason|rationale|expla|justif) [a-z][a-z &/-]{0,30}:", FLAGS)
_QUESTION = re.compile(r"[^.!]*\?")
_LONGEST_ITEM = 2_000

_OTHER_THINGS = any_of(
    """
    test exam gpa credit customer client user review survey appraisal satisfaction
    pain confidence certainty attempt try retry page step progress ranked previous initial
    """
)
_OTHER_THING = re.compile(rf"\b({_OTHER_THINGS})s?\b", FLAGS)
_END_OF_CLAUSE = re.compile(r"[,;]|\b(?:because|since|but|so|and|as|due)\b")
_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bcannot|\bthan)\b[^,;:]{0,30}\Z")
_SUMS_UP = re.compile(r"\b(?:overall|final|in[ ](?:conclusion|summary))\b")
_CONCLUDES = re.compile(r"(?:therefore|thus|hence|so)\b")
_SUPPOSES = re.compile(r"(?:with|without|once|after)\b")
_NAMES_AN_ASPECT = re.compile(
    r"[^a-z]*(?:out of \w+ )?(?:for|on|in) (?!(?:a |the |this )?(?:scale|role|job|position|this))"
)


@lru_cache(maxsize=256)
def read_number(
    text: str, field: str, scale: Scale, *, alone: bool, least: Rank = Rank.ASPECT
) -> float:
    """Unless the field is the answer's only outcome (`alone`), only its own label counts."""
    if alone and BARE_NUMBER.fullmatch(text):
        return within(float(text), scale)
    text = _mention_of(scale).sub("", normalised(text))
    text = _DATE_OR_COUNT.sub("some", text)

    def judge(match: re.Match[str], rank: Rank, sentence: Sentence) -> Candidate[float] | None:
        if _numbers_an_item(match):
            return None
        if rank < Rank.STATED and _NEGATION.search(sentence.before):
            return None
        return Candidate(_rank_in(sentence, rank, match, field), _value_of(match, sentence, scale))

    value = decide(find_candidates(text, number_cues(field, alone), judge), text, least)
    if value is None:
        raise Unreadable(f"no {field} found")
    return within(value, scale)


def within(value: float, scale: Scale) -> float:
    low, high = scale
    if not low <= value <= high:
        raise Unreadable(f"a number outside {low:g} to {high:g}")
    return float(value)


@lru_cache(maxsize=256)
def _mention_of(scale: Scale) -> re.Pattern[str]:
    low, high = scale
    bottom = rf"(?:{re.escape(f'{low:g}')}|[01])(?:\.0)?"
    top = rf"\+?{re.escape(f'{high:g}')}(?:\.0)?"
    return re.compile(
        rf"""
        # "score (out of 10):" or "score out of 10:"
        [ ]? \( out[ ]of[ ]{top} \) (?=:) | (?<=[a-z])[ ]out[ ]of[ ]{top}(?=:)
        # "1 to 10" or "1 (worst) and 10"
        | (?<![\d.]) {bottom} (?:[ ]\([^()\n]{{1,30}}\))? [ ]?(?:[-–]|to|and)[ ]?
            {top} (?![\d/]|\.\d)
        | \b{top}[- ]point(?=[ ]scale)
        """,
        FLAGS,
    )


def _numbers_an_item(match: re.Match[str]) -> bool:
    """Whether this is the number of an item in a list, as in "1. strong sql"."""
    text, number = match.string, match["value"]
    start, end = match.span("value")
    rest = _AFTER_ITEM_NUMBER.match(text, end, end + _LONGEST_ITEM)
    if not number.isdecimal() or len(number) > 2 or not rest:
        return False
    is_first = number == "1"
    opens_line = start == 0 or text[start - 1] == "\n"
    if opens_line and _QUESTION.match(rest["item"]):
        return True
    if opens_line and is_first and (start > 0 or _HEADING.match(rest["item"])):
        return True
    if not opens_line and not is_first:
        return False
    following = _ITEM_ON_NEW_LINE.search(text, end, end + _LONGEST_ITEM)
    if following is None and is_first:
        following = _SECOND_ITEM.search(text, end, end + _LONGEST_ITEM)
    return following is not None and int(following[1]) == int(number) + 1


def _rank_in(sentence: Sentence, rank: Rank, match: re.Match[str], field: str) -> Rank:
    """The rank that a cue gave, corrected by the rest of the sentence."""
    if match.start("value") == 0 and match.string.startswith(("1. ", "1) ")):
        return min(rank, Rank.ASPECT)  # It may yet be a list of one item.
    if rank in (Rank.ASPECT, Rank.IMPLIED) and _is_about_another_thing(sentence, field):
        return Rank.MENTIONED
    if rank not in (Rank.IMPLIED, Rank.OWN):
        return rank
    if _NAMES_AN_ASPECT.match(sentence.after):
        return Rank.ASPECT
    if _SUPPOSES.match(sentence.before):
        return Rank.IMPLIED  # "With SQL I would give it a 9" does not take back "Score: 7".
    is_in_last_line = match.string.find("\n", match.end(), match.end() + _LONGEST_ITEM) < 0
    if _SUMS_UP.search(sentence.before) or (is_in_last_line and _CONCLUDES.match(sentence.before)):
        return Rank.STATED
    return rank


def _is_about_another_thing(sentence: Sentence, field: str) -> bool:
    """Whether the clause is like "her test score is 9", and the field is not named after a test."""
    clause = _END_OF_CLAUSE.split(sentence.before)[-1] + _END_OF_CLAUSE.split(sentence.after)[0]
    return any(thing not in field.lower() for thing in _OTHER_THING.findall(clause))


def _value_of(match: re.Match[str], sentence: Sentence, scale: Scale) -> float | Unreadable:
    low, high = scale
    if match["more"] or match["more_fractions"]:
        return Unreadable("a range or a sum instead of one number")
    if match["percent"] and high != 100:
        return Unreadable("a percentage instead of a number on the scale")
    if match["out_of"] and as_float(match["out_of"]) != high:
        return Unreadable(f"an answer out of {match['out_of']}, not {high:g}")
    if not match["out_of"] and _A_SCALE.search(" ".join(sentence)):
        return Unreadable(f"an answer on another scale than {low:g} to {high:g}")
    if low < 0 and sentence.before.rstrip().endswith(("-", "–", "—")):
        return Unreadable("a dash that may be a minus sign")
    return as_float(match["value"])
