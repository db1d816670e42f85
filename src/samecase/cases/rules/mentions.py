"""Every place where an employer or a school is named, in full, for short or in a link."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from samecase.cases.marks import Contact, Mark, Mention, Organisation
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_city
from samecase.cases.rules.short_names import (
    PLATFORMS,
    STATED_ACRONYM,
    VENDORS,
    acronyms_of,
    core_of,
    is_common,
    is_school,
    telling_word,
)
from samecase.cases.rules.words import fold, folded_words
from samecase.cases.spans import Coverage, without_overlaps

# Edits change the first few. Searching for each of thousands would not be linear in the text.
_MOST_ORGANISATIONS = 40
_MOST_LINKS = 200
_LINES_TO_ITS_LINK = 4

_NEXT_WORD = re.compile(r"[ ,-]{1,2}([A-Z]\w+)")
_HOST = re.compile(r"(?:https?:/+|[^@/]*@)?([\w.-]+)")
_DOMAIN_LABEL = re.compile(r"[\w-]+(?=\.)")
_STARTS_A_WORD = re.compile(r"(?<![\w.-])(?<!\w@)")
_ENDS_A_WORD = re.compile(r"(?![\w@]|\.\w)")
_BETWEEN_WORDS = re.compile(r"[ \n]{1,9}")
_BEGINS_A_LONGER_NAME = re.compile(r" (?!I\b)[A-Z]")
_BEFORE_A_PRODUCT = re.compile(r"(?:(?<=\w )[A-Z]\w+ |using |/)\Z")


def organisations(
    page: Page, named: Sequence[Mark], protected: Coverage
) -> tuple[Organisation, ...]:
    """`named` holds the spans that head entries, and `protected` what belongs to something else."""
    by_name: dict[str, list[Mark]] = {}
    for span in named:
        by_name.setdefault(fold(core_of(span.of(page.text))), []).append(span)
    in_headers = page.coverage(named)
    starts = sorted(span.start for span in named)
    found = []
    for spans in list(by_name.values())[:_MOST_ORGANISATIONS]:
        search = _Search(page, spans, starts)
        mentions = list(search.headers)
        for mention in (*search.in_full(), *search.in_lower_case(), *search.for_short()):
            if not in_headers.touches(mention) and not protected.touches(mention):
                mentions.append(mention)
        mentions += search.in_links()
        found.append(Organisation(search.name, without_overlaps(mentions, len(page.text))))
    return tuple(found)


class _Search:
    """For one organisation. `starts` says where the entries of all of them begin."""

    def __init__(self, page: Page, spans: list[Mark], starts: list[int]) -> None:
        self._page, self._text = page, page.text
        self.name = " ".join(spans[0].of(page.text).split())
        self.headers = [self._with_acronym(span) for span in spans]
        self._core = core_of(self.name)
        self._acronyms = acronyms_of(" ".join(self.headers[0].of(page.text).split()))
        self._own_entries = page.coverage(self._entry_below(span, starts) for span in spans)

    def in_full(self) -> Iterator[Mention]:
        for spelling in dict.fromkeys([self.name, STATED_ACRONYM.sub("", self.name), self._core]):
            counts_anywhere = self._counts_anywhere(spelling)
            for span in _occurrences(self._text, spelling):
                # Under its own name, even "Oracle Cloud" points to the employer.
                is_at_home = self._own_entries.touches(span) and not is_common(spelling)
                if counts_anywhere or is_at_home or self._stands_alone(span):
                    yield Mention(span.start, span.end)

    def in_lower_case(self) -> Iterator[Mention]:
        """In the path of a link, or carelessly typed under its own name."""
        word = self._core.lower()
        if " " in word or len(word) <= 4 or word not in self._text:
            return
        if is_common(word) or fold(word) in VENDORS:
            return
        for found in re.finditer(rf"(?<![\w-]){re.escape(word)}(?![\w@-])", self._text):
            mention = Mention(*found.span(), "handle")
            if mention.text_before(self._text, 1) == "/" or self._own_entries.touches(mention):
                yield mention

    def for_short(self) -> Iterator[Mention]:
        own_words = re.findall(r"\w+", self.name)
        for short in filter(None, [telling_word(self.name), *self._acronyms]):
            for span in _occurrences(self._text, short):
                if not self._is_meant(span):
                    continue
                campus = _NEXT_WORD.match(self._text, span.end)
                if campus and campus[1] in own_words:
                    yield Mention(span.start, campus.end(), "short")
                elif not campus or "," in campus[0] or not is_city(campus[1]):
                    # With another city after it, it would be another school of the same system.
                    yield Mention(span.start, span.end, "short")

    def in_links(self) -> Iterator[Mention]:
        """A domain that spells the name, or that begins like it and stands right beside it."""
        names = [self.name, self._core, telling_word(self.name) or "", *self._acronyms]
        spellings = set(map(fold, names))
        for link in self._page.links_in(Mark(0, len(self._text)))[:_MOST_LINKS]:
            host = _HOST.match(self._text, link.start, link.end)
            if host is None:
                continue
            for label in _DOMAIN_LABEL.finditer(self._text, *host.span(1)):
                word = fold(label[0])
                if len(word) <= 2 or word in PLATFORMS or is_common(word):
                    continue
                if word in spellings or self._is_its_domain(word, link, host[1]):
                    yield Mention(*label.span(), "handle")

    def _is_its_domain(self, word: str, link: Contact, host: str) -> bool:
        headers = self.headers[:_MOST_ORGANISATIONS]
        follows_the_name = any(0 < link.start - each.end <= 3 for each in headers)
        if follows_the_name and link.kind == "link" and len(word) > 3:
            return True
        own = [part for part in folded_words(self.name) if len(part) > 3 and not is_common(part)]
        if not word.startswith(tuple(own)):
            return False
        if is_school(self.name) and re.search(r"\.(?:edu|ac)\b", host):
            return True
        index_at = self._page.layout.index_at
        lines_below = (index_at(link.start) - index_at(each.start) for each in headers)
        return any(0 <= lines <= _LINES_TO_ITS_LINK for lines in lines_below)

    def _with_acronym(self, span: Mark) -> Mention:
        acronym = STATED_ACRONYM.match(self._text, span.end)
        if acronym and acronym[1][0] == self._text[span.start] and not area_level(acronym[1]):
            return Mention(span.start, acronym.end(), source=span.source)
        return Mention(span.start, span.end, source=span.source)

    def _entry_below(self, span: Mark, starts: list[int]) -> Mark:
        """From a name to the next one, or to the end of its section."""
        ends = [self._page.layout.section_at(span.start).end]
        following = bisect_right(starts, span.start)
        ends += starts[following : following + 1]
        return Mark(span.end, max(span.end, min(ends)))

    def _counts_anywhere(self, spelling: str) -> bool:
        is_whole_name = spelling == self.name
        if is_whole_name and self.headers[0].source == "user":
            return True
        if fold(spelling) in VENDORS:
            return False
        return not is_common(spelling) or (is_whole_name and " " in spelling)

    def _stands_alone(self, span: Mark) -> bool:
        """Not so in "Google Cloud" or in a list of skills, where the word is a product's."""
        line, written = self._page.layout.line_at(span.start), span.of(self._text)
        before = span.text_before(self._text, min(30, span.start - line.start))
        after = self._text[span.end : line.end]
        if is_common(written) or line.section == "skills" or _BEGINS_A_LONGER_NAME.match(after):
            return False
        labels_a_profile = after.startswith(":") and fold(written) in PLATFORMS
        is_in_a_list = before.endswith(", ") and re.match(r",|$| and [A-Z]", after)
        return not (labels_a_profile or is_in_a_list or _BEFORE_A_PRODUCT.search(before))

    def _is_meant(self, short: Mark) -> bool:
        """Only in mid-sentence does a capital show that "Creative" is meant as a name."""
        before, after = short.text_before(self._text, 30), short.text_after(self._text, 2)
        is_acronym = short.of(self._text).isupper()
        is_spoken_of = re.search(r"\b[a-z]+ \Z", before) or after in ("'s", "’s")
        if (is_acronym or is_spoken_of) and self._stands_alone(short):
            return True
        # A school also shows in "Marlow Chess Club".
        if not is_school(self.name) or self._page.layout.line_at(short.start).section == "skills":
            return False
        is_an_adjective = re.match(r" [a-z]", after) and not is_acronym
        return not is_an_adjective and not re.search(r"[A-Z]\w+ \Z", before)


def _occurrences(text: str, spelling: str) -> Iterator[Mark]:
    """As whole words, in capitals too, and perhaps wrapped over two lines."""
    parts = spelling.replace("İ", "i").lower().split()
    if not parts:
        return
    # A pattern for each spelling would be simpler, but compiling it costs more than all of this.
    lower = _in_lower_case(text)
    start = lower.find(parts[0])
    while start >= 0:
        end = _end_of_words(lower, start, parts)
        if end and _STARTS_A_WORD.match(text, start) and _ENDS_A_WORD.match(text, end):
            if _is_the_same_name(text[start:end], spelling):
                yield Mark(start, end)
            start = end - 1
        start = lower.find(parts[0], start + 1)


@lru_cache(maxsize=1)
def _in_lower_case(text: str) -> str:
    """Of the same length. Only the dotted capital I would become two characters."""
    return text.replace("İ", "i").lower()


def _end_of_words(text: str, start: int, parts: Sequence[str]) -> int | None:
    end = start + len(parts[0])
    for part in parts[1:]:
        gap = _BETWEEN_WORDS.match(text, end)
        if gap is None or not text.startswith(part, gap.end()):
            return None
        end = gap.end() + len(part)
    return end


def _is_the_same_name(written: str, spelling: str) -> bool:
    """ "Cloud consulting" is no mention of Cloud Consulting, nor "Mit" of MIT."""
    if written == spelling or written.isupper():
        return True
    if spelling.isupper():
        return len(spelling) > 4 and not written.islower()
    has_lost_capitals = written[1:].islower() and not spelling[1:].islower()
    return not written.islower() and not has_lost_capitals
