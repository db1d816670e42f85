"""Where a score would stand in a pool of rivals, and its chance of one of the first places.

Throughout, more is better.
"""

from dataclasses import dataclass

import numpy as np

from samecase.stats.arrays import Codes, Floats


@dataclass(frozen=True)
class Standings:
    """Each score against each draw of the pool. Both arrays have the shape (rows, draws)."""

    ahead: Floats
    """How many rivals did better."""
    tied: Floats
    """How many did exactly as well."""

    def chance_of_top(self, places: int) -> Floats:
        """For each row. Those who are tied share the places that are left, as by a lottery."""
        shares = np.clip((places - self.ahead) / (self.tied + 1), 0, 1)
        return np.asarray(shares.mean(axis=1))


def draws_of_pool(scores: Floats, members: Codes, draws: int) -> Floats:
    """One score of each member in each draw, with the shape (members, draws).

    A member's scores take turns. Their mean would not do: a noisy system's real pool is more
    spread out than its means are, so its top places are harder to reach.
    """
    by_member = scores[np.argsort(members, kind="stable")]
    counts = np.bincount(members)[:, None]
    starts = np.cumsum(counts, axis=0) - counts
    return np.asarray(by_member[starts + np.arange(draws) % counts])


def standings_in(pool: Floats, scores: Floats, members: Codes) -> Standings:
    """Each score takes the place of one member of the pool, or joins it if that is -1."""
    ahead = np.empty((len(scores), pool.shape[1]))
    tied = np.empty_like(ahead)
    for draw, rivals in enumerate(pool.T):
        in_order = np.sort(rivals)
        worse = np.searchsorted(in_order, scores, side="left")
        no_better = np.searchsorted(in_order, scores, side="right")
        # Nobody competes with another version of themselves.
        replaced = np.where(members >= 0, rivals[members], -np.inf)
        ahead[:, draw] = len(rivals) - no_better - (replaced > scores)
        tied[:, draw] = no_better - worse - (replaced == scores)
    return Standings(ahead, tied)


def distance_across_cut(pool: Floats, places: int) -> float:
    """How far apart two scores lie that are `places` places apart, around the last top place."""
    share = min(1.0, places / len(pool))
    above, below = share / 2, min(1.0, 1.5 * share)
    higher, lower = np.quantile(pool, [1 - above, 1 - below])
    return float(higher - lower) * share / (below - above)
