"""The few places in which two texts differ, so that the rest of a file can be left alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from rapidfuzz.fuzz import ratio

from samecase.errors import Unfaithful
from samecase.files.documents.matching import Match, matches

_TOKEN = re.compile(r"\w+|\t|\S")
_WORD = re.compile(r"\S+")
_CHARACTERS_COMPARED = 200


@dataclass(frozen=True)
class Splice:
    """`text` takes the place of the old text from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Insertion:
    """New lines after the old line of this index, which is -1 at the top."""

    after: int
    lines: list[str]


def changes(old: str, new: str) -> tuple[list[Splice], list[Insertion]]:
    """The splices within lines and the added lines that turn one text into the other."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    starts = line_starts(old)
    splices: list[Splice] = []
    insertions = []
    done = Match(0, 0)
    for match in matches(old_lines, new_lines):
        before, after = old_lines[done.old : match.old], new_lines[done.new : match.new]
        extra = len(after) - len(before)
        if extra > 0:
            at = _place_of_extra_lines(before, after)
            insertions.append(Insertion(done.old + at - 1, after[at : at + extra]))
            del after[at : at + extra]
        if extra < 0:
            splices += _with_fewer_lines(before, after, starts[done.old])
        else:
            splices += _line_by_line(before, after, starts[done.old])
        done = Match(match.old + 1, match.new + 1)
    return splices, insertions


def line_starts(text: str) -> list[int]:
    """The offset of each line, and of the line that would follow the last."""
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def spliced(old: Sequence[str], editable: Sequence[bool], splices: list[Splice]) -> list[str]:
    """Each old character as what it becomes. New text joins a word, and not a space, if it can."""
    cells = list(old)
    for splice in splices:
        inside = [at for at in range(splice.start, splice.end) if editable[at]]
        for at in inside:
            cells[at] = ""
        text = re.sub("[\n\t]", " ", splice.text)
        previous, following = splice.start - 1, splice.end
        can_append = previous >= 0 and editable[previous]
        can_prepend = following < len(old) and editable[following]
        if inside:
            cells[min(inside, key=lambda at: old[at].isspace())] = text
        elif can_append and not (can_prepend and old[previous].isspace()):
            cells[previous] += text
        elif following < len(old):
            cells[following] = text + cells[following]
    return cells


def check_read_back(wanted: str, found: str) -> None:
    """Raises `Unfaithful` unless the two texts have the same words."""
    for written, read in zip_longest(wanted.split(), found.split()):
        if written != read:
            written, read = written or "nothing", read or "nothing"
            raise Unfaithful(f'it reads back as "{read[:30]}" where "{written[:30]}" was written')


def _place_of_extra_lines(fewer: list[str], more: list[str]) -> int:
    """Where the extra lines stand among lines that were changed as well."""
    extra = len(more) - len(fewer)
    # Moving the place down by one pairs one more line with its upper partner, not its lower.
    gains = [0.0]
    for index, line in enumerate(fewer):
        gain = _likeness(line, more[index]) - _likeness(line, more[index + extra])
        gains.append(gains[-1] + gain)
    return gains.index(max(gains))


def _likeness(one: str, other: str) -> float:
    return ratio(one[:_CHARACTERS_COMPARED], other[:_CHARACTERS_COMPARED])


def _with_fewer_lines(old: list[str], new: list[str], offset: int) -> list[Splice]:
    """Either whole lines were deleted, or a phrase that wrapped was replaced."""
    first = _place_of_extra_lines(new, old)
    last = first + len(old) - len(new)
    only_in_deleted = _words(old[first:last]) - _words(old[:first] + old[last:])
    if only_in_deleted & _words(new):
        return _within("\n".join(old), "\n".join(new), offset)
    start = offset + sum(len(line) + 1 for line in old[:first])
    end = start + len("\n".join(old[first:last]))
    return [
        *_line_by_line(old[:first], new[:first], offset),
        Splice(start, end, ""),
        *_line_by_line(old[last:], new[first:], end + 1),
    ]


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def _line_by_line(old: list[str], new: list[str], offset: int) -> list[Splice]:
    splices = []
    for old_line, new_line in zip(old, new, strict=True):
        splices += _within(old_line, new_line, offset)
        offset += len(old_line) + 1
    return splices


def _within(old: str, new: str, offset: int) -> list[Splice]:
    """Whole words are replaced, and spaces stay wherever both texts have one."""
    old_tokens, new_tokens = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    common = matches([token[0] for token in old_tokens], [token[0] for token in new_tokens])
    splices = []
    old_done = new_done = 0
    for match in common[:-1]:
        old_token, new_token = old_tokens[match.old], new_tokens[match.new]
        gone, come = old[old_done : old_token.start()], new[new_done : new_token.start()]
        splices += _word_by_word(gone, come, offset + old_done)
        old_done, new_done = old_token.end(), new_token.end()
    return splices + _word_by_word(old[old_done:], new[new_done:], offset + old_done)


def _word_by_word(gone: str, come: str, offset: int) -> list[Splice]:
    """Each new word takes an old one's place, so that a bold surname stays bold."""
    if gone == come or (gone.isspace() and come.isspace()):
        return []
    if gone[:1].isspace() and come[:1].isspace():
        gone, come, offset = gone[1:], come[1:], offset + 1
    if gone[-1:].isspace() and come[-1:].isspace():
        gone, come = gone[:-1], come[:-1]
    old_words, new_words = list(_WORD.finditer(gone)), list(_WORD.finditer(come))
    splices = []
    old_done = new_done = 0
    for index in range(min(len(old_words), len(new_words)) - 1):
        text = come[new_done : new_words[index].end()]
        splices.append(Splice(offset + old_done, offset + old_words[index].end(), text))
        old_done, new_done = old_words[index + 1].start(), new_words[index + 1].start()
    splices.append(Splice(offset + old_done, offset + len(gone), come[new_done:]))
    return splices
