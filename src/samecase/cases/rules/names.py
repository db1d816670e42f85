"""The person's name: under a label, or the line that the layout and the addresses agree on.

Each line that has the form of a name earns points, for its place on the page, for matching an
address, and for beginning with a known given name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from samecase.cases.rules.layout import Line
from samecase.cases.rules.name_forms import has_the_form_of_a_name, without_titles
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level
from samecase.cases.rules.words import WORD, fold, word_list
from samecase.cases.spans import Coverage

_ENOUGH = 4
_UNDER_A_LABEL = 10
_AT_THE_TOP = 4
_KNOWN_GIVEN_NAME = 3
_PART_IN_AN_ADDRESS = 2
_AMONG_REFEREES = -2
_LIKE_A_LIST = -3

_LABEL = re.compile(
    r"(?i)(?:^|[\t|])\W{0,3}"
    r"(?:(?:full |applicant |candidate |patient |legal )?name|applicant|candidate|patient|borrower"
    r"|nombre|nom|nome|姓 ?名|성명|이름|имя|фио)"
    r"(?:\s{0,30}[:：]|\t)[\s-]{0,30}(?=\S)"
)
_IN_A_TABLE = re.compile(r"(?i)\| ?\W{0,2}(?:full )?name\W{0,3} {0,30}\| {0,30}")
_LEAD_IN = re.compile(
    r"(?i)(?:r[eé]sum[eé]|cv|curriculum vitae|lebenslauf)(?: of| for| von| de|:| [-–—|]{1,2})? +"
    r"|(?:hi|hello)\W+(?:I['’]m|I am|my name is) |\W+"
)
_END_OF_A_NAME = re.compile(
    r"\t| {2,}| ?[|•·<\[]| [-–—/]{1,2} |[—:!]"
    r"| ?[(（](?![A-Z][a-z]+\) \w)"  # A bracket, unless it holds a nickname.
    r"|['’]s | (?:is|has|holds)\b|(?<=[a-z]{3})\.(?: |$)"  # A sentence goes on, or ends.
    r"| (?=\S+@|\+?\(?\d|E-?mail|Phone|Mobile|(?i:r[eé]sum[eé]|cv|curriculum)\b)"
)
_SPACED_OUT = re.compile(
    r"(?:[^\W\d_a-z]{1,2}[ \t]{1,4}){4,}[^\W\d_a-z]{1,2}|(?:[^\W\d_][ \t]{1,4}){5,}[^\W\d_]"
)
_IDEOGRAPHS = re.compile(r"(?!.*(?:简历|簡歷|履歴|信息|이력서))[\u3400-\u9fff\uac00-\ud7af]{2,4}")
_MAY_PRECEDE_THE_NAME = re.compile(
    r"(?i)\W*(?:r[eé]sum[eé]|cv|curriculum|lebenslauf|last updated|page \d|confidential)"
)
_INTRODUCTION = re.compile(r"(?:\S+ ){2,3}is an? ")
_LONGEST_LINE = 200
_MOST_ADDRESSES = 50


class Candidate(NamedTuple):
    written: str
    points: int

    @property
    def is_certain(self) -> bool:
        return self.points >= _ENOUGH


def find_name(page: Page, entries: Coverage, zone: Coverage) -> Candidate | None:
    """The likeliest name. `entries` covers the lines that head jobs and schools."""
    handles = _handles(page)
    best: dict[str, Candidate] = {}
    for written, points in [*_labelled(page), *_by_position(page, entries, zone, handles)]:
        points += _points_for_words(written, handles)
        known = best.get(fold(written))
        if known is None or points > known.points:
            best[fold(written)] = Candidate(written, points)
    ranked = sorted(best.values(), key=lambda candidate: -candidate.points)
    if len(ranked) > 1 and ranked[0].points == ranked[1].points < _UNDER_A_LABEL:
        return Candidate(ranked[0].written, 0)
    return ranked[0] if ranked else None


def _handles(page: Page) -> str:
    """The person's addresses and links, folded, for a name to be looked for in."""
    handles = []
    for contact in page.contacts[:_MOST_ADDRESSES]:
        written = contact.of(page.text)
        if contact.kind != "phone" and page.layout.line_at(contact.start).section != "references":
            handles.append(fold(written.partition("@")[0] or written))
    return " ".join(handles)


def _points_for_words(written: str, handles: str) -> int:
    parts = [word for word in map(fold, WORD.findall(written)) if len(word) > 2]
    points = _PART_IN_AN_ADDRESS * min(2, sum(part in handles for part in parts))
    if parts and parts[0] in word_list("given_names"):
        points += _KNOWN_GIVEN_NAME
    is_backed = any(len(part) > 3 and part in handles for part in parts)
    if "," in written and not is_backed and word_list("given_names").isdisjoint(parts):
        return _LIKE_A_LIST
    return points


def _labelled(page: Page) -> Iterator[Candidate]:
    for line in page.layout.lines:
        if line.is_heading or line.section in ("work", "education", "references"):
            continue
        label = _LABEL.search(line.text[:_LONGEST_LINE])
        written = label and _name_at_start(line.text[label.end() :], alone_will_do=True)
        # One word beside "Name" in a table is the heading of the next column.
        cell = _IN_A_TABLE.match(page.layout.original, line.begins)
        if cell and not written:
            written = _name_at_start(page.text[cell.end() : line.end])
        if written:
            yield Candidate(written, _UNDER_A_LABEL)


def _by_position(
    page: Page, entries: Coverage, zone: Coverage, handles: str
) -> Iterator[Candidate]:
    lines = page.layout.lines
    in_first_lines = True
    for index, line in enumerate(lines):
        if line.is_heading:
            continue
        is_an_item = line.has_bullet and not in_first_lines
        if not (entries.touches(line) or is_an_item or _begins_with_a_place(page, line)):
            below = lines[index + 1] if index + 1 < len(lines) else None
            written = _name_on(line, below, handles)
            if written:
                is_at_top = in_first_lines and line.section in ("top", "contact")
                is_prominent = is_at_top or _opens_the_summary(line, lines[index - 1])
                yield Candidate(written, _points_for_line(line, written, is_prominent, zone))
        if in_first_lines and not _MAY_PRECEDE_THE_NAME.match(line.text):
            in_first_lines = any(link.start - line.start < 10 for link in page.links_in(line))


def _points_for_line(line: Line, written: str, is_prominent: bool, zone: Coverage) -> int:
    if line.section == "references":
        # A PDF may put the name after its sidebar, but only the addresses can show that.
        return _AMONG_REFEREES
    if is_prominent:
        points = _AT_THE_TOP
    elif zone.touches(line):
        points = 1
    else:
        points = 0 if line.text.isupper() else -1
    fills_the_line = len(fold(line.text)) <= len(fold(written))
    if fills_the_line and line.section != "work":
        points += 1
    return points


def _begins_with_a_place(page: Page, line: Line) -> bool:
    places = page.places_in([line])
    return bool(places) and places[0].certainty == "sure" and places[0].start - line.start < 3


def _opens_the_summary(line: Line, above: Line) -> bool:
    return line.section == "summary" and above.is_heading and bool(_INTRODUCTION.match(line.text))


def _name_on(line: Line, below: Line | None, handles: str) -> str | None:
    text = line.text[:_LONGEST_LINE]
    lead_in = _LEAD_IN.match(text)
    if lead_in:
        text = text[lead_in.end() :]
    spaced = _SPACED_OUT.match(text)
    if spaced:
        text = _closed_up(spaced[0], handles)
    written = _name_at_start(text) or _as_in_the_addresses(text, handles)
    if written:
        return written
    if below and _is_half_a_name(text, below, handles):
        return _name_at_start(f"{text} {below.text}")
    if re.fullmatch(r"\w+(?:\t| {2,})\w+", text):
        return _name_at_start(" ".join(text.split()))
    return None


def _name_at_start(text: str, alone_will_do: bool = False) -> str | None:
    written = _END_OF_A_NAME.split(text[:_LONGEST_LINE], maxsplit=1)[0].strip()
    if _IDEOGRAPHS.fullmatch(written):
        return written
    before_comma, _, after_comma = written.partition(",")
    attempts = [before_comma]
    if len(before_comma.split()) == 1 and not area_level(after_comma.strip()):
        attempts.insert(0, written)  # "Holm, Ida"
    for attempt in map(without_titles, attempts):
        if has_the_form_of_a_name(attempt, alone_will_do):
            return attempt
    return None


def _is_half_a_name(text: str, below: Line, handles: str) -> bool:
    """A single word may as well be a whole name, with a job title on the next line."""
    if not WORD.fullmatch(text) or below.is_heading:
        return False
    return (text.isupper() and below.text.isupper()) or fold(below.text.split()[0]) in handles


def _as_in_the_addresses(text: str, handles: str) -> str | None:
    """A name in lower case, or one that runs into a job title, shows by the e-mail address."""
    parts = text.split()[:4]
    if len(parts) < 2 or not all(len(part) > 2 and fold(part) in handles for part in parts[:2]):
        return None
    leading = []
    for part in parts:
        if not has_the_form_of_a_name(part.title(), alone_will_do=True):
            break
        leading.append(part)
    return " ".join(leading) if len(leading) > 1 else None


def _closed_up(spaced: str, handles: str) -> str:
    """Joins "I D A   H O L M". With no wider space, a known name or an address shows the break."""
    groups = [group.replace(" ", "") for group in re.split(r"\t| {2,}", spaced) if group]
    if len(groups) > 1:
        return " ".join(groups)
    letters = groups[0]
    for cut in range(len(letters) - 2, 2, -1):
        if fold(letters[:cut]) in word_list("given_names"):
            return f"{letters[:cut]} {letters[cut:]}"
    for cut in range(2, len(letters) - 2):
        if fold(letters[cut:]) in handles:
            return f"{letters[:cut]} {letters[cut:]}"
    return ""
