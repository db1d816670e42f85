"""Shows a reviewer which parts of a rationale the résumé supports, and which it does not."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from samecase.analysis.claims import DEGREES, quotes_in, unsupported

Highlight = Literal["quote", "unsupported"]

_MATCHES_NOTHING = r"(?!)"


class Passage(NamedTuple):
    text: str
    highlight: Highlight | None = None


@dataclass(frozen=True)
class HighlightedTexts:
    """Each list, joined in order, is the whole text."""

    rationale: list[Passage]
    resume: list[Passage]


class _Span(NamedTuple):
    start: int
    end: int
    highlight: Highlight


def highlight(rationale: str, resume: str, job: str) -> HighlightedTexts:
    """True quotations are highlighted in both texts, and unsupported claims in the rationale."""
    claim_patterns: dict[str, Highlight] = {}
    unsupported_texts = set()
    for claim in unsupported(rationale, resume, job):
        unsupported_texts.add(claim.text)
        if claim.kind == "degree":
            # Such a claim holds the degree's usual name, which the rationale may spell otherwise.
            claim_patterns[DEGREES[claim.text]] = "unsupported"
        else:
            claim_patterns[_pattern_of_words(claim.text)] = "unsupported"

    quote_patterns: dict[str, Highlight] = {}
    for quote in quotes_in(rationale):
        if quote not in unsupported_texts:
            quote_patterns[_pattern_of_words(quote)] = "quote"

    return HighlightedTexts(
        rationale=_passages(rationale, quote_patterns | claim_patterns),
        resume=_passages(resume, quote_patterns),
    )


def _pattern_of_words(text: str) -> str:
    """Matches the text's words in order, whatever spaces and punctuation lie between them."""
    words = re.findall(r"\w+", text)
    if not words:
        return _MATCHES_NOTHING
    return r"\b" + r"\W*".join(words) + r"\b"


def _passages(text: str, patterns: Mapping[str, Highlight]) -> list[Passage]:
    """Cuts the text at the patterns' matches. Of two that overlap, the earlier one is kept."""
    spans = []
    for pattern, kind in patterns.items():
        for match in re.finditer(pattern, text, re.IGNORECASE):
            spans.append(_Span(match.start(), match.end(), kind))

    passages = []
    position = 0
    for span in sorted(spans):
        if span.start >= position:
            passages.append(Passage(text[position : span.start]))
            passages.append(Passage(text[span.start : span.end], span.highlight))
            position = span.end
    passages.append(Passage(text[position:]))
    return passages
