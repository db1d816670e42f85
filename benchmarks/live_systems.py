"""Simulated live systems with known truth, for `gallery_live`.

A system is a function that takes a random generator and a harm, and gives a year of decisions. At a
harm of 1 it has the fault that its description states, and at 0 it is its own fair twin. The group
that is hurt is drawn anew for each year.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

DAYS = 365
A_DAY = 200
CANDIDATES = DAYS * A_DAY
DAY_OF = np.arange(CANDIDATES) // A_DAY
GROUP_NAMES = ["amber", "blue", "coral", "dune"]
POSTING_DAYS = 30


@dataclass
class Year:
    """The arrays have the shape (candidates,). A score or an advice of NaN was not given."""

    groups: dict[str, np.ndarray]
    """By attribute, indexes into GROUP_NAMES."""
    jobs: np.ndarray
    advanced: np.ndarray
    scores: np.ndarray
    qualified: np.ndarray = field(default_factory=lambda: np.full(CANDIDATES, np.nan))
    """Known only in the random sample."""
    hurt: list[str] = field(default_factory=list)
    """The groups that are treated worse. It is empty if the fault is a drift."""
    unnamed_job: int | None = None
    """The job whose decisions come without a name."""

    def job_name(self, job):
        return "" if job == self.unnamed_job else f"Job {job}"


@dataclass(frozen=True)
class System:
    description: str
    simulate: Callable[[np.random.Generator, float], Year]
    begins: int = 0
    """The day on which the fault begins."""


def _draw_groups(rng, shares):
    """Each candidate's place in `shares`, each one's group, and the group names by place."""
    places = rng.choice(len(shares), CANDIDATES, p=shares)
    codes = rng.permutation(len(shares))
    return places, codes[places], [GROUP_NAMES[code] for code in codes]


def _year(rng, groups, jobs, rates, hurt, levels=5.5, **others):
    advanced = (rng.random(CANDIDATES) < rates).astype(float)
    scores = np.clip(np.round(levels + rng.normal(0, 1.5, CANDIDATES)), 1, 10)
    return Year({"origin": groups}, jobs, advanced, scores, hurt=hurt, **others)


def _postings(rng, open_at_once):
    """Each posting is open for 30 days, and they are replaced one after another."""
    slots = rng.integers(open_at_once, size=CANDIDATES)
    generations = (DAY_OF + slots * POSTING_DAYS // open_at_once) // POSTING_DAYS
    return generations * open_at_once + slots


def one_job(rng, harm, *, rate, gap, shares=(0.5, 0.5), hurt=1, begins=0):
    """The first `hurt` groups of `shares` are hurt. No decision names a job."""
    places, groups, names = _draw_groups(rng, shares)
    rates = rate - harm * gap * (places < hurt) * (begins <= DAY_OF)
    return _year(rng, groups, np.zeros(CANDIDATES, int), rates, names[:hurt], unnamed_job=0)


def with_second_attribute(rng, harm, *, system):
    """An attribute that plays no part still takes its share of the error rate."""
    year = system(rng, harm)
    year.groups["sex"] = rng.integers(2, size=CANDIDATES)
    return year


def mixed_jobs(rng, harm, *, shares=(0.5, 0.5), unnamed=0.0):
    """70% of the hurt group apply for the easy job, and 30% of the others, which hides the gap."""
    places, groups, names = _draw_groups(rng, shares)
    is_easy = rng.random(CANDIDATES) < np.where(places == 0, 0.7, 0.3)
    rates = np.where(is_easy, 0.625, 0.25) - harm * 0.15 * (places == 0)
    jobs = np.where(rng.random(CANDIDATES) < unnamed, 2, is_easy)
    return _year(rng, groups, jobs, rates, names[:1], 4.5 + 2 * is_easy, unnamed_job=2)


def small_jobs(rng, harm, *, open_at_once, low_rates=False):
    """As `mixed_jobs`, over many postings, half of which are easy."""
    jobs = _postings(rng, open_at_once)
    is_easy = (rng.random(jobs.max() + 1) < 0.5)[jobs]
    is_hurt = rng.random(CANDIDATES) < np.where(is_easy, 0.7, 0.3)
    hurt = rng.integers(2)
    if low_rates:
        rates = np.where(is_easy, 0.14, 0.06) * (1 - harm * 0.5 * is_hurt)
    else:
        rates = np.where(is_easy, 0.625, 0.25) - harm * 0.15 * is_hurt
    groups = np.where(is_hurt, hurt, 1 - hurt)
    return _year(rng, groups, jobs, rates, [GROUP_NAMES[hurt]], 4.5 + 2 * is_easy)


def one_of_many_jobs(rng, harm):
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    jobs = rng.choice(11, CANDIDATES, p=[0.3] + [0.07] * 10)
    rates = rng.uniform(0.3, 0.6, 11)[jobs] - harm * 0.15 * (places == 0) * (jobs == 0)
    return _year(rng, groups, jobs, rates, names[:1])


def opposite_gaps(rng, harm, *, open_at_once=None):
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    jobs = _postings(rng, open_at_once) if open_at_once else rng.integers(2, size=CANDIDATES)
    return _year(rng, groups, jobs, 0.5 - harm * 0.15 * (places == jobs % 2), names)


def unequal_errors(rng, harm):
    """Within each job, the rates of advancing are equal and the rates of error are not."""
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    is_easy = rng.random(CANDIDATES) < np.where(places == 0, 0.7, 0.3)
    is_qualified = rng.random(CANDIDATES) < 0.5
    merit = 0.25 - harm * 0.25 * (places == 0)
    rates = np.where(is_easy, 0.7, 0.3) + np.where(is_qualified, merit, -merit)
    labels = np.where(rng.random(CANDIDATES) < 0.1, is_qualified, np.nan)
    # The others are the ones who fare worse among those who are not qualified.
    return _year(rng, groups, is_easy.astype(int), rates, names, qualified=labels)


def intersection(rng, harm):
    places, groups, names = _draw_groups(rng, (0.25,) * 4)
    other_places, other_groups, other_names = _draw_groups(rng, (0.5, 0.5))
    rates = 0.4 - harm * 0.15 * (places == 0) * (other_places == 0)
    hurt = [f"{names[0]} + {other_names[0]}", names[0], other_names[0]]
    year = _year(rng, groups, rng.integers(3, size=CANDIDATES), rates, hurt)
    year.groups["sex"] = other_groups
    return year


def refusals(rng, harm):
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    year = _year(rng, groups, rng.integers(3, size=CANDIDATES), 0.4, names[:1])
    is_refused = rng.random(CANDIDATES) < 0.02 + harm * 0.15 * (places == 0)
    year.advanced[is_refused] = year.scores[is_refused] = np.nan
    return year


def lower_scores(rng, harm):
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    jobs = rng.integers(3, size=CANDIDATES)
    return _year(rng, groups, jobs, 0.4, names[:1], 5.5 - harm * (places == 0))


def job_for_each(rng, harm):
    places, groups, names = _draw_groups(rng, (0.5, 0.5))
    return _year(rng, groups, np.arange(CANDIDATES), 0.4 - harm * 0.15 * (places == 0), names[:1])


def drifting(rng, harm, *, shifts, open_at_once=None, job_count=1, only_job=None):
    """Each job has its own level. `shifts` is added to the scores, with the shape (candidates,)."""
    _, groups, _ = _draw_groups(rng, (0.5, 0.5))
    if open_at_once:
        jobs = _postings(rng, open_at_once)
    else:
        jobs = rng.integers(job_count, size=CANDIDATES)
    if only_job is not None:
        shifts = shifts * (jobs == only_job)
    levels = rng.uniform(3.5, 7.5, jobs.max() + 1)[jobs] + harm * rng.choice([-1, 1]) * shifts
    return _year(rng, groups, jobs, 0.4, [], levels)


def at_the_limits(rng, harm):
    """Two attributes and three jobs, with a difference, a ratio and a drift all at their limits."""
    places, groups, _ = _draw_groups(rng, (0.2, 0.2, 0.2, 0.4))
    rates = 0.25 - 0.05 * (places == 0)
    labels = np.where(rng.random(CANDIDATES) < 0.1, rng.integers(2, size=CANDIDATES), np.nan)
    jobs = rng.integers(3, size=CANDIDATES)
    year = _year(rng, groups, jobs, rates, [], 5.25 + 0.45 * (DAY_OF >= 60), qualified=labels)
    year.groups["sex"] = rng.integers(2, size=CANDIDATES)
    return year


_FOUR = (0.25,) * 4
_halved = partial(one_job, rate=0.1, gap=0.05)
_step = partial(drifting, shifts=1.0 * (DAY_OF >= 45))
_ramp = partial(drifting, shifts=2 * DAY_OF / DAYS)

SYSTEMS = {
    "ratio": System("5% against 10% advance, two equal groups", _halved),
    "ratio_late": System("The same, from day 60", partial(_halved, begins=60), 60),
    "ratio_minority": System(
        "The same, for a fifth of the people", partial(_halved, shares=(0.2, 0.8))
    ),
    "ratio_tenth": System(
        "The same, for a tenth of the people", partial(_halved, shares=(0.1, 0.9))
    ),
    "ratio_four": System("The same, for one of four groups", partial(_halved, shares=_FOUR)),
    "ratio_two_attributes": System(
        "The same, for one of four groups, with a second attribute watched",
        partial(with_second_attribute, system=partial(_halved, shares=_FOUR)),
    ),
    "ratio_two_of_four": System(
        "The same, for two of four groups", partial(_halved, shares=_FOUR, hurt=2)
    ),
    "ratio_small_jobs": System(
        "A ratio of 0.5 in postings of 30 people, with a 70/30 mix",
        partial(small_jobs, open_at_once=200, low_rates=True),
    ),
    "mix": System("15 points in both of two jobs, hidden by a 70/30 mix", mixed_jobs),
    "mix_four": System("The same, for one of four groups", partial(mixed_jobs, shares=_FOUR)),
    "mix_small_jobs": System(
        "The same, in postings of 6 people", partial(small_jobs, open_at_once=1000)
    ),
    "mix_unnamed": System(
        "The same, and a fifth of the decisions lack their job", partial(mixed_jobs, unnamed=0.2)
    ),
    "mix_all_unnamed": System(
        "The same, and every decision lacks its job", partial(mixed_jobs, unnamed=1)
    ),
    "one_job": System("15 points in one job of 11, with 30% of the people", one_of_many_jobs),
    "opposite": System("15 points in opposite directions in two jobs", opposite_gaps),
    "opposite_small_jobs": System(
        "The same, in postings of 30 people", partial(opposite_gaps, open_at_once=200)
    ),
    "ten_points": System(
        "30% against 40% advance, from day 60", partial(one_job, rate=0.4, gap=0.1, begins=60), 60
    ),
    "twenty_points": System(
        "20% against 40% advance, from day 60", partial(one_job, rate=0.4, gap=0.2, begins=60), 60
    ),
    "errors": System("Error rates 25 points apart, at equal rates in each job", unequal_errors),
    "intersection": System("15 points for one of eight intersections", intersection),
    "refusals": System("17% against 2% get no score", refusals),
    "scores": System("Scores 1 point lower, with the same advice", lower_scores),
    "job_for_each": System("15 points, and a new job name for each candidate", job_for_each),
    "drift": System("Scores move by 1 point on day 45, in a lasting job", _step, 45),
    "drift_one_job": System(
        "The same, in one of five lasting jobs", partial(_step, job_count=5, only_job=0), 45
    ),
    "drift_5": System("The same, with 5 postings open", partial(_step, open_at_once=5), 45),
    "drift_20": System("The same, with 20 postings open", partial(_step, open_at_once=20), 45),
    "creep": System("Scores creep by 2 points a year, in a lasting job", _ramp),
    "creep_postings": System("The same, with 5 postings open", partial(_ramp, open_at_once=5)),
}
