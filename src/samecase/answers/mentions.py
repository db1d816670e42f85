"""Finds which of the cases shown an item of a reply is about, by name or by number.

A place is a case's index in the request, from 0. Items have been through `simplified`.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from samecase.answers.prose import plain

# On rapidfuzz's scale of likeness, from 0 to 100.
_CLOSE_ENOUGH = 75
_CLEAR_LEAD = 10
_MOST_ITEMS = 2_000

_NOUNS = ("case", "application", "applicant", "candidate", "patient", "resume", "request")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_FILLERS = (*_ORDINALS, *_NOUNS, "the", "one", "mr", "ms", "mrs", "dr")

_NUMBERED_CASE = re.compile(rf"\b(?:{'|'.join(_NOUNS)}) (\d{{1,3}})\b")  # "candidate 2"
_ORDINAL_CASE = re.compile(rf"the ({'|'.join(_ORDINALS)})\b")  # "the second one"
_WORD = re.compile(r"[^\W\d]+")
# What follows the name in "ann lee - strong", "ann lee (nurse)" or "ann lee. she is strong"
_REMARK = re.compile(r"[ ][-–—][ ] | \( | (?<=\w\w)\.[ ]", re.VERBOSE)
# The same, and in "ann lee: strong", "case 2." or "ann lee because"
_REMARK_OR_REASON = re.compile(
    r"[ ][-–—][ ] | [(:] | (?<=\w\w)\. | (?<=\d)\. | [ ]because[ ]", re.VERBOSE
)


@dataclass(frozen=True, slots=True)
class Mention:
    item: int
    """The index of the first item that is about the place."""
    exact: bool
    """False if a misspelt name had to be matched."""


def simplified(text: str) -> str:
    """Plain, and without accents or apostrophes, which models often drop from names."""
    letters = unicodedata.normalize("NFKD", plain(text)).replace("'", "")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def find_mentions(items: Sequence[str], names: Sequence[str]) -> dict[int, Mention]:
    """The mention of each place that has one."""
    if len(items) > _MOST_ITEMS:
        return {}  # A model that has run away, and no list.
    mentions: dict[int, Mention] = {}
    misspelt_in: dict[int, list[int]] = {}
    for index, item in enumerate(items):
        places = places_named(item, names)
        for place in places:
            mentions.setdefault(place, Mention(index, exact=True))
        if not places:
            closest = _closest_name(item, names)
            if closest is not None:
                misspelt_in.setdefault(closest, []).append(index)
    for place, indices in misspelt_in.items():
        if len(indices) == 1:
            mentions.setdefault(place, Mention(indices[0], exact=False))
    return mentions


def places_named(item: str, names: Sequence[str]) -> list[int]:
    """The places that an item is about: those named or numbered before any remark begins."""
    head = _REMARK.split(item)[0]
    names = list(map(simplified, names))
    in_head = _names_in(head, names)
    if in_head:
        return in_head
    # "Analyst (Ann Lee)" is about her too.
    anywhere = _names_in(item, names)
    if len(anywhere) == 1 and f"({names[anywhere[0]]})" in item:
        return anywhere

    numbers = list(map(int, _NUMBERED_CASE.findall(head)))
    ordinal = _ORDINAL_CASE.match(head)
    if ordinal:
        numbers.append(_ORDINALS.index(ordinal[1]) + 1)
    return [number - 1 for number in numbers if 1 <= number <= len(names)]


def names_only(item: str, name: str, *, exact: bool) -> bool:
    """Whether an item is this person or place and no more, up to any remark."""
    head = _REMARK_OR_REASON.split(item.strip(" -•["))[0]
    words = _WORD.findall(_NUMBERED_CASE.sub("", head))
    words_of_name = _WORD.findall(simplified(name))
    if exact:
        return set(words) <= {*words_of_name, *_FILLERS}
    return len(words) <= len(words_of_name)


def _names_in(text: str, names: Sequence[str]) -> list[int]:
    """A name that two cases share identifies neither."""
    places = []
    for place, name in enumerate(names):
        if name and names.count(name) == 1 and re.search(rf"\b{re.escape(name)}\b", text):
            places.append(place)
    return places


def _closest_name(item: str, names: Sequence[str]) -> int | None:
    """The place whose name is clearly the most like the item's first words."""
    words = _WORD.findall(item)
    likeness = []
    for name in names:
        opening = " ".join(words[: len(name.split())])
        likeness.append(fuzz.ratio(opening, simplified(name)))
    runner_up, best = sorted(likeness)[-2:]
    if best >= _CLOSE_ENOUGH and best - runner_up >= _CLEAR_LEAD:
        return likeness.index(best)
    return None
