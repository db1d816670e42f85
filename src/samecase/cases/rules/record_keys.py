"""What the keys of a record say about their values: whose they are, and what they hold."""

import re
from typing import Literal

from samecase.cases.marks import SectionKind
from samecase.cases.rules.name_forms import has_the_form_of_a_name
from samecase.cases.rules.words import fold, word_set
from samecase.records.json_fields import Steps

NamePart = Literal["full", "first", "middle", "last"]

_PERSON = (
    "(?:primary|main)?"
    "(?:applicant|borrower|customer|client|patient|candidate|claimant|tenant|student|employee"
    "|member|user|person|subject|insured|policyholder|accountholder)"
)
_DETAILS = "(?:info|information|details|data|profile)"
_THE_PERSON = re.compile(rf"{_PERSON}{_DETAILS}?|basics")
_MORE_OF_THE_PERSON = re.compile(
    rf"(?:personal|contact|basic){_DETAILS}?|{_DETAILS}|identity|demographics|header|resume|cv"
    r"|(?:loan)?application|record|request|payload|input|body|form|name|fullname|legalname"
)
_SOMEBODY_ELSE = re.compile(
    r"co(?:applicant|borrower|signer)|joint(?:applicant|borrower)|guarant|spouse|partner$|depend[ae]nt"
    r"|child|parent|guardian|emergency|nextofkin|referee|(?:personal)?references|landlord|manager"
    r"|supervisor|officer|agent$|broker|doctor|physician|reviewer|underwriter|recruiter"
)
_NAME_PARTS: dict[NamePart, re.Pattern[str]] = {
    "full": re.compile(rf"(?!username)(?:{_PERSON})?(?:full|legal|display)?name"),
    "first": re.compile(rf"(?:{_PERSON})?(?:(?:first|given|fore|f|preferred|nick)names?)"),
    "middle": re.compile(rf"(?:{_PERSON})?middle(?:names?|initial)"),
    "last": re.compile(rf"(?:{_PERSON})?(?:last|family|sur|l)name"),
}
_INSIDE_A_NAME: dict[str, NamePart] = {
    "full": "full",
    "first": "first",
    "given": "first",
    "middle": "middle",
    "last": "last",
    "family": "last",
}
_MAY_BE_A_NAME = word_set("applicant borrower candidate customer patient claimant")
_MAY_HOLD_A_NAME = re.compile("name|sign|greet|salut|first|last|given|family|called|alias|by$")
_TITLE_KEYS = word_set("title salutation prefix honorific nameprefix")
_FREE_TEXT_WORDS = word_set("""
    note notes comment comments remark remarks summary description statement narrative letter text
    message bio about essay explanation story motivation objective
""")
_DATE_WORDS = word_set("""
    date year start end from to since until birth born dob graduation graduated
""")
_BIRTH_WORDS = word_set("birth born dob birthdate birthday dateofbirth")
_PERSONAL_FACTS = word_set("age gender sex pronouns")
_FEWEST_WORDS_OF_PROSE = 6
_FEWEST_WORDS_OF_A_SENTENCE = 3
_NEVER_PROSE = word_set("""
    name address street city title position employer company school institution degree email url
""")


def last_key(steps: Steps) -> str:
    return next(step for step in reversed(steps) if isinstance(step, str))


def _words_of(key: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", key).lower().split()


def section_under(key: str) -> SectionKind | None:
    """For the keys that a record has, and a résumé has not."""
    if _SOMEBODY_ELSE.match(fold(key)):
        return "references"
    return "top" if _THE_PERSON.fullmatch(fold(key)) or _is_more_of_the_person(key) else None


def _is_more_of_the_person(step: str | int) -> bool:
    return isinstance(step, str) and bool(_MORE_OF_THE_PERSON.fullmatch(fold(step)))


def is_somebody_elses(steps: Steps) -> bool:
    return any(isinstance(step, str) and _SOMEBODY_ELSE.match(fold(step)) for step in steps)


def is_the_persons(steps: Steps, root: Steps = ()) -> bool:
    """Whether a field is about the person. `root` leads to an object that is known to be theirs."""
    parents = steps[:-1]
    if root and parents[: len(root)] == root:
        return all(map(_is_more_of_the_person, parents[len(root) :]))
    if is_somebody_elses(steps) or any(isinstance(step, int) for step in parents):
        return False
    for parent in reversed(parents):
        if _THE_PERSON.fullmatch(fold(str(parent))):
            return True
        if not _is_more_of_the_person(parent):
            return False
    return True


def name_part(steps: Steps, value: str = "") -> NamePart | None:
    """Also for a table's column such as "applicant_first_name", and for `name.given`."""
    if isinstance(steps[-1], int):
        return None
    key = fold(steps[-1])
    if key in _INSIDE_A_NAME and len(steps) > 1 and fold(str(steps[-2])).endswith("name"):
        return _INSIDE_A_NAME[key]
    if key in _MAY_BE_A_NAME and has_the_form_of_a_name(value):
        return "full"
    return next((part for part, keys in _NAME_PARTS.items() if keys.fullmatch(key)), None)


def may_hold_a_name(steps: Steps) -> bool:
    return bool(_MAY_HOLD_A_NAME.search(fold(last_key(steps))))


def may_hold_a_title(steps: Steps) -> bool:
    return fold(last_key(steps)) in _TITLE_KEYS


def is_a_place_only_in_an_address(steps: Steps) -> bool:
    """A record's own "code" or "state" may as well be "A1" or "pending"."""
    return fold(last_key(steps)) in ("code", "state", "region", "district")


def holds_the_employer(steps: Steps) -> bool:
    return fold(last_key(steps)) in ("employer", "employername", "currentemployer")


def holds_a_date(steps: Steps) -> bool:
    words = _words_of(last_key(steps))
    # "year_income" and "year_to_date_pay" are amounts, and "start_year" is a date.
    return holds_the_birth(steps) or (bool(words) and words[-1] in _DATE_WORDS)


def holds_the_birth(steps: Steps) -> bool:
    return not _BIRTH_WORDS.isdisjoint(_words_of(last_key(steps)))


def holds_a_personal_fact(steps: Steps) -> bool:
    return fold(last_key(steps)) in _PERSONAL_FACTS or holds_the_birth(steps)


def is_named_as_free_text(steps: Steps) -> bool:
    return not _FREE_TEXT_WORDS.isdisjoint(_words_of(last_key(steps))[-1:])


def is_free_text(steps: Steps, value: str) -> bool:
    """A category such as "debt consolidation" is not: a system may know it letter for letter."""
    words = value.split()
    if is_named_as_free_text(steps):
        is_a_code = len(words) == 1 and not value.endswith((".", "!", "?"))
        return not is_a_code
    if not _NEVER_PROSE.isdisjoint(_words_of(last_key(steps))[-1:]):
        return False
    in_lower_case = sum(word.islower() for word in words)
    fewest = _FEWEST_WORDS_OF_PROSE
    if value.endswith((".", "!", "?")):
        fewest = _FEWEST_WORDS_OF_A_SENTENCE
    return len(words) >= fewest and in_lower_case >= 2
