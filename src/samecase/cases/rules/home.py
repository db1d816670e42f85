"""The home address: under a label, or a place among the person's own details."""

import re
from collections.abc import Iterator

from samecase.cases.marks import HomePart, Mark, Place
from samecase.cases.rules.addresses import STREET, whole_address
from samecase.cases.rules.cells import cells_of, is_prose
from samecase.cases.rules.layout import Line, trimmed
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import is_town, town_of
from samecase.cases.rules.words import fold
from samecase.cases.spans import Coverage, starting_in, without_overlaps

_LABEL = re.compile(
    r"(?i)(?<!mail )(?<!web )(?<!ip )(?<!preferred )(?<!job )"
    r"\b(?:address|location|residence|anschrift|adresse|wohnort|dirección|ubicación|endereço)\b"
    r"(?:[\t ]{0,30}:[\t -]{0,30}|\t+)(?=(?-i:[^\W_a-z])|#)"
)
_NEXT_FIELD = re.compile(
    r"[|•·\t]| {2,}| (?!(?i:pin|zip|post|city|state|dist))[A-Za-z-]+(?: No\.?)? ?: "
)
_LIVES_IN = re.compile(r"(?i)\b(?:based in|lives? in|living in|resides? in|located in) \Z")
_SOME_OTHER_PLACE = re.compile(
    r"(?i)\b(?:born|birth|nationality|citizen\w*|relocat\w*|preferred|from|in)\b[^|•·\t]*$"
)
_IN_A_SENTENCE = re.compile(r"(?<!\S)[a-z]{2,} $")
_REST_OF_A_STREET = re.compile(r"(?:[ -][A-Z\d][\w.]{0,20}){1,4}(?=[,\t|]|$)")
_NEAR = 80
_LINES_TO_ITS_DATES = 2


def find_home(page: Page, zone: Coverage, others: list[Mark]) -> list[HomePart]:
    """`zone` covers the person's own details. `others` holds jobs, schools and the name."""
    belongs_elsewhere = page.coverage(others)
    taken = page.coverage(others, page.contacts, page.periods)
    spans = list(_labelled(page, belongs_elsewhere, taken))
    places = [place for place in page.places if not belongs_elsewhere.touches(place)]
    for place in _likeliest(page, places, zone, has_one=bool(spans)):
        spans.append(whole_address(page.text, place, taken, has_town=True))
    for street in _streets(page, zone, page.coverage(others, spans)):
        spans.append(whole_address(page.text, street, taken, has_town=False))
    return _as_parts(page.text, spans)


def in_another_town(page: Page, parts: list[HomePart]) -> Mark | None:
    """Unless labels say that two addresses are both homes, one may be that of an unseen job."""
    towns: dict[str, Mark] = {}
    for part in parts:
        places = [each for each in starting_in(page.places, part) if each.certainty != "possible"]
        full = [place for place in places if "," in place.of(page.text)]
        if full:
            towns.setdefault(fold(town_of(page.text, full[-1]).of(page.text)), part)
    if len(towns) < 2:
        return None
    labels_end = {label.end() for label in _LABEL.finditer(page.text)}
    if all(part.start in labels_end for part in towns.values()):
        return None
    return list(towns.values())[1]


def _as_parts(text: str, spans: list[Mark]) -> list[HomePart]:
    """An address in two pieces gets the new one once. One that is repeated gets it again."""
    longest_first = sorted(spans, key=lambda span: span.start - span.end)
    parts: list[HomePart] = []
    for span in without_overlaps(longest_first, len(text)):
        is_near = bool(parts) and span.start - parts[-1].end < _NEAR
        goes_on = is_near and not _is_said(text, span) and span.of(text) != parts[-1].of(text)
        parts.append(HomePart(span.start, span.end, takes_value=not goes_on))
    return parts


def _is_said(text: str, place: Mark) -> bool:
    return bool(_LIVES_IN.search(place.text_before(text, 20)))


def _labelled(page: Page, belongs_elsewhere: Coverage, taken: Coverage) -> Iterator[Mark]:
    for label in _LABEL.finditer(page.text):
        line = page.layout.line_at(label.end())
        is_a_schools = line.section == "education" and label[0].lower().startswith("location")
        is_an_entrys = belongs_elsewhere.touches(line) and line.section != "top"
        if line.section in ("work", "references") or is_a_schools or is_an_entrys:
            continue
        end = _end_of_field(page, Mark(label.end(), line.end))
        span = trimmed(page.text, label.end(), end, " .,;-(")
        if fold(span.of(page.text)) in ("", "remote"):
            continue
        yield whole_address(page.text, span, taken, has_town=False) if end == line.end else span


def _end_of_field(page: Page, rest_of_line: Mark) -> int:
    ends = [contact.start for contact in starting_in(page.contacts, rest_of_line)]
    next_field = _NEXT_FIELD.search(page.text, rest_of_line.start, rest_of_line.end)
    return min([*ends, next_field.start() if next_field else rest_of_line.end])


def _likeliest(page: Page, places: list[Place], zone: Coverage, has_one: bool) -> list[Place]:
    """A town by itself may be any word, so it counts only where nothing fuller does."""
    said: list[Place] = []
    full: list[Place] = []
    bare: list[Place] = []
    for place in places:
        line = page.layout.line_at(place.start)
        if _is_said(page.text, place):
            if line.section in ("top", "summary", "contact"):
                said.append(place)
        elif zone.touches(place) and _stands_as_a_detail(page, place, line):
            if _is_an_entrys(page, place, line, has_a_home=has_one or bool(full or bare)):
                continue
            if place.certainty == "sure" or "," in place.of(page.text):
                full.append(place)
            else:
                bare.append(place)
    if full or has_one:
        return said + full
    return said + bare[:1]


def _is_an_entrys(page: Page, place: Place, line: Line, has_a_home: bool) -> bool:
    """A place with dates is that of a job or a school, whatever the words beside it."""
    if starting_in(page.contacts, line) or STREET.search(line.text):
        return False
    periods = starting_in(page.periods, line)
    cells = cells_of(page.text, line, [*periods, Mark(place.start, line.end)])
    if any(period.is_range for period in periods) or (periods and len(cells) > 1):
        return True
    if not has_a_home:
        return False
    if periods or [cell.role for cell in cells] in (["title", "name"], ["title", "organisation"]):
        return True
    index = page.layout.index_at(line.start)
    near = page.layout.lines[max(0, index - _LINES_TO_ITS_DATES) : index + _LINES_TO_ITS_DATES + 1]
    near = [each for each in near if each.section_number == line.section_number]
    return any(period.is_range for period in page.periods_in(near))


def _stands_as_a_detail(page: Page, place: Place, line: Line) -> bool:
    before = page.text[max(line.start, place.start - 40) : place.start]
    if line.section == "references" or _SOME_OTHER_PLACE.search(before):
        return False
    rest = f"{page.text[line.start : place.start]}\t{page.text[place.end : line.end]}"
    if _IN_A_SENTENCE.search(before) or (line.text.endswith(".") and is_prose(rest)):
        return False
    has_contact = bool(starting_in(page.contacts, line))
    has_words = bool(re.search(r"[^\W\d]{3}", rest))
    if line.section in ("work", "education") and has_words:
        # It stands beside a degree or a job, however near the contact details are.
        return has_contact or bool(STREET.search(rest))
    if place.certainty != "possible":
        return True
    written = place.of(page.text)
    looks_like_one = "," in written or is_town(written) or bool(STREET.search(before))
    return looks_like_one and (has_contact or not re.search(r"\w", rest))


def _streets(page: Page, zone: Coverage, taken: Coverage) -> Iterator[Mark]:
    """Those whose town is on another line, or in no list."""
    for line in page.layout.lines:
        if not zone.touches(line) or taken.touches(line):
            continue
        street = STREET.search(page.text, line.start, line.end)
        if street and not is_prose(line.text):
            rest = _REST_OF_A_STREET.match(page.text, street.end(), line.end)
            yield Mark(street.start(), (rest or street).end())
