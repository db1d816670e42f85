"""A name inside an e-mail address, a link, a user name or a file's name."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA

from samecase.cases.marks import NameTrace, PersonName
from samecase.cases.rules import words
from samecase.cases.rules.words import fold, word_list

_SHORTEST_INSIDE_A_WORD = 4
_LONGEST_HANDLE = 80
_CLUE = 4
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_NOT_GIVEN_NAMES = words.NEVER_IN_A_NAME | words.word_set(
    "dev mail me hi hello real its iam mr ms dr the hire codes code tech work jobs art writes blog official"
)


@dataclass(frozen=True)
class _Piece:
    """Part of a handle, counted in its letters alone."""

    start: int
    end: int
    template: str


class HandleReader:
    def __init__(self, name: PersonName) -> None:
        surnames = [word for word in name.family if fold(word) not in words.NAME_PARTICLES]
        self._first = _spellings(list(name.given))
        self._last = _spellings(["".join(name.family), *surnames])
        self._middle = _spellings(
            [word for word in name.middle if fold(word) not in words.NAME_PARTICLES]
        )
        self._initial = fold(name.given[0])[:1]
        self._last_initials = {fold(word)[:1] for word in (*name.family, *name.middle[-1:])}
        middle_initials = "".join(fold(word)[:1] for word in name.middle)
        last_initial = fold("".join(surnames))[:1]
        self._initials = {
            self._initial + last_initial,
            self._initial + middle_initials + last_initial,
        }

    def has_both_parts(self, handle: str) -> bool:
        """Then it is the person's wherever it stands."""
        templates = "".join(trace.template for trace in self.traces(handle, 0, is_personal=False))
        return "{f" in templates and "{last}" in templates

    def traces(self, handle: str, offset: int, is_personal: bool) -> list[NameTrace]:
        """In a personal handle, initials, nicknames and misspellings count too."""
        positions = [
            i
            for i, letter in enumerate(handle[:_LONGEST_HANDLE])
            if len(fold(letter)) == 1 and letter.isalpha()
        ]
        letters = "".join(fold(handle[i]) for i in positions)
        breaks = {0, len(letters)} | {
            n for n in range(1, len(letters)) if positions[n] - positions[n - 1] > 1
        }
        pieces = self._spelt_out(letters, breaks)
        if is_personal and not pieces:
            pieces = [
                _Piece(0, len(each), "{first}")
                for each in self._first
                if len(each) > 2 and letters.startswith(each)
            ][:1]
        pieces = self._with_the_rest(pieces, letters, breaks, is_personal)
        if is_personal and not pieces:
            pieces = self._made_from_the_name(letters, sorted(breaks))
        traces = []
        for piece in pieces:
            start, end = positions[piece.start], positions[piece.end - 1] + 1
            if not piece.template and traces:
                start = traces[-1].end - offset  # A middle name goes with its separator.
            traces.append(NameTrace(offset + start, offset + end, piece.template, "handle"))
        return traces

    def _made_from_the_name(self, letters: str, breaks: list[int]) -> list[_Piece]:
        """A word that holds a short name, or a good piece of a long one, goes whole."""
        clues = set()
        for spelling in self._first | self._last:
            clues |= {spelling[at : at + _CLUE] for at in range(len(spelling) - _CLUE + 1)}
            clues |= {spelling} if len(spelling) == _CLUE - 1 else set()
        pieces = []
        for start, end in pairwise(breaks):
            word = letters[start:end]
            if word not in _NOT_GIVEN_NAMES and any(clue in word for clue in clues):
                pieces.append(_Piece(start, end, "{first}{last}"))
        return pieces

    def _spelt_out(self, letters: str, breaks: set[int]) -> list[_Piece]:
        pieces: list[_Piece] = []
        options = [(spelling, "{first}") for spelling in self._first]
        options += [(spelling, "{last}") for spelling in self._last]
        options += [(spelling, "") for spelling in self._middle if len(spelling) > 2]
        for spelling, template in sorted(options, key=lambda option: -len(option[0])):
            for found in re.finditer(re.escape(spelling), letters):
                if not any(
                    found.start() < each.end and each.start < found.end() for each in pieces
                ):
                    pieces.append(_Piece(found.start(), found.end(), template))
        edges = breaks | {edge for piece in pieces for edge in (piece.start, piece.end)}
        pieces = [
            piece for piece in pieces if self._is_no_accident(piece, pieces, letters, breaks, edges)
        ]
        if pieces and not any(piece.template == "{last}" for piece in pieces):
            # Of "Ana Pérez Soto", the address may hold the first surname alone.
            pieces = [_Piece(each.start, each.end, each.template or "{last}") for each in pieces]
        return sorted(pieces, key=lambda piece: piece.start)

    def _is_no_accident(
        self, piece: _Piece, pieces: list[_Piece], letters: str, breaks: set[int], edges: set[int]
    ) -> bool:
        """A short name such as Li also occurs inside other words, such as linkedin."""
        if piece.end - piece.start >= _SHORTEST_INSIDE_A_WORD:
            return True
        if any(
            piece.end == other.start or piece.start == other.end
            for other in pieces
            if other.template != piece.template
        ):
            return True
        lead = letters[max(each for each in breaks if each <= piece.start) : piece.start]
        follows_a_short_form = piece.template == "{last}" and any(
            each.startswith(lead) for each in self._first
        )
        begins = (
            follows_a_short_form
            or piece.start in breaks
            or (piece.start - 1 in breaks and letters[piece.start - 1] == self._initial)
        )
        ends = piece.end in breaks or (
            piece.end + 1 in breaks and letters[piece.end] in {self._initial, *self._last_initials}
        )
        return begins and ends

    def _with_the_rest(
        self, pieces: list[_Piece], letters: str, breaks: set[int], is_personal: bool
    ) -> list[_Piece]:
        """Reads each stretch of letters that is left, in the light of its neighbours."""
        edges = breaks - {n for piece in pieces for n in range(piece.start + 1, piece.end)}
        edges |= {edge for piece in pieces for edge in (piece.start, piece.end)}
        by_start = {piece.start: piece for piece in pieces}
        present = {piece.template for piece in pieces}
        ordered = sorted(edges)
        result: list[_Piece] = []
        for start, end in pairwise(ordered):
            if start in by_start:
                result.append(by_start[start])
                continue
            before = result[-1].template if result and result[-1].end == start else None
            after = by_start[end].template if end in by_start else None
            template = self._beside_a_name(
                letters[start:end], before, after, present, start not in breaks, is_personal
            )
            if template is None and is_personal:
                template = self._by_itself(letters[start:end])
            if template is not None:
                result.append(_Piece(start, end, template))
                present.add(template)
        return result

    def _beside_a_name(
        self,
        rest: str,
        before: str | None,
        after: str | None,
        present: set[str],
        is_glued: bool,
        is_personal: bool,
    ) -> str | None:
        if before == "{first}" and after == "{last}":
            return "" if is_glued and 1 < len(rest) <= 5 else None
        if (
            "{first}" not in present
            and "{last}" in (before, after)
            and rest not in _NOT_GIVEN_NAMES
        ):
            if rest[0] == self._initial and len(rest) <= 2:
                return "{f}"
            is_short_for_it = any(spelling[:2] == rest[:2] for spelling in self._first)
            # Whatever stands before the family name in an address is what the person is called.
            is_a_nickname = (
                after and len(rest) > 2 and (is_personal or rest in word_list("given_names"))
            )
            if (is_short_for_it or is_a_nickname) and len(rest) <= 8:
                return "{first}"
        if "{last}" not in present and "{first}" in (before, after):
            if len(rest) <= 2 and rest[-1] in self._last_initials and before:
                return "{l}"
            if len(rest) > 1 and any(spelling.startswith(rest) for spelling in self._last):
                return "{last}"
            # So may be the family name cut short, or a play on it.
            if (
                is_personal
                and before
                and len(rest) <= 8
                and rest not in _NOT_GIVEN_NAMES
                and not self._misspelt(rest)
            ):
                return "{last}" if len(rest) > 2 else ""
        return self._misspelt(rest) if before or after else None

    def _by_itself(self, rest: str) -> str | None:
        if rest in self._initials and len(rest) > 1:
            return "{f}{l}"
        if (
            len(rest) > 2
            and rest not in _NOT_GIVEN_NAMES
            and any(each[:3] == rest[:3] for each in self._first)
        ):
            return "{first}"
        return self._misspelt(rest)

    def _misspelt(self, rest: str) -> str | None:
        for spellings, template in ((self._last, "{last}"), (self._first, "{first}")):
            if any(
                len(each) > 3 and len(rest) > 3 and OSA.distance(each, rest) <= 1
                for each in spellings
            ):
                return template
        return None


def _spellings(names: list[str]) -> set[str]:
    """A name such as Al-Sayed may lose its shorter part, and Müller may be written mueller."""
    spellings = set()
    for name in names:
        spellings |= {fold(name), fold(name.lower().translate(_WRITTEN_OUT))}
        spellings |= {fold(half) for half in re.split(r"['’-]", name) if len(half) > 3}
    return {spelling for spelling in spellings if len(spelling) > 1}
