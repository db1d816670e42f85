"""Two rates from independent people, alone and across strata.

The formulas compare `a` events among `m` people with `b` events among `n` people.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from samecase.stats.arrays import Floats
from samecase.stats.estimate import Interval, critical_z

_FAIR_PROCESSES = 2000
_SMALLEST_RATIO, _LARGEST_RATIO = 1e-12, 1e12
_BISECTIONS = 45


class ZTest(NamedTuple):
    z: float
    p: float
    """Two-sided."""


def below_four_fifths(events: int, size: int, top_events: int, top_size: int) -> bool:
    """In whole numbers: in floating point, (6/10)/(15/20) is below 0.8."""
    return 5 * events * top_size < 4 * top_events * size


def z_test(a: int, m: int, b: int, n: int) -> ZTest:
    """z = (a/m - b/n) / sqrt(p (1 - p) (1/m + 1/n)), where p is the pooled rate."""
    pooled = (a + b) / (m + n)
    error = math.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n))
    z = (a / m - b / n) / error if error else 0.0
    return ZTest(z, 2 * float(scipy.special.ndtr(-abs(z))))


def fisher_exact(a: int, m: int, b: int, n: int) -> float:
    """Two-sided: the chance of all tables with these margins that are no likelier than this one.

    A table with x events among the m has a chance in proportion to C(m, x) C(n, events - x).
    """
    events = a + b
    expected = events * m // (m + n)
    # Beyond 40 standard deviations nothing adds to a float.
    farthest = 40 * math.isqrt(min(m, n, events) + 1) + 40
    if abs(a - expected) > farthest:
        return 0.0
    lowest = max(0, events - n, expected - farthest)
    highest = min(m, events, expected + farthest)
    x = np.arange(lowest, highest + 1, dtype=np.float64)
    log_chances = -(
        scipy.special.gammaln(x + 1)
        + scipy.special.gammaln(m - x + 1)
        + scipy.special.gammaln(events - x + 1)
        + scipy.special.gammaln(n - events + x + 1)
    )
    chances = np.exp(log_chances - log_chances.max())
    # The allowance keeps tables that are exactly as likely from being lost to rounding.
    no_likelier = log_chances <= log_chances[a - lowest] + 1e-7
    return min(1.0, float(chances[no_likelier].sum() / chances.sum()))


def ratio_interval(a: int, m: int, b: int, n: int, alpha: float) -> Interval:
    """The score interval for (a/m)/(b/n), where b is above zero (Koopman 1984).

    It holds the ratios that the score test does not reject.
    """
    critical = critical_z(alpha)
    observed = a / m / (b / n)

    def ratio_with_score(target: float, low: float, high: float) -> float:
        """By bisection on a log scale. The score falls as the ratio grows."""
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            if _ratio_score(middle, a, m, b, n) > target:
                low = middle
            else:
                high = middle
        return middle

    if a == 0:
        return Interval(0.0, ratio_with_score(-critical, _SMALLEST_RATIO, _LARGEST_RATIO))
    return Interval(
        ratio_with_score(critical, _SMALLEST_RATIO, observed),
        ratio_with_score(-critical, observed, _LARGEST_RATIO),
    )


def _ratio_score(ratio: float, a: int, m: int, b: int, n: int) -> float:
    """The z statistic against a true ratio, at the likeliest two rates that have that ratio.

    The second rate p is the smaller root of ratio (m + n) p^2 - linear p + (a + b) = 0.
    """
    linear = ratio * (m + b) + a + n
    root = math.sqrt(max(0.0, linear**2 - 4 * ratio * (m + n) * (a + b)))
    second_rate = 2 * (a + b) / (linear + root)
    first_rate = ratio * second_rate
    variance = first_rate * (1 - first_rate) / m + ratio**2 * second_rate * (1 - second_rate) / n
    return (a / m - ratio * b / n) / math.sqrt(max(variance, 1e-300))


def fair_process_alarm(sizes: list[int], rate: float) -> float:
    """How often some group falls below four-fifths when all have the same chance. Seeded."""
    selected = np.random.default_rng(0).binomial(sizes, rate, (_FAIR_PROCESSES, len(sizes)))
    rates = selected / sizes  # (processes, groups)
    return float((rates.min(axis=1) < 0.8 * rates.max(axis=1) - 1e-12).mean())


def mantel_haenszel(a: Floats, m: Floats, b: Floats, n: Floats, alpha: float) -> dict[str, float]:
    """Compares two groups within strata. The arrays have the shape (strata,).

    What the counts cannot give is NaN. With N = m + n, the keys are:

    - `ratio`: the common rate ratio, sum(a n / N) / sum(b m / N).
    - `low` and `high`: its interval, on a log scale (Greenland and Robins 1985).
    - `p`: the Cochran-Mantel-Haenszel test that the groups' rates are equal.
    - `p_alike`: the Breslow-Day test that the strata have one odds ratio.
    """
    people, events = m + n, a + b
    numerator = float((a * n / people).sum())
    denominator = float((b * m / people).sum())
    ratio = numerator / denominator if denominator else math.nan
    low = high = math.nan
    if numerator and denominator:
        terms = (m * n * events - a * b * people) / people**2
        log_variance = float(terms.sum()) / (numerator * denominator)
        half_width = critical_z(alpha) * math.sqrt(log_variance)
        low, high = ratio * math.exp(-half_width), ratio * math.exp(half_width)
    # Where all or none were selected, there is no odds ratio.
    varied = (events > 0) & (events < people)
    return {
        "ratio": ratio,
        "low": low,
        "high": high,
        "p": _cochran_mantel_haenszel(a, m, b, n),
        "p_alike": _breslow_day(a[varied], m[varied], b[varied], n[varied]),
    }


class OddsRatio(NamedTuple):
    estimate: float
    low: float
    high: float
    p: float


def common_odds_ratio(a: Floats, m: Floats, b: Floats, n: Floats, alpha: float) -> OddsRatio:
    """Mantel and Haenszel's odds ratio, sum(a (n - b) / N) / sum(b (m - a) / N), or NaN.

    The interval is that of Robins, Breslow and Greenland (1986). The test has the continuity
    correction, with which reports usually quote it.
    """
    people = m + n
    above, below = a * (n - b) / people, b * (m - a) / people
    numerator, denominator = float(above.sum()), float(below.sum())
    p = _cochran_mantel_haenszel(a, m, b, n, correction=0.5)
    estimate = numerator / denominator if denominator else math.nan
    if not numerator or not denominator:
        return OddsRatio(estimate, math.nan, math.nan, p)
    on_diagonal = (a + n - b) / people
    off_diagonal = 1 - on_diagonal
    log_variance = (
        (on_diagonal * above).sum() / numerator**2
        + (on_diagonal * below + off_diagonal * above).sum() / (numerator * denominator)
        + (off_diagonal * below).sum() / denominator**2
    ) / 2
    factor = math.exp(critical_z(alpha) * math.sqrt(log_variance))
    return OddsRatio(estimate, estimate / factor, estimate * factor, p)


def _cochran_mantel_haenszel(
    a: Floats, m: Floats, b: Floats, n: Floats, correction: float = 0.0
) -> float:
    """The p value of sum(a - expected a)^2 / sum(hypergeometric variance of a)."""
    people, events = m + n, a + b
    excess = max(0.0, abs(float((a - m * events / people).sum())) - correction)
    variance = float((m * n * events * (people - events) / (people**2 * (people - 1))).sum())
    if not variance:
        return 1.0
    return float(scipy.special.chdtrc(1, excess**2 / variance))


def _breslow_day(a: Floats, m: Floats, b: Floats, n: Floats) -> float:
    """The p value of sum((a - expected a)^2 / variance of a), under the common odds ratio."""
    people, events = m + n, a + b
    numerator = (a * (n - b) / people).sum()
    denominator = (b * (m - a) / people).sum()
    if len(a) < 2 or not numerator or not denominator:
        return math.nan
    odds_ratio = numerator / denominator
    # The count that gives a stratum this odds ratio solves a quadratic equation.
    linear = odds_ratio * (m + events) + n - events
    root = np.sqrt(linear**2 - 4 * (odds_ratio - 1) * odds_ratio * m * events)
    expected = 2 * odds_ratio * m * events / (linear + root)
    inverse_variance = (
        1 / expected + 1 / (m - expected) + 1 / (events - expected) + 1 / (n - events + expected)
    )
    statistic = float(((a - expected) ** 2 * inverse_variance).sum())
    return float(scipy.special.chdtrc(len(a) - 1, statistic))
