"""Parses as sets of fields, and the fields in which two of them differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from samecase.extraction.alignment import Keys, align_left, align_symmetric
from samecase.extraction.profile import Profile, matches, year_and_month
from samecase.spec import as_list

_EMPTY_LIST = ("empty list",)
"""A value that equals no text, and is not the same as a missing field."""


class Address(NamedTuple):
    """Where a value stands in an entry."""

    path: str
    """Without list positions, such as `employment.title`."""
    positions: tuple[int, ...]
    """Its position in each list on the way that has no keys."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A whole parse, or one entry of a list that has keys. Equal ones are one object."""

    values: dict[Address, Any]
    lists: dict[Address, tuple["Entry", ...]]
    """The lists whose entries are matched by their keys, and not by position."""
    keys: Keys


_NO_ENTRY = Entry({}, {}, ())


@dataclass
class Comparison:
    """Sums over pairs of parses, by path."""

    pairs: int = 0
    compared: Counter[str] = field(default_factory=Counter)
    differing: Counter[str] = field(default_factory=Counter)
    distances: list[int] = field(default_factory=list)
    """In rank, for each ordered label that differs."""

    def changes(self, allowed: Sequence[str]) -> int:
        """The number of differing fields outside the `allowed` paths."""
        return sum(count for path, count in self.differing.items() if not matches(path, allowed))

    def add(self, other: "Comparison", times: int) -> None:
        """Adds the fields of a comparison of two entries that were paired so many times."""
        for path, count in other.compared.items():
            self.compared[path] += count * times
        for path, count in other.differing.items():
            self.differing[path] += count * times
        self.distances += other.distances * times


def folded(value: Any) -> str:
    """In lower case, with one space between words."""
    return " ".join(str(value).lower().split())


class Comparer:
    """Compares parses under one profile. It remembers its work, since most entries recur."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._flattener = _Flattener(profile)
        self._compare_values = cache(self._compare_values_anew)
        symmetric = profile.conventions.alignment == "symmetric"
        self._align = cache(align_symmetric if symmetric else align_left)

    def entry(self, parse: Any) -> Entry:
        """A parse in the form that `compare` takes."""
        return self._flattener.entry(parse, "")

    def compare(self, pairs: Iterable[tuple[Entry, Entry]]) -> Comparison:
        """Goes down one level of lists at a time, and looks at each distinct pair once."""
        waiting = Counter(pairs)
        result = Comparison(pairs=waiting.total())
        while waiting:
            next_level: Counter[tuple[Entry, Entry]] = Counter()
            for (left, right), times in waiting.items():
                result.add(self._compare_values(left, right), times)
                for address in left.lists.keys() | right.lists.keys():
                    lists = left.lists.get(address, ()), right.lists.get(address, ())
                    for pair in self._paired(*lists):
                        next_level[pair] += times
            waiting = next_level
        return result

    def _compare_values_anew(self, left: Entry, right: Entry) -> Comparison:
        result = Comparison()
        for address in left.values.keys() | right.values.keys():
            result.compared[address.path] += 1
            one, other = left.values.get(address), right.values.get(address)
            if one != other:
                result.differing[address.path] += 1
                result.distances += self._rank_distances(address.path, folded(one), folded(other))
        return result

    def _rank_distances(self, path: str, one: str, other: str) -> Iterator[int]:
        for pattern, labels in self._profile.ordered.items():
            if matches(path, [pattern]):
                order = list(map(folded, labels))
                if one in order and other in order:
                    yield abs(order.index(one) - order.index(other))

    def _paired(
        self, left: Sequence[Entry], right: Sequence[Entry]
    ) -> Iterator[tuple[Entry, Entry]]:
        """Every entry of two lists once. One without a partner is set against an empty entry."""
        left_keys = tuple(entry.keys for entry in left)
        right_keys = tuple(entry.keys for entry in right)
        partners = self._align(left_keys, right_keys)
        for index, entry in enumerate(left):
            if index in partners:
                yield entry, right[partners[index]]
            else:
                yield entry, _NO_ENTRY
        taken = set(partners.values())
        for index, entry in enumerate(right):
            if index not in taken:
                yield _NO_ENTRY, entry


class _Flattener:
    """Turns JSON into entries, with every value in the form in which it is compared."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._folds_text = profile.conventions.text == "folded"
        self._is_ignored = cache(lambda path: matches(path, profile.ignore))
        self._known_entries: dict[Any, Entry] = {}
        self._usual_spelling = {}
        for usual, aliases in profile.aliases.items():
            for alias in aliases:
                self._usual_spelling[folded(alias)] = folded(usual)
        # A set or a date that a parse leaves out is compared as an empty one.
        self._implied_keys: dict[str, dict[str, None]] = {}
        for path in (*profile.sets, *profile.dates):
            parent, _, key = path.rpartition(".")
            self._implied_keys.setdefault(parent, {})[key] = None

    def entry(self, value: Any, path: str) -> Entry:
        entry = Entry({}, {}, self._keys(value, path))
        self._add(value, Address(path, ()), entry)
        contents = frozenset(entry.values.items()), frozenset(entry.lists.items()), entry.keys
        return self._known_entries.setdefault(contents, entry)

    def _keys(self, value: Any, path: str) -> Keys:
        fields = value if isinstance(value, dict) else {}
        keys = []
        for name in self._profile.keys.get(path, ()):
            key = fields.get(name)
            if f"{path}.{name}" in self._profile.dates:
                key = self._date(key)
            keys.append(None if key is None else folded(key))
        return tuple(keys)

    def _add(self, value: Any, address: Address, entry: Entry) -> None:
        path, positions = address
        if isinstance(value, dict):
            prefix = f"{path}." if path else ""
            for key, inner in (self._implied_keys.get(path, {}) | value).items():
                self._add_field(inner, Address(prefix + key, positions), entry)
        elif value == []:
            entry.values[address] = _EMPTY_LIST
        elif isinstance(value, list):
            for position, item in enumerate(value):
                self._add(item, Address(path, (*positions, position)), entry)
        else:
            entry.values[address] = self._scalar(value)

    def _add_field(self, value: Any, address: Address, entry: Entry) -> None:
        profile, path = self._profile, address.path
        if self._is_ignored(path):
            return
        if path in profile.keys:
            items = value if isinstance(value, list) else []
            entry.lists[address] = tuple(self.entry(item, path) for item in items)
        elif path in profile.sets:
            entry.values[address] = self._members(value, path)
        elif path in profile.exact_sets and isinstance(value, list):
            entry.values[address] = frozenset(map(repr, value))
        elif path in profile.dates:
            entry.values[address] = self._date(value)
        else:
            self._add(value, address, entry)

    def _scalar(self, value: Any) -> Any:
        if value is None:
            return None
        if self._folds_text:
            return folded(value) or None
        if isinstance(value, bool):
            return (value,)  # True equals 1 in Python, but not in JSON.
        return value

    def _date(self, value: Any) -> Any:
        date = year_and_month(value)
        if date:
            return f"{date.year}-{date.month or 1:02}"
        return self._scalar(value) if self._folds_text else None

    def _members(self, value: Any, path: str) -> frozenset[str]:
        if value is None:
            return frozenset()
        members = set()
        for item in as_list(value):
            if isinstance(item, dict):
                name = folded(item.get(self._profile.member, item))
            elif path in self._profile.conventions.named_members:
                name = ""
            else:
                name = folded(item)
            members.add(self._usual_spelling.get(name, name))
        return frozenset(members)
