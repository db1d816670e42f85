"""How the chance of a false stop, 5% in a year, is shared out over the checks and over the days."""

from samecase.stats.arrays import Codes, Floats, recode, sums

YEAR_DAYS = 365

# These add up to 5%.
PARITY_ALPHA = 0.0225
INTERSECTIONS_ALPHA = 0.0025
EQUALISED_ODDS_ALPHA = 0.01
SCORED_ALPHA = 0.001
SCORE_DRIFT_ALPHA = 0.004
CANARY_ALPHA = 0.01

# Each check divides its part in these two ways.
ALL_JOBS_SHARE = 0.7
"""For all jobs together. The rest is for each job by itself."""
RATIO_SHARE = 0.6
"""For ratios. The rest is for differences, which matter at high rates, where evidence is ample."""

# A check bets that a breach begins at some time. The stakes that count in a year add up to 1:
# the opening one and 365 daily ones in the first year, and 730 daily ones in any later year.
OPENING_STAKE = 0.5
"""On a breach that was there when the watch began, which is by far the likeliest time."""
DAILY_STAKE = 0.5 / YEAR_DAYS


def daily_stakes(days: Codes, people: Floats) -> Floats:
    """Divides each day's stake over its bets, by their people. All have the shape (bets,)."""
    day_codes = recode(days)
    return DAILY_STAKE * people / sums(day_codes, people)[day_codes]
