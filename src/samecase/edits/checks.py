"""Checks an edit after it is made.

Nothing here uses the marker's rules. It reads the old and the new text by simple patterns of its
own, so that a wrong guess of the marker is not simply made a second time.
"""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from samecase.cases.marks import Mark, Marks, PersonName
from samecase.cases.spans import Coverage
from samecase.edits.draft import Draft
from samecase.messages import Message, Quoted

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]{2,})?")
_ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+\0-]{1,64}(?=@\w)|(?<=\w/)[\w.\0-]{1,64}|(?<=\0 )[a-z]{4,30}$", re.MULTILINE
)
_SMALL_WORDS = {"and", "the", "is", "was", "has", "in", "at", "of", "to", "for"}
_ALSO_WORDS = {
    "he",
    "an",
    "do",
    "so",
    "will",
    "may",
    "april",
    "june",
    "august",
    "van",
    "von",
    "der",
    "del",
    "bin",
}
_RANGE = re.compile(
    r"(?i)(?<!\d)((?:19|20)\d\d)(?:[-‑]\d\d){0,2}"
    r"""(?: ?(?:[-‑–—]{1,2}|to) ?(?:[a-zé]{3,9}\.? |\d\d?/)?|",\s*"end\w*": ?")"""
    r"((?:19|20)\d\d(?!\d)|present|current|now|date)"
)
_BORN = re.compile(r"(?i)\b(?:born|birth\w*|dob)\b.{0,30}?((?:19|20)\d\d)")
_AGE = re.compile(r"(?i)\bage\W{1,4}(\d\d)\b")
_STREET_BEFORE = re.compile(
    r"(?i)\b\d+ [\w .]{2,30}\b(?:street|st|road|rd|avenue|ave|lane|drive|close)\b\W{0,14}\Z"
    r"|(?<![^\s,])(?:no\.? ?|#)?\d{1,3}\w?, \Z"
)
_MORE_OF_A_PLACE = re.compile(
    r",? \d{5}\b(?![ -]?\d)|, (?:[A-Z]{2}|USA|U\.S\.A?\.|India|United \w+)\b"
    r"|,\s(?!Remote|Hybrid|Present|Contract|Intern)[A-Z][A-Za-z.]+(?=[,\t|\n]|$)|-?\w"
)
_WORD_BEFORE = re.compile(r"(?<![\w@/.\0-])[^\W\d_]{3,30}(?:,| -) ?\Z")
_OTHER_NAME = re.compile(r"(?i) ?\((?:now|formerly|previously|earlier|then|aka|fka)\b:? [^()\n]+\)")
_HOST = re.compile(r"(?:@|://)(?!(?:www\.)?(?:github|linkedin|gmail)\.)([\w.-]{1,80})")
_ACADEMIC_HOST = re.compile(r"[\w-]{1,40}\.(?:edu|ac)\b")
_GENERIC = re.compile(r"(?i)univers|college|institut|school|academ|tech|example|compan|google")
_ACRONYM = re.compile(r"\b[A-Z]{3,8}\b")
_WRAPPED_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")


@dataclass(frozen=True)
class Fault:
    kind: Literal["spans", "trace", "dates", "json"]
    reason: Message
    found: str = ""
    """The text at fault."""
    is_of_name: bool = False


def first_fault(edited: Draft) -> Fault | None:
    return next(_faults(edited), None)


def _faults(edited: Draft) -> Iterator[Fault]:
    old, new, promise = edited.marks.text, edited.text, edited.promise
    if edited.marks.is_json:
        yield from _json_faults(edited.render())
    if not edited.replacements:
        return
    yield from _span_faults(edited)
    rest = _without(old, [*(each.span for each in edited.replacements), *edited.marks.kept])
    if promise.name_is_gone:
        for found in _left_of_name(rest, promise.name_is_gone):
            yield replace(_trace(found), is_of_name=True)
    for value in promise.values_are_gone:
        yield from map(_trace, _left_of_value(rest, value))
        yield from map(_trace, _parts_left_of_value(rest, value))
        yield from map(_trace, _initials_left_of_value(rest, value))
    if promise.values_are_gone:
        yield from map(_trace, _other_names_left(edited))
        yield from map(_trace, _words_left_of_values(rest, edited))
    if promise.new_place:
        yield from map(_trace, _left_of_place(new, promise.new_place))
    if promise.new_place and promise.place_topic == "address":
        yield from map(_trace, _left_of_home(edited))
    if promise.moves_dates:
        yield from _date_faults(edited)


def _json_faults(text: str) -> Iterator[Fault]:
    try:
        json.loads(text)
    except ValueError:
        yield Fault("json", Message("the edited case would no longer be JSON"))


def _span_faults(edited: Draft) -> Iterator[Fault]:
    """Outside the replaced spans the two texts are equal, and each of those spans was marked."""
    old, new = edited.marks.text, edited.text
    marked = _marked(edited.marks)
    read = written = 0
    for span, text in edited.replacements:
        same = old[read : span.start]
        is_marked = span.start == span.end or marked.covers(span)
        if not new.startswith(same + text, written) or not is_marked:
            yield Fault("spans", Message("text outside the marks would change"), span.of(old))
        read, written = span.end, written + len(same) + len(text)
    if old[read:] != new[written:]:
        yield Fault("spans", Message("text outside the marks would change"))


def _marked(marks: Marks) -> Coverage:
    dates = [date for period in marks.periods for date in period.dates]
    return Coverage(
        len(marks.text), [*dates, *(mark for label, mark in marks.labelled() if label != "kept")]
    )


def _without(text: str, spans: list[Mark]) -> str:
    letters = list(text)
    for span in spans:
        letters[span.start : span.end] = "\0" * (span.end - span.start)
    return "".join(letters)


def _trace(found: str) -> Fault:
    found = " ".join(found.replace("\0", "…").split())
    return Fault("trace", Message('"', Quoted(found), '" would be left of the old value'), found)


def _plain(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in decomposed if letter.isalpha())


def _left_of_name(rest: str, name: PersonName) -> Iterator[str]:
    """A word of the name may stay only as part of another proper name, as in Walsh Construction."""
    parts = {_plain(word) for word in (*name.given, *name.family)} - _ALSO_WORDS
    parts = {part for part in parts if len(part) > 1}
    for word in _WORD.finditer(rest):
        is_the_name = not word[0].islower() and (
            word[0].lower() in parts or (not word[0].isascii() and _plain(word[0]) in parts)
        )
        if (
            is_the_name
            and not _is_in_another_name(rest, word)
            and not _is_an_everyday_word(rest, word)
        ):
            yield word[0]
    for address in _ADDRESS.findall(rest):
        pieces = [_plain(piece) for piece in re.split(r"[\W\d_]+", address)]
        if any(_is_in_handle(part, pieces) for part in parts):
            yield address
    whole = _plain(name.full)
    if len(whole) > 7 and whole in re.sub(r"[^a-z\0]+", "", rest.lower()):
        yield name.full
    for part in parts:
        # As some PDFs give their links: one letter at a time.
        if len(part) > 3 and "\t".join(part) in rest.lower():
            yield part


def _is_in_handle(part: str, pieces: list[str]) -> bool:
    """The shorter a name is, the likelier it is to lie inside another word by chance."""
    if len(part) > 4:
        return part in "".join(pieces)
    if len(part) == 4:
        return any(piece.startswith(part) or piece.endswith(part) for piece in pieces)
    return part in pieces


def _is_in_another_name(text: str, word: re.Match[str]) -> bool:
    after = re.match(
        r"(?:['’]s)?(?: & | |-|,? (?=[A-Z]\.))([A-Z]\w*)", text[word.end() : word.end() + 30]
    )
    if after:
        return after[1].lower() not in _SMALL_WORDS
    before = re.search(r"\b([A-Z][\w.]*|&)[ -]\Z", text[max(0, word.start() - 30) : word.start()])
    return bool(before and not re.fullmatch(r"(?:Mr|Mrs|Ms|Miss|Dr|Dear)\.?", before[1]))


def _is_an_everyday_word(text: str, word: re.Match[str]) -> bool:
    """Such as "Grant" at the start of a line, in a text that also speaks of a grant."""
    return bool(re.search(rf" {re.escape(word[0].lower())}s?[ ,.]", text[:20_000]))


def _left_of_value(rest: str, value: str) -> Iterator[str]:
    """One word may stay where it names a product, as in "Oracle Database" or "SQL, Oracle"."""
    rest = _WRAPPED_WORD.sub("", rest)
    pattern = r"\s{1,9}".join(map(re.escape, value.split()))
    for found in re.finditer(rf"(?i)(?<![\w@/.-]){pattern}(?![\w@]|\.\w)", rest):
        if found[0] not in (value, value.upper(), value.title()) and "\n" not in found[0]:
            continue
        before, after = (
            rest[max(0, found.start() - 20) : found.start()],
            rest[found.end() : found.end() + 3],
        )
        is_a_product = re.match(r" [A-Z]|,| ?[|•/]", after) or re.search(
            r"(?:[,|•/:(] ?|[A-Z]\w+ |using |with |in )\Z", before
        )
        if " " in value or not is_a_product:
            yield found[0]


def _parts_left_of_value(rest: str, value: str) -> list[str]:
    """Its words as a link spells them."""
    parts = [re.escape(word) for word in value.split()]
    return re.findall(rf"(?i)[/-]{'[_-]'.join(parts)}\b", rest) if len(parts) > 1 else []


def _initials_left_of_value(rest: str, value: str) -> Iterator[str]:
    """Such as "MCOE" or "MCE", of Marlow College of Engineering."""
    initials = "".join(word[0] for word in _WORD.findall(value))
    if len(initials) < 3 or value.isupper():
        return
    spellings = (initials.upper(), "".join(filter(str.isupper, initials)))
    for acronym in _ACRONYM.findall(rest):
        # Three letters would match some part of a long name by chance.
        is_a_part = len(acronym) > 3 and any(acronym in spelling for spelling in spellings)
        if is_a_part or acronym in spellings:
            yield acronym


def _other_names_left(edited: Draft) -> Iterator[str]:
    """Such as the bracket in "Marlow (now Tidewell)"."""
    for span, _ in edited.replacements:
        other = _OTHER_NAME.match(edited.marks.text, span.end)
        if other:
            yield other[0].strip(" ()")


def _words_left_of_values(rest: str, edited: Draft) -> Iterator[str]:
    """A telling word inside a domain, or the first word of a name standing by itself."""
    hosts = " ".join(_HOST.findall(rest))
    rest = _without(rest, list(edited.marks.places))
    for value in edited.promise.values_are_gone:
        if [school.name for school in edited.marks.schools] == [value]:
            # With no other school in the case, an academic address is most likely this one's.
            yield from _ACADEMIC_HOST.findall(hosts)
        own = [word for word in _WORD.findall(value) if len(word) > 4 and word[0].isupper()]
        for word in own:
            # A word that the text also has in lower case is an everyday word.
            if _GENERIC.match(word) or f" {word.lower()} " in rest:
                continue
            yield from re.findall(rf"\S*{_plain(word)}\S*", hosts)
            if value.startswith(f"{word} "):
                yield from re.findall(
                    rf"(?:(?<=\()|(?<= at )){re.escape(word)}(?= [a-z]|[).,])", rest
                )


def _left_of_home(edited: Draft) -> Iterator[str]:
    """A word that is joined to the front of an address is most often its district or its town."""
    marks = edited.marks
    rest = _without(marks.text, [*marks.name_traces, *marks.contacts, *marks.kept])
    first = edited.replacements[0].span
    # The user has said where the address begins.
    if first.source != "user":
        word = _WORD_BEFORE.search(rest, max(0, first.start - 40), first.start)
        if word:
            yield word[0].strip(" ,-")


def _left_of_place(new: str, place: str) -> Iterator[str]:
    for found in re.finditer(re.escape(place), new):
        before = _STREET_BEFORE.search(new, max(0, found.start() - 50), found.start())
        for rest in filter(None, (before, _MORE_OF_A_PLACE.match(new, found.end()))):
            yield rest[0].strip(", \n")


def _date_faults(edited: Draft) -> Iterator[Fault]:
    old, new = edited.marks.text, edited.text
    inserted = [text for span, text in edited.replacements if span.start == span.end]
    for line in inserted:
        new = new.replace(line, "", 1)
    for before, after in zip(_RANGE.finditer(old), _RANGE.finditer(new), strict=False):
        moved = int(after[1]) - int(before[1])
        end_moved = int(after[2]) - int(before[2]) if before[2].isdigit() else 0
        if moved != end_moved:
            reason = Message('"', Quoted(before[0]), '" would become longer or shorter')
            yield Fault("dates", reason, before[0])
    if _year_of_writing(old) != _year_of_writing(new):
        yield Fault("dates", Message("the age would no longer fit the date of birth"))
    this_year = datetime.date.today().year
    for span, text in edited.replacements:
        if span.start < span.end and text.isdigit() and int(text) > this_year:
            yield Fault("dates", Message("a date would move into the future"), span.of(old))


def _year_of_writing(text: str) -> int | None:
    born, age = _BORN.search(text), _AGE.search(text)
    return int(born[1]) + int(age[1]) if born and age else None
