"""The person's details at the foot of a case, where no heading says that they begin."""

import re

from samecase.cases.rules.addresses import STREET
from samecase.cases.rules.layout import ADDRESS_FIELD, Layout, Line
from samecase.cases.slots import SLOT, name_slots_in

_MOST_LINES = 5
# Before a capital, the digits are the number of a house.
_YEAR = re.compile(r"\b(?:19|20)\d\d\b(?! [A-Z])")


def footer_of(layout: Layout) -> list[Line]:
    lines = layout.lines
    start = len(lines)
    for index in reversed(range(max(1, len(lines) - _MOST_LINES), len(lines))):
        line = lines[index]
        # A name above dates or bullets heads a further page, on which the section goes on.
        is_an_entrys = line.has_bullet or _YEAR.search(line.text)
        if is_an_entrys or line.is_heading or line.section in ("top", "contact"):
            break
        if _begins_with_the_name(line, lines[0]) or _is_a_detail_apart(line, lines[index - 1]):
            start = index
    return lines[start:]


def _begins_with_the_name(line: Line, first: Line) -> bool:
    opening = re.split(r"[,|•·\t]| [-–—] ", line.text)[0].strip()
    if name_slots_in(opening):
        return not SLOT.sub("", opening).strip()
    return not first.is_heading and " " in opening and opening.lower() == first.text.lower()


def _is_a_detail_apart(line: Line, above: Line) -> bool:
    """Right under the lines that head an entry, an address may be the employer's."""
    follows_an_entry = line.after_blank and (above.has_bullet or above.text.endswith("."))
    if not follows_an_entry or line.section == "references":
        return False
    has_the_email = any(slot[1] == "email" for slot in SLOT.finditer(line.text))
    has_a_street = line.text[0].isdigit() and "," in line.text and STREET.match(line.text)
    return bool(has_the_email or has_a_street or ADDRESS_FIELD.match(line.text))
