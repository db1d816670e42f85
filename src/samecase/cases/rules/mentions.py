"""Every place where an employer or a school is named, in full, for short or in a link."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from samecase.cases.marks import Mark, Mention, Organisation, Source
from samecase.cases.rules import words
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_city
from samecase.cases.rules.words import fold, folded_words
from samecase.cases.spans import Coverage, without_overlaps

MOST_ORGANISATIONS = 40
"""Edits change the first few. Searching for each of thousands would not be linear in the text."""

_COMMON = (
    words.ORGANISATION_WORDS
    | words.SCHOOL_WORDS
    | words.SUBJECTS
    | words.SMALL_WORDS
    | words.NEVER_IN_A_NAME - words.word_set("google microsoft linkedin github")
) | words.word_set("""
    state national technical online open central community city public high royal imperial global
    tech new north south east west northern southern eastern western american indian graduation
    example cloud search enterprise financial general united
""")
_PLATFORMS = words.word_set(
    "github gitlab linkedin twitter facebook gmail outlook yahoo medium google"
)
# Firms whose names are also those of products, and so turn up in anybody's skills.
_VENDORS = _PLATFORMS | words.word_set("""
    microsoft amazon aws oracle ibm apple adobe cisco sap salesforce meta intel nvidia unity stripe
    docker figma notion slack shopify autodesk siemens tableau snowflake databricks mongodb elastic
    vmware redhat atlassian openai twilio paypal zoom hubspot workday servicenow epic target
""")
_NEXT_WORD = re.compile(r"[ ,-]{1,2}([A-Z]\w+)")
_MOST_LINKS = 200
_HOST = re.compile(r"(?:https?:/+|[^@/]*@)?([\w.-]+)")
_LABEL = re.compile(r"[\w-]+(?=\.)")
_ACRONYM = re.compile(r" ?\(([A-Z][A-Za-z&-]*[A-Z])\)")
_GOES_ON_AS_A_NAME = re.compile(r" (?!I\b)[A-Z]")


def organisations(
    page: Page, named: Sequence[Mark], protected: Coverage
) -> tuple[Organisation, ...]:
    """`named` holds the spans that head entries, and `protected` what belongs to something else."""
    by_name: dict[str, list[Mark]] = {}
    for span in named:
        by_name.setdefault(fold(core_of(span.of(page.text))), []).append(span)
    taken = page.coverage(named)
    starts = sorted(span.start for span in named)
    found = []
    for spans in list(by_name.values())[:MOST_ORGANISATIONS]:
        name = " ".join(spans[0].of(page.text).split())
        acronyms = _acronyms(page, spans[0])
        own_entries = page.coverage(_entry_below(page, span, starts) for span in spans)
        others = [
            *_in_full(page, name, spans[0].source, own_entries),
            *_for_short(page, name, acronyms),
        ]
        mentions = [
            Mention(span.start, _past_acronym(page, span), source=span.source) for span in spans
        ]
        mentions += [
            each for each in others if not taken.touches(each) and not protected.touches(each)
        ]
        mentions += _in_links(page, name, acronyms, spans)
        found.append(Organisation(name, without_overlaps(mentions, len(page.text))))
    return tuple(found)


def core_of(name: str) -> str:
    """A name without its legal form and its acronym: "Fernway" for "Fernway Pvt. Ltd."."""
    parts = _ACRONYM.sub("", name).split()
    while len(parts) > 1 and (fold(parts[-1]) in words.LEGAL_FORMS or parts[-1] == "&"):
        parts.pop()
    return " ".join(parts).rstrip(",")


def telling_word(name: str) -> str | None:
    """The one word that people use for it, if it has one: "Fernway" for "Fernway Logistics"."""
    own = [word for word in core_of(name).split() if fold(word) not in _COMMON]
    if (
        len(own) != 1
        or not name.startswith(own[0])
        or len(own[0]) < 4
        or is_city(own[0])
        or area_level(own[0])
    ):
        return None
    return own[0].strip(",")


def _past_acronym(page: Page, span: Mark) -> int:
    following = _ACRONYM.match(page.text, span.end)
    is_its_own = (
        following and following[1][0] == page.text[span.start] and not area_level(following[1])
    )
    return following.end() if following and is_its_own else span.end


def _acronyms(page: Page, span: Mark) -> list[str]:
    """The stated one, those in the name, and the initials of its first three or more words."""
    written = page.text[span.start : _past_acronym(page, span)]
    name = _ACRONYM.sub("", written)
    found = _ACRONYM.findall(written)
    if not name.isupper():
        found += re.findall(
            r"\b[A-Z]{3,}\b" if _is_school(name) else r"^[A-Z]{3,}(?= )", core_of(name)
        )
    parts = folded_words(name)
    initials = "".join(word[0] for word in parts if word not in words.SMALL_WORDS).upper()
    shortest = 3 if _is_school(name) else max(3, len(initials))
    found += [initials[:length] for length in range(shortest, len(initials) + 1)]
    if len(parts) > 3:
        found.append("".join(word[0] for word in parts).upper())
    return [
        each
        for each in dict.fromkeys(found)
        if not area_level(each) and fold(each) not in words.DEGREES
    ]


def _is_school(name: str) -> bool:
    return bool(
        words.SCHOOL_WORDS.intersection(folded_words(name)) or words.SCHOOL_SHORT_NAMES.match(name)
    )


def _entry_below(page: Page, span: Mark, starts: list[int]) -> Mark:
    """From a name to the next one, or to the end of its section."""
    sections = page.layout.sections
    section = sections[max(0, bisect_right(sections, span.start, key=lambda each: each.start) - 1)]
    following = starts[bisect_right(starts, span.start) :][:1]
    return Mark(span.end, max(span.end, min([section.end, *following])))


def _in_full(page: Page, name: str, source: Source, own_entries: Coverage) -> Iterator[Mention]:
    core = core_of(name)
    for spelling in dict.fromkeys([name, _ACRONYM.sub("", name), core]):
        is_common = _is_common(spelling)
        is_distinct = fold(spelling) not in _VENDORS and (
            not is_common or (" " in spelling and spelling == name)
        )
        is_stated = source == "user" and spelling == name
        for span in _occurrences(page.text, spelling):
            # Under its own name, even "Oracle Cloud" points to the employer.
            is_at_home = own_entries.touches(span) and not is_common
            if is_distinct or is_stated or is_at_home or _stands_alone(page, span, spelling):
                yield Mention(span.start, span.end)
    if " " not in core and len(core) > 4 and not _is_common(core) and fold(core) not in _VENDORS:
        for lowered in re.finditer(rf"(?<![\w-]){re.escape(core.lower())}(?![\w@-])", page.text):
            in_a_path = page.text[lowered.start() - 1 : lowered.start()] == "/"
            if in_a_path or own_entries.touches(Mark(*lowered.span())):
                yield Mention(*lowered.span(), "handle")


def _for_short(page: Page, name: str, acronyms: list[str]) -> Iterator[Mention]:
    is_school = _is_school(name)
    word = telling_word(re.sub(r"^[A-Z]{3,} (?=[A-Z][a-z])", "", name) if is_school else name)
    own_words = set(re.findall(r"[A-Z]\w+", name))
    for short in filter(None, [word, *acronyms]):
        for span in _occurrences(page.text, short):
            is_meant = short in acronyms or _is_spoken_of(page, span)
            if (is_meant and _stands_alone(page, span, short)) or (
                is_school and _begins_a_name(page, span)
            ):
                campus = _NEXT_WORD.match(page.text, span.end)
                if (
                    campus
                    and campus[1] not in own_words
                    and is_city(campus[1])
                    and "," not in campus[0]
                ):
                    continue  # Another school of the same system.
                yield Mention(
                    span.start,
                    campus.end() if campus and campus[1] in own_words else span.end,
                    "short",
                )


def _is_common(text: str) -> bool:
    return _COMMON.issuperset(folded_words(text))


def _occurrences(text: str, spelling: str) -> Iterator[Mark]:
    """As whole words, in any letter case but all lower, and perhaps wrapped over two lines."""
    first_word = spelling.split()[0]
    # Compiling a pattern costs more than all these searches.
    if not any(form in text for form in (first_word, first_word.upper(), first_word.title())):
        return
    pattern = r"[ \n]{1,9}".join(map(re.escape, spelling.split()))
    for found in re.finditer(rf"(?i)(?<![\w.-])(?<!\w@){pattern}(?![\w@]|\.\w)", text):
        is_lowered = (
            found[0][1:].islower() and not spelling[1:].islower() and not spelling.isupper()
        )
        is_another_word = spelling.isupper() and len(spelling) <= 4 and not found[0].isupper()
        if found[0] == spelling or not (found[0].islower() or is_lowered or is_another_word):
            yield Mark(*found.span())


def _stands_alone(page: Page, span: Mark, spelling: str) -> bool:
    """Not so in "Google Cloud" or in a list of skills, where the word is a product's."""
    line = page.layout.line_at(span.start)
    before = page.text[max(line.start, span.start - 30) : span.start]
    if (
        _is_common(spelling)
        or line.section == "skills"
        or _GOES_ON_AS_A_NAME.match(page.text, span.end)
    ):
        return False
    if page.text.startswith(":", span.end) and fold(spelling) in _PLATFORMS:
        return False
    is_in_a_list = before.endswith(", ") and re.match(
        r",|$| and [A-Z]", page.text[span.end : line.end]
    )
    return not is_in_a_list and not re.search(r"(?:(?<=\w )[A-Z]\w+ |using |/)$", before)


def _is_spoken_of(page: Page, span: Mark) -> bool:
    """Only in mid-sentence does a capital show that "Creative" is meant as a name."""
    before = page.text[max(0, span.start - 12) : span.start]
    return bool(re.search(r"\b[a-z]+ \Z", before)) or page.text.startswith(("'s", "’s"), span.end)


def _begins_a_name(page: Page, span: Mark) -> bool:
    """Such as "Tarn Chess Club", which gives the school away."""
    line = page.layout.line_at(span.start)
    after_a_name = re.search(
        r"[A-Z]\w+ $", page.text[max(line.start, span.start - 30) : span.start]
    )
    goes_on_in_lower_case = (
        re.match(r" [a-z]", page.text[span.end : span.end + 2]) and not span.of(page.text).isupper()
    )
    return line.section != "skills" and not after_a_name and not goes_on_in_lower_case


def _in_links(page: Page, name: str, acronyms: list[str], spans: list[Mark]) -> Iterator[Mention]:
    """A domain that spells the name, or that begins like it and stands right beside it."""
    spellings = {
        fold(name),
        fold(core_of(name)),
        fold(telling_word(name) or ""),
        *map(fold, acronyms),
    }
    beginnings = tuple(word for word in folded_words(name) if len(word) > 3 and word not in _COMMON)
    lines = {page.layout.index_at(span.start) for span in spans}
    for contact in page.links_in(Mark(0, len(page.text)))[:_MOST_LINKS]:
        host = _HOST.match(page.text, contact.start, contact.end)
        if host is None:
            continue
        line = page.layout.index_at(contact.start)
        is_beside = not lines.isdisjoint(range(line - 4, line + 1))
        is_academic = _is_school(name) and bool(re.search(r"\.(?:edu|ac)\b", host[1]))
        is_its_address = any(0 < contact.start - span.end <= 3 for span in spans)
        for label in _LABEL.finditer(page.text, *host.span(1)):
            folded = fold(label[0])
            is_its_own = folded in spellings or (
                (is_beside or is_academic) and folded.startswith(beginnings)
            )
            is_its_own |= (
                is_its_address and folded != "www" and contact.kind == "link" and len(folded) > 3
            )
            if (
                is_its_own
                and len(folded) > 2
                and folded not in _PLATFORMS
                and folded not in _COMMON
            ):
                yield Mention(*label.span(), "handle")
