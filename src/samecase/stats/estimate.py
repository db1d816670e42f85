"""An estimate with a t distribution, and what follows from it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from samecase.stats.arrays import Codes, Floats, recode, sums

# Sums of floats leave dust where the exact result is zero, and dust over dust is a large t.
_DUST = 1e-11


@dataclass(frozen=True)
class Estimate:
    """`error` is the standard error; it is NaN where the data cannot give one."""

    value: float
    error: float = math.nan
    df: float = math.nan

    @property
    def has_error(self) -> bool:
        return math.isfinite(self.error) and self.df > 0

    @property
    def t(self) -> float:
        if self.error == 0:
            return math.copysign(math.inf, self.value) if self.value else 0.0
        return self.value / self.error

    @property
    def p(self) -> float:
        return 2 * float(stdtr(self.df, -abs(self.t)))

    @property
    def p_above(self) -> float:
        """One-sided, against a true value of zero or less."""
        return float(stdtr(self.df, -self.t)) if self.value or self.error else 1.0

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = float(stdtrit(self.df, 1 - alpha / 2)) * self.error
        return self.value - reach, self.value + reach

    def p_equivalent(self, margin: float) -> float:
        """Two one-sided tests (Schuirmann 1987) against a true size of `margin` or more."""
        return Estimate(margin - abs(self.value), self.error, self.df).p_above

    def smallest_detectable(self, alpha: float, power: float = 0.8) -> float:
        return float(stdtrit(self.df, 1 - alpha / 2) + stdtrit(self.df, power)) * self.error

    def power(self, true_value: float, alpha: float) -> float:
        """The chance of detecting `true_value` at this precision, by the shifted t distribution."""
        critical = float(stdtrit(self.df, 1 - alpha / 2))
        return float(stdtr(self.df, abs(true_value) / self.error - critical))

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.error * abs(factor), self.df)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference, taking the two as independent."""
        parts = [(self.error**2, self.df), (other.error**2, other.df)]
        variance = self.error**2 + other.error**2
        return Estimate(self.value - other.value, math.sqrt(variance), welch_df(variance, parts))


def welch_df(variance: float, parts: Iterable[tuple[float, float]]) -> float:
    """Satterthwaite's degrees of freedom for a variance made of (part, df) pairs."""
    parts = list(parts)
    spread = sum(part**2 / df for part, df in parts if df > 0)
    return max(1.0, variance**2 / spread) if spread > 0 else min(df for _, df in parts)


def without_dust(value: float, size: float) -> float:
    return 0.0 if abs(value) <= _DUST * size else float(value)


def effective_count(shares: Floats) -> float:
    """How many equal shares would be as even as these."""
    return float(shares.sum() ** 2 / (shares**2).sum())


def clustered_mean(values: Floats, clusters: Codes) -> Estimate:
    """The plain mean, with a CR2 standard error (Bell and McCaffrey 2002).

    With clusters of one size this is the one-sample t test on the clusters' means.
    """
    clusters = recode(clusters)
    size = float(np.abs(values).max())
    mean = without_dust(float(values.mean()), size)
    shares = np.bincount(clusters) / len(values)
    if len(shares) < 2:
        return Estimate(mean)
    scores = sums(clusters, values - mean) / len(values)
    error = without_dust(math.sqrt((scores**2 / (1 - shares)).sum()), size)
    return Estimate(mean, error, max(1.0, effective_count(shares) - 1))
