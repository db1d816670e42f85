"""Two texts in two columns, with what differs marked."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

_CONTEXT_LINES = 3


@dataclass(frozen=True)
class SideBySide:
    caption: str
    headings: tuple[str, str]
    rows: Sequence[tuple[str, str, bool]]
    """A line of each, and whether they differ."""


def two_parses(caption: str, headings: tuple[str, str], parses: Sequence[str]) -> SideBySide:
    left, right = (
        json.dumps(json.loads(each), indent=1, ensure_ascii=False).split("\n") for each in parses
    )
    rows = []
    for group in SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT_LINES):
        for tag, a, b, c, d in group:
            rows += [
                (x, y, tag != "equal") for x, y in zip_longest(left[a:b], right[c:d], fillvalue="")
            ]
        rows.append(("…", "…", False))
    return SideBySide(caption, headings, rows)
