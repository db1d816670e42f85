"""Where one case stands in a service's answer about a whole pool."""

import math
from typing import Any, NamedTuple

from samecase.providers.endpoint.adapter import value_at
from samecase.providers.endpoint.options import WholePool


class NotPlaced(Exception):
    """The reply does not say where the case stands. The message says why."""


class Seat(NamedTuple):
    """Which entry of the pool a call is about. It is stored with the reply."""

    id: str
    position: int
    """From 0."""
    pool_size: int


class Standing(NamedTuple):
    value: float
    """Its score or, without scores, its place from 1."""
    ahead: int
    tied: int


def standing_in(reply: Any, seat: Seat, options: WholePool, direction: int) -> Standing:
    """`direction` is -1 if lower scores are better."""
    results = value_at(options.results, reply)
    if isinstance(results, dict):
        keys, results = list(results), list(results.values())
        own_key = seat.id
    elif isinstance(results, list):
        keys, own_key = _keys_of(results, seat, options)
    else:
        raise NotPlaced(f"the reply has no list or mapping at {options.results}")
    if len(set(keys)) < len(keys):
        raise NotPlaced("the reply lists an entry twice")
    if own_key not in keys:
        if len(keys) == options.returns:
            # Whoever is not returned is seen at no cut, so all the others count as ahead.
            return Standing(len(keys) + 1, seat.pool_size - 1, 0)
        raise NotPlaced("the case is not among the results")

    own = keys.index(own_key)
    if not options.score:
        if isinstance(value_at(options.results, reply), dict):
            raise NotPlaced('the results are a mapping, which has no order. Add score: "@"')
        return Standing(own + 1, own, 0)
    scores = [_number(value_at(options.score, result)) for result in results]
    score = scores[own]
    if score is None:
        raise NotPlaced(f"the case's result has no number at {options.score}")
    rivals = [direction * each for each in scores if each is not None]
    ahead = sum(rival > direction * score for rival in rivals)
    return Standing(score, ahead, rivals.count(direction * score) - 1)


def _keys_of(results: list[Any], seat: Seat, options: WholePool) -> tuple[list[str], str]:
    """What each result is known by, and what the case is known by."""
    path = options.id or options.index
    if path is None:
        if len(results) != seat.pool_size:
            raise NotPlaced(f"the reply has {len(results)} results for {seat.pool_size} entries")
        return list(map(str, range(len(results)))), str(seat.position)
    found = [value_at(path, result) for result in results]
    if any(type(key) not in (str, int) for key in found):
        raise NotPlaced(f"a result has no id or index at {path}")
    keys = list(map(str, found))
    if options.id:
        return keys, seat.id
    # A service that counts from 1 would otherwise give every case its neighbour's result.
    if not set(keys) <= set(map(str, range(seat.pool_size))):
        raise NotPlaced(f"an index lies outside 0 to {seat.pool_size - 1}")
    return keys, str(seat.position)


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None
