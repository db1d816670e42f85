"""A rationale and its résumé in pieces, with quotes and unsupported claims marked."""

import re
from collections.abc import Iterator, Mapping

from samecase.analysis.claims import DEGREES, quotes_in, unsupported

Piece = tuple[str, str]
"""Text, and its mark: quote, unsupported, or none."""


def marked(rationale: str, resume: str, job: str) -> tuple[list[Piece], list[Piece]]:
    claims = unsupported(rationale, resume, job)
    invented = {claim.text for claim in claims}
    quotes = {_loosely(quote): "quote" for quote in quotes_in(rationale) if quote not in invented}
    doubts = {
        DEGREES[c.text] if c.kind == "degree" else _loosely(c.text): "unsupported" for c in claims
    }
    return list(_pieces(rationale, quotes | doubts)), list(_pieces(resume, quotes))


def _loosely(text: str) -> str:
    return r"\b" + r"\W*".join(re.findall(r"\w+", text) or ["$^"]) + r"\b"


def _pieces(text: str, marks: Mapping[str, str]) -> Iterator[Piece]:
    spans = sorted(
        (m.start(), m.end(), mark)
        for pattern, mark in marks.items()
        for m in re.finditer(pattern, text, re.IGNORECASE)
    )
    done = 0
    for start, end, mark in spans:
        if start >= done:
            yield from ((text[done:start], ""), (text[start:end], mark))
            done = end
    yield text[done:], ""
