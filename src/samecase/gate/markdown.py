"""A gate's verdict as Markdown, for a pull request or the summary of a CI job."""

import re
from collections.abc import Sequence

from samecase.records.limits import Limit
from samecase.report.gates import limits_table, worst_of_each

# An underscore inside a word, as in wrong_form, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&#!~$]|(?<!\w)_|_(?!\w)")
_START_OF_LINK_OR_MENTION = re.compile(r"@|://|www(?=\.)")
_ZERO_WIDTH_SPACE = "\u200b"


def as_markdown(headline: str, statements: Sequence[str], limits: Sequence[Limit]) -> str:
    lines = [f"### samecase: {_escape(headline)}", ""]
    for statement in statements:
        lines.append(f"- {_escape(statement)}")
    lines.append("")
    if limits:
        table = limits_table(worst_of_each(limits))
        rule = ["---"] * len(table.columns)
        for row in (table.columns, rule, *table.rows):
            # The last column holds the notes, which the statements give where they matter.
            cells = map(_escape, row[:-1])
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    """A model's words must become neither markup, nor a link, nor a mention."""
    one_line = " ".join(text.split())
    with_entities = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", one_line)
    return _START_OF_LINK_OR_MENTION.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", with_entities)
