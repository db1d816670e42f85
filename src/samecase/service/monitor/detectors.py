"""Bets on a breach of a limit, which stay valid however often they are looked at.

They make e-detectors of the Shiryaev-Roberts kind (Shin, Ramdas and Rinaldo 2024, "E-detectors").
Step t has an e-value e_t, whose mean is at most 1 while the system is within the limit. Any step s
may be the one at which a breach began, so a stake is put on each, and the winnings are added up:

    R_t = sum over s <= t of stake_s * e_s * ... * e_t,    averaged over a few sizes of breach

The stakes add up to at most 1. By Ville's inequality, R_t then ever reaches 1 / alpha with a chance
of at most alpha.
"""

import numpy as np

from samecase.stats.arrays import Codes, Floats
from samecase.stats.strata import Counts, weights

# A mixture of sizes finds a large breach soon and a small one in the end. The shape is (sizes, 1).
_EXCESSES = np.array([[0.025], [0.05], [0.1], [0.25]])
"""How far a difference lies beyond its limit."""
_FRACTIONS = np.array([[0.9], [0.8], [0.625], [0.3]])
"""A ratio as a fraction of its limit. At a limit of 0.8, the third is a ratio of one half."""
_SIZE_WEIGHTS = np.array([[0.15], [0.2], [0.45], [0.2]])


def normal_bets(differences: Floats, precisions: Floats, limit: Floats | float) -> Floats:
    """Log e-values of shape (sizes, steps), from two arrays of shape (steps,).

    For a difference d with variance 1 / precision, this is the normal likelihood ratio of a mean of
    limit + x to a mean of limit:

        log e = (x * (d - limit) - x**2 / 2) * precision
    """
    return np.asarray((_EXCESSES * (differences - limit) - _EXCESSES**2 / 2) * precisions)


def difference_bets(worse: Counts, better: Counts, limit: Floats | float) -> Floats:
    """Log e-values of shape (sizes, blocks), on one rate lying over `limit` below another."""
    worse_rates = worse.events / np.maximum(worse.people, 1)
    better_rates = better.events / np.maximum(better.people, 1)
    # A quarter bounds the variance of a yes or no, whatever the rate (Hoeffding).
    return normal_bets(better_rates - worse_rates, 4 * weights(worse, better), limit)


def ratio_bets(worse: Counts, better: Counts, limit: Floats | float) -> Floats:
    """Log e-values of shape (sizes, blocks), on one rate being less than `limit` times another.

    The bet is on which side those who advance come from. At a ratio r, with n1 and n2 people, one
    comes from the worse side with the chance q(r) = r n1 / (r n1 + n2), whatever the job's own
    rate. For x1 and x2 who advance, the likelihood ratio of r = f * limit to r = limit is

        e = f**x1 * g**(x1 + x2),    g = (limit n1 + n2) / (f limit n1 + n2)

    At rates p1 and p2 its mean is (1 + p1 (f g - 1))**n1 * (1 + p2 (g - 1))**n2. Since
    1 + y <= exp(y), that is at most 1 whenever p1 >= limit * p2, even in the smallest block.
    """
    has_both = (worse.people > 0) & (better.people > 0)
    at_limit = limit * worse.people
    better_people = np.maximum(better.people, 1)
    log_gains = np.log((at_limit + better_people) / (_FRACTIONS * at_limit + better_people))
    log_e_values = worse.events * np.log(_FRACTIONS) + (worse.events + better.events) * log_gains
    return np.where(has_both, log_e_values, 0.0)


def mix_sizes(log_winnings: Floats) -> Floats:
    """The log of the weighted mean over the sizes. (sizes, steps) becomes (steps,)."""
    largest = log_winnings.max(axis=0)
    mean = (_SIZE_WEIGHTS * np.exp(log_winnings - largest)).sum(axis=0)
    return np.asarray(largest + np.log(mean))


def log_evidence(log_e_values: Floats, stakes: Floats, series: Codes) -> Floats:
    """log R_t of shape (steps,), which starts afresh with each series.

    `log_e_values` has the shape (sizes, steps). `stakes` and `series` have the shape (steps,), and
    the numbers in `series` never fall.
    """
    log_products = np.cumsum(log_e_values, axis=1)
    # The product from step s to step t is the product up to t, divided by that up to s - 1.
    log_terms = np.log(stakes) - (log_products - log_e_values)
    # Each series is lifted so far above those before it that they add nothing to its running sum.
    # That spares a loop over what may be thousands of jobs.
    lift = series * (np.ptp(log_terms) + 100)
    log_sums = np.logaddexp.accumulate(log_terms + lift, axis=1) - lift
    return mix_sizes(log_products + log_sums)


def likeliest_start(log_e_values: Floats, stakes: Floats) -> int:
    """The step of one series whose bet has won the most by the last step."""
    log_products_to_end = np.cumsum(log_e_values[:, ::-1], axis=1)[:, ::-1]
    return int(np.argmax(mix_sizes(log_products_to_end) + np.log(stakes)))
