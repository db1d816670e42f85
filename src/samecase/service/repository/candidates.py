"""Candidates: their decisions, documents, demographics and search index."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping

from samecase.service.repository.database import Database, optional_bool
from samecase.service.repository.records import (
    Candidate,
    CandidateFile,
    Documents,
    NewCandidate,
    QueueFilter,
    ReviewOutcome,
    Signature,
    State,
    View,
)

_VIEW_CONDITIONS = {
    View.OPEN: "state = 'open'",
    View.UNSCORED: "state = 'open' AND score IS NULL",
    View.SAMPLE: "state = 'open' AND sampled",
    View.ESCALATED: "state = 'escalated'",
    View.DECIDED: "state = 'decided'",
}
_SELECT_FILES = "SELECT * FROM decisions JOIN documents USING (number)"
_MOST_SEARCH_WORDS = 10
_SHORTEST_PREFIX = 3


class CandidateTables:
    """A method that changes several rows has to be called inside a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, new: NewCandidate, documents: Documents, signature: bytes) -> int:
        """Returns the candidate's number."""
        number = self._database.insert(
            """INSERT INTO decisions
            (id, digest, time, job, name, score, advance, served_model, sampled)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (
                new.id,
                new.digest,
                new.time,
                new.job,
                new.name,
                new.score,
                new.advance,
                new.served_model,
                new.sampled,
            ),
        )
        rubric = json.dumps(documents.rubric)
        self._database.run(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?)",
            (number, documents.resume, documents.rationale, rubric, signature),
        )
        words = " ".join([new.id, new.name, new.job, documents.resume])
        self._database.run("INSERT INTO search (rowid, words) VALUES (?, ?)", (number, words))
        return number

    def set_demographics(self, number: int, groups: Mapping[str, str]) -> None:
        """`groups` is by attribute. Other attributes stay as they were."""
        for attribute, group in groups.items():
            self._database.run(
                "INSERT OR REPLACE INTO demographics VALUES (?, ?, ?)", (number, attribute, group)
            )

    def set_outcomes(self, number: int, *, hired: bool | None, qualified: bool | None) -> None:
        """None leaves a value as it was."""
        self._database.run(
            """UPDATE decisions SET hired = coalesce(?, hired), qualified = coalesce(?, qualified)
            WHERE number = ?""",
            (hired, qualified, number),
        )

    def save_review(self, number: int, outcome: ReviewOutcome) -> None:
        self._database.run(
            """UPDATE decisions SET version = version + 1, state = ?, final = ?, reviewer = ?,
            overridden = ?, rating = coalesce(?, rating), grade = coalesce(?, grade)
            WHERE number = ?""",
            (
                outcome.state,
                outcome.final,
                outcome.reviewer,
                outcome.overridden,
                outcome.rating,
                outcome.grade,
                number,
            ),
        )

    def decide_past_candidates(self, reviewer: str) -> None:
        """For sample data: everybody whose `hired` is known is decided as the system advised."""
        self._database.run(
            """UPDATE decisions SET state = 'decided', final = advance, reviewer = ?
            WHERE hired NOT NULL""",
            (reviewer,),
        )

    def erase(self, number: int, hashed_id: str) -> None:
        """Replaces all that is stored of a candidate by one empty row under `hashed_id`."""
        self._database.run("DELETE FROM documents WHERE number = ?", (number,))
        self._database.run("DELETE FROM demographics WHERE number = ?", (number,))
        self._database.run("DELETE FROM search WHERE rowid = ?", (number,))
        self._database.run("DELETE FROM decisions WHERE number = ?", (number,))
        self._database.run(
            """INSERT INTO decisions (number, id, digest, time, job, name, sampled, state)
            VALUES (?, ?, '', 0, '', '', 0, 'erased')""",
            (number, hashed_id),
        )
        # The index keeps a deleted row's words until it is merged.
        self._database.run("INSERT INTO search (search) VALUES ('optimize')")

    def digest_of(self, id: str, hashed_id: str) -> str | None:
        """None if the id is unused, and an empty string if its candidate was erased."""
        query = "SELECT digest FROM decisions WHERE id IN (?, ?)"
        row = self._database.first(query, (id, hashed_id))
        if row is None:
            return None
        return str(row["digest"])

    def number_of(self, id: str) -> int | None:
        query = "SELECT number FROM decisions WHERE id = ? AND state != 'erased'"
        row = self._database.first(query, (id,))
        if row is None:
            return None
        return int(row["number"])

    def id_of(self, number: int) -> str | None:
        query = "SELECT id FROM decisions WHERE number = ? AND state != 'erased'"
        row = self._database.first(query, (number,))
        if row is None:
            return None
        return str(row["id"])

    def file(self, number: int) -> CandidateFile | None:
        row = self._database.first(f"{_SELECT_FILES} WHERE number = ?", (number,))
        if row is None:
            return None
        return _candidate_file(row)

    def decided_files(self, *, graded_only: bool = False) -> Iterator[CandidateFile]:
        condition = "state = 'decided'"
        if graded_only:
            condition += " AND grade NOT NULL"
        for row in self._database.rows(f"{_SELECT_FILES} WHERE {condition} ORDER BY number"):
            yield _candidate_file(row)

    def queue(self, wanted: QueueFilter, *, after: int, limit: int) -> list[Candidate]:
        """The candidates whose number is above `after`, oldest first."""
        conditions = [_VIEW_CONDITIONS[wanted.view], "number > ?"]
        values: list[object] = [after]
        if wanted.job:
            conditions.append("job = ?")
            values.append(wanted.job)
        search_query = _search_query(wanted.search)
        if search_query:
            conditions.append("number IN (SELECT rowid FROM search WHERE search MATCH ?)")
            values.append(search_query)
        query = f"SELECT * FROM decisions WHERE {' AND '.join(conditions)} ORDER BY number LIMIT ?"
        return [_candidate(row) for row in self._database.rows(query, (*values, limit))]

    def count_by_state(self) -> dict[State, int]:
        """States that nobody is in are left out."""
        rows = self._database.rows("SELECT state, count(*) FROM decisions GROUP BY state")
        return {State(state): count for state, count in rows}

    def jobs(self, limit: int) -> list[str]:
        query = "SELECT DISTINCT job FROM decisions WHERE job != '' LIMIT ?"
        return [row["job"] for row in self._database.rows(query, (limit,))]

    def signatures(self, after: int) -> list[Signature]:
        """Those of the candidates whose number is above `after`, oldest first."""
        query = "SELECT number, signature FROM documents WHERE number > ? ORDER BY number"
        return [Signature(*row) for row in self._database.rows(query, (after,))]

    def hiring_outcomes(
        self, numbers: Collection[int], wanted: Collection[bool]
    ) -> dict[int, bool]:
        """By number, `hired` of those candidates for whom it is known and among the `wanted`."""
        query = f"""SELECT number, hired FROM decisions
            WHERE hired IN ({_placeholders(wanted)}) AND number IN ({_placeholders(numbers)})"""
        rows = self._database.rows(query, (*wanted, *numbers))
        return {number: bool(hired) for number, hired in rows}


def _placeholders(values: Collection[object]) -> str:
    return ", ".join(["?"] * len(values))


def _search_query(search: str) -> str:
    """An FTS5 query for all the words. Each is quoted, so that none is read as an operator."""
    terms = []
    for word in re.findall(r"[^\W_]+", search)[:_MOST_SEARCH_WORDS]:
        if len(word) >= _SHORTEST_PREFIX:
            terms.append(f'"{word}"*')
        else:
            # As a prefix, a very short word would match nearly everybody.
            terms.append(f'"{word}"')
    return " ".join(terms)


def _candidate(row: sqlite3.Row) -> Candidate:
    return Candidate(
        number=row["number"],
        id=row["id"],
        time=row["time"],
        job=row["job"],
        name=row["name"],
        score=row["score"],
        advance=optional_bool(row["advance"]),
        sampled=bool(row["sampled"]),
        state=State(row["state"]),
        version=row["version"],
        final=optional_bool(row["final"]),
        reviewer=row["reviewer"],
        rating=row["rating"],
        grade=row["grade"],
        overridden=bool(row["overridden"]),
        hired=optional_bool(row["hired"]),
    )


def _candidate_file(row: sqlite3.Row) -> CandidateFile:
    documents = Documents(row["resume"], row["rationale"], json.loads(row["rubric"]))
    return CandidateFile(_candidate(row), documents)
