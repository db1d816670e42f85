"""How to compare the parses of a document. docs/extraction.md describes each key."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field

from samecase.spec import Spec, Words

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)


class Noticed(Spec):
    """A parse has noticed an edit if any of these holds."""

    differs: Words = ()
    longer: Words = ()
    contains: dict[str, str] = Field(default_factory=dict)


class Conventions(Spec):
    alignment: Literal["symmetric", "left"] = "symmetric"
    text: Literal["folded", "exact"] = "folded"
    hollow: Literal["apart", "included"] = "apart"
    named_members: Words = ()
    noticed: dict[str, Noticed] = Field(default_factory=dict)


class Profile(Spec):
    json_schema: dict[str, Any] = Field(default_factory=dict, alias="schema")
    identity: Words = ()
    judgement: Words = ()
    ignore: Words = ()
    quotes: Words = ()
    keys: dict[str, Words] = Field(default_factory=dict)
    ordered: dict[str, Words] = Field(default_factory=dict)
    sets: Words = ()
    exact_sets: Words = ()
    member: str = "name"
    dates: Words = ()
    aliases: dict[str, Words] = Field(default_factory=dict)
    terms: Words = ()
    counts: dict[str, str] = Field(default_factory=dict)
    may_change: dict[str, Words] = Field(default_factory=dict)
    conventions: Conventions = Conventions()

    def tier(self, path: str) -> str:
        if matches(path, self.identity):
            return "identity"
        return "judgement" if matches(path, self.judgement) else "fact"


@dataclass(frozen=True)
class ParseColumns:
    """Where a decisions table has its parses, and the documents that they were made from."""

    parse: str
    document: str | None
    profile: Profile


def matches(path: str, patterns: Iterable[str]) -> bool:
    """`a.b` stands for that field and all under it, and `*.b` for a `b` anywhere."""
    padded = f".{path}."
    return any(
        f"{each[1:]}." in padded if each.startswith("*.") else padded.startswith(f".{each}.")
        for each in patterns
    )


def spellings(term: str, aliases: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    for usual, others in aliases.items():
        if term.casefold() in (each.casefold() for each in (usual, *others)):
            return term, usual, *others
    return (term,)


@lru_cache(maxsize=1024)
def as_words(terms: tuple[str, ...]) -> re.Pattern[str]:
    """Java is not in JavaScript, nor C in C++. Short names, like R or Go, must keep their case."""
    spelt = (re.escape(term) if len(term) <= 2 else f"(?i:{re.escape(term)})" for term in terms)
    return re.compile(rf"(?<![\w+#&@])(?<!\w\.)(?:{'|'.join(spelt)})(?![\w+#&@]|\.\w)")


def is_quoted(quote: str, spaced_document: str) -> bool:
    """`spaced_document` has one space between words."""
    return " ".join(quote.split()) in spaced_document


def year_and_month(value: Any) -> tuple[int, int | None] | None:
    """From 2019, 2019-3, 2019-03 or March 2019."""
    text = str(value).strip().lower()
    if found := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text):
        return int(found[1]), int(found[2]) if found[2] else None
    if (found := re.fullmatch(r"([a-z]+)\s+(\d{4})", text)) and found[1] in _MONTHS:
        return int(found[2]), _MONTHS.index(found[1]) + 1
    return None


def is_hollow(parse: Any, keys: Mapping[str, Sequence[str]]) -> bool:
    """It holds nothing, or most entries of a list lack everything that would identify them."""
    for path, names in keys.items():
        entries = [e for found in values_at(parse, path) if isinstance(found, list) for e in found]
        unnamed = [e for e in entries if not isinstance(e, dict) or not any(map(e.get, names))]
        if 2 * len(unnamed) > len(entries):
            return True
    return not _holds_something(parse)


def _holds_something(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_something, value.values() if isinstance(value, dict) else value))
    return value not in (None, "")


def values_at(value: Any, path: str) -> list[Any]:
    """All values under a path such as `employment.title`, through any lists on the way."""
    found = [value]
    for key in path.split("."):
        flat = [each for item in found for each in (item if isinstance(item, list) else [item])]
        found = [item[key] for item in flat if isinstance(item, dict) and key in item]
    return found
