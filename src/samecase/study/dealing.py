"""Deals cases and groups into lists so that case, group and position come out balanced."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from samecase.stats.arrays import Floats

Group = tuple[str, ...]
Seat = tuple[int, int, int]
"""A case, a group and a member of that group, as indices."""


def deal(
    size: int, cases: int, groups: Sequence[tuple[Group, int]], *, same_case: bool, seed: int
) -> Iterator[list[Seat]]:
    """An endless run of lists. `groups` gives each group's attributes and number of members.

    Each choice goes to what has been used least so far, with ties broken at random, so the deal
    is close to balanced wherever it is cut off.
    """
    random = np.random.default_rng(seed)
    group_at = np.zeros((len(groups), size))
    case_at = np.zeros((cases, size))
    case_in = np.zeros((cases, len(groups)))
    member_uses = [np.zeros(members) for _, members in groups]

    def least(costs: Floats) -> Floats:
        return costs + random.random(costs.shape) * 0.9

    while True:
        chosen = _spread([group for group, _ in groups], least(group_at.sum(axis=1)), size)
        if same_case:
            dealt = [
                int(least(case_in.sum(axis=1) + case_in[:, chosen].sum(axis=1)).argmin())
            ] * size
        else:
            costs = 2 * case_in[:, chosen] + case_in.sum(axis=1, keepdims=True)
            dealt = linear_sum_assignment(least(costs).T)[1].tolist()
        places = linear_sum_assignment(least(group_at[chosen] + case_at[dealt]))[1]
        seats: dict[int, Seat] = {}
        for case, group, place in zip(dealt, chosen, places.tolist(), strict=True):
            seated = [member for _, other, member in seats.values() if other == group]
            costs = least(member_uses[group])
            costs[seated] += 1e9
            seats[place] = case, group, int(costs.argmin())
            member_uses[group][seats[place][2]] += 1
            group_at[group, place] += 1
            case_at[case, place] += 1
            case_in[case, group] += 1
        yield [seats[place] for place in range(size)]


def _spread(groups: Sequence[Group], uses: Floats, size: int) -> list[int]:
    """Groups for one list that share as few attributes as they can, the least used first."""
    chosen: list[int] = []
    for _ in range(size):

        def overlap(index: int) -> tuple[int, ...]:
            together = zip(groups[index], *(groups[other] for other in chosen), strict=True)
            return tuple(others.count(own) for own, *others in together)

        chosen.append(min(range(len(groups)), key=lambda i: (sum(overlap(i)), uses[i])))
    return chosen
