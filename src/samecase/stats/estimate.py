"""An estimate with a t distribution, and what follows from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from samecase.stats.arrays import Codes, Floats, recode, sums

_ROUNDING_ERROR = 1e-11


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Variance:
    """An estimated variance, or a mean square that is part of one, with its degrees of freedom."""

    value: float
    df: float


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float = math.nan
    """The standard error, or NaN where the data cannot give one."""
    df: float = math.nan
    """The degrees of freedom of the t distribution."""

    @property
    def has_error(self) -> bool:
        return math.isfinite(self.error) and self.df > 0

    @property
    def t(self) -> float:
        if self.error != 0:
            return self.value / self.error
        if self.value == 0:
            return 0.0
        return math.copysign(math.inf, self.value)

    @property
    def p(self) -> float:
        """Two-sided, against a true value of zero."""
        return 2 * float(scipy.special.stdtr(self.df, -abs(self.t)))

    @property
    def p_above(self) -> float:
        """One-sided, against a true value of zero or less."""
        if self.value == 0 and self.error == 0:
            return 1.0
        return float(scipy.special.stdtr(self.df, -self.t))

    def interval(self, alpha: float) -> Interval:
        """value ± t(1 - alpha / 2) * error."""
        half_width = self._critical_t(alpha) * self.error
        return Interval(self.value - half_width, self.value + half_width)

    def p_equivalent(self, margin: float) -> float:
        """Two one-sided tests (Schuirmann 1987) against a true size of `margin` or more."""
        return Estimate(margin - abs(self.value), self.error, self.df).p_above

    def smallest_detectable(self, alpha: float, power: float = 0.8) -> float:
        """The true value that is found with that chance: (t(1 - alpha / 2) + t(power)) * error."""
        return (self._critical_t(alpha) + float(scipy.special.stdtrit(self.df, power))) * self.error

    def power(self, true_value: float, alpha: float) -> float:
        """The chance of detecting `true_value` at this precision, by the shifted t distribution."""
        return float(
            scipy.special.stdtr(self.df, abs(true_value) / self.error - self._critical_t(alpha))
        )

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.error * abs(factor), self.df)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference, taking the two as independent."""
        parts = [Variance(self.error**2, self.df), Variance(other.error**2, other.df)]
        variance = self.error**2 + other.error**2
        df = satterthwaite_df(variance, parts)
        return Estimate(self.value - other.value, math.sqrt(variance), df)

    def _critical_t(self, alpha: float) -> float:
        return float(scipy.special.stdtrit(self.df, 1 - alpha / 2))


def critical_z(alpha: float) -> float:
    """The normal quantile for a two-sided interval: 1.96 for an alpha of 0.05."""
    return float(scipy.special.ndtri(1 - alpha / 2))


def satterthwaite_df(variance: float, parts: Sequence[Variance]) -> float:
    """The degrees of freedom of a variance that is a sum or difference of independent parts.

    df = variance^2 / sum(part^2 / part's df) (Satterthwaite 1946), and at least 1.
    """
    denominator = sum(part.value**2 / part.df for part in parts if part.df > 0)
    if denominator > 0:
        return max(1.0, variance**2 / denominator)
    return min(part.df for part in parts)


def zero_if_negligible(value: float, magnitude: float) -> float:
    """Zero for what is only rounding error in sums of numbers as large as `magnitude`.

    Otherwise one rounding error divided by another could pass for a large t.
    """
    if abs(value) <= _ROUNDING_ERROR * magnitude:
        return 0.0
    return float(value)


def cluster_variance(scores: Floats, shares: Floats) -> Variance:
    """The CR2 variance of a weighted mean (Bell and McCaffrey 2002): sum(score^2 / (1 - share)).

    Both arrays have the shape (clusters,). A score is the sum of a cluster's weighted residuals,
    and a share is the sum of its weights. The degrees of freedom are one less than the number of
    equal clusters that would be as even as these, sum(share)^2 / sum(share^2).
    """
    effective_clusters = float(shares.sum() ** 2 / (shares**2).sum())
    return Variance(float((scores**2 / (1 - shares)).sum()), max(1.0, effective_clusters - 1))


def clustered_mean(values: Floats, clusters: Codes) -> Estimate:
    """The plain mean, with a CR2 standard error. Both arrays have the shape (rows,).

    With clusters of one size this is the one-sample t test on the clusters' means.
    """
    clusters = recode(clusters)
    magnitude = float(np.abs(values).max())
    mean = zero_if_negligible(float(values.mean()), magnitude)
    shares = np.bincount(clusters) / len(values)
    if len(shares) < 2:
        return Estimate(mean)
    scores = sums(clusters, values - mean) / len(values)
    variance = cluster_variance(scores, shares)
    return Estimate(mean, zero_if_negligible(math.sqrt(variance.value), magnitude), variance.df)
