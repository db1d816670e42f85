"""What an employer or a school is called for short."""

import re

from samecase.cases.rules import words
from samecase.cases.rules.places import area_level, is_city
from samecase.cases.rules.words import fold, folded_words, word_set

STATED_ACRONYM = re.compile(r" ?\(([A-Z][A-Za-z&-]*[A-Z])\)")
PLATFORMS = word_set("github gitlab linkedin twitter facebook gmail outlook yahoo medium google")
VENDORS = PLATFORMS | word_set("""
    microsoft amazon aws oracle ibm apple adobe cisco sap salesforce meta intel nvidia unity stripe
    docker figma notion slack shopify autodesk siemens tableau snowflake databricks mongodb elastic
    vmware redhat atlassian openai twilio paypal zoom hubspot workday servicenow epic target
""")
"""Firms whose names are also those of products, and so turn up in anybody's skills."""

_COMMON = word_set("""
    state national technical online open central community city public high royal imperial global
    tech new north south east west northern southern eastern western american indian graduation
    example cloud search enterprise financial general united
""").union(
    words.ORGANISATION_WORDS,
    words.SCHOOL_WORDS,
    words.SUBJECTS,
    words.SMALL_WORDS,
    words.NEVER_IN_A_NAME - VENDORS,
)


def is_common(text: str) -> bool:
    """Such words alone point to no organisation."""
    return _COMMON.issuperset(folded_words(text))


def is_school(name: str) -> bool:
    has_key_word = not words.SCHOOL_WORDS.isdisjoint(folded_words(name))
    return has_key_word or bool(words.SCHOOL_SHORT_NAMES.match(name))


def core_of(name: str) -> str:
    """A name without its legal form and its acronym: "Marlow" for "Marlow Pvt. Ltd."."""
    parts = STATED_ACRONYM.sub("", name).split()
    while len(parts) > 1 and (fold(parts[-1]) in words.LEGAL_FORMS or parts[-1] == "&"):
        parts.pop()
    return " ".join(parts).rstrip(",") or name


def telling_word(name: str) -> str | None:
    """The one word that people use for it, if it has one: "Marlow" for "Marlow Industries"."""
    if is_school(name):
        name = re.sub(r"^[A-Z]{3,} (?=[A-Z][a-z])", "", name)  # "MIT Sloan School" is "Sloan".
    own = [word for word in core_of(name).split() if not is_common(word)]
    if len(own) != 1 or not name.startswith(own[0]):
        return None
    word = own[0].strip(",")
    return None if len(word) < 4 or is_city(word) or area_level(word) else word


def acronyms_of(written: str) -> list[str]:
    """The one in brackets, those in the name, and its initials. A school may drop its campus."""
    name = STATED_ACRONYM.sub("", written)
    parts = folded_words(name)
    initials = "".join(word[0] for word in parts if word not in words.SMALL_WORDS).upper()
    found = [*STATED_ACRONYM.findall(written), initials]
    if len(parts) > 3:
        found.append("".join(word[0] for word in parts).upper())
    if is_school(name):
        found += [initials[:length] for length in range(3, len(initials))]
    if not name.isupper():
        in_the_name = r"\b[A-Z]{3,}\b" if is_school(name) else r"^[A-Z]{3,}(?= )"
        found += re.findall(in_the_name, core_of(name))
    return [each for each in dict.fromkeys(found) if _can_be_an_acronym(each)]


def _can_be_an_acronym(text: str) -> bool:
    return len(text) > 2 and not area_level(text) and fold(text) not in words.DEGREES
