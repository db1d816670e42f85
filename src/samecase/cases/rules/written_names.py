"""A known name where it is written out: whole, in part, as initials or with spaced letters."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from samecase.cases.marks import Mark, NameTrace, PersonName
from samecase.cases.rules import words
from samecase.cases.rules.name_forms import HONORIFIC
from samecase.cases.rules.words import WORD, fold
from samecase.cases.spans import Coverage

Part = Literal["given", "middle", "family", "particle"]

_BETWEEN_PARTS = re.compile(
    r"""[.,]?(?:\s{1,4}(?:["“(]\w+["”)] )?(?:[A-Z]\.? ){0,2}["“(]?|["”)] |\.)"""
)
_AFTER_A_TITLE = re.compile(rf"\b{HONORIFIC}\.? \Z")
_AFTER_A_RELATIVE = re.compile(
    r"(?i)(?:father|mother|husband|spouse|wife|guardian|[sdw]/o)\b[^\n]{0,50}\Z"
)
_INITIALS_BEFORE = re.compile(r"(?<![\w.])([A-Z])\. ?(?:[A-Z]\. ?)?\Z")
_INITIALS_AFTER = re.compile(r",? ([A-Z])\.(?: ?[A-Z]\.)?|, ([A-Z])\b(?=[,.;])")
# "Holm Construction" and "Holm & Sons" are firms, "Ida Berg" is somebody else, "Elm Park" a place.
_BEGINS_ANOTHER_NAME = re.compile(r"-\w| (?:& |and Sons|(?!I\b)[A-Z])")
_ENDS_ANOTHER_NAME = re.compile(
    r"(?:\b(?!(?:Dear|Ask|Contact|Call|About|Meet|Hi|Hello)\b)[A-Z]\w+|&|\bat) \Z"
)
_DOES_SOMETHING = re.compile(r"['’]s\b| (?:\w+ly )?(?:is|was|has|had|\w+[^s\W]s|\w+ed)\b")
_SPACED_OUT = re.compile(r"(?<!\w)[^\W\d_](?:\.?[ \t]{1,4}[^\W\d_]{1,12}){2,60}")
_TWO_INITIALS = re.compile(
    r"(?<![\w.])(?P<first>[A-Z])(?P<dot>\. ?)?(?P<last>[A-Z])(?(dot)\.)(?!\w)"
)
_WHERE_PEOPLE_SIGN = re.compile(r"(?:nitials: |igned: |(?<!\w)[-–—] ?)\Z")
_ABBREVIATIONS = words.DEGREES | words.word_set("us uk dc am pm")
_FUNCTION_WORDS = ("he", "an", "do", "so")


class _Word(NamedTuple):
    span: Mark
    part: Part


def in_words(text: str, name: PersonName, others: Coverage) -> Iterator[NameTrace]:
    """`others` covers employers, schools and places, which may share one word with the name."""
    if not name.full.isascii() and " " not in name.full:
        # Scripts without spaces have no words to go by.
        for found in re.finditer(re.escape(name.full), text):
            yield NameTrace(*found.span(), "{full}")
    for run in _runs(text, _parts_of(name)):
        span = Mark(run[0].span.start, run[-1].span.end)
        parts = {word.part for word in run} - {"particle"}
        is_lower_case = span.of(text).islower()
        if len(fold(span.of(text))) < 2:
            continue  # A lone initial, as in "Flat 5A".
        trace = None
        if len(parts) > 1 or (not name.family and not is_lower_case):
            trace = _whole(text, span, name)
        elif not is_lower_case and not others.touches(span):
            (part,) = parts
            trace = _with_an_initial(text, span, part, name) or _alone(text, span, part)
        if trace:
            yield replace(trace, style="capitals") if trace.of(text).isupper() else trace


def spaced_out(text: str, name: PersonName) -> Iterator[NameTrace]:
    """Such as "I D A   H O L M", and the small capitals of "I DA H OLM"."""
    letters = fold(name.full)
    for found in _SPACED_OUT.finditer(text):
        has_more_spaces = len(found[0].split()) > len(name.full.split())
        if not has_more_spaces or not fold(found[0]).startswith(letters):
            continue
        for token in re.finditer(r"\w+", found[0]):
            if fold(found[0][: token.end()]) == letters:
                yield NameTrace(found.start(), found.start() + token.end(), "{full}", "capitals")


def as_initials(text: str, name: PersonName) -> Iterator[NameTrace]:
    """Bare initials could be a state or a degree, so they count only where people sign."""
    if not name.family:
        return
    initials = (name.given[0][0].upper(), name.family[-1][0].upper())
    for found in _TWO_INITIALS.finditer(text):
        if (found["first"], found["last"]) != initials or fold(found[0]) in words.DEGREES:
            continue
        span, dot = Mark(*found.span()), found["dot"] or ""
        after = span.text_after(text, 2)
        opens_or_closes = span.start == 0 or (not after and span.text_before(text, 1) == "\n")
        is_led_in = opens_or_closes or _WHERE_PEOPLE_SIGN.search(span.text_before(text))
        is_signed = is_led_in and after[:1] in ("", "\n")
        in_prose = dot and fold(found[0]) not in _ABBREVIATIONS and not re.match(" ?[A-Z]", after)
        if is_signed or in_prose:
            yield NameTrace(span.start, span.end, "{f}" + dot + "{l}" + dot.strip())


def _parts_of(name: PersonName) -> dict[str, Part]:
    """By folded word. Particles and middle initials belong to the name only beside its words."""
    parts: dict[str, Part] = {}
    for word in map(fold, WORD.findall(" ".join(name.middle))):
        parts[word] = "particle" if len(word) == 1 or word in words.NAME_PARTICLES else "middle"
    family = [fold(word) for word in WORD.findall(" ".join(name.family))]
    for word in family:
        is_particle = word in words.NAME_PARTICLES and word != family[-1]
        parts[word] = "particle" if is_particle else "family"
    for word in map(fold, WORD.findall(" ".join(name.given))):
        parts[word] = "given"
    return parts


def _runs(text: str, parts: dict[str, Part]) -> list[list[_Word]]:
    """Stretches of the text that consist of the name's words, in any order."""
    runs: list[list[_Word]] = []
    for found in WORD.finditer(text):
        written = found[0].removesuffix("'s").removesuffix("’s")
        part = parts.get(fold(written))
        if part:
            word = _Word(Mark(found.start(), found.start() + len(written)), part)
            if not runs or not _continues(text, runs[-1], word):
                runs.append([])
            runs[-1].append(word)
    for run in runs:
        while run and run[-1].part == "particle":
            run.pop()
    return [run for run in runs if run]


def _continues(text: str, run: list[_Word], word: _Word) -> bool:
    last = run[-1]
    if not _BETWEEN_PARTS.fullmatch(text, last.span.end, word.span.start) or len(run) > 10:
        return False
    earlier = [fold(each.span.of(text)) for each in run]
    if word.part != "particle" and fold(word.span.of(text)) in earlier:
        return False
    punctuation = text[last.span.end]
    if punctuation == ".":
        return len(last.span.of(text)) == 1
    return punctuation != "," or last.part == "family"


def _whole(text: str, span: Mark, name: PersonName) -> NameTrace:
    written = span.of(text)
    if "," in written:
        return NameTrace(span.start, span.end, "{last}, {first}")
    if written.isupper() and re.fullmatch(r"\S+\n\S+", written):
        return NameTrace(span.start, span.end, "{first}\n{last}")
    ends_in_an_initial = name.family and len(fold(name.family[-1])) == 1
    if ends_in_an_initial and text.startswith(".", span.end):
        return NameTrace(span.start, span.end + 1, "{full}")
    return NameTrace(span.start, span.end, "{full}")


def _with_an_initial(text: str, span: Mark, part: Part, name: PersonName) -> NameTrace | None:
    """ "I. Holm", "Holm, I." or "Ida H."."""
    other_word = name.family[-1] if part == "given" and name.family else name.given[0]
    initial = fold(other_word)[:1]
    before = _INITIALS_BEFORE.search(span.text_before(text))
    if before and part != "given" and fold(before[1]) == initial:
        return NameTrace(span.start - len(before[0]), span.end, "{f}. {last}")
    after = _INITIALS_AFTER.match(text, span.end)
    if not after or fold(after[1] or after[2]) != initial:
        return None
    if part == "given":
        return NameTrace(span.start, after.end(), "{first} {l}.")
    template = "{last}, {f}." if after[0].startswith(",") else "{last} {f}."
    return NameTrace(span.start, after.end(), template)


def _alone(text: str, span: Mark, part: Part) -> NameTrace | None:
    """One word of the name, unless it is part of another name or an everyday word."""
    before, word = span.text_before(text), fold(span.of(text))
    goes_on = _BEGINS_ANOTHER_NAME.match(text, span.end)
    trace = NameTrace(span.start, span.end, "{first}" if part == "given" else "{last}")
    if part == "given" and goes_on:
        return None
    if _AFTER_A_TITLE.search(before):
        return trace
    if part != "given" and (
        _AFTER_A_RELATIVE.search(before) or (_is_a_rank(before) and not goes_on)
    ):
        return trace
    has_other_initials = _INITIALS_BEFORE.search(before) or _INITIALS_AFTER.match(text, span.end)
    if goes_on or has_other_initials or _ENDS_ANOTHER_NAME.search(before):
        return None
    acts = _DOES_SOMETHING.match(text, span.end)
    if word in _FUNCTION_WORDS or (word in words.EVERYDAY_NAMES and not acts):
        return None
    return replace(trace, template="{first}") if part == "middle" and not acts else trace


def _is_a_rank(before: str) -> bool:
    """As in "Captain Holm"."""
    last_word = re.search(r"(\w+) \Z", before)
    return bool(last_word and words.is_title_word(fold(last_word[1])))
