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
_FAILURE = re.compile(
    r"""
    \A\W* (?:error|exception|traceback|warning|fatal|http[ ]\d{3})\b
    | \b(?:request|call|connection|api|server|generation|model)[ ](?:failed|error)
    | \b(?:quota[ ](?:ex|reached)|rate[ ]limit\b|timed[ ]out|retrying|try[ ]again)
    | \b(?:unavailable|busy|overloaded|loading|timeout|went[ ]wrong)\b
    """,
    re.VERBOSE,
)

# Not NFKC, which would make "7½" begin with 71.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SAME_MEANING = _FULL_WIDTH | str.maketrans("【】٫‐‑﹣", "[].---", "$€£\u200b\ufeff")
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"~~[^~\n]{1,40}~~", ""),
        (r"(?<=\d) ?\* ?(?=\d)", "×"),
        (r"</?(?:b|i|em|strong|p)>|\\[()\[\]]", ""),
        (r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,80})\}", r"\1"),
        (r"\\d?frac\{(\d{1,12})\}\{(\d{1,12})\}", r"\1/\2"),
        (r"\\boxed\{([^{}]{0,80})\}", r"[[\1]]"),
        (r"<\|begin_of_box\|>([^<]{0,80})<\|end_of_box\|>", r"[[\1]]"),
        # A dash between a space and a digit is a minus sign.
        (r"(?<![^\s:=(\[>*])[‒–—](?=\d)", "-"),
        # Bullets, and pictures in their place
        (r"^[ \t]*(?:[•>\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]+|[-+](?= \D))", ""),
    )
]


def plain(text: str) -> str:
    """Lower case, without Markdown emphasis, and with one space between words."""
    text = text.lower().replace("’", "'").replace("−", "-").replace("_", " ")
    lines = _EMPHASIS_AND_QUOTES.sub("", text).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def normalised(text: str) -> str:
    """Plain, with one spelling for each sign, and without LaTeX or bullets."""
    text = text.translate(_SAME_MEANING)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return plain(text)


def is_failure(text: str) -> bool:
    """Whether normalised text reads like a program's error message."""
    return bool(_FAILURE.search(text))


def read_tagged(text: str, field: str) -> str | None:
    """What stands between <field> and </field>, if the reply has one such pair."""
    parts = re.split(rf"</?{re.escape(field)}>", text, flags=re.IGNORECASE)
    return parts[1].strip() if len(parts) == 3 else None


def read_marked(text: str) -> str | None:
    """What stands in "[[...]]" or in a LaTeX box, if the reply has one such mark."""
    marked = set(re.findall(r"\[\[([^\[\]]+)\]\]", normalised(text)))
    return marked.pop() if len(marked) == 1 else None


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
