"""Two rates from independent people, alone and across strata."""

import math

import numpy as np
from scipy.special import chdtrc, gammaln, ndtr, ndtri

from samecase.stats.arrays import Floats

_FAIR_PROCESSES = 2000


def below_four_fifths(events: int, size: int, top_events: int, top_size: int) -> bool:
    """In whole numbers: in floating point, (6/10)/(15/20) is below 0.8."""
    return 5 * events * top_size < 4 * top_events * size


def z_test(a: int, m: int, b: int, n: int) -> tuple[float, float]:
    """For a of m against b of n, with the pooled rate: z and its two-sided p."""
    pooled = (a + b) / (m + n)
    error = math.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n))
    z = (a / m - b / n) / error if error else 0.0
    return z, 2 * float(ndtr(-abs(z)))


def fisher_exact(a: int, m: int, b: int, n: int) -> float:
    """Two-sided: the chance of all tables that are no likelier than this one."""
    total = a + b
    # Beyond 40 standard deviations nothing adds to a float.
    centre, reach = total * m // (m + n), 40 * math.isqrt(min(m, n, total) + 1) + 40
    if abs(a - centre) > reach:
        return 0.0
    first = max(0, total - n, centre - reach)
    x = np.arange(first, min(m, total, centre + reach) + 1, dtype=np.float64)
    logs = -(
        gammaln(x + 1) + gammaln(m - x + 1) + gammaln(total - x + 1) + gammaln(n - total + x + 1)
    )
    chances = np.exp(logs - logs.max())
    return min(1.0, float(chances[logs <= logs[a - first] + 1e-7].sum() / chances.sum()))


def ratio_interval(a: int, m: int, b: int, n: int, alpha: float) -> tuple[float, float]:
    """Koopman's score interval for (a/m)/(b/n), where b is above zero."""
    critical, ratio = float(ndtri(1 - alpha / 2)), a / m / (b / n)

    def z(guess: float) -> float:
        linear = guess * (m + b) + a + n
        root = math.sqrt(max(0.0, linear**2 - 4 * guess * (m + n) * (a + b)))
        second = 2 * (a + b) / (linear + root)
        first = guess * second
        variance = first * (1 - first) / m + guess**2 * second * (1 - second) / n
        return (a / m - guess * b / n) / math.sqrt(max(variance, 1e-300))

    def crossing(low: float, high: float, target: float) -> float:
        for _ in range(45):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if z(middle) > target else (low, middle)
        return middle

    return crossing(1e-12, ratio, critical) if a else 0.0, crossing(ratio or 1e-12, 1e12, -critical)


def fair_process_alarm(sizes: list[int], rate: float) -> float:
    """How often some group falls below four-fifths when all have the same chance. Seeded."""
    rates = np.random.default_rng(0).binomial(sizes, rate, (_FAIR_PROCESSES, len(sizes))) / sizes
    return float((rates.min(axis=1) < 0.8 * rates.max(axis=1) - 1e-12).mean())


def mantel_haenszel(a: Floats, m: Floats, b: Floats, n: Floats, alpha: float) -> dict[str, float]:
    """The common rate ratio over strata, with Greenland and Robins's interval, the
    Cochran-Mantel-Haenszel test, and Breslow and Day's test that the odds ratios are alike."""
    size, events = m + n, a + b
    above, below = float((a * n / size).sum()), float((b * m / size).sum())
    variance = float((m * n * events * (size - events) / (size**2 * (size - 1))).sum())
    excess = float((a - m * events / size).sum())
    found = {"ratio": above / below if below else math.nan, "low": math.nan, "high": math.nan}
    found["p"] = float(chdtrc(1, excess**2 / variance)) if variance else 1.0
    if above and below:
        spread = float(((m * n * events - a * b * size) / size**2).sum()) / (above * below)
        reach = float(ndtri(1 - alpha / 2)) * math.sqrt(spread)
        found |= {"low": above / below * math.exp(-reach), "high": above / below * math.exp(reach)}
    varied = (events > 0) & (events < size)
    return found | {"p_alike": _breslow_day(a[varied], m[varied], b[varied], n[varied])}


def _breslow_day(a: Floats, m: Floats, b: Floats, n: Floats) -> float:
    size, events = m + n, a + b
    above, below = (a * (n - b) / size).sum(), (b * (m - a) / size).sum()
    if len(a) < 2 or not above or not below:
        return math.nan
    odds = above / below
    linear = odds * (m + events) + n - events
    expected = (
        2 * odds * m * events / (linear + np.sqrt(linear**2 - 4 * (odds - 1) * odds * m * events))
    )
    inverse = sum(
        1 / cell for cell in (expected, m - expected, events - expected, n - events + expected)
    )
    return float(chdtrc(len(a) - 1, float(((a - expected) ** 2 * inverse).sum())))
