"""Far tails of sums of independent terms, where the normal curve is off by orders of magnitude."""

import math
from collections.abc import Callable
from typing import NamedTuple

import scipy

_MOST_STEPS = 100
# Nearer to the mean than this many standard deviations, the formula divides zero by zero.
_NEAR_THE_MEAN = 0.1


class Cumulants(NamedTuple):
    """The cumulant generating function K(t) = log E[exp(t X)], and its first two derivatives."""

    value: float
    slope: float
    curvature: float


def upper_tail(cumulants: Callable[[float], Cumulants], observed: float, highest_t: float) -> float:
    """P(X >= observed) by Lugannani and Rice (1980). K has to exist below `highest_t`.

    With K'(t) = observed, w = sqrt(2 (t observed - K(t))) and u = t sqrt(K''(t)), the tail is that
    of the normal curve at w + log(u / w) / w, in Barndorff-Nielsen's form.
    """
    at_zero = cumulants(0.0)
    z = (observed - at_zero.slope) / math.sqrt(at_zero.curvature)
    if z < _NEAR_THE_MEAN:
        return float(scipy.special.ndtr(-z))

    t = _solve(cumulants, observed, highest_t, first_guess=z / math.sqrt(at_zero.curvature))
    at_t = cumulants(t)
    w = math.sqrt(2 * max(0.0, t * observed - at_t.value))
    u = t * math.sqrt(at_t.curvature)
    # Chernoff's bound always holds. It takes over at the end of X's range, where u goes to zero.
    bound = math.exp(-(w**2) / 2)
    if not u or not w:
        return bound
    return min(bound, float(scipy.special.ndtr(-w - math.log(u / w) / w)))


def _solve(
    cumulants: Callable[[float], Cumulants], observed: float, highest_t: float, first_guess: float
) -> float:
    """Newton's method for K'(t) = observed. A step that leaves the bracket halves it instead."""
    low, high = 0.0, highest_t
    t = min(first_guess, high / 2)
    for _ in range(_MOST_STEPS):
        here = cumulants(t)
        excess = here.slope - observed
        if abs(excess) <= 1e-7 * math.sqrt(here.curvature) or high - low < 1e-12 * high:
            break
        if excess > 0:
            high = t
        else:
            low = t
        newton = t - excess / here.curvature if here.curvature else high
        t = newton if low < newton < high else (low + high) / 2
    return t
