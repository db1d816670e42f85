"""Past candidates whose work reads alike. Names, schools, employers and places play no part."""

import re
import sqlite3
import zlib

import numpy as np

from samecase.edits.resume import JOB_TITLE
from samecase.edits.traces import ADDRESS, find_name

_WIDTH = 256
_SHOWN = 3
_ASKED_AT_ONCE = 900
_MOST_SEARCHED = 30_000
_LONGEST = 20_000
_PERSONAL = re.compile(
    r"\b(?:he|him|his|she|her|hers|they|them|their|theirs|\w+self|themselves|van|von|del|der|bin"
    r"|and|the|for|with|from|that|has|have|was|were|are|not|present)\b"
)
_LISTS_SKILLS = re.compile(r"(?im)^\W*(?:skills|tools|technologies)\b.*")


def signature(resume: str, name: str) -> bytes:
    """Hashed words in lower case, job titles and listed skills. Other capitalised words are left
    out, so that it makes no difference whether a name was recognised as one."""
    text = resume[:_LONGEST]
    for part in filter(None, [name or find_name(text[:300])]):
        text = text.replace(part, " ")
    text = ADDRESS.sub(" ", text)
    words = set(_PERSONAL.sub("", " ".join(set(re.findall(r"\b[a-z]{3,}\b", text)))).split())
    words |= {
        word.lower()
        for word in set(re.findall(r"\b[A-Z][a-z]+", text))
        if JOB_TITLE.fullmatch(word)
    }
    words |= {
        word.lower() for line in _LISTS_SKILLS.findall(text) for word in re.findall(r"\w+", line)
    }
    hashes = np.array([zlib.crc32(word.encode()) for word in words], dtype=np.int64)
    counts = np.bincount(hashes % _WIDTH, np.where(hashes & _WIDTH, 1, -1), _WIDTH)
    return bytes(counts.clip(-127, 127).astype(np.int8))


class Neighbours:
    """Holds the signatures in memory, and reads only the new ones each time."""

    def __init__(self) -> None:
        self._numbers = np.zeros(0, dtype=np.int64)
        self._vectors = np.zeros((0, _WIDTH), dtype=np.int8)
        self._lengths = np.zeros(0)

    def refresh(self, db: sqlite3.Connection) -> None:
        last = int(self._numbers.max(initial=0))
        if rows := db.execute(
            "SELECT number, signature FROM documents WHERE number > ?", (last,)
        ).fetchall():
            vectors = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, _WIDTH)
            self._numbers = np.r_[self._numbers, [row[0] for row in rows]]
            self._vectors = np.vstack([self._vectors, vectors])
            self._lengths = np.r_[
                self._lengths,
                np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)) + 1e-9,
            ]

    def of(
        self, db: sqlite3.Connection, number: int
    ) -> dict[bool, list[tuple[sqlite3.Row, float]]]:
        """The nearest who were hired and who were not, each with the cosine of the signatures."""
        self.refresh(db)
        own = int(np.searchsorted(self._numbers, number))
        products = np.einsum("ij,j->i", self._vectors, self._vectors[own], dtype=np.int32)
        likeness = products / self._lengths / self._lengths[own]
        order = np.argsort(-likeness, kind="stable")[:_MOST_SEARCHED]
        found: dict[bool, list[tuple[sqlite3.Row, float]]] = {True: [], False: []}
        for start in range(0, len(order), _ASKED_AT_ONCE):
            part = order[start : start + _ASKED_AT_ONCE]
            alike = dict(zip(self._numbers[part].tolist(), likeness[part].tolist(), strict=True))
            wanted = ", ".join(
                str(int(hired)) for hired, own_ones in found.items() if len(own_ones) < _SHOWN
            )
            if not wanted:
                break
            query = f"""SELECT * FROM decisions WHERE hired IN ({wanted}) AND number != ?
                AND number IN ({", ".join("?" * len(alike))})"""
            for row in sorted(
                db.execute(query, (number, *alike)), key=lambda row: -alike[row["number"]]
            ):
                if len(found[bool(row["hired"])]) < _SHOWN:
                    found[bool(row["hired"])].append((row, alike[row["number"]]))
        return found
