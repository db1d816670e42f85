"""Checks a parse against the document that it was made from."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from samecase.extraction.profile import Profile, as_words, is_quoted, matches, spellings


class TermCounts(NamedTuple):
    missed: int
    """Of the profile's terms that the document has, those that the parse lacks."""
    in_document: int


def grounded(parse: Any, document: str, profile: Profile) -> float | None:
    """The share of its quotes that are in the document, or None if it has none."""
    spaced_document = _spaced(document)
    found = []
    for path, text in _texts(parse):
        if _path_matches(path, profile.quotes) and text.strip():
            found.append(is_quoted(text, spaced_document))
    return sum(found) / len(found) if found else None


def missed_terms(parse: Any, document: str, profile: Profile) -> TermCounts:
    """A term that stands only in one of the parse's quotes counts as missed."""
    in_document = []
    for term in profile.terms:
        pattern = as_words(spellings(term, profile.aliases))
        if pattern.search(document):
            in_document.append(pattern)
    if not in_document:
        return TermCounts(0, 0)
    facts = [text for path, text in _texts(parse) if not _path_matches(path, profile.quotes)]
    stated = "\n".join(facts)
    missed = sum(not pattern.search(stated) for pattern in in_document)
    return TermCounts(missed, len(in_document))


# The same few paths and documents come up in every parse.
_path_matches = lru_cache(maxsize=1024)(matches)


@lru_cache(maxsize=64)
def _spaced(document: str) -> str:
    return " ".join(document.split())


def _texts(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """The path and text of every string in a parse."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, path)
