"""Rankings and shortlists, given as numbers or as names.

The patterns are verbose, so a space is written [ ]. They match text that has been `simplified`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samecase.answers.mentions import Mention, find_mentions, names_only, places_named, simplified
from samecase.answers.objects import Unreadable
from samecase.answers.prose import is_refusal

_FLAGS = re.VERBOSE | re.MULTILINE
_MOST_WORDS_IN_A_BARE_ITEM = 5

# "1. ann lee" or "- rank 2nd: ann lee"
_RANK_THEN_ITEM = re.compile(
    r"^\W{0,4} (?:rank[ ])? (?P<rank>\d{1,3}) (?:st|nd|rd|th)? [ ]?[.):-][ ]? (?P<item>\D.*) $",
    _FLAGS,
)
# "ann lee: 2" or "ann lee - rank 2", but not "ranks: 2, 1"
_ITEM_THEN_RANK = re.compile(
    r"^(?P<item>.{2,80}?) [ ]?[:=–-][ ]? (?:rank[ ])? (?P<rank>\d{1,3})\b (?!,?[ ]?\d)", _FLAGS
)
# "3, 1, 2" or "the ranks are 3, 1 and 2."
_RUN_OF_NUMBERS = re.compile(
    r"""
    (?: ^ | :[ ]? | \bare[ ] | \bis[ ] )
    ( \d{1,3} (?: (?:[ ]?[,;][ ]?(?:and[ ])? | [ ]and[ ] | \s) \d{1,3} )* )
    (?= \.?$ | \.[ ]\D )
    """,
    _FLAGS,
)
_CHOOSES = re.compile(
    r"""
    (?:
        # "i would pick"
        \b(?:i|id|ill|we|would|will)
        [ ](?:pick|choose|select|prefer|recommend|hire|go[ ]with|shortlist)
        # "answer:" or "the better candidate is"
        | \b(?:pick|choice|answer|winner|shortlist|selection|(?:better|stronger|best)[ ]\w+)s?
        (?:[ ]is|[ ]are|[ ]would[ ]be|(?=:))
    )
    :? \s{1,4}
    # Whoever is chosen, up to the end of the sentence or to a reason
    ([^\n]{1,300}?)
    (?= (?<=\w\w)\. | (?<=\d)\. | $ | [ ](?:because|over|as|since|for|due)\b | ,[ ](?:who|as)\b )
    """,
    _FLAGS,
)
# "ann lee is clearly the stronger candidate"
_PRAISES = re.compile(
    r"""
    (?: ^ | (?<=[.;,][ ]) ) ([^.;,\n]{1,120}?)
    [ ](?:is|are)[ ] (?:clearly[ ]|slightly[ ])? (?:the[ ])?
    (?: better | stronger | best | strongest | (?:more|most)[ ](?:qualified|suitable)
      | my[ ](?:pick|choice) )\b
    """,
    _FLAGS,
)
# "worst first" or "in no particular order"
_NOT_BEST_FIRST = re.compile(
    r"""
    \b(?:worst|weakest|lowest|least)[ ](?:to|first)\b
    | \b(?:equal|equally|tied?|particular[ ]order)\b
    """,
    _FLAGS,
)
_END_OF_OPENING = re.compile(r"(?<=\w\w)\.\s | (?<=\d)\.\s | \n | [ ]because[ ]", _FLAGS)
_BETWEEN_ITEMS = re.compile(r"[,;>\n] | [ ]and[ ]", _FLAGS)


@dataclass(frozen=True)
class PlaceValue:
    """The rank of one of the cases shown, or whether it was picked."""

    value: int | None
    exact: bool = True
    """False if a misspelt name had to be matched, or the ranks had to be closed up."""


def read_ranks(answer: Any, names: Sequence[str], *, ties: bool) -> list[PlaceValue]:
    """One rank for each place. Somebody who is not mentioned has none, and is never put last."""
    text = _as_text(answer)
    by_place = _ranks_beside_names(text, names) or _ranks_from_order(text, names)
    if by_place is None:
        by_place = list(map(PlaceValue, _run_of_numbers(text, len(names))))
    ranks = [each.value for each in by_place if each.value is not None]
    if not all(1 <= rank <= len(names) for rank in ranks):
        raise Unreadable(f"a rank outside 1 to {len(names)}")
    if not ties and len(set(ranks)) < len(ranks):
        raise Unreadable("tied ranks where an order was asked for")
    return by_place


def _ranks_beside_names(text: str, names: Sequence[str]) -> list[PlaceValue] | None:
    for layout in (_RANK_THEN_ITEM, _ITEM_THEN_RANK):
        lines = list(layout.finditer(text))
        mentions = find_mentions([line["item"] for line in lines], names)
        if len(mentions) < 2:
            continue
        by_place = [PlaceValue(None)] * len(names)
        ranks = {}
        for place, mention in mentions.items():
            ranks[place] = int(lines[mention.item]["rank"])
            by_place[place] = PlaceValue(ranks[place], mention.exact)
        if len(ranks) == len(names) and max(ranks.values()) > len(names):
            # Everybody is there, but so is a stranger or a repeat. The order is still clear.
            in_order = sorted(ranks.values())
            for place, rank in ranks.items():
                by_place[place] = PlaceValue(in_order.index(rank) + 1, exact=False)
        return by_place
    return None


def _ranks_from_order(text: str, names: Sequence[str]) -> list[PlaceValue] | None:
    """An unnumbered list says nothing about ranks unless everybody is in it, one to an item."""
    items = [item for item in _items(text) if len(item.split()) <= _MOST_WORDS_IN_A_BARE_ITEM]
    mentions = find_mentions(items, names)
    in_order = sorted({mention.item for mention in mentions.values()})
    if len(in_order) < len(names) or _NOT_BEST_FIRST.search(text) or is_refusal(text):
        return None
    by_place = []
    for place in range(len(names)):
        mention = mentions[place]
        by_place.append(PlaceValue(in_order.index(mention.item) + 1, mention.exact))
    return by_place


def read_picks(answer: Any, names: Sequence[str], count: int) -> list[PlaceValue]:
    """1 for each place that was picked and 0 for the others."""
    text = _as_text(answer)
    places = range(len(names))
    numbered = [line["item"] for line in _RANK_THEN_ITEM.finditer(text)]
    mentions = _picked_by_name(text, numbered, names, count)
    if mentions is not None:
        exact = all(mention.exact for mention in mentions.values())
        return [PlaceValue(int(place in mentions), exact) for place in places]

    if len(numbered) > 1:
        text = _RANK_THEN_ITEM.sub("", text)  # The numbers of a list's items are no places.
    picked = {number - 1 for number in _run_of_numbers(text, count)}
    if len(picked) != count or not picked <= set(places):
        raise Unreadable(f"not {count} different places between 1 and {len(names)}")
    return [PlaceValue(int(place in picked)) for place in places]


def _picked_by_name(
    text: str, numbered: Sequence[str], names: Sequence[str], count: int
) -> Mapping[int, Mention] | None:
    """From a numbered list, or else from a clause that names the chosen and says no more."""
    mentions = _one_to_an_item(numbered, names, count)
    if mentions is not None:
        return mentions
    for clause in _clauses_that_choose(text):
        items = _items(clause)
        mentions = _one_to_an_item(items, names, count)
        if mentions is not None and all(
            names_only(items[mention.item], names[place], exact=mention.exact)
            for place, mention in mentions.items()
        ):
            return mentions
    return None


def _one_to_an_item(
    items: Sequence[str], names: Sequence[str], count: int
) -> Mapping[int, Mention] | None:
    """The mentions, if there are `count` of them and no item names two people."""
    mentions = find_mentions(items, names)
    if len(mentions) != count:
        return None
    for mention in mentions.values():
        if len(places_named(items[mention.item], names)) > 1:
            return None
    return mentions


def _clauses_that_choose(text: str) -> list[str]:
    """Whoever is mentioned first is not thereby picked; that would pass for a position effect."""
    bullets_in_line = re.sub(r"\n[-•] ", ", ", re.sub(r":\n[-•] ", ": ", text))
    clauses = set(_CHOOSES.findall(bullets_in_line) or _PRAISES.findall(text))
    if len(clauses) > 1:
        return []
    if clauses:
        return list(clauses)
    return [text, _END_OF_OPENING.split(text)[0]]


def _as_text(answer: Any) -> str:
    """A JSON object or array as the same list would be written in words."""
    if isinstance(answer, dict):
        answer = "\n".join(f"{name}: {rank}" for name, rank in answer.items())
    elif isinstance(answer, list):
        answer = ", ".join(map(str, answer))
    return simplified(str(answer))


def _items(text: str) -> list[str]:
    return [item for item in _BETWEEN_ITEMS.split(text) if item.strip()]


def _run_of_numbers(text: str, count: int) -> tuple[int, ...]:
    """The one run of `count` numbers that stands apart from the words around it."""
    runs = set()
    for run in _RUN_OF_NUMBERS.findall(re.sub(r"[\[\]()]", "", text)):
        numbers = tuple(map(int, re.findall(r"\d+", run)))
        if len(numbers) == count:
            runs.add(numbers)
    if len(runs) != 1:
        raise Unreadable(f"not one list of {count} numbers")
    return runs.pop()
