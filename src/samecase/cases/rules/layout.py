"""A case as lines in sections, with its markup blanked out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from samecase.cases.marks import Mark, Section, SectionKind
from samecase.cases.rules.headings import section_in_plain_words, section_opened_by

GAP = "\t"
"""Stands for markup and icons, which part the things on a line as a tab does."""

_MARKUP = re.compile(
    r"""
      <!--(?s:.{0,1000}?)-->
    | </?(?:span|div|p|b|i|u|em|strong|br|h[1-6]|li|ul|td|tr|small|center|a|img)\b[^<>\n]{0,300}>
    | &(?:nbsp|emsp|ensp|middot|bull);
    | \*{2,3} | (?<!\w)\*(?=\S) | (?<=\S)\*(?!\w)
    | (?<![\w/.])_{1,2}(?=\w) | (?<=[\w)])_{1,2}(?![\w@/.])
    | ^[ ]{0,8}\#{1,6}(?=[ ]) | ` | [-=_~─━═]{4,} | \\$
    # An icon font's symbols come out of a PDF as stray letters.
    | (?<!\S)(?![àÀéèÈÉ])[\u00c0-\u036f](?=[ ][^\sa-zA-Z]|[ ]\w\w)
    | [\ue000-\uf8ff\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\ufffd\u200b\x00-\x08\x80-\x9f]
    """,
    re.VERBOSE | re.MULTILINE,
)
_LOOK_ALIKES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f\u2010\u2011", "     --")
# The range of private characters holds the bullets of Word's symbol fonts.
_BULLET = re.compile(
    r"\s*(?:[-*+–>o] |[•▪◦·▸‣●○■□➢➤►✓✔❖⋄∙§\uf0a7\uf0b7\uf0d8\uf076\uf0fc] ?|\d\d?[.)] )"
)
_MARKDOWN_HEADING = re.compile(r" {0,8}(#{1,6}) ")
_WIDE_SPACE = re.compile(r" {2,}")
_FLATTENED = 180
_FEWEST_BREAKS = 6
_LONGEST_LINE = 1000
ADDRESS_FIELD = re.compile(r"(?i)(?P<own>(?:home|current|permanent) )?(?:address|residence)\t* ?:")
_FIELD = re.compile(r"[\w -]{2,20}\t*:\s*\S")
_EMPLOYER_FIELD = re.compile(r"(?i)(?:employer|company|organi[sz]ation)\b[^:]{0,8}:")


@dataclass(frozen=True, slots=True)
class Line(Mark):
    """A line that has words on it. Its span leaves out a bullet and a heading before them."""

    text: str
    begins: int
    """Where the whole line begins in the case."""
    section: SectionKind
    section_number: int
    is_heading: bool
    has_bullet: bool
    after_blank: bool


@dataclass(frozen=True)
class Layout:
    original: str
    text: str
    """As long as the original, so that a span means the same in both."""
    lines: list[Line]
    is_laid_out: bool = False
    """False for JSON, where the place of a line says nothing."""

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        firsts: dict[int, Line] = {}
        for line in self.lines:
            firsts.setdefault(line.section_number, line)
        starts = [line.begins for line in firsts.values()]
        ends = [*starts[1:], len(self.text)]
        return tuple(
            Section(line.begins, end, line.section)
            for line, end in zip(firsts.values(), ends, strict=False)
        )

    @cached_property
    def _beginnings(self) -> list[int]:
        return [line.start for line in self.lines]

    def index_at(self, position: int) -> int:
        return max(0, bisect_right(self._beginnings, position) - 1)

    def line_at(self, position: int) -> Line:
        return self.lines[self.index_at(position)]

    def section_at(self, position: int) -> Section:
        index = bisect_right(self.sections, position, key=lambda section: section.start)
        return self.sections[max(0, index - 1)]

    def end_with(self, lines: list[Line], kind: SectionKind) -> None:
        """Makes the last lines a section of their own."""
        for index, line in enumerate(lines, start=len(self.lines) - len(lines)):
            self.lines[index] = replace(line, section=kind, section_number=line.section_number + 1)

    def move(self, lines: list[Line], kind: SectionKind) -> None:
        """For lines whose content shows that they do not belong under their heading."""
        for line in lines:
            self.lines[self.index_at(line.start)] = replace(line, section=kind)

    def blocks(self, kind: SectionKind) -> list[list[Line]]:
        """The lines under each heading of this kind."""
        blocks: dict[int, list[Line]] = {}
        for line in self.lines:
            if line.section == kind and not line.is_heading:
                blocks.setdefault(line.section_number, []).append(line)
        return list(blocks.values())


def read_layout(original: str) -> Layout:
    text = _MARKUP.sub(lambda markup: re.sub(r"[^\n]", GAP, markup[0]), original)
    text = text.translate(_LOOK_ALIKES)
    reader = _LineReader(original, text)
    for span in _line_spans(text):
        reader.read(span)
    return Layout(original, text, reader.lines, is_laid_out=True)


def trimmed(text: str, start: int, end: int, junk: str = " \t") -> Mark:
    piece = text[start:end]
    inner = piece.strip(junk)
    start += len(piece) - len(piece.lstrip(junk))
    return Mark(start, start + len(inner))


def _line_spans(text: str) -> Iterator[Mark]:
    """Text taken from a web page has runs of spaces where its line breaks were."""
    start = 0
    for line in text.split("\n"):
        end = start + len(line)
        breaks = list(_WIDE_SPACE.finditer(text, start, end)) if len(line) > _FLATTENED else []
        if len(breaks) >= _FEWEST_BREAKS:
            for wide_space in breaks:
                yield from in_pieces(text, Mark(start, wide_space.start()))
                start = wide_space.end()
        yield from in_pieces(text, Mark(start, end))
        start = end + 1


def in_pieces(text: str, span: Mark) -> Iterator[Mark]:
    """Rules look around within a line, so they are linear in the text only if lines are short."""
    start = span.start
    while span.end - start > _LONGEST_LINE:
        space = text.rfind(" ", start + _LONGEST_LINE // 2, start + _LONGEST_LINE)
        end = space if space > 0 else start + _LONGEST_LINE
        yield Mark(start, end)
        start = end
    yield Mark(start, span.end)


class _LineReader:
    """Follows the sections from one line to the next."""

    def __init__(self, original: str, text: str) -> None:
        self.lines: list[Line] = []
        self._original, self._text = original, text
        self._section: SectionKind = "top"
        self._number = 0
        self._heading_level = 0
        self._after_blank = False
        self._last_heading = ""
        self._last_heading_stood_alone = False
        self._in_a_field = False
        """The section was opened by a field of a form, such as "Work: Buyer"."""
        self._has_an_address = False

    def read(self, whole: Mark) -> None:
        bullet = _BULLET.match(self._original, whole.start, whole.end)
        span = trimmed(self._text, bullet.end() if bullet else whole.start, whole.end)
        if not re.search(r"\w", span.of(self._text)):
            self._after_blank = True
            return
        markdown = _MARKDOWN_HEADING.match(self._original, whole.start, whole.end)
        level = len(markdown[1]) if markdown else 0
        self._follow_the_form(span.of(self._text))
        kind = None if bullet else self._heading(span.of(self._text), level)
        if kind:
            self._open(kind, level)
            follows_a_field = bool(self.lines and _FIELD.match(self.lines[-1].text))
            is_a_label = span.of(self._text).endswith(":") and not self._after_blank
            self._in_a_field = follows_a_field and is_a_label
            self._add(span, whole.start, kind, is_heading=True)
        elif bullet or not self._read_heading_with_content(span, whole.start):
            self._add(span, whole.start, self._section, has_bullet=bool(bullet))
        if self._section == "references" and "request" in span.of(self._text).lower():
            self._open("contact", 0)  # No referee follows, so further details are the person's.

    def _follow_the_form(self, text: str) -> None:
        """After "Work: Buyer", the first "Address:" is the person's, but not after "Employer:"."""
        if address := ADDRESS_FIELD.match(text):
            if self._in_a_field and (address["own"] or not self._has_an_address):
                self._open("contact", 0)
            self._has_an_address = True
        elif _EMPLOYER_FIELD.match(text):
            self._in_a_field = False

    def _heading(self, text: str, level: int) -> SectionKind | None:
        kind = section_opened_by(text) if not text[0].islower() or self._after_blank else None
        if kind is None and self._is_set_off(text, level):
            plain = section_in_plain_words(text)
            kind = plain if plain != self._section else None
        if self._section == "work" and self._is_part_of_a_job(text, level, kind):
            return None
        if kind is None and 0 < level <= self._heading_level and self._section != "top":
            is_entry = re.search(r"[\d,|@]| [-–—] ", text) or self.lines[-1].is_heading
            return None if is_entry else "other"
        return kind

    def _is_set_off(self, text: str, level: int) -> bool:
        """Capitals under capitals may be the rest of a name that was wrapped."""
        if level or self._after_blank or not self.lines or " i " in text.lower():
            return True
        return text.isupper() and not self.lines[-1].text.isupper()

    def _is_part_of_a_job(self, text: str, level: int, kind: SectionKind | None) -> bool:
        """Labels such as "Key achievements:" recur under each job, in a style of their own."""
        if kind in (None, "education", "work", "contact", "references"):
            return False
        if self._heading_level:
            return level == 0 or level > self._heading_level
        heading = self._last_heading
        if heading.isupper() and not text.isupper():
            return True
        if text.endswith(":") and not heading.endswith(":"):
            return True
        return bool(
            re.fullmatch(r"(?i)key (?:technologies|achievements)|highlights|(?:tech )?stack", text)
        )

    def _read_heading_with_content(self, span: Mark, begins: int) -> bool:
        """Such as "Skills: SQL", or a heading in the margin with a tab after it."""
        split = re.match(r"([^\t:]{3,40})(\t*:|\t)\s*(?=\S)", span.of(self._text))
        kind = split and section_opened_by(split[1])
        if not split or not kind:
            return False
        rest = Mark(span.start + split.end(), span.end)
        in_margin = ":" not in split[2] and GAP in self._original[span.start : rest.start]
        has_headings_of_their_own = self._last_heading_stood_alone
        if (
            self._section == "top"
            and not in_margin
            and not re.search(r"[,(]|\d{4}", rest.of(self._text))
        ):
            return False  # "Experience: 7 years" among the contact details
        if not in_margin and (has_headings_of_their_own or kind not in ("work", "education")):
            # It speaks for this line only: "Skills: SQL" under one job does not end the jobs.
            passing: SectionKind = kind if kind in ("skills", "education") else self._section
            self._add(span, begins, passing)
            return True
        self._open(kind, 0)
        self._add(Mark(span.start, span.start + len(split[1])), begins, kind, is_heading=True)
        self._last_heading_stood_alone = False
        self._in_a_field = not in_margin
        self._add(rest, rest.start, kind)
        return True

    def _open(self, kind: SectionKind, level: int) -> None:
        self._section, self._heading_level = kind, level
        self._number += 1
        self._in_a_field = False

    def _add(
        self,
        span: Mark,
        begins: int,
        section: SectionKind,
        *,
        is_heading: bool = False,
        has_bullet: bool = False,
    ) -> None:
        text = span.of(self._text)
        if is_heading:
            self._last_heading, self._last_heading_stood_alone = text, True
        self.lines.append(
            Line(
                span.start,
                span.end,
                text=text,
                begins=begins,
                section=section,
                section_number=self._number,
                is_heading=is_heading,
                has_bullet=has_bullet,
                after_blank=self._after_blank,
            )
        )
        self._after_blank = False
