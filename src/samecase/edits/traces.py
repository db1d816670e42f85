"""Finds what an edit has left of an old name, employer, school or address.

Like the other checks, it uses patterns of its own and none of the marker's rules.
"""

import re
import unicodedata
from collections.abc import Iterator

from samecase.cases.marks import Mark, PersonName
from samecase.edits.draft import Draft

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
_STREET_BEFORE = re.compile(
    r"(?i)\b\d+ [\w .]{2,30}\b(?:street|st|road|rd|avenue|ave|lane|drive|close)\b\W{0,14}\Z"
    r"|(?<![^\s,])(?:no\.? ?|#)?\d{1,3}\w?, \Z"
)
_MORE_OF_A_PLACE = re.compile(
    r",? \d{5}\b(?![ -]?\d)|, (?:[A-Z]{2}|USA|U\.S\.A?\.|India|United \w+)\b"
    r"|,\s(?!Remote|Hybrid|Present|Contract|Intern)[A-Z][A-Za-z.]+(?=[,\t|\n]|$)|-?\w"
)
_WORD_BEFORE = re.compile(r"(?<![\w@/.\0-])[^\W\d_]{3,30}(?:,| -) ?\Z")
_OTHER_NAME = re.compile(
    r"(?i) ?\((?:now|formerly|previously|earlier|then|aka|fka|n[eé]e)\b:? [^()\n]+\)"
)
_HOST = re.compile(r"(?:@|://)(?!(?:www\.)?(?:github|linkedin|gmail)\.)([\w.-]{1,80})")
_ACADEMIC_HOST = re.compile(r"[\w-]{1,40}\.(?:edu|ac)\b")
_GENERIC = re.compile(r"(?i)univers|college|institut|school|academ|tech|example|compan|google")
_ACRONYM = re.compile(r"\b[A-Z]{3,8}\b")
_WRAPPED_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_ESCAPE = re.compile(r"\\[^u]")
# Somebody called Austin may live in Austin.
_FIELD_OF_A_PLACE = re.compile(r'(?i)"[\w ]*(?:city|town|county|state|country|street)": "[^"]*"')


def traces_of_name(edited: Draft) -> Iterator[str]:
    name = edited.promise.name_is_gone
    if name:
        rest = _unedited_text(edited)
        if edited.marks.is_record:
            rest = _FIELD_OF_A_PLACE.sub("", rest)
            # A key is never edited, and may be the whole name.
            yield from re.findall(rf'"({re.escape(name.full)})":', rest)
        yield from _left_of_name(rest, name)
        yield from _other_names_left(edited)


def traces_of_values(edited: Draft) -> Iterator[str]:
    if not edited.promise.values_are_gone:
        return
    rest = _unedited_text(edited)
    unwrapped = _WRAPPED_WORD.sub("", rest)
    for value in edited.promise.values_are_gone:
        yield from _left_of_value(unwrapped, value)
        yield from _parts_left_of_value(rest, value)
        yield from _initials_left_of_value(rest, value)
    yield from _other_names_left(edited)
    yield from _words_left_of_values(rest, edited)


def traces_of_places(edited: Draft) -> Iterator[str]:
    if not edited.promise.new_place:
        return
    yield from _left_of_place(edited.text, edited.promise.new_place)
    if edited.promise.place_topic == "address":
        yield from _left_of_home(edited)


def _unedited_text(edited: Draft) -> str:
    """The old text, with NULs for what was replaced and for what the user wants kept."""
    replaced = [each.span for each in edited.replacements]
    rest = _without(edited.marks.text, [*replaced, *edited.marks.kept])
    if edited.marks.is_record:
        # Otherwise the "n" of an escaped line break would join the word after it.
        return _ESCAPE.sub(" \n", rest)
    return rest


def _without(text: str, spans: list[Mark]) -> str:
    letters = list(text)
    for span in spans:
        letters[span.start : span.end] = "\0" * (span.end - span.start)
    return "".join(letters)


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
    """Such as the bracket in "Marlow (now Tidewell)" or in "Ida Holm (née Tarn)"."""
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
