"""Whether a gap is small in cases that were not seen, which could differ from all that were.

A t test assumes that the cases seen show how cases vary. If one case in twenty carries the whole
gap, a sample of 24 often has none of them, and the test is then sure of a gap of zero. So these
tests add one more case, with the largest gap that the scale allows.
"""

import numpy as np
import scipy

from samecase.stats.arrays import Floats
from samecase.stats.estimate import Estimate
from samecase.stats.saddlepoint import Cumulants, upper_tail

_LOWEST_T, _HIGHEST_T = -8.0, 12.0
_INTERVALS = 128


def gaffke_p(gaps: Floats, margin: float, reach: float) -> float:
    """Tests against a mean gap of `margin` or more in either direction (Gaffke 2005).

    `gaps` has one value for each case, and none can be larger in size than `reach`. The p value is
    the chance that the gaps and one worst case, with uniformly random weights, average the margin.
    For gaps of 0 and `reach` alone, that is the exact binomial test.
    """
    if margin >= reach:
        return 0.0
    return max(_one_sided(gaps, margin, reach), _one_sided(-gaps, margin, reach))


def _one_sided(gaps: Floats, margin: float, reach: float) -> float:
    # Uniform weights are exponential variables over their sum, and the sum does not change a sign.
    excess = np.append(gaps, reach) - margin

    def cumulants(t: float) -> Cumulants:
        tilted = excess / (1 - t * excess)
        value = -np.log1p(-t * excess).sum()
        return Cumulants(float(value), float(tilted.sum()), float(tilted @ tilted))

    return upper_tail(cumulants, 0.0, highest_t=1 / float(excess.max()))


def p_with_unseen_case(estimate: Estimate, margin: float, reach: float, cases: float) -> float:
    """The same test from an estimate and its error, which may allow for sampled names as well.

    The worst case gets a weight D ~ Beta(1, cases), and the rest goes to the seen cases' true gap
    X, which has the estimate's t distribution. Given X, the chance that D reach + (1 - D) X is at
    least the margin is ((reach - margin) / (reach - X)) ^ cases.
    """
    size = abs(estimate.value)
    if margin >= reach or size >= margin:
        return estimate.p_equivalent(margin)
    if not estimate.error:
        return float(((reach - margin) / (reach - size)) ** cases)
    edges = np.linspace(
        _LOWEST_T, min((margin - size) / estimate.error, _HIGHEST_T), _INTERVALS + 1
    )
    below = scipy.special.stdtr(estimate.df, edges)
    true_gaps = size + estimate.error * (edges[1:] + edges[:-1]) / 2
    chances = ((reach - margin) / (reach - true_gaps)) ** cases
    return float(np.diff(below) @ chances + 1 - below[-1])


def gaffke_p_without_gaps(cases: int, margin: float, reach: float) -> float:
    """The best that so many cases can do: the p value if none of them shows any gap."""
    return max(0.0, 1 - margin / reach) ** cases


def share_unseen(cases: int, alpha: float) -> float:
    """The largest share of cases that could have a trait which none of these has."""
    return float(1 - alpha ** (1 / cases))
