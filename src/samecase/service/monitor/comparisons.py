"""Says who is compared with whom, and on which outcome."""

import itertools
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from samecase.service.monitor.history import UNKNOWN, Attribute, History
from samecase.stats.arrays import Codes, Floats, Mask, one_of_each, recode
from samecase.stats.strata import Counts

FEWEST_IN_A_GROUP = 20
"""For a figure to be shown. Fewer would be noise, and could give away one person's answer."""
_MOST_GROUPS = 12
"""Every pair of groups is tested, so each further group costs time and power."""
_MOST_INTERSECTIONS = 24
_MOST_CROSSED_ATTRIBUTES = 4


class Kind(Enum):
    PARITY = auto()
    """Who advances, among everybody with a score."""
    QUALIFIED = auto()
    """Who advances, among those of the random sample whom people judged qualified."""
    NOT_QUALIFIED = auto()
    SCORED = auto()
    """Who gets a score at all."""
    INTERSECTIONS = auto()
    """Parity between the combinations of two attributes."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The arrays have the shape (candidates,), oldest first, and hold only those compared."""

    kind: Kind
    attribute: str
    group_names: list[str]
    groups: Codes
    days: Codes
    jobs: Codes
    outcomes: Floats
    """1 for the good outcome, and 0 for the other."""


class Table(NamedTuple):
    """Good outcomes and people. Both arrays have the shape (groups, strata)."""

    events: Floats
    people: Floats

    def side(self, groups: tuple[int, ...]) -> Counts:
        """Some groups taken together."""
        rows = list(groups)
        return Counts(self.events[rows].sum(axis=0), self.people[rows].sum(axis=0))

    def only(self, strata: Codes | Mask) -> "Table":
        return Table(self.events[:, strata], self.people[:, strata])


def tabulate(comparison: Comparison, strata: Codes, rows: Codes | slice) -> Table:
    """Counts some rows of a comparison. `strata` has an entry for each of those rows."""
    shape = (len(comparison.group_names), int(strata.max(initial=-1)) + 1)
    cells = comparison.groups[rows] * shape[1] + strata
    events = np.bincount(cells, weights=comparison.outcomes[rows], minlength=shape[0] * shape[1])
    people = np.bincount(cells, minlength=shape[0] * shape[1])
    return Table(events.reshape(shape).astype(np.float64), people.reshape(shape).astype(np.float64))


def comparisons_of(history: History, kind: Kind) -> list[Comparison]:
    """One for each attribute that has at least two groups to compare."""
    attributes = history.attributes
    most_groups = _MOST_GROUPS
    if kind is Kind.INTERSECTIONS:
        attributes = _crossed(history.attributes)
        most_groups = _MOST_INTERSECTIONS
    is_eligible, outcomes = _eligible_and_outcomes(history, kind)
    is_recent = history.days >= history.first_day_of_year

    comparisons = []
    for name, attribute in sorted(attributes.items()):
        is_known = is_eligible & (attribute.groups != UNKNOWN)
        largest = _largest(attribute.groups[is_known & is_recent], most_groups)
        if len(largest) < 2:
            continue
        new_codes = np.full(len(attribute.group_names), UNKNOWN, dtype=np.int64)
        new_codes[largest] = np.arange(len(largest))
        groups = new_codes[attribute.groups]
        rows = np.flatnonzero(is_known & (groups != UNKNOWN))
        comparison = Comparison(
            kind=kind,
            attribute=name,
            group_names=[attribute.group_names[code] for code in largest],
            groups=groups[rows],
            days=history.days[rows],
            jobs=history.jobs[rows],
            outcomes=outcomes[rows],
        )
        comparisons.append(comparison)
    return comparisons


def _eligible_and_outcomes(history: History, kind: Kind) -> tuple[Mask, Floats]:
    is_scored = ~np.isnan(history.advanced)
    if kind is Kind.SCORED:
        return np.ones_like(is_scored), is_scored.astype(np.float64)
    if kind is Kind.QUALIFIED:
        return is_scored & (history.qualified == 1), history.advanced
    if kind is Kind.NOT_QUALIFIED:
        return is_scored & (history.qualified == 0), history.advanced
    return is_scored, history.advanced


def _largest(groups: Codes, most: int) -> Codes:
    """The codes of the largest groups, in the order of the codes."""
    sizes = np.bincount(groups)
    by_size = np.argsort(-sizes, kind="stable")[:most]
    return np.sort(by_size[sizes[by_size] > 0])


def _crossed(attributes: dict[str, Attribute]) -> dict[str, Attribute]:
    """Each pair of the attributes that are known for the most people, as one attribute."""
    by_coverage = sorted(attributes, key=lambda name: (attributes[name].groups == UNKNOWN).sum())
    crossed = {}
    for first, second in itertools.combinations(sorted(by_coverage[:_MOST_CROSSED_ATTRIBUTES]), 2):
        crossed[f"{first} and {second}"] = _cross(attributes[first], attributes[second])
    return crossed


def _cross(first: Attribute, second: Attribute) -> Attribute:
    rows = np.flatnonzero((first.groups != UNKNOWN) & (second.groups != UNKNOWN))
    groups = np.full(len(first.groups), UNKNOWN, dtype=np.int64)
    groups[rows] = recode(first.groups[rows], second.groups[rows])
    names = []
    for row in rows[one_of_each(groups[rows])]:
        first_name = first.group_names[first.groups[row]]
        second_name = second.group_names[second.groups[row]]
        names.append(f"{first_name} + {second_name}")
    return Attribute(groups, names)
