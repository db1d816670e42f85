"""Parses as sets of fields, and the fields in which two of them differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from samecase.extraction.profile import Profile, matches, year_and_month

_EMPTY_LIST = ("empty list",)


class Place(NamedTuple):
    path: str
    """Without list positions, such as `employment.title`."""
    positions: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Entry:
    """A whole parse, or one entry of a list that is aligned. Equal ones are one object."""

    values: dict[Place, Any]
    lists: dict[Place, tuple["Entry", ...]]
    keys: tuple[str | None, ...]


_NOTHING = Entry({}, {}, ())


@dataclass
class Comparison:
    """Sums over pairs of parses, by path."""

    pairs: int = 0
    compared: Counter[str] = field(default_factory=Counter)
    differing: Counter[str] = field(default_factory=Counter)
    distances: list[int] = field(default_factory=list)
    """In rank, for each ordered label that differs."""

    def changes(self, allowed: Sequence[str]) -> int:
        return sum(count for path, count in self.differing.items() if not matches(path, allowed))


def folded(value: Any) -> str:
    return " ".join(str(value).lower().split())


class Comparer:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._conventions = profile, profile.conventions
        self._usual = {
            folded(a): folded(k) for k, others in profile.aliases.items() for a in others
        }
        self._entries: dict[Any, Entry] = {}
        self._defaults: dict[str, dict[str, None]] = {}
        for path in (*profile.sets, *profile.dates):
            parent, _, key = path.rpartition(".")
            self._defaults.setdefault(parent, {})[key] = None
        self._ignored = cache(lambda path: matches(path, profile.ignore))
        self._aligned = cache(self._align)
        self._differences = cache(self._differ)

    def entry(self, value: Any, path: str = "") -> Entry:
        values: dict[Place, Any] = {}
        lists: dict[Place, tuple[Entry, ...]] = {}
        self._flatten(value, path, (), values, lists)
        named = (
            value.get(key) if isinstance(value, dict) else None
            for key in self._profile.keys.get(path, ())
        )
        pairs = zip(self._profile.keys.get(path, ()), named, strict=True)
        found = (self._date(v) if f"{path}.{key}" in self._profile.dates else v for key, v in pairs)
        keys = tuple(None if each is None else folded(each) for each in found)
        identity = frozenset(values.items()), frozenset(lists.items()), keys
        return self._entries.setdefault(identity, Entry(values, lists, keys))

    def _flatten(
        self,
        value: Any,
        path: str,
        at: tuple[int, ...],
        values: dict[Place, Any],
        lists: dict[Place, Any],
    ) -> None:
        if not isinstance(value, dict):
            if isinstance(value, list) and value:
                for position, item in enumerate(value):
                    self._flatten(item, path, (*at, position), values, lists)
            else:
                values[Place(path, at)] = _EMPTY_LIST if value == [] else self._scalar(value)
            return
        profile = self._profile
        for key, inner in (self._defaults.get(path, {}) | value).items():
            own = f"{path}.{key}" if path else key
            if self._ignored(own):
                continue
            if own in profile.keys:
                items = inner if isinstance(inner, list) else []
                lists[Place(own, at)] = tuple(self.entry(item, own) for item in items)
            elif own in profile.sets:
                values[Place(own, at)] = self._members(inner, own)
            elif own in profile.exact_sets and isinstance(inner, list):
                values[Place(own, at)] = frozenset(map(repr, inner))
            elif own in profile.dates:
                values[Place(own, at)] = self._date(inner)
            else:
                self._flatten(inner, own, at, values, lists)

    def _scalar(self, value: Any) -> Any:
        if value is None or self._conventions.text == "folded":
            return None if value is None else folded(value) or None
        # True equals 1 in Python, but not in JSON.
        return (value,) if isinstance(value, bool) else value

    def _date(self, value: Any) -> str | None:
        if found := year_and_month(value):
            return f"{found[0]}-{found[1] or 1:02}"
        return self._scalar(value) if self._conventions.text == "folded" else None

    def _members(self, items: Any, path: str) -> frozenset[str]:
        items = items if isinstance(items, list) else [] if items is None else [items]
        if path in self._conventions.named_members:
            items = [item if isinstance(item, dict) else "" for item in items]
        names = (
            item.get(self._profile.member, item) if isinstance(item, dict) else item
            for item in items
        )
        return frozenset(self._usual.get(name, name) for name in map(folded, names))

    def compare(self, pairs: Iterable[tuple[Entry, Entry]]) -> Comparison:
        """Most entries recur, so each distinct pair of them is looked at once."""
        waiting, result = Counter(pairs), Comparison()
        result.pairs = waiting.total()
        while waiting:
            inner: Counter[tuple[Entry, Entry]] = Counter()
            for (left, right), times in waiting.items():
                compared, differing, distances = self._differences(left, right)
                for counter, paths in ((result.compared, compared), (result.differing, differing)):
                    for path, count in paths:
                        counter[path] += count * times
                result.distances += distances * times
                for place in left.lists.keys() | right.lists.keys():
                    for pair in self._paired(left.lists.get(place, ()), right.lists.get(place, ())):
                        inner[pair] += times
            waiting = inner
        return result

    def _differ(self, left: Entry, right: Entry) -> tuple[Any, Any, list[int]]:
        places = left.values.keys() | right.values.keys()
        differing = [p for p in places if left.values.get(p) != right.values.get(p)]
        distances = []
        for place in differing:
            for pattern, labels in self._profile.ordered.items():
                ends = [folded(entry.values.get(place)) for entry in (left, right)]
                order = list(map(folded, labels)) if matches(place.path, [pattern]) else []
                if all(end in order for end in ends):
                    distances.append(abs(order.index(ends[0]) - order.index(ends[1])))
        counts = (
            tuple(Counter(place.path for place in each).items()) for each in (places, differing)
        )
        return next(counts), next(counts), distances

    def _paired(
        self, left: Sequence[Entry], right: Sequence[Entry]
    ) -> Iterator[tuple[Entry, Entry]]:
        partners = self._aligned(tuple(e.keys for e in left), tuple(e.keys for e in right))
        for index, entry in enumerate(left):
            yield entry, right[partners[index]] if index in partners else _NOTHING
        taken = set(partners.values())
        yield from ((_NOTHING, entry) for index, entry in enumerate(right) if index not in taken)

    def _align(self, left: tuple[Any, ...], right: tuple[Any, ...]) -> dict[int, int]:
        """Entries go together if they share a key. More keys win, then the nearer position."""
        if not left or not right:
            return {}
        if self._conventions.alignment == "symmetric" and repr(left) > repr(right):
            # One of the two orders is solved, so that ties fall alike in both.
            return {a: b for b, a in self._aligned(right, left).items()}
        shared = np.array(
            [
                [sum(a is not None and a == b for a, b in zip(x, y, strict=True)) for y in right]
                for x in left
            ]
        )
        apart = np.abs(np.subtract.outer(np.arange(len(left)), np.arange(len(right))))
        merit = np.where(shared > 0, shared * (len(left) + len(right)) ** 2 - apart, 0)
        if self._conventions.alignment == "symmetric":
            from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

            best = zip(*linear_sum_assignment(merit, maximize=True), strict=True)
            return {int(a): int(b) for a, b in best if merit[a, b] > 0}
        partners = {}
        for index, row in enumerate(merit):
            if row.max() > 0:
                partners[index] = int(row.argmax())
                merit[:, partners[index]] = 0
        return partners
