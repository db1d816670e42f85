"""One look at the live decisions, and the stop that a breach latches."""

import json
import sqlite3
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samecase.service import trail
from samecase.service.detecting import DAYS, Counts, breaching_pair, has_drifted
from samecase.store.databases import transaction

DAY = 86_400
STALE_SECONDS = 300
REFERENCE_SIZE = 500
ALPHAS = {"parity": 0.02, "equalised_odds": 0.01, "score_drift": 0.01, "counterfactual": 0.01}
"""Chances of a false stop in a year."""
_MOST_GROUPS = 12
# Only a random sample has labels for rejected people too, so only it can give error rates.
_LABEL = "CASE WHEN sampled THEN coalesce(qualified, final) END"


@dataclass(frozen=True)
class Watch:
    scale: tuple[float, float] = (1, 10)
    limit: float = 0.05
    webhook: str | None = None


def daily_counts(
    db: sqlite3.Connection, after: int, now: float
) -> dict[tuple[str, int | None], dict[str, Counts]]:
    """By attribute and label (None for everybody): each group's counts on the last year's days."""
    first = int(now // DAY) - DAYS + 1
    rows = db.execute(
        f"""SELECT attribute, {_LABEL}, value, CAST(time / {DAY} AS INTEGER) - ?,
        sum(advance), count(*)
        FROM decisions JOIN demographics USING (number)
        WHERE number > ? AND time >= ? AND advance IS NOT NULL GROUP BY 1, 2, 3, 4""",
        (first, after, first * DAY),
    )
    tables: dict[tuple[str, int | None], dict[str, Counts]] = {}
    for attribute, label, group, day, favoured, people in rows:
        for key in {None, label}:
            groups = tables.setdefault((attribute, key), {})
            if group not in groups:
                groups[group] = np.zeros(DAYS), np.zeros(DAYS)
            groups[group][0][min(day, DAYS - 1)] += favoured
            groups[group][1][min(day, DAYS - 1)] += people
    return {
        key: dict(sorted(groups.items(), key=lambda group: -group[1][1].sum())[:_MOST_GROUPS])
        for key, groups in tables.items()
    }


def breaches(db: sqlite3.Connection, watch: Watch, now: float) -> Iterator[str]:
    after, cleared = db.execute("SELECT watching_after, cleared FROM status").fetchone()
    query = """SELECT DISTINCT served_model FROM decisions
        WHERE number > ? AND served_model NOT NULL LIMIT 2"""
    if len(models := [row[0] for row in db.execute(query, (after,))]) > 1:
        yield f"The served model changed from {models[0]} to {models[1]}."
    tables = daily_counts(db, after, now)
    attributes = len({attribute for attribute, _ in tables})
    for (attribute, label), groups in tables.items():
        alpha = ALPHAS["parity"] if label is None else ALPHAS["equalised_odds"] / 2
        if pair := breaching_pair(groups, watch.limit, alpha / attributes):
            metric = {
                None: "Parity",
                1: "Equalised odds, among the qualified",
                0: "Equalised odds, among the others",
            }[label]
            yield f"{metric}, by {attribute}: {pair[0]} advance more often than {pair[1]}."
    if _scores_drifted(db, watch, after, now):
        yield f"The mean score has drifted from that of the first {REFERENCE_SIZE} decisions."
    query = "SELECT breach FROM canaries WHERE time > ? AND breach NOT NULL"
    yield from (row[0] for row in db.execute(query, (cleared,)))


def _scores_drifted(db: sqlite3.Connection, watch: Watch, after: int, now: float) -> bool:
    low, span = watch.scale[0], watch.scale[1] - watch.scale[0]
    scored = "FROM decisions WHERE number > ? AND score NOT NULL"
    first = db.execute(
        f"SELECT number, score {scored} ORDER BY number LIMIT {REFERENCE_SIZE}", (after,)
    ).fetchall()
    if len(first) < REFERENCE_SIZE:
        return False
    query = f"""SELECT sum(score - ?), count(*) {scored} AND time > ?
        GROUP BY CAST(time / {DAY} AS INTEGER)"""
    days = db.execute(query, (low, first[-1][0], now - DAYS * DAY))
    sums, counts = np.array([tuple(day) for day in days], dtype=np.float64).reshape(-1, 2).T
    reference = (np.array([row[1] for row in first]) - low) / span
    return has_drifted(reference, sums / span, counts, watch.limit, ALPHAS["score_drift"])


def look(db: sqlite3.Connection, watch: Watch) -> None:
    now, before = time.time(), db.execute("SELECT * FROM status").fetchone()
    reason = None if before["stopped"] else " ".join(breaches(db, watch, now))
    with transaction(db):
        db.execute("UPDATE status SET looked = ?", (now,))
        latch = "UPDATE status SET stopped = ?, notified = 0 WHERE stopped IS NULL AND cleared = ?"
        if reason and db.execute(latch, (reason, before["cleared"])).rowcount:
            trail.append(db, "monitor", "stopped", reason=reason)
    pending = db.execute("SELECT stopped FROM status WHERE NOT notified").fetchone()
    if pending and pending[0] and watch.webhook and _delivered(watch.webhook, pending[0]):
        db.execute("UPDATE status SET notified = 1")


def _delivered(webhook: str, reason: str) -> bool:
    body = json.dumps({"event": "stopped", "text": f"samecase stopped scoring. {reason}"}).encode()
    try:
        request = urllib.request.Request(webhook, body, {"Content-Type": "application/json"})
        urllib.request.urlopen(request, timeout=5).close()
    except (OSError, ValueError):
        return False  # The next look tries again.
    return True


def why_not_scoring(db: sqlite3.Connection) -> str | None:
    stopped, looked = db.execute("SELECT stopped, looked FROM status").fetchone()
    return stopped or (
        "The monitor has not looked lately." if time.time() - looked > STALE_SECONDS else None
    )


def clear(db: sqlite3.Connection, actor: str, reason: str) -> bool:
    """Watching starts afresh, with the coming decisions as the new reference."""
    with transaction(db):
        cleared = db.execute(
            """UPDATE status SET stopped = NULL, notified = 1, cleared = ?,
            watching_after = (SELECT coalesce(max(number), 0) FROM decisions)
            WHERE stopped NOT NULL""",
            (time.time(),),
        ).rowcount
        if cleared:
            trail.append(db, actor, "cleared", reason=reason)
    return bool(cleared)
