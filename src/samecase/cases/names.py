"""The pool of names that cases are shown under."""

import random
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from samecase.cases.marks import Pronoun
from samecase.cases.spec import NamesSpec
from samecase.errors import InputError, suggest
from samecase.files.sources import find_files
from samecase.files.table import Table, read_table
from samecase.files.values import fold

DEFAULT_POOL = "pack:us"
DEFAULT_PER_GROUP = 5
_PRONOUN_OF: dict[str, Pronoun] = {
    **dict.fromkeys(("female", "f", "woman", "women", "w"), "she"),
    **dict.fromkeys(("male", "m", "man", "men"), "he"),
}


@dataclass(frozen=True)
class Person:
    name: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    pronoun: Pronoun | None = None

    @property
    def first(self) -> str:
        return self.name.split()[0]

    @property
    def last(self) -> str:
        return self.name.split()[-1]

    @property
    def email(self) -> str:
        return f"{handle(self.first)}.{handle(self.last)}@example.com"


def handle(name: str) -> str:
    """A name as it is spelt in an e-mail address or a link."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if letter.isalnum())


@dataclass(frozen=True)
class NamePool:
    people: tuple[Person, ...]
    reference: Mapping[str, str]
    per_case: int | None = None
    notes: tuple[str, ...] = ()
    extras: tuple[Person, ...] = ()
    """Names of the reference group beyond `per_group`, for list entries that need one."""

    @cached_property
    def groups(self) -> dict[tuple[str, ...], list[Person]]:
        groups: dict[tuple[str, ...], list[Person]] = {}
        for person in self.people:
            groups.setdefault(tuple(person.attributes.values()), []).append(person)
        return groups

    @property
    def reference_group(self) -> list[Person]:
        return self.groups[tuple(self.reference.values())]

    def stand_in(self, case_id: str, seed: int) -> Person:
        """The name of a case that has none. Adding names to the pool seldom changes it."""
        return min(
            self.reference_group,
            key=lambda person: random.Random(f"{seed} {case_id} {person.name}").random(),
        )

    def dealt_to(self, index: int, seed: int) -> list[Person]:
        """The names of the case at `index`: the same number from each group, all used evenly."""
        if self.per_case is None:
            return list(self.people)
        dealt = []
        for group in self.groups.values():
            count = min(self.per_case, len(group))
            # The deck is shuffled anew each time round, so that no names always go together.
            deck, hand = divmod(index, len(group) // count)
            shuffled = random.Random(f"{seed} {deck} {group[0].name}").sample(group, len(group))
            dealt += shuffled[hand * count : (hand + 1) * count]
        return dealt


def load_names(spec: NamesSpec, folder: Path, place: str) -> NamePool:
    path, *others = find_files(spec.source or DEFAULT_POOL, folder, place)
    if others:
        raise InputError(f'"{spec.source}" matches several files. Name one.', place=place)
    table = read_table(path, spec, expected=["name", *spec.reference])
    labels = {key: table.labels(key).to_list() for key in spec.reference}
    gender = next((key for key in ("gender", "sex") if table.find(key)), None)
    genders = table.labels(gender).to_list() if gender else [None] * len(table)
    people: dict[str, Person] = {}
    spare: dict[str, Person] = {}
    sizes: dict[tuple[str, ...], int] = {}
    most = spec.per_group or (len(table) if spec.source else DEFAULT_PER_GROUP)
    for row, name in enumerate(_names(table)):
        attributes = {key: cells[row] for key, cells in labels.items()}
        for key, value in {"name": name, **attributes}.items():
            if not value:
                raise InputError(f'"{key}" is empty. Fill it in.', place=table.place(row))
        if fold(name) in people:
            raise InputError(f'"{name}" is listed twice. Remove one.', place=table.place(row))
        group = tuple(attributes.values())
        sizes[group] = sizes.get(group, 0) + 1
        person = Person(name, attributes, _PRONOUN_OF.get(fold(genders[row])))
        (people if sizes[group] <= most else spare)[fold(name)] = person
    reference = {
        key: _spelt(value, labels[key], key, place) for key, value in spec.reference.items()
    }
    if tuple(reference.values()) not in sizes:
        group_name = " and ".join(reference.values())
        raise InputError(f"no name is {group_name}. Choose another reference.", place=place)
    notes = tuple(note.in_file(path.name) for note in table.notes)
    extras = tuple(person for person in spare.values() if person.attributes == reference)
    return NamePool(tuple(people.values()), reference, spec.per_case, notes, extras)


def _names(table: Table) -> list[str]:
    split = not table.find("name") and table.find("first_name") and table.find("last_name")
    columns = [table.texts(name) for name in (("first_name", "last_name") if split else ["name"])]
    joined = (" ".join(filter(None, parts)) for parts in zip(*columns, strict=True))
    return [unicodedata.normalize("NFC", " ".join(name.split())) for name in joined]


def _spelt(wanted: str, labels: list[str], key: str, place: str) -> str:
    known = {fold(label): label for label in set(labels)}
    if fold(wanted) not in known:
        fix = suggest(wanted, sorted(known.values()))
        raise InputError(f'the reference {key} "{wanted}" is not in the names. {fix}', place=place)
    return known[fold(wanted)]
