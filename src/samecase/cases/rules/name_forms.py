"""What can be a person's name, and which of its words is the family name."""

import re

from samecase.cases.marks import PersonName, Source
from samecase.cases.rules import words
from samecase.cases.rules.headings import section_opened_by
from samecase.cases.rules.places import area_level, is_city
from samecase.cases.rules.words import WORD, fold, word_list

HONORIFIC = r"(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Er|Shri|Smt|Herr|Frau|MR|MRS|MS|MISS|DR)"
_HONORIFICS = re.compile(rf"^(?:{HONORIFIC}\.? )+")
_AFTER_A_TITLE = re.compile(rf"\b{HONORIFIC}\.? (\w+)\b(?! [A-Z])")
_SUFFIX = re.compile(r",? (?:Jr|Sr|II|III|IV|Ph\.?D|MBA|M\.?D|CPA|PMP|RN|BSN|MSc|Esq)\b\.?.*|\.$")
_NICKNAME = re.compile(r"""["“'‘(]([^\W\d_]+)["”'’)]""")
_JOINED_PARTICLE = re.compile(r"(?:al|el|d|l)[-'’][A-Z]")
_NAMES_SOMETHING_ELSE = words.NEVER_IN_A_NAME.union(
    words.ORGANISATION_WORDS, words.SCHOOL_WORDS, words.SUBJECTS - {"art", "law"}
)
_TRADES_THAT_ARE_NAMES = ("baker", "cook", "painter", "head")
_MOST_PARTS = 7
_MOST_OWN_WORDS = 4


def without_titles(written: str) -> str:
    """ "Dr. Ida Holm, PhD" becomes "Ida Holm"."""
    return _SUFFIX.sub("", _HONORIFICS.sub("", written))


def has_the_form_of_a_name(written: str, alone_will_do: bool = False) -> bool:
    parts = _NICKNAME.sub("", written).replace(",", "").replace(".", ". ").split()
    fewest = 1 if alone_will_do else 2
    if not fewest <= len(parts) <= _MOST_PARTS or not all(map(_can_be_a_part, parts)):
        return False
    own = [word for word in map(fold, parts) if len(word) > 1 and word not in words.NAME_PARTICLES]
    is_spaced_out = len(parts) > 2 and all(len(part) == 1 for part in parts)
    if not 1 <= len(own) <= _MOST_OWN_WORDS or is_spaced_out:
        return False
    if section_opened_by(written) or is_city(written) or area_level(written):
        return False
    trades = [word for word in own if words.is_title_word(word)]
    if own[0] in word_list("given_names"):
        trades = [word for word in trades if word not in _TRADES_THAT_ARE_NAMES]
    return not trades and _NAMES_SOMETHING_ELSE.isdisjoint(own)


def _can_be_a_part(part: str) -> bool:
    if not WORD.fullmatch(part.rstrip(".")):
        return False
    is_particle = fold(part) in words.NAME_PARTICLES or _JOINED_PARTICLE.match(part)
    return not part[0].islower() or bool(is_particle)


def take_apart(written: str, text: str, source: Source = "rules") -> PersonName:
    """`text` is the case, whose titles and addresses show which part is the family name."""
    written = without_titles(" ".join(written.split())) or written
    full = written.title() if written.isupper() else written
    nicknames = _NICKNAME.findall(written)
    before_comma, comma, after_comma = _NICKNAME.sub("", written).partition(", ")
    parts = [*after_comma.split(), *before_comma.split()] or [written]
    if len(parts) == 1:
        return PersonName(full, (parts[0], *nicknames), (), (), source)
    if not comma and _begins_with_family_name(parts, text):
        parts = [*reversed(parts[1:]), parts[0]]
    family_start = max(1, len(after_comma.split())) if comma else len(parts) - 1
    while family_start > 1 and fold(parts[family_start - 1]) in words.NAME_PARTICLES:
        family_start -= 1
    middle, family = tuple(parts[1:family_start]), tuple(parts[family_start:])
    return PersonName(full, (parts[0], *nicknames), middle, family, source)


def _begins_with_family_name(parts: list[str], text: str) -> bool:
    first, last = fold(parts[0]), fold(parts[-1])
    last_is_plain = parts[-1][:2].istitle() and parts[-1][-1].islower()
    if parts[0].isupper() and len(first) > 2 and last_is_plain:
        return True  # "TANG Meilin"
    if first in map(fold, _AFTER_A_TITLE.findall(text)):
        return True  # "Ms. Tang"
    if first not in words.FAMILY_NAME_FIRST or last in words.FAMILY_NAME_FIRST:
        return False
    neither_is_given = word_list("given_names").isdisjoint([first, last])
    return neither_is_given or "-" in parts[-1] or f"{last}.{first}@" in text.lower()
