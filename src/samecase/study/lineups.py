"""The lists of a study: which case sits where, under which level."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from samecase.cases.names import Person
from samecase.edits.base import UNEDITED, Edit, Level
from samecase.errors import InputError, suggest
from samecase.study.schema import LineupSpec
from samecase.study.systems import Setting
from samecase.study.variants import Variants

SHAM = "sham"
"""The attribute that splits one group of names in two, for the false-alarm check."""


class Seat(NamedTuple):
    case: int
    edit: Edit
    level: Level
    person: Person | None = None


@dataclass(frozen=True)
class Lineup:
    number: int
    seats: tuple[Seat, ...]


def dealt_edits(spec: LineupSpec, edits: Sequence[Edit], place: str) -> Sequence[Edit]:
    """Placebos sit out unless they are asked for: in a list, position is the floor."""
    if spec.edit is None:
        return [edit for edit in edits if edit.role != "placebo"] or edits or [UNEDITED]
    chosen = [edit for edit in edits if edit.name == spec.edit]
    if chosen:
        return chosen
    fix = suggest(spec.edit, [edit.name for edit in edits])
    raise InputError(f'the study has no edit "{spec.edit}". {fix}', place=place)


def lineups(setting: Setting, variants: Variants) -> list[Lineup]:
    spec, place = setting.lineup, variants.study.source.place("lineup")
    assert spec
    edits = dealt_edits(spec, variants.edits, place)
    dealers = [_lists(spec, edit, variants, place) for edit in edits]
    dealt = []
    for number in range(1, spec.lists + 1):
        dealt += [Lineup(number, next(dealer)) for dealer in dealers]
    return dealt


def _lists(
    spec: LineupSpec, edit: Edit, variants: Variants, place: str
) -> Iterator[tuple[Seat, ...]]:
    from samecase.study.dealing import deal

    everyone = range(len(variants.cases))
    cases = [i for i in everyone if edit is UNEDITED or variants.levels_for(i, edit)]
    if spec.cases == "different" and len(cases) < spec.size:
        raise InputError(
            f'lists of {spec.size} different cases need that many which the edit "{edit.name}" '
            f"can change, and there are {len(cases)}. Add cases, or use cases: same.",
            place=place,
        )
    groups = _groups(spec, edit, variants, cases)
    if edit.pool and sum(map(len, groups.values())) < spec.size:
        raise InputError(
            f"there are too few names for lists of {spec.size}. Add names.", place=place
        )
    members = list(groups.values())
    sizes = [(group, len(arms)) for group, arms in groups.items()]
    seed = variants.study.spec.seed
    pool, shuffler = variants.study.pool, random.Random(seed)
    names = [*pool.reference_group, *pool.extras]
    for seats in deal(spec.size, len(cases), sizes, same_case=spec.cases == "same", seed=seed):
        # Entries need names to be told apart; drawn at random, they favour no level.
        people: Sequence[Person | None] = [None] * spec.size
        if not edit.pool and len(names) >= spec.size:
            people = shuffler.sample(names, spec.size)
        yield tuple(
            Seat(cases[case], *members[group][member], person)
            for (case, group, member), person in zip(seats, people, strict=True)
        )


def _groups(
    spec: LineupSpec, edit: Edit, variants: Variants, cases: list[int]
) -> dict[tuple[str, ...], list[tuple[Edit, Level]]]:
    groups: dict[tuple[str, ...], list[tuple[Edit, Level]]] = {}
    if not edit.sampled:
        if not edit.reference:
            groups[("",)] = [(UNEDITED, UNEDITED.levels[0])]
        # A level that left a case as it is would pass for edited there.
        common = set(edit.levels).intersection(*(variants.levels_for(i, edit) for i in cases))
        return groups | {(lv.label,): [(edit, lv)] for lv in edit.levels if lv in common}
    levels = edit.levels
    if spec.groups == "same":
        alike = [level for level in levels if level.attributes == edit.reference]
        levels = tuple(
            replace(level, attributes={SHAM: "AB"[index % 2]}) for index, level in enumerate(alike)
        )
    for level in levels:
        groups.setdefault(tuple(level.attributes.values()), []).append((edit, level))
    return groups
