"""The queue, and people's decisions on it."""

import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException

from samecase.service import trail
from samecase.service.accounts import User
from samecase.service.service import Service
from samecase.store.databases import transaction

PAGE = 50
VIEWS = {
    "open": ("To review", "state = 'open'"),
    "unscored": ("Not scored", "state = 'open' AND score IS NULL"),
    "sample": ("Random sample", "state = 'open' AND sampled"),
    "escalated": ("Overrides", "state = 'escalated'"),
    "decided": ("Decided", "state = 'decided'"),
}


def queue(
    db: sqlite3.Connection, view: str, job: str, words: str, after: int, limit: int = PAGE + 1
) -> list[sqlite3.Row]:
    """Oldest first."""
    conditions, values = [VIEWS[view][1], "number > ?"], list[Any]([after])
    if job:
        conditions, values = [*conditions, "job = ?"], [*values, job]
    if terms := re.findall(r"[^\W_]+", words)[:10]:
        conditions.append("number IN (SELECT rowid FROM search WHERE search MATCH ?)")
        values.append(" ".join(f'"{term}"' + "*" * (len(term) > 2) for term in terms))
    query = f"SELECT * FROM decisions WHERE {' AND '.join(conditions)} ORDER BY number LIMIT ?"
    return db.execute(query, (*values, limit)).fetchall()


def candidate(db: sqlite3.Connection, number: int) -> sqlite3.Row:
    query = "SELECT * FROM decisions JOIN documents USING (number) WHERE number = ?"
    row: sqlite3.Row | None = db.execute(query, (number,)).fetchone()
    if not row:
        raise HTTPException(404, "There is no such candidate, or they were erased.")
    return row


def decide(service: Service, user: User, number: int, form: Mapping[str, str]) -> str:
    """A choice against the system's advice becomes a request to a senior. Returns what was done."""
    db, reason = service.db, form.get("reason", "").strip()[:5000]
    if form.get("choice") not in ("advance", "reject"):
        raise HTTPException(422, "Choose whether to advance or reject.")
    choice = form["choice"] == "advance"
    rating, grade = _number(form, "rating", service.watch.scale), _number(form, "grade", (1, 5))
    with transaction(db):
        row = candidate(db, number)
        if str(row["version"]) != form.get("version") or row["state"] == "decided":
            raise HTTPException(
                409, "Somebody else acted on this candidate first, so nothing was saved."
            )
        against = row["advance"] is not None and choice != row["advance"]
        is_override = row["state"] == "escalated"
        if user.role == "admin" or (
            is_override and (user.role != "senior" or user.name == row["reviewer"])
        ):
            raise HTTPException(
                403,
                "Admins do not decide, and an override takes a senior who did not ask for it.",
            )
        if (against or is_override) and not reason:
            raise HTTPException(422, "An override needs a reason.")
        asks = against and not is_override
        action = (
            "override requested"
            if asks
            else "decided"
            if not is_override
            else "override granted"
            if against
            else "override refused"
        )
        db.execute(
            """UPDATE decisions SET version = version + 1, state = ?, final = ?, reviewer = ?,
            overridden = ?, rating = coalesce(?, rating), grade = coalesce(?, grade)
            WHERE number = ?""",
            (
                "escalated" if asks else "decided",
                None if asks else choice,
                user.name,
                against and not asks,
                rating,
                grade,
                number,
            ),
        )
        trail.append(
            db, user.name, action, number, choice=form["choice"], reason=reason, rating=rating
        )
    return action


def _number(form: Mapping[str, str], key: str, scale: tuple[float, float]) -> float | None:
    if not (text := form.get(key, "").strip()):
        return None
    if (
        not re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", text)
        or not scale[0] <= float(text) <= scale[1]
    ):
        raise HTTPException(422, f"The {key} must be a number from {scale[0]:g} to {scale[1]:g}.")
    return float(text)
