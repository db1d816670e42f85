"""E-mail addresses, links and telephone numbers."""

import re

from samecase.cases.marks import Contact, Mark
from samecase.cases.rules.layout import Layout
from samecase.cases.spans import Coverage

_TOP_DOMAINS = (
    "com|org|net|io|dev|me|co|ai|app|edu|gov|info|site|tech|xyz|page|blog"
    "|us|in|uk|de|fr|es|ca|au|nl|ch|eu|COM(?=/)"
)
_TO_ITS_END = r"""[^\s()<>\[\]|,"]*"""
ADDRESS = re.compile(
    rf"""
    (?<![\w.+-])
    (?: (?P<email> [\w.+-]{{1,64}} @ [\w-]{{1,63}} (?:\.[\w-]{{1,63}}){{1,6}} )
      | (?:https?:/{{1,2}}|www\.) {_TO_ITS_END} [\w/]
      | @\w{{2,40}}
      | (?P<bare> [\w-]{{1,63}} (?:\.[\w-]{{1,63}}){{0,4}} \.(?:{_TOP_DOMAINS})\b )
        (?P<path> /(?:{_TO_ITS_END}[\w/])? )?
    )
    """,
    re.VERBOSE,
)
_DIGITS = re.compile(r"(?<![\w./-])(?:\(?\+ ?)?\(?\d(?:[ ().·–‑-]{0,3}\d){6,14}(?![\w%]|[./]\d)")
_PHONE_LABEL = re.compile(
    r"(?i)\b(?:phone|tel|telephone|telefon|mobile|mob|cell|contact)\b\W{0,6}$"
)
_DATES_OR_AMOUNT = re.compile(
    r"(?:19|20)\d\d\b.*\b(?:19|20)\d\d\b|^\d\d?[.-]\d\d?[.-]\d{4}|^\d{4}-\d\d-\d\d|^\d{5}-\d{4}$"
    r"|^\d{1,3}(?:[. ]000)+$"
)
_POSTCODE_BEFORE = re.compile(r"\d{5,6}(?:-\d{4})?(?: {2,}| ?[·–] | (?=\(|\d{3}[.-]))")
_FEWEST_DIGITS = 9
_NEAR = 3


def find_contacts(text: str) -> list[Contact]:
    """Also bare domains such as "Socket.io", which are contacts only where `contact_zone` says."""
    contacts = []
    for token in re.finditer(r"\S+", text):
        # Most words have neither sign, and the full pattern is slow to find that out.
        if "@" in token[0] or "." in token[0][:-1]:
            for found in ADDRESS.finditer(
                text, token.start(), min(token.end(), token.start() + 2000)
            ):
                contacts.append(Contact(*found.span(), "email" if found["email"] else "link"))
    taken = Coverage(len(text), contacts)
    contacts += [phone for phone in _phones(text) if not taken.touches(phone)]
    return sorted(contacts, key=lambda contact: contact.start)


def is_bare_domain(written: str) -> bool:
    found = ADDRESS.fullmatch(written)
    return bool(found and found["bare"] and not found["path"])


def _phones(text: str) -> list[Contact]:
    phones = []
    position = 0
    while found := _DIGITS.search(text, position):
        postcode = _POSTCODE_BEFORE.match(found[0])
        if postcode:
            position = found.start() + postcode.end()
            continue
        position = found.end()
        labelled = _PHONE_LABEL.search(text[max(0, found.start() - 20) : found.start()])
        long_enough = sum(map(str.isdigit, found[0])) >= _FEWEST_DIGITS
        if labelled or (long_enough and not _DATES_OR_AMOUNT.search(found[0].lstrip("("))):
            unclosed = found[0].startswith("(") and ")" not in found[0]
            phones.append(Contact(found.start() + unclosed, found.end(), "phone"))
    return phones


def contact_zone(layout: Layout, contacts: list[Contact], entries: Coverage) -> Coverage:
    """Where the person's own details stand: the top, and the lines around an e-mail or a number.

    A PDF gives its sidebar in any order, so headings alone do not show where that is.
    `entries` covers the lines that head jobs and schools.
    """
    zone = Coverage(len(layout.text))
    for line in layout.lines:
        if line.section in ("top", "contact"):
            zone.add(line)
    for contact in contacts:
        index = layout.index_at(contact.start)
        if contact.kind == "link" or layout.lines[index].section == "references":
            continue
        for line in layout.lines[max(0, index - _NEAR) : index + _NEAR + 1]:
            if not entries.touches(line):
                zone.add(Mark(line.start, line.end))
    return zone
