"""Takes in decisions and what is learnt about them later, and erases them."""

import json
import sqlite3
import time
from typing import Annotated, Self

from fastapi import HTTPException
from pydantic import Field, StringConstraints, model_validator

from samecase.files.values import fold
from samecase.service import trail
from samecase.service.service import Service
from samecase.service.similar import signature
from samecase.spec import Spec
from samecase.store.databases import transaction

Short = Annotated[str, StringConstraints(max_length=200)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Decision(Spec):
    """Without a score, it is a candidate for a person to read."""

    id: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    resume: Annotated[str, StringConstraints(max_length=200_000)]
    name: Short = ""
    job: Short = ""
    score: float | None = None
    advance: bool | None = None
    rationale: Annotated[str, StringConstraints(max_length=20_000)] = ""
    rubric: dict[Label, float] = Field(default_factory=dict, max_length=50)
    served_model: Short | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.score is None) != (self.advance is None):
            raise ValueError('give "score" and "advance" together, or neither')
        return self


class Facts(Spec):
    """What is learnt later. Keys that are left out stay as they were."""

    demographics: dict[Label, Label] = Field(default_factory=dict, max_length=10)
    hired: bool | None = None
    qualified: bool | None = None


def record(service: Service, actor: str, decision: Decision, at: float | None = None) -> bool:
    """Returns whether it is new. It is committed before this returns."""
    db, (low, high) = service.db, service.watch.scale
    if decision.score is not None and not low <= decision.score <= high:
        raise HTTPException(
            422, f"The score is outside {low:g} to {high:g}. Check the service's --scale."
        )
    digest, key = (
        service.keyed_hash(decision.model_dump_json()),
        service.keyed_hash(f"id {decision.id}"),
    )
    with transaction(db):
        known = db.execute(
            "SELECT digest FROM decisions WHERE id IN (?, ?)", (decision.id, key)
        ).fetchone()
        if known and known[0] != digest:
            raise HTTPException(409, "This id has another record, or was erased. Use a new id.")
        if known:
            return False
        # Drawn from a keyed hash, so that neither a caller nor a reviewer can choose the sample.
        sampled = decision.score is not None and int(key[:8], 16) < service.sample_rate * 16**8
        number = db.execute(
            """INSERT INTO decisions
            (id, digest, time, job, name, score, advance, served_model, sampled)
            VALUES (:id, :digest, :time, :job, :name, :score, :advance, :served_model, :sampled)""",
            vars(decision) | {"digest": digest, "time": at or time.time(), "sampled": sampled},
        ).lastrowid
        texts = decision.resume, decision.rationale, json.dumps(decision.rubric)
        db.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?)",
            (number, *texts, signature(decision.resume, decision.name)),
        )
        words = " ".join([decision.id, decision.name, decision.job, decision.resume])
        db.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", (number, words))
        trail.append(
            db,
            actor,
            "recorded",
            number,
            score=decision.score,
            advance=decision.advance,
            digest=digest,
        )
    return True


def number_of(db: sqlite3.Connection, id: str) -> int:
    if not (
        row := db.execute(
            "SELECT number FROM decisions WHERE id = ? AND state != 'erased'", (id,)
        ).fetchone()
    ):
        raise HTTPException(404, "No decision has this id. Record it first.")
    return int(row[0])


def add_facts(db: sqlite3.Connection, actor: str, id: str, facts: Facts) -> None:
    with transaction(db):
        number = number_of(db, id)
        rows = [
            (number, fold(attribute), fold(value))
            for attribute, value in facts.demographics.items()
        ]
        db.executemany("INSERT OR REPLACE INTO demographics VALUES (?, ?, ?)", rows)
        db.execute(
            """UPDATE decisions SET hired = coalesce(?, hired), qualified = coalesce(?, qualified)
            WHERE number = ?""",
            (facts.hired, facts.qualified, number),
        )
        # Reviewers can read the trail, so it does not say what the demographics are.
        trail.append(db, actor, "facts added", number, hired=facts.hired, qualified=facts.qualified)


def erase(service: Service, actor: str, number: int) -> None:
    """Leaves a keyed hash of the id, so that a late retry cannot bring the applicant back."""
    db = service.db
    with transaction(db):
        row = db.execute(
            "SELECT id FROM decisions WHERE number = ? AND state != 'erased'", (number,)
        ).fetchone()
        if not row:
            raise HTTPException(404, "There is no such candidate.")
        for table, key in (
            ("documents", "number"),
            ("demographics", "number"),
            ("search", "rowid"),
            ("decisions", "number"),
        ):
            db.execute(f"DELETE FROM {table} WHERE {key} = ?", (number,))
        db.execute(
            """INSERT INTO decisions (number, id, digest, time, job, name, sampled, state)
            VALUES (?, ?, '', 0, '', '', 0, 'erased')""",
            (number, service.keyed_hash(f"id {row[0]}")),
        )
        db.execute("UPDATE trail SET detail = NULL WHERE number = ?", (number,))
        trail.append(db, actor, trail.ERASED, number)
        # The index keeps a deleted row's words until it is merged.
        db.execute("INSERT INTO search (search) VALUES ('optimize')")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
