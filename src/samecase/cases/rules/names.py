"""The person's name: under a label, or the line that the layout and the addresses agree on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from samecase.cases.marks import Mark, PersonName, Source
from samecase.cases.rules import words
from samecase.cases.rules.headings import section_opened_by
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_city
from samecase.cases.rules.words import WORD, fold, word_list
from samecase.cases.spans import Coverage

HONORIFIC = r"(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Er|Shri|Smt|Herr|Frau|MR|MRS|MS|MISS|DR)"
_LABELLED = re.compile(
    r"(?i)(?:^|[\t|])\W{0,3}(?:(?:full |applicant |candidate |patient |legal )?name|applicant|candidate"
    r"|patient|borrower|nombre|nom|nome|姓 ?名|성명|이름|имя|фио)(?:\s{0,30}[:：]|\t)[\s-]{0,30}(?=\S)"
)
_LEAD_IN = re.compile(
    r"(?i)(?:r[eé]sum[eé]|cv|curriculum vitae|lebenslauf)(?: of| for| von| de|:| [-–—|]{1,2})? +"
    r"|(?:hi|hello)\W+(?:I['’]m|I am|my name is) |\W+"
)
_ENDS = re.compile(
    r"\t| {2,}| ?[|•·<\[]| ?[(（](?![A-Z][a-z]+\) \w)| [-–—/]{1,2} |—|['’]s | (?:is|has|holds)\b|(?<=[a-z]{3})\.(?: |$)"
    r"| (?=\S+@|\+?\(?\d|E-?mail|Phone|Mobile|(?i:r[eé]sum[eé]|cv|curriculum)\b)|[:!]"
)
_SUFFIX = re.compile(r",? (?:Jr|Sr|II|III|IV|Ph\.?D|MBA|M\.?D|CPA|PMP|RN|BSN|MSc|Esq)\b\.?.*|\.$")
_NICKNAME = re.compile(r"""["“'‘(]([^\W\d_]+)["”'’)]""")
_SPACED = re.compile(
    r"(?:[^\W\d_a-z]{1,2}[ \t]{1,4}){4,}[^\W\d_a-z]{1,2}|(?:[^\W\d_][ \t]{1,4}){5,}[^\W\d_]"
)
_IDEOGRAPHS = re.compile(r"[\u3400-\u9fff\uac00-\ud7af]{2,4}")
_BEFORE_THE_NAME = re.compile(
    r"(?i)\W*(?:r[eé]sum[eé]|cv|curriculum|lebenslauf|last updated|page \d|confidential)"
)
_INTRODUCES = re.compile(r"(?:\S+ ){2,3}is an? ")
_LONGEST_LINE = 200
_ENOUGH = 4
_BY_A_LABEL = 10


@dataclass(frozen=True)
class Candidate:
    written: str
    score: int


def find_name(page: Page, entries: Coverage, zone: Coverage) -> Candidate | None:
    """The likeliest name. `is_certain` says whether it can be relied on."""
    handles = " ".join(
        fold(contact.of(page.text).partition("@")[0] or contact.of(page.text))
        for contact in page.contacts[:50]
        if contact.kind != "phone" and page.layout.line_at(contact.start).section != "references"
    )
    best: dict[str, Candidate] = {}
    for written, score in _candidates(page, entries, zone, handles):
        score += _evidence(written, handles)
        known = best.get(fold(written))
        if known is None or score > known.score:
            best[fold(written)] = Candidate(written, score)
    ranked = sorted(best.values(), key=lambda candidate: -candidate.score)
    if len(ranked) > 1 and ranked[0].score == ranked[1].score < _BY_A_LABEL:
        return Candidate(ranked[0].written, 0)
    return ranked[0] if ranked else None


def is_certain(candidate: Candidate) -> bool:
    return candidate.score >= _ENOUGH


def take_apart(written: str, text: str, source: Source = "rules") -> PersonName:
    """`text` is the case, whose titles and addresses show which part is the family name."""
    written = _SUFFIX.sub("", re.sub(rf"^(?:{HONORIFIC}\.? )+", "", " ".join(written.split())))
    nicknames = _NICKNAME.findall(written)
    family_first, comma, rest = _NICKNAME.sub("", written).partition(", ")
    parts = (f"{rest} {family_first}" if comma else family_first).split() or [written]
    if not comma and _begins_with_family_name(parts, text):
        parts = [*reversed(parts[1:]), parts[0]]
    full = written.title() if written.isupper() else written
    if len(parts) == 1:
        return PersonName(full, (parts[0], *nicknames), (), (), source)
    begins = len(parts) - (len(family_first.split()) if comma else 1)
    while begins > 1 and fold(parts[begins - 1]) in words.NAME_PARTICLES:
        begins -= 1
    return PersonName(
        full, (parts[0], *nicknames), tuple(parts[1:begins]), tuple(parts[begins:]), source
    )


def _begins_with_family_name(parts: list[str], text: str) -> bool:
    if len(parts) < 2:
        return False
    first, last = fold(parts[0]), fold(parts[-1])
    if (
        parts[0].isupper()
        and len(first) > 2
        and parts[-1][:2].istitle()
        and parts[-1][-1].islower()
    ):
        return True
    titled = {fold(word) for word in re.findall(rf"\b{HONORIFIC}\.? (\w+)\b(?! [A-Z])", text)}
    return first in titled or (
        first in words.FAMILY_NAME_FIRST
        and last not in words.FAMILY_NAME_FIRST
        and (
            "-" in parts[-1]
            or f"{last}.{first}@" in text.lower()
            or (last not in word_list("given_names") and first not in word_list("given_names"))
        )
    )


def _candidates(
    page: Page, entries: Coverage, zone: Coverage, handles: str
) -> Iterator[tuple[str, int]]:
    """Each thing that has the form of a name, with the points that its place on the page earns."""
    lines = page.layout.lines
    is_first = True
    for index, line in enumerate(lines):
        if line.is_heading:
            continue
        if line.section == "references":
            # A PDF may put the name after its sidebar, but only the addresses can show that.
            yield from ((written, -2) for written in _names_on(line, [], handles))
            continue
        label = _LABELLED.search(line.text[:_LONGEST_LINE])
        if label and line.section not in ("work", "education"):
            written = _name_at_start(line.text[label.end() :][:_LONGEST_LINE], labelled=True)
            if written:
                yield written, _BY_A_LABEL
        is_a_place = any(
            place.certainty == "sure" and place.start - line.start < 3
            for place in page.places_in([line])
        )
        if not entries.touches(line) and not is_a_place and (is_first or not line.has_bullet):
            points = (
                _ENOUGH
                if is_first and line.section in ("top", "contact")
                else int(zone.touches(line))
            )
            if (
                line.section == "summary"
                and lines[index - 1].is_heading
                and _INTRODUCES.match(line.text)
            ):
                points = _ENOUGH
            for written in _names_on(line, lines[index + 1 : index + 2], handles):
                stands_alone = len(fold(line.text)) <= len(fold(written))
                yield (
                    written,
                    points
                    + int(stands_alone and line.section != "work")
                    - int(points == 0 and not line.text.isupper()),
                )
        if is_first and not _BEFORE_THE_NAME.match(line.text) and not _is_contact(page, line):
            is_first = False


def _is_contact(page: Page, line: Line) -> bool:
    return any(contact.start - line.start < 10 for contact in page.links_in(line))


def _names_on(line: Line, below: list[Line], handles: str) -> Iterator[str]:
    text = line.text[:_LONGEST_LINE]
    lead_in = _LEAD_IN.match(text)
    text = text[lead_in.end() :] if lead_in else text
    spaced = _SPACED.match(text)
    if spaced:
        text = _closed_up(spaced[0], handles)
    written = _name_at_start(text)
    if written is None:
        written = _as_in_the_addresses(text, handles)
    if written is None and below and _is_half_a_name(text, below[0], handles):
        written = _name_at_start(f"{text} {below[0].text[:_LONGEST_LINE]}")
    if written is None and re.fullmatch(r"\w+(?:\t| {2,})\w+", text):
        written = _name_at_start(" ".join(text.split()))
    if written:
        yield written


def _is_half_a_name(text: str, below: Line, handles: str) -> bool:
    """A single word may as well be a whole name, with a job title on the next line."""
    if not WORD.fullmatch(text) or below.is_heading:
        return False
    return (text.isupper() and below.text.isupper()) or fold(below.text.split()[0]) in handles


def _as_in_the_addresses(text: str, handles: str) -> str | None:
    """A name in lower case, or one that runs into a job title, shows by the e-mail address."""
    if fold(text.partition(" ")[0]) not in handles:
        return None
    leading = []
    for word in text.split()[:4]:
        if not has_the_form_of_a_name(word.title(), alone_will_do=True):
            break
        leading.append(word)
    is_confirmed = len(leading) > 1 and all(
        len(word) > 2 and fold(word) in handles for word in leading[:2]
    )
    return " ".join(leading) if is_confirmed else None


def _closed_up(spaced: str, handles: str) -> str:
    """Joins "N O R A   V A L E". With no wider space, an address or a known name shows the break."""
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


def _name_at_start(text: str, labelled: bool = False) -> str | None:
    end = _ENDS.search(text)
    written = (text[: end.start()] if end else text).strip()
    if _IDEOGRAPHS.fullmatch(written) and not re.search("简历|簡歷|履歴|信息|이력서", written):
        return written
    before_comma, _, after_comma = written.partition(",")
    is_reversed = len(before_comma.split()) == 1 and not area_level(after_comma.strip())
    for attempt in (written if is_reversed else "", before_comma):
        attempt = _SUFFIX.sub("", re.sub(rf"^(?:{HONORIFIC}\.? )+", "", attempt))
        if attempt and has_the_form_of_a_name(attempt, alone_will_do=labelled):
            return attempt
    return None


def has_the_form_of_a_name(written: str, alone_will_do: bool = False) -> bool:
    parts = _NICKNAME.sub("", written).replace(",", "").replace(".", ". ").split()
    if not (1 if alone_will_do else 2) <= len(parts) <= 7 or section_opened_by(written):
        return False
    own = []
    for part in parts:
        word = fold(part)
        is_particle = word in words.NAME_PARTICLES or re.match(r"(?:al|el|d|l)[-'’][A-Z]", part)
        if not WORD.fullmatch(part.rstrip(".")) or not (
            part[0].isupper() or is_particle or not part[0].islower()
        ):
            return False
        if word not in words.NAME_PARTICLES and len(word) > 1:
            own.append(word)
    if (
        not 1 <= len(own) <= 4
        or (len(parts) > 2 and all(len(part) == 1 for part in parts))
        or is_city(written)
        or area_level(written)
    ):
        return False
    is_known = own[0] in word_list("given_names")
    for word in own:
        is_a_trade = words.is_title_word(word) and not (
            is_known and word in ("baker", "cook", "painter", "head")
        )
        other_things = (
            words.NEVER_IN_A_NAME,
            words.ORGANISATION_WORDS,
            words.SCHOOL_WORDS,
            words.SUBJECTS - {"art", "law"},
        )
        if is_a_trade or any(word in kind for kind in other_things):
            return False
    return True


def _evidence(written: str, handles: str) -> int:
    parts = [fold(word) for word in WORD.findall(written) if len(fold(word)) > 2]
    in_handles = sum(part in handles for part in parts)
    is_known = any(part in word_list("given_names") for part in parts[:1])
    return 2 * min(2, in_handles) + 3 * is_known


def second_script(text: str, after: int) -> Mark | None:
    """The same name in other letters, right after it: "Xiaolan Zhou (周晓兰)"."""
    found = re.compile(
        r"(?: ?[/|] ?| ?[(（]| )([^\W\d_\u0000-\u024f\u1e00-\u1eff][^\W\d_a-zA-Z]*(?: [^\W\d_a-zA-Z]+){0,3})[)）]?"
    ).match(text, after)
    return Mark(*found.span()) if found and len(found[1]) > 1 else None
