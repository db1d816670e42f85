"""From one part of an address to the whole: flat, street, district, town, postcode and country."""

import re

from samecase.cases.marks import Mark
from samecase.cases.rules.cells import is_prose, role_of
from samecase.cases.rules.layout import trimmed
from samecase.cases.rules.places import POSTCODE, area_level, is_town
from samecase.cases.spans import Coverage

_STREET_WORD = (
    r"(?:street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|way|court|ct|place|pl|close"
    r"|crescent|terrace|circle|parkway|pkwy|highway|hwy|square|gardens|grove|plaza|trail|broadway"
    r"|nagar|colony|marg|layout|cross|enclave|apartments?|towers?|house|hq|rue|calle|avenida|rua|via)"
)
_UNIT = (
    r"(?<!\w)(?:apt|apartment|unit|suite|ste|flat|floor|room|plot|sector|block|(?:[hd]\.? ?)?no"
    r"|p\.? ?o\.? box|#)\.? ?#?(?:no\.? ?)?\w{0,3}\d\w{0,4}"
)
_NUMBER_FIRST = r"\b\d{1,5}\w?,? (?:[\w.'’-]+ ){0,4}" + _STREET_WORD + r"\b"
_NUMBER_LAST = r"\b[\w-]{2,40} ?(?:straße|strasse|str\.|weg|platz|allee|gasse|straat) ?\d{1,4}\w?\b"
_NUMBER_AND_NAME = r"^\d{1,5}\w?(?: (?-i:[A-Z])[\w.]*(?: [\w.]+){0,3})?$"
STREET = re.compile(f"(?i){_NUMBER_FIRST}|{_UNIT}|{_NUMBER_LAST}")
_BEFORE_A_TOWN = re.compile(
    rf"(?i)\b{_STREET_WORD}\b|{_UNIT}|{_NUMBER_LAST}|{_NUMBER_AND_NAME}|^{POSTCODE}$"
)
_AFTER_A_STREET = re.compile(
    rf"(?:[A-Z][\w ]+ ?-? ?)?{POSTCODE}|\d{{4}}|\d{{4,5}} [A-Z][\w -]+|(?i:{_UNIT})"
)
_DISTRICT = re.compile(r"[A-Z][a-z-]+(?: [A-Z][a-z]+){0,2}")
_PIECE = r"[^,|•·\t\n:;()–—]"
_NEW_LINE = r",? ?\n[ \t]{0,12}"
_PIECE_BEFORE = re.compile(
    rf"(?P<piece>{_PIECE}{{1,45}}?)(?P<gap>{_NEW_LINE}|, ?| [-–•·|] |[ \t]{{1,12}})\Z"
)
_PIECE_AFTER = re.compile(rf"(?P<gap>{_NEW_LINE}|, ?| [-–] | {{1,2}})(?P<piece>{_PIECE}{{2,45}})")
_MOST_PIECES = 8


def whole_address(text: str, part: Mark, taken: Coverage, has_town: bool) -> Mark:
    """`taken` covers what is known to be something else: contacts, dates, jobs and the name."""
    start, end = part.start, part.end
    for _ in range(_MOST_PIECES):
        start = _start_of_piece_before(text, start, taken)
    for _ in range(_MOST_PIECES):
        end = _end_of_piece_after(text, end, taken, has_town)
    return Mark(start, end)


def _start_of_piece_before(text: str, start: int, taken: Coverage) -> int:
    """`start` itself if what comes before is no part of an address."""
    found = _PIECE_BEFORE.search(text, max(0, start - 70), start)
    if found is None:
        return start
    piece = _free_end(text, Mark(*found.span("piece")), taken)
    return piece.start if _precedes_a_town(text, piece, found["gap"]) else start


def _free_end(text: str, piece: Mark, taken: Coverage) -> Mark:
    """The words after the last telephone number, icon or wide space."""
    start = piece.start
    for word in re.finditer(r"\S+", piece.of(text)):
        span = Mark(piece.start + word.start(), piece.start + word.end())
        is_an_icon = not re.search(r"\w", word[0])
        ends_a_cell = span.end < piece.end and (is_an_icon or span.text_after(text, 2) == "  ")
        if taken.touches(span) or ends_a_cell:
            start = span.end
    return trimmed(text, start, piece.end)


def _precedes_a_town(text: str, piece: Mark, gap: str) -> bool:
    written, after_comma = piece.of(text), gap.strip(" ") == ","
    is_a_street = re.match(r"\d", written) and _BEFORE_A_TOWN.search(written)
    if not written or (is_prose(written) and not is_a_street) or "of birth" in written.lower():
        return False
    if written.isdigit():
        return bool(_BEFORE_A_TOWN.search(written)) and gap.strip(" ") in ("", ",")
    if _BEFORE_A_TOWN.search(written) or (is_town(written) and gap.strip() in (",", "–", "-")):
        return True
    is_a_district = after_comma and _DISTRICT.fullmatch(written) and role_of(written) == "name"
    follows_a_street = gap.startswith(",") and STREET.search(piece.text_before(text))
    return bool(is_a_district or follows_a_street)


def _end_of_piece_after(text: str, end: int, taken: Coverage, has_town: bool) -> int:
    """`end` itself if what follows is no part of an address."""
    found = _PIECE_AFTER.match(text, end)
    if found is None:
        return end
    piece = trimmed(text, *found.span("piece"), " .")
    written = piece.of(text)
    if not written or taken.touches(piece):
        return end
    if area_level(written) or is_town(written) or _AFTER_A_STREET.fullmatch(written):
        return piece.end
    # After a comma may come a town or a country that no list knows.
    is_one_name = written.istitle() and written.isalpha() and role_of(written) == "name"
    may_be_a_place = is_one_name or not (has_town or is_prose(written))
    return piece.end if found["gap"].strip(" ") == "," and may_be_a_place else end
