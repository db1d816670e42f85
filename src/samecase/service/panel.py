"""The three fairness metrics over time, for the hiring panel."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from samecase.report.charts import over_time
from samecase.service.detecting import DAYS, Counts
from samecase.service.looking import DAY, daily_counts
from samecase.stats.counts import wilson

WINDOW_DAYS = 28
FEWEST_IN_A_GROUP = 20
"""Fewer would be noise, and could give away one person's answer."""

Point = dict[str, Any]


@dataclass(frozen=True)
class Series:
    name: str
    title: str
    method: str
    points: list[Point]
    """With time, series, value, low and high."""
    otherwise: str

    @property
    def latest(self) -> list[Point]:
        return list({point["series"]: point for point in self.points}.values())

    def svg(self, limit: float) -> str:
        return over_time(self.points, limit)


def fairness_over_time(db: sqlite3.Connection) -> list[Series]:
    now = time.time()
    parity: list[Point] = []
    odds: list[Point] = []
    for (attribute, label), groups in sorted(
        daily_counts(db, 0, now).items(), key=lambda table: str(table[0])
    ):
        name = attribute + {None: "", 1: ", qualified", 0: ", not qualified"}[label]
        (parity if label is None else odds).extend(_widest_gaps(name, groups, now))
    canaries = db.execute(
        "SELECT time, drift, low, high FROM canaries WHERE drift NOT NULL ORDER BY time"
    )
    drift = [
        {"time": t, "series": "worst group", "value": v, "low": low, "high": high}
        for t, v, low, high in canaries
    ]
    problem = db.execute("SELECT problem FROM canaries ORDER BY time DESC LIMIT 1").fetchone()
    failed = f" The last canary failed: {problem[0]}" if problem and problem[0] else ""
    window = f"over the last {WINDOW_DAYS} days, with a 95% Newcombe interval."
    window += " Chance alone keeps it above zero."
    return [
        Series(
            "parity",
            "Demographic parity",
            f"The highest group's rate of advancing minus the lowest's, {window}",
            parity,
            f"it needs demographics for {FEWEST_IN_A_GROUP} people in each of two groups",
        ),
        Series(
            "equalised_odds",
            "Equalised odds",
            f"The same in the random sample, by how people judged it, {window}",
            odds,
            "it needs a labelled random sample; the outcomes of those hired would bias it",
        ),
        Series(
            "counterfactual",
            "Counterfactual consistency",
            f"How far a name swap moves the score in the canary study, as a share of its "
            f"range, less noise.{failed}",
            drift,
            "it needs a canary study (--canary)",
        ),
    ]


def _widest_gaps(name: str, groups: Mapping[str, Counts], now: float) -> Iterator[Point]:
    for end in range(DAYS % 7 + 7, DAYS + 1, 7):
        days = slice(max(0, end - WINDOW_DAYS), end)
        totals = [
            (favoured[days].sum(), people[days].sum()) for favoured, people in groups.values()
        ]
        rates = sorted(
            (a / n, *wilson(a / n, n, 0.05)) for a, n in totals if n >= FEWEST_IN_A_GROUP
        )
        if len(rates) > 1:
            (least, least_low, least_high), (most, most_low, most_high) = rates[0], rates[-1]
            gap = float(most - least)
            low = gap - ((most - most_low) ** 2 + (least_high - least) ** 2) ** 0.5
            high = gap + ((most_high - most) ** 2 + (least - least_low) ** 2) ** 0.5
            yield {
                "time": now - (DAYS - end) * DAY,
                "series": name,
                "value": gap,
                "low": max(0.0, float(low)),
                "high": float(high),
            }
