"""A résumé's signature: a short vector of its words about the work.

It is made of the words in lower case, the job titles and the listed skills. Other capitalised words
are left out. Names, schools, employers and places therefore play no part, whether or not they were
recognised as such.
"""

import re
import zlib
from typing import NamedTuple

import numpy as np

from samecase.cases.key_name import JOB_TITLE, key_name

SIGNATURE_LENGTH = 256
"""Signatures are stored, and compared with later ones, so this cannot change."""
_MOST_CHARACTERS = 20_000
_HEADER_CHARACTERS = 300

_LOWER_CASE_WORD = re.compile(r"\b[a-z]{3,}\b")
# Signatures are stored and compared with later ones, so they use patterns that never change.
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://[^\s)>\]|,]+|@\w+"
    r"|[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?:com|org|net|io|dev|me|co)\b(?:/[^\s)>\]|,]*)?)"
)
_CAPITALISED_WORD = re.compile(r"\b[A-Z][a-z]+")
_SKILLS_LINE = re.compile(r"(?im)^\W*(?:skills|tools|technologies)\b.*")
# Pronouns and the particles of names point to the person. Filler says nothing about the work.
_PRONOUNS = {"him", "his", "she", "her", "hers", "they", "them", "their", "theirs", "themselves"}
_NAME_PARTICLES = {"van", "von", "del", "der", "bin"}
_FILLER = {"and", "the", "for", "with", "from", "that", "not", "present"}
_AUXILIARY_VERBS = {"has", "have", "was", "were", "are"}
_IGNORED_WORDS = _PRONOUNS | _NAME_PARTICLES | _FILLER | _AUXILIARY_VERBS


class _AnonymousResume(NamedTuple):
    text: str
    job_title_words: set[str]


def signature(resume: str, name: str) -> bytes:
    """One signed byte for each of `SIGNATURE_LENGTH` buckets. `name` may be empty."""
    anonymous = _anonymise(resume[:_MOST_CHARACTERS], name)
    words = _lower_case_words(anonymous.text) | _listed_skills(anonymous.text)
    return _hash_into_buckets(words | anonymous.job_title_words)


def _anonymise(text: str, name: str) -> _AnonymousResume:
    """Takes out the name and the addresses, and finds the words of job titles."""
    known_name = name or key_name(text[:_HEADER_CHARACTERS])
    if known_name:
        text = text.replace(known_name, " ")
    text = _ADDRESS.sub(" ", text)
    capitalised = set(_CAPITALISED_WORD.findall(text))
    title_words = {word.lower() for word in capitalised if JOB_TITLE.fullmatch(word)}
    return _AnonymousResume(text, title_words)


def _lower_case_words(text: str) -> set[str]:
    words = set(_LOWER_CASE_WORD.findall(text)) - _IGNORED_WORDS
    reflexive_pronouns = {word for word in words if word.endswith("self") and word != "self"}
    return words - reflexive_pronouns


def _listed_skills(text: str) -> set[str]:
    skills = set()
    for line in _SKILLS_LINE.findall(text):
        for word in re.findall(r"\w+", line):
            skills.add(word.lower())
    return skills


def _hash_into_buckets(words: set[str]) -> bytes:
    """Feature hashing (Weinberger and others 2009): each word adds 1 or -1 to one bucket.

    The signs make words that share a bucket cancel on average, instead of adding to a likeness.
    """
    hashes = np.array([zlib.crc32(word.encode()) for word in words], dtype=np.int64)
    buckets = hashes % SIGNATURE_LENGTH
    # The bit just above those that chose the bucket.
    signs = np.where(hashes & SIGNATURE_LENGTH, 1, -1)
    sums = np.bincount(buckets, weights=signs, minlength=SIGNATURE_LENGTH)
    return bytes(sums.clip(-127, 127).astype(np.int8))
