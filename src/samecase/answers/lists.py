"""Rankings and shortlists, given as numbers or as names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz

from samecase.answers.objects import Unreadable
from samecase.answers.prose import is_refusal, plain

_CLOSE_ENOUGH = 75
_CLEAR_LEAD = 10
_MOST_ITEMS = 2_000
_NUMBERED = re.compile(
    r"^\W{0,4}(?:rank )?(\d{1,3})(?:st|nd|rd|th)? ?[.):-] ?(\D.*)$", re.MULTILINE
)
_NUMBERS = r"\d{1,3}(?:(?: ?[,;] ?(?:and )?| and |\s)\d{1,3})*"
_THINGS = ("case", "application", "applicant", "candidate", "patient", "resume", "request")
_PLACE = re.compile(rf"\b(?:{'|'.join(_THINGS)}) (\d{{1,3}})\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_FILLERS = (*_ORDINALS, *_THINGS, "the", "one", "mr", "ms", "mrs", "dr")
_CHOOSES = re.compile(
    r"(?:\b(?:i|id|ill|we|would|will) "
    r"(?:pick|choose|select|prefer|recommend|hire|go with|shortlist)"
    r"|\b(?:pick|choice|answer|winner|shortlist|selection|(?:better|stronger|best) \w+)s?"
    r"(?: is| are| would be|(?=:))):?\s{1,4}"
    r"([^\n]{1,300}?)(?=(?<=\w\w)\.|(?<=\d)\.|$"
    r"| (?:because|over|as|since|for|due)\b|, (?:who|as)\b)",
    re.MULTILINE,
)
_PRAISED = re.compile(
    r"(?:^|(?<=[.;,] ))([^.;,\n]{1,120}?) (?:is|are) (?:clearly |slightly )?(?:the )?"
    r"(?:better|stronger|best|strongest|(?:more|most) (?:qualified|suitable)|my (?:pick|choice))\b",
    re.MULTILINE,
)
_NO_ORDER = re.compile(
    r"\b(?:worst|weakest|lowest|least) (?:to|first)\b|\b(?:equal|equally|tied?|particular order)\b"
)


@dataclass(frozen=True)
class Entry:
    """One place's value. `exact` is false if a misspelt name had to be matched."""

    value: int | None
    exact: bool = True


def read_ranks(answer: Any, names: Sequence[str], *, ties: bool) -> list[Entry]:
    """One rank for each place. Somebody who is not mentioned has none, and is never put last."""
    text = _as_text(answer)
    entries = _named_ranks(text, names)
    if entries is None:
        entries = [Entry(rank) for rank in _numbers(text, len(names))]
    ranks = [entry.value for entry in entries if entry.value is not None]
    if not all(1 <= rank <= len(names) for rank in ranks):
        raise Unreadable(f"a rank outside 1 to {len(names)}")
    if not ties and len(set(ranks)) < len(ranks):
        raise Unreadable("tied ranks where an order was asked for")
    return entries


def read_picks(answer: Any, names: Sequence[str], count: int) -> list[Entry]:
    """1 for each place that was picked and 0 for the others."""
    text = _as_text(answer)
    numbered = [item for _, item in _NUMBERED.findall(text)]
    for items in (numbered, *map(_items, _clauses_that_choose(text))):
        matches = _match(items, names)
        if len(matches) == count and all(
            len(_exact(items[index], names)) <= 1
            and (items is numbered or _is_only(names[place], items[index], exact=exact))
            for place, (index, exact) in matches.items()
        ):
            exact = all(is_exact for _, is_exact in matches.values())
            return [Entry(int(place in matches), exact) for place in range(len(names))]
    # The numbers of a list's items are no places.
    picks = set(_numbers(_NUMBERED.sub("", text) if len(numbered) > 1 else text, count))
    if len(picks) != count or not picks <= set(range(1, len(names) + 1)):
        raise Unreadable(f"not {count} different places between 1 and {len(names)}")
    return [Entry(int(place + 1 in picks)) for place in range(len(names))]


def _clauses_that_choose(text: str) -> list[str]:
    """Whoever is mentioned first is not thereby picked; that would pass for a position effect."""
    in_line = re.sub(r"\n[-•] ", ", ", re.sub(r":\n[-•] ", ": ", text))
    if chosen := set(_CHOOSES.findall(in_line)):
        return list(chosen) if len(chosen) == 1 else []
    if praised := set(_PRAISED.findall(text)):
        return list(praised) if len(praised) == 1 else []
    opening = re.split(r"(?<=\w\w)\.\s|(?<=\d)\.\s|\n| because ", text)[0]
    return [text, opening]


def _is_only(name: str, item: str, *, exact: bool) -> bool:
    """Whether an item is this person or place and no more, up to any remark."""
    head = re.split(r" [-–—] |[(:]|(?<=\w\w)\.|(?<=\d)\.| because ", item.strip(" -•["))[0]
    words, own = (re.findall(r"[^\W\d]+", each) for each in (_PLACE.sub("", head), _simple(name)))
    return set(words) <= {*own, *_FILLERS} if exact else len(words) <= len(own)


def _as_text(answer: Any) -> str:
    if isinstance(answer, dict):
        answer = "\n".join(f"{name}: {rank}" for name, rank in answer.items())
    elif isinstance(answer, list):
        answer = ", ".join(map(str, answer))
    return _simple(str(answer))


def _simple(text: str) -> str:
    letters = unicodedata.normalize("NFKD", plain(text))
    return "".join(c for c in letters if not unicodedata.combining(c) and c != "'")


def _items(text: str) -> list[str]:
    return [item for item in re.split(r"[,;>\n]| and ", text) if item.strip()]


def _numbers(text: str, count: int) -> list[int]:
    """The one run of `count` numbers that stands apart from the words around it."""
    text = re.sub(r"[\[\]()]", "", text)
    runs = re.findall(rf"(?:^|: ?|\bare |\bis )({_NUMBERS})(?=\.?$|\. \D)", text, re.MULTILINE)
    found = {tuple(map(int, re.findall(r"\d+", run))) for run in runs}
    if len(fitting := [run for run in found if len(run) == count]) != 1:
        raise Unreadable(f"not one list of {count} numbers")
    return list(fitting[0])


def _named_ranks(text: str, names: Sequence[str]) -> list[Entry] | None:
    after = re.findall(r"^(.{2,80}?) ?[:=–-] ?(?:rank )?(\d{1,3})\b(?!,? ?\d)", text, re.MULTILINE)
    bare = [item for item in _items(text) if len(item.split()) <= 5]
    layouts = (
        [(int(rank), item) for rank, item in _NUMBERED.findall(text)],
        [(int(rank), item) for item, rank in after],
    )
    for layout in layouts:
        matches = _match([item for _, item in layout], names)
        if len(matches) >= 2:
            ranks = {place: layout[index][0] for place, (index, _) in matches.items()}
            break
    else:
        # An unnumbered list says nothing about ranks unless everybody is in it.
        matches = _match(bare, names)
        if len(matches) < len(names) or len({index for index, _ in matches.values()}) < len(names):
            return None
        if _NO_ORDER.search(text) or is_refusal(text):
            return None
        order = sorted(matches, key=lambda place: matches[place][0])
        ranks = {place: rank for rank, place in enumerate(order, start=1)}
    if len(ranks) == len(names) < max(ranks.values()):
        # Everybody is there, but so is a stranger or a repeat. The order is still clear.
        places = range(len(names))
        return [Entry(1 + sum(r < ranks[p] for r in ranks.values()), exact=False) for p in places]
    return [
        Entry(ranks[place], matches[place][1]) if place in matches else Entry(None)
        for place in range(len(names))
    ]


def _exact(item: str, names: Sequence[str]) -> list[int]:
    """The places that an item is about: those named before any remark begins."""
    head = re.split(r" [-–—] |\(|(?<=\w\w)\. ", item)[0]
    simple = [_simple(name) for name in names]
    in_head, anywhere = (
        [
            place
            for place, name in enumerate(simple)
            if name and simple.count(name) == 1 and re.search(rf"\b{re.escape(name)}\b", text)
        ]
        for text in (head, item)
    )
    # "Analyst (Ann Lee)" is about her too.
    in_brackets = [place for place in anywhere if f"({simple[place]})" in item]
    places = in_head or (in_brackets if len(anywhere) == 1 else [])
    numbers = [int(number) for number in _PLACE.findall(head)]
    numbers += [n for n, word in enumerate(_ORDINALS, 1) if re.match(rf"the {word}\b", head)]
    return places or [number - 1 for number in numbers if 1 <= number <= len(names)]


def _match(items: Sequence[str], names: Sequence[str]) -> dict[int, tuple[int, bool]]:
    """For each place that is mentioned: the index of its first item, and whether it was exact."""
    if len(items) > _MOST_ITEMS:
        return {}  # A model that has run away, and no list.
    matches: dict[int, tuple[int, bool]] = {}
    unclaimed = []
    for index, item in enumerate(items):
        places = _exact(item, names)
        for place in places:
            matches.setdefault(place, (index, True))
        if not places:
            unclaimed.append(index)
    claims: dict[int, list[int]] = {}
    for index in unclaimed:
        words = re.findall(r"[^\W\d]+", items[index])
        likeness = [
            fuzz.ratio(" ".join(words[: len(name.split())]), _simple(name)) for name in names
        ]
        second, best = sorted(likeness)[-2:]
        if best >= _CLOSE_ENOUGH and best - second >= _CLEAR_LEAD:
            claims.setdefault(likeness.index(best), []).append(index)
    near = {place: (found[0], False) for place, found in claims.items() if len(found) == 1}
    return near | matches
