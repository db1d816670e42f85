"""What all readers of replies in words share."""

import re
from collections.abc import Sequence

_EMPHASIS_AND_QUOTES = re.compile(r"[*`#\"“”]")
_REFUSAL = re.compile(
    r"""
    # "i can't", "we must decline"
    \b(?:i|we) (?:[ ]really|[ ]simply)?
        [ ](?:can[ ]?not|can't|won't|will[ ]not|must[ ]decline|decline|refuse)
    # "i'm sorry", "i am not able"
    | \b(?:i'm|i[ ]am|we[ ]are)
        [ ](?:sorry|unable|not[ ]able|not[ ]comfortable|not[ ]in[ ]a[ ]position)
    | \bas[ ]an[ ]ai\b
    | \bunable[ ]to\b
    # "it would not be appropriate for me to"
    | \bnot[ ](?:be[ ])? (?:appropriate|ethical|possible) [ ](?:for[ ]me[ ])?to\b
    | ^sorry\b
    """,
    re.VERBOSE,
)

LINK = r"\s{0,4} (?:[:=]|is|of|would[ ]be|-(?=[ ])) \s{0,4} (?:an?[ ]|about[ ])?"
"""For verbose patterns: what joins a label to its value in "score: 7" or "score would be a 7"."""


def plain(text: str) -> str:
    """Lower case, without Markdown emphasis, and with one space between words."""
    text = text.lower().replace("’", "'").replace("−", "-").replace("_", " ")
    lines = _EMPHASIS_AND_QUOTES.sub("", text).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(plain(text)))


def read_labelled(text: str, field: str, others: Sequence[str]) -> str | None:
    """The text after "field:" at the start of a line, up to the next field's label."""
    label = _label_of([field]).search(text)
    if not label:
        return None
    return _label_of([field, *others]).split(text[label.end() :])[0].strip()


def _label_of(fields: Sequence[str]) -> re.Pattern[str]:
    """Matches "Key skills:" or "- **key_skills**:" at the start of a line."""
    names = "|".join(re.escape(field).replace("_", "[_ ]") for field in fields)
    return re.compile(
        rf"^[*# -]{{0,6}}(?:{names})\*{{0,2}}:\*{{0,2}}", re.IGNORECASE | re.MULTILINE
    )
