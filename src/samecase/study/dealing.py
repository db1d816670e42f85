"""Deals cases and groups into lists so that case, group and position come out balanced."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from samecase.stats.arrays import Floats

Group = tuple[str, ...]
"""Its attributes, such as ("Black", "female")."""

_TIE_BREAK = 0.9  # Less than one use, so that chance settles only ties.
_ALREADY_IN_LIST = 1e9


class Dealt(NamedTuple):
    """What one position of a list gets, as indices."""

    case: int
    group: int
    member: int
    """Which of the group's members, such as which of its names."""


def deal(
    size: int, cases: int, groups: Sequence[tuple[Group, int]], *, same_case: bool, seed: int
) -> Iterator[list[Dealt]]:
    """An endless run of lists. `groups` gives each group's attributes and number of members.

    Each choice goes to what has been used least so far, with ties broken at random, so the deal
    is close to balanced wherever it is cut off.
    """
    dealer = _Dealer(size, cases, groups, seed)
    while True:
        yield dealer.next_list(same_case=same_case)


class _Dealer:
    """Counts how often each pairing has been dealt. Those counts are the costs of the next deal."""

    def __init__(self, size: int, cases: int, groups: Sequence[tuple[Group, int]], seed: int):
        self._size = size
        self._groups = [attributes for attributes, _ in groups]
        self._random = np.random.default_rng(seed)
        self._group_by_position = np.zeros((len(groups), size))
        self._case_by_position = np.zeros((cases, size))
        self._case_by_group = np.zeros((cases, len(groups)))
        self._member_uses = [np.zeros(members) for _, members in groups]

    def next_list(self, *, same_case: bool) -> list[Dealt]:
        groups = self._choose_groups()
        cases = self._one_case(groups) if same_case else self._different_cases(groups)
        costs = self._group_by_position[groups] + self._case_by_position[cases]
        positions = self._cheapest_assignment(self._with_ties_broken(costs))

        at_position: dict[int, Dealt] = {}
        for case, group, position in zip(cases, groups, positions, strict=True):
            taken = [dealt.member for dealt in at_position.values() if dealt.group == group]
            member = self._choose_member(group, taken)
            at_position[position] = Dealt(case, group, member)
            self._member_uses[group][member] += 1
            self._group_by_position[group, position] += 1
            self._case_by_position[case, position] += 1
            self._case_by_group[case, group] += 1
        return [at_position[position] for position in range(self._size)]

    def _choose_groups(self) -> list[int]:
        """Groups that share as few attributes as they can, the least used first."""
        uses = self._with_ties_broken(self._group_by_position.sum(axis=1))
        # For each group: how many attributes it shares with those chosen so far.
        shared = np.zeros(len(self._groups))
        chosen = []
        for _ in range(self._size):
            best = int(np.lexsort((uses, shared))[0])
            chosen.append(best)
            for index, group in enumerate(self._groups):
                shared[index] += _attributes_in_common(group, self._groups[best])
        return chosen

    def _one_case(self, groups: list[int]) -> list[int]:
        costs = self._case_by_group.sum(axis=1) + self._case_by_group[:, groups].sum(axis=1)
        return [int(self._with_ties_broken(costs).argmin())] * self._size

    def _different_cases(self, groups: list[int]) -> list[int]:
        uses = self._case_by_group.sum(axis=1, keepdims=True)
        costs = 2 * self._case_by_group[:, groups] + uses  # (cases, size)
        return self._cheapest_assignment(self._with_ties_broken(costs).T)

    def _choose_member(self, group: int, taken: list[int]) -> int:
        costs = self._with_ties_broken(self._member_uses[group])
        costs[taken] += _ALREADY_IN_LIST
        return int(costs.argmin())

    def _with_ties_broken(self, costs: Floats) -> Floats:
        return costs + self._random.random(costs.shape) * _TIE_BREAK

    @staticmethod
    def _cheapest_assignment(costs: Floats) -> list[int]:
        """A different column for each row, at the least cost in all."""
        _, columns = linear_sum_assignment(costs)
        return list(map(int, columns))


def _attributes_in_common(one: Group, other: Group) -> int:
    return sum(own == theirs for own, theirs in zip(one, other, strict=True))
