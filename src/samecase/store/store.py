"""Calls, and the little else that must outlive a run, in one SQLite file."""

import hashlib
import json
import sqlite3
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from samecase.errors import InputError
from samecase.records.calls import Call
from samecase.store import databases
from samecase.store.migrations import MIGRATIONS
from samecase.store.packing import Packer
from samecase.store.records import RECORDS, Record, unpack

KEY_BYTES = 16
_BASES_KEPT = 64


@dataclass(frozen=True)
class Frozen:
    """A plan and its analysis, fixed before any of its calls was made."""

    hash: str
    time: float
    analysis: str
    trials: frozenset[bytes]


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        """For this package only."""
        self._next_row = db.execute("SELECT coalesce(max(id), 0) + 1 FROM calls").fetchone()[0]
        self._has_erasures = bool(db.execute("SELECT 1 FROM erased").fetchone())
        self._bases: dict[tuple[str, str], tuple[int, int, Packer]] = {}

    @classmethod
    @contextmanager
    def open(cls, path: Path | None, *, create: bool = True) -> Iterator["Store"]:
        """With no path, or without `create` if there is no file yet, it lives in memory."""
        try:
            if path and create:
                databases.make_private_folder(path.parent)
        except OSError as error:
            raise InputError(
                f"cannot be created ({error.strerror}). Use a folder that you can write to.",
                place=path,
            ) from None
        db = None
        try:
            db = databases.connect(path if path and (create or path.exists()) else ":memory:")
            if databases.has_table(db, "trail"):
                raise InputError("is the service's database. Name a study's store.", place=path)
            databases.migrate(db, MIGRATIONS, path)
            yield cls(db)
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise InputError(
                f"the store cannot be used ({error}). Free disk space and check permissions, "
                "then run again; if the file is damaged, move it away.",
                place=path,
            ) from None
        finally:
            if db:
                db.close()

    def find(self, key: bytes) -> Call | None:
        """The first reply stored under a key, so later additions never change a result."""
        row = self.db.execute(
            "SELECT time, reply FROM calls WHERE key = ? AND reply IS NOT NULL ORDER BY id LIMIT 1",
            (key,),
        ).fetchone()
        if row:
            return Call(*row)
        # Asking again would bring back what somebody had removed.
        return Call(0, None, "erased on request") if self.is_erased(key) else None

    def finder(self) -> Callable[[bytes], Call | None]:
        """`find` for one pass over a plan. An empty store need not be searched."""
        is_empty = not (self._has_erasures or self.db.execute("SELECT 1 FROM calls").fetchone())
        return (lambda key: None) if is_empty else self.find

    def is_erased(self, key: bytes) -> bool:
        query = "SELECT 1 FROM erased WHERE key = ?"
        return self._has_erasures and bool(self.db.execute(query, (key,)).fetchone())

    def last_failure(self, key: bytes) -> Call | None:
        query = "SELECT time, NULL, error FROM calls WHERE key = ? ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query, (key,)).fetchone()
        return Call(*row) if row else None

    def add(self, record: Record) -> Call:
        """Returns the call that counts: another process may have stored a reply first."""
        key, call, cases = record.key, record.call, json.dumps(record.cases)
        target_id, base_id, packer = self._base(record.target, cases, record.request)
        packed = packer.pack(record.request)
        outcome = call.reply, call.error, call.time, record.seconds, record.checksum
        row = self.db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (key, target_id, cases, base_id, packed, *outcome),
        ).lastrowid
        self._next_row += 1
        return call if row == self._next_row - 1 else self.find(key) or call

    def records(self, key: bytes | None = None) -> Iterator[Record]:
        """All calls in the order they were stored, or those under one key."""
        query = (
            f"{RECORDS} WHERE key = ? ORDER BY calls.id" if key else f"{RECORDS} ORDER BY calls.id"
        )
        return map(unpack, self.db.execute(query, (key,) if key else ()))

    def submitted(self, job: str, study: str, target: str, *, ended: bool) -> None:
        row = job, study, target, ended
        self.db.execute("INSERT OR REPLACE INTO submissions VALUES (?, ?, ?, ?)", row)

    def open_submissions(self, study: str) -> list[tuple[str, str]]:
        """The job and the target of each batch whose results have not been fetched."""
        query = "SELECT job, target FROM submissions WHERE study = ? AND NOT ended"
        return self.db.execute(query, (study,)).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with databases.transaction(self.db):
                yield
        except BaseException:
            self._bases.clear()  # Their rows were rolled back.
            raise

    def _base(self, target: str, cases: str, body: bytes) -> tuple[int, int, Packer]:
        if (target, cases) not in self._bases:
            if len(self._bases) >= _BASES_KEPT:
                del self._bases[next(iter(self._bases))]
            self._bases[target, cases] = self._text(target.encode()), self._text(body), Packer(body)
        return self._bases[target, cases]

    def _text(self, body: bytes) -> int:
        digest = hashlib.sha256(body).digest()
        self.db.execute("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?)", (digest, body))
        return int(self.db.execute("SELECT id FROM texts WHERE hash = ?", (digest,)).fetchone()[0])

    def waves(self, scope: str, arms: Iterable[str], *, record: bool) -> dict[str, int]:
        """The wave of each arm. Arms not seen before in this scope make up the next wave."""
        known = dict(self.db.execute("SELECT arm, wave FROM arms WHERE scope = ?", (scope,)))
        upcoming = max(known.values(), default=0) + 1
        waves = {arm: known.get(arm, upcoming) for arm in arms}
        if record:
            with self.transaction():
                rows = [(scope, arm, wave) for arm, wave in waves.items()]
                self.db.executemany("INSERT OR IGNORE INTO arms VALUES (?, ?, ?)", rows)
        return waves

    def fresh_batch(self, run: str, resumable_for: float) -> str:
        """A new label, unless this run was interrupted within that many seconds."""
        with self.transaction():
            self.db.execute("DELETE FROM unfinished WHERE time < ?", (time.time() - resumable_for,))
            row = run, f"gate {uuid.uuid4().hex[:12]}", time.time()
            self.db.execute("INSERT OR IGNORE INTO unfinished VALUES (?, ?, ?)", row)
            return str(
                self.db.execute("SELECT batch FROM unfinished WHERE run = ?", (run,)).fetchone()[0]
            )

    def finish_batch(self, run: str) -> None:
        self.db.execute("DELETE FROM unfinished WHERE run = ?", (run,))

    def freeze(self, study: str, batch: str, plan: Frozen) -> None:
        row = study, batch, plan.hash, plan.time, plan.analysis, b"".join(sorted(plan.trials))
        self.db.execute("INSERT INTO frozen VALUES (?, ?, ?, ?, ?, ?)", row)

    def frozen(self, study: str, batch: str) -> Frozen | None:
        row = self.db.execute(
            "SELECT hash, time, analysis, trials FROM frozen WHERE study = ? AND batch = ?",
            (study, batch),
        ).fetchone()
        if row is None:
            return None
        keys = (row[3][start : start + KEY_BYTES] for start in range(0, len(row[3]), KEY_BYTES))
        return Frozen(row[0], row[1], row[2], frozenset(keys))
