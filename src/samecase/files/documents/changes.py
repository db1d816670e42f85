"""The few places in which two texts differ, so that the rest of a file can be left alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

_TOKEN = re.compile(r"\w+|\t|\S")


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
    before, after = old.split("\n"), new.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in before)]
    splices: list[Splice] = []
    insertions = []
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        lines = after[c:d]
        if (extra := len(lines) - (b - a)) > 0:
            at = _likeliest_place(before[a:b], lines, extra)
            insertions.append(Insertion(a + at - 1, lines[at : at + extra]))
            del lines[at : at + extra]
        if extra < 0:
            splices += _within("\n".join(before[a:b]), "\n".join(lines), starts[a])
        elif tag != "equal":
            for index, line in enumerate(lines, start=a):
                splices += _within(before[index], line, starts[index])
    return splices, insertions


def _likeliest_place(old: list[str], new: list[str], extra: int) -> int:
    """Where the added lines stand among lines that were changed as well."""

    def likeness(at: int) -> int:
        pairs = zip(old, new[:at] + new[at + extra :], strict=True)
        return sum(len(set(one.split()) & set(other.split())) for one, other in pairs)

    return max(range(len(old) + 1), key=likeness)


def _within(old: str, new: str, offset: int) -> Iterator[Splice]:
    """Whole words are replaced, and spaces stay wherever both texts have one."""
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    words = SequenceMatcher(None, [t[0] for t in before], [t[0] for t in after], autojunk=False)
    done = done_new = 0
    for a, c, size in words.get_matching_blocks():
        for kept in range(size or 1):
            start, start_new = (
                (before[a + kept].start(), after[c + kept].start())
                if size
                else (len(old), len(new))
            )
            gone, come = old[done:start], new[done_new:start_new]
            if gone != come and not (gone.isspace() and come.isspace()):
                lead = int(gone[:1].isspace() and come[:1].isspace())
                trail = int(gone[lead:][-1:].isspace() and come[lead:][-1:].isspace())
                yield Splice(
                    offset + done + lead, offset + start - trail, come[lead : len(come) - trail]
                )
            if size:
                done, done_new = before[a + kept].end(), after[c + kept].end()


def spliced(cells: list[str], editable: list[bool], splices: list[Splice]) -> list[str]:
    """Each old character as what it becomes. New text goes to the first that can hold it."""
    cells = list(cells)
    for splice in splices:
        inside = [at for at in range(splice.start, splice.end) if editable[at]]
        for at in inside:
            cells[at] = ""
        text = re.sub("[\n\t]", " ", splice.text)
        if inside:
            cells[inside[0]] = text
        elif splice.start and editable[splice.start - 1]:
            cells[splice.start - 1] += text
        elif splice.end < len(cells):
            cells[splice.end] = text + cells[splice.end]
    return cells
