"""Typed answers from stored replies. A reply that is in doubt is never given a value."""

from samecase.answers.reading import Reading, read_answer

__all__ = ["Reading", "read_answer"]
