"""A parse against the document that it was made from."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from samecase.extraction.profile import Profile, as_words, is_quoted, matches, spellings


def grounded(parse: Any, document: str, profile: Profile) -> float | None:
    """The share of its quotes that are in the document, or None if it has none."""
    quotes = [
        text for path, text in _texts(parse) if _is_quote(path, profile.quotes) and text.strip()
    ]
    spaced = _spaced(document)
    return sum(is_quoted(quote, spaced) for quote in quotes) / len(quotes) if quotes else None


def missed_terms(parse: Any, document: str, profile: Profile) -> tuple[int, int]:
    """How many of the profile's terms the parse lacks, and how many the document has."""
    patterns = [as_words(spellings(term, profile.aliases)) for term in profile.terms]
    if not (present := [pattern for pattern in patterns if pattern.search(document)]):
        return 0, 0
    stated = "\n".join(text for path, text in _texts(parse) if not _is_quote(path, profile.quotes))
    return sum(not pattern.search(stated) for pattern in present), len(present)


_is_quote = lru_cache(maxsize=1024)(matches)


@lru_cache(maxsize=64)
def _spaced(document: str) -> str:
    return " ".join(document.split())


def _texts(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, path)
