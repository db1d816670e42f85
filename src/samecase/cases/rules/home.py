"""The home address, from its street to its country."""

import re

from samecase.cases.marks import HomePart, Mark, Place
from samecase.cases.rules.cells import is_prose, role_of
from samecase.cases.rules.layout import trimmed
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import POSTCODE, area_level, is_town
from samecase.cases.rules.words import fold
from samecase.cases.spans import Coverage, starting_in, without_overlaps

_LABEL = re.compile(
    r"(?i)(?<!mail )(?<!web )(?<!ip )(?<!preferred )(?<!job )\b(?:address|location|residence|anschrift|adresse|wohnort|dirección"
    r"|ubicación|endereço)\b(?:[\t ]{0,30}:[\t -]{0,30}|\t+)(?=(?-i:[^\W_a-z])|#)"
)
_NEXT_FIELD = re.compile(
    r"[|•·\t]| {2,}| (?!(?i:pin|zip|post|city|state|dist))[A-Za-z-]+(?: No\.?)? ?: "
)
_LIVES_IN = re.compile(r"(?i)\b(?:based in|lives? in|living in|resides? in|located in) $")
_STREET_WORD = (
    r"(?:street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|way|court|ct|place|pl|close|crescent"
    r"|terrace|circle|parkway|pkwy|highway|hwy|square|gardens|grove|plaza|trail|broadway|nagar|colony|marg"
    r"|layout|cross|enclave|apartments?|towers?|house|hq|rue|calle|avenida|rua|via)"
)
_UNIT = r"(?:apt|apartment|unit|suite|ste|flat|floor|room|plot|sector|block|h\.? ?no|p\.? ?o\.? box|#)\.? ?#?(?:no\.? ?)?\w{0,3}\d\w{0,4}"
_STREET = re.compile(
    rf"(?i)\b\d{{1,5}}\w?,? (?:[\w.'’-]+ ){{0,4}}{_STREET_WORD}\b|(?<!\w){_UNIT}|\b[\w-]{2, 40}(?:straße|strasse|str\.|weg|platz|allee|gasse|straat) ?\d{1, 4}\w?\b"
)
_ADDRESS_PART = re.compile(
    rf"(?i)\b{_STREET_WORD}\b|(?<!\w){_UNIT}|(?:straße|strasse|str\.|weg|platz|allee|gasse|straat) ?\d|^{POSTCODE}$|^\d{{1,5}}\w?$"
    r"|^\d{1,5}\w? (?-i:[A-Z])[\w.]*(?: [\w.]+){0,3}$"
)
_PART_BEFORE = re.compile(
    r"([^,|•·\t\n:;()–—]{1,45}?)(,? ?\n[ \t]{0,12}|, ?| [-–•·|] |[ \t]{1,12})\Z"
)
_PART_AFTER = re.compile(r"(,? ?\n[ \t]{0,12}|, ?| [-–] | {1,2})([^,|•·\t\n:;()–—]{2,45})")
_REST_OF_A_STREET = re.compile(r"(?:[ -][A-Z\d][\w.]{0,20}){1,4}(?=[,\t|]|$)")
_MOST_PARTS = 6
_NEAR = 80


def find_home(page: Page, zone: Coverage, others: Coverage) -> tuple[HomePart, ...]:
    """`zone` covers the person's own details, and `others` jobs, schools and the name."""
    stop = page.coverage(page.contacts, page.periods)
    spans = _labelled(page, others, stop)
    places = [
        place for place in page.places if not others.touches(place) and _is_home(page, place, zone)
    ]
    # A town by itself may be any word, so it counts only where nothing fuller does.
    fuller = [place for place in places if place.certainty == "sure" or "," in place.of(page.text)]
    said = [
        place
        for place in places
        if _LIVES_IN.search(page.text, max(0, place.start - 20), place.start)
    ]
    for place in [*said, *(fuller or ([] if spans else places[:1]))]:
        spans.append(_widened(page, place, stop, others))
    taken = page.coverage(spans)
    for line in page.layout.lines:
        street = _STREET.search(page.text, line.start, line.end) if zone.touches(line) else None
        if (
            street
            and not taken.touches(line)
            and not others.touches(line)
            and not is_prose(line.text)
        ):
            rest = _REST_OF_A_STREET.match(page.text, street.end(), line.end)
            span = Mark(street.start(), rest.end() if rest else street.end())
            spans.append(_widened(page, span, stop, others, has_town=False))
    longest_first = sorted(spans, key=lambda span: span.start - span.end)
    parts: list[HomePart] = []
    for span in without_overlaps(longest_first, len(page.text)):
        # An address in two pieces gets the new one once. One that is repeated gets it again.
        is_near = bool(parts) and span.start - parts[-1].end < _NEAR
        in_a_sentence = _LIVES_IN.search(page.text, max(0, span.start - 20), span.start)
        goes_on = is_near and not in_a_sentence and span.of(page.text) != parts[-1].of(page.text)
        parts.append(HomePart(span.start, span.end, takes_value=not goes_on))
    return tuple(parts)


def _labelled(page: Page, others: Coverage, stop: Coverage) -> list[Mark]:
    spans = []
    for label in _LABEL.finditer(page.text):
        line = page.layout.line_at(label.end())
        if line.section in ("work", "references") or (
            others.touches(line) and line.section != "top"
        ):
            continue
        if line.section == "education" and label[0].lower().startswith("location"):
            continue
        ends = [
            contact.start for contact in starting_in(page.contacts, Mark(label.end(), line.end))
        ]
        next_field = _NEXT_FIELD.search(page.text, label.end(), line.end)
        end = min([*ends, next_field.start() if next_field else line.end])
        span = trimmed(page.text, label.end(), end, " .,;-(")
        if span.end > span.start and fold(span.of(page.text)) != "remote":
            spans.append(
                _widened(page, span, stop, others, has_town=False) if end == line.end else span
            )
    return spans


def _is_home(page: Page, place: Place, zone: Coverage) -> bool:
    line = page.layout.line_at(place.start)
    if line.section == "references":
        return False
    before = page.text[max(line.start, place.start - 40) : place.start]
    if _LIVES_IN.search(before):
        return line.section in ("top", "summary", "contact")
    if re.search(
        r"(?i)\b(?:born|birth|nationality|citizen\w*|relocat\w*|preferred|from|in)\b[^|•·\t]*$",
        before,
    ):
        return False
    rest = f"{page.text[line.start : place.start]}\t{page.text[place.end : line.end]}"
    in_a_sentence = re.search(r"\b[a-z]{2,} $", before) and not re.search(r"[@./]\S* $", before)
    if not zone.touches(place) or in_a_sentence or (line.text.endswith(".") and is_prose(rest)):
        return False
    if (
        line.section in ("work", "education")
        and re.search(r"[^\W\d]{3}", rest)
        and not _STREET.search(rest)
        and not starting_in(page.contacts, line)
    ):
        return False  # It stands beside a degree or a job, however near the contact details are.
    if place.certainty == "possible":
        has_contact = bool(starting_in(page.contacts, line)) or not re.search(r"\w", rest)
        return has_contact and (
            "," in place.of(page.text)
            or bool(_STREET.search(before))
            or is_town(place.of(page.text))
        )
    return True


def _widened(
    page: Page, span: Mark, stop: Coverage, others: Coverage, has_town: bool = True
) -> Mark:
    """With the street and flat before it, and the town, postcode and country after it."""
    text, start, end = page.text, span.start, span.end
    for _ in range(_MOST_PARTS):
        part = _PART_BEFORE.search(text, max(0, start - 70), start)
        piece = _address_part(text, Mark(*part.span(1)), part[2], stop, others) if part else None
        if piece is None:
            break
        start = piece.start
    for _ in range(_MOST_PARTS):
        part = _PART_AFTER.match(text, end)
        piece = trimmed(text, *part.span(2), " .") if part else None
        if not part or piece is None or others.touches(piece) or stop.touches(piece):
            break
        written = piece.of(text)
        is_area = area_level(written) or re.fullmatch(
            rf"(?:[A-Z][\w ]+ ?-? ?)?{POSTCODE}|\d{{4}}|\d{{4,5}} [A-Z][\w -]+", written
        )
        is_one_word = written.istitle() and written.isalpha() and role_of(written) == "name"
        is_locality = (
            part[1].strip(" ") == "," and not is_prose(written) and (is_one_word or not has_town)
        )
        if not (
            is_area or is_town(written) or is_locality or re.fullmatch(rf"(?i){_UNIT}", written)
        ):
            break
        end = piece.end
    return Mark(start, end)


def _address_part(
    text: str, piece: Mark, separator: str, stop: Coverage, others: Coverage
) -> Mark | None:
    """The end of a piece of text, as far as that belongs to an address."""
    start = piece.start
    for word in re.finditer(r"\S+", piece.of(text)):
        span = Mark(piece.start + word.start(), piece.start + word.end())
        if (
            stop.touches(span)
            or others.touches(span)
            or not re.search(r"\w|#\d", word[0])
            or "  " in text[span.end : span.end + 2]
        ):
            start = (
                span.end
                if span.end < piece.end or stop.touches(span) or others.touches(span)
                else start
            )
    piece = trimmed(text, start, piece.end)
    written = piece.of(text)
    if not written or is_prose(written) or re.search(r"(?i)\bof birth", written):
        return None
    if _ADDRESS_PART.search(written) and (
        not written.isdigit() or (separator.strip() in ("", ",") and "\n" not in separator)
    ):
        return piece
    follows_a_street = separator.startswith(",") and _STREET.search(
        text, max(0, piece.start - 60), piece.start
    )
    is_a_district = (
        separator.strip(" ") == ","
        and re.fullmatch(r"[A-Z][a-z-]+(?: [A-Z][a-z]+){0,2}", written)
        and role_of(written) == "name"
    )
    is_a_town = is_town(written) and separator.strip() in (",", "–", "-")
    return piece if is_a_town or is_a_district or follows_a_street else None
