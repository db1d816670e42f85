"""Calls, and the little else that must outlive a run, in one SQLite file."""

import hashlib
import json
import sqlite3
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from samecase.errors import InputError
from samecase.records.calls import Call
from samecase.store import databases
from samecase.store.migrations import MIGRATIONS
from samecase.store.packing import Packer
from samecase.store.records import SELECT_RECORDS, Record, record_from_row

KEY_BYTES = 16
_BASES_KEPT = 64


@dataclass(frozen=True)
class Frozen:
    """A plan and its analysis, fixed before any of its calls was made."""

    hash: str
    time: float
    analysis: str
    """What the study meant to do with its answers, as JSON."""
    trials: frozenset[bytes]
    """The fingerprint of each planned trial."""


class _Base(NamedTuple):
    """The first request about some cases, which later ones are stored as changes to."""

    target_id: int
    text_id: int
    packer: Packer


class Store:
    """Calls are only added or withdrawn. The first reply under a key is the one that counts."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        """For this package only."""
        self._expected_row = db.execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()[0]
        """The id of the last call, as long as no other process adds any."""
        self._has_erasures = bool(db.execute("SELECT 1 FROM erased").fetchone())
        self._bases: dict[tuple[str, str], _Base] = {}

    @classmethod
    @contextmanager
    def open(cls, path: Path | None, *, create: bool = True) -> Iterator["Store"]:
        """With no path, or without `create` if there is no file yet, it lives in memory."""
        location: Path | str = ":memory:"
        if path and create:
            _make_folder_for(path)
        if path and (create or path.exists()):
            location = path
        try:
            with closing(databases.connect(location)) as db:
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

    def find(self, key: bytes) -> Call | None:
        """The first reply stored under a key, so later additions never change a result."""
        row = self.db.execute(
            "SELECT time, reply FROM calls WHERE key = ? AND reply IS NOT NULL ORDER BY id LIMIT 1",
            (key,),
        ).fetchone()
        if row:
            return Call(*row)
        if self._is_erased(key):
            # Asking again would bring back what somebody had removed.
            return Call(0, None, "erased on request")
        return None

    def finder(self) -> Callable[[bytes], Call | None]:
        """`find` for one pass over a plan. An empty store need not be searched."""
        if self._has_erasures or self.db.execute("SELECT 1 FROM calls").fetchone():
            return self.find
        return lambda key: None

    def _is_erased(self, key: bytes) -> bool:
        query = "SELECT 1 FROM erased WHERE key = ?"
        return self._has_erasures and bool(self.db.execute(query, (key,)).fetchone())

    def last_failure(self, key: bytes) -> Call | None:
        """The latest call under a key that is known to have no reply."""
        query = "SELECT time, NULL, error FROM calls WHERE key = ? ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query, (key,)).fetchone()
        return Call(*row) if row else None

    def add(self, record: Record) -> Call:
        """Returns the call that counts: another process may have stored a reply first."""
        call = record.call
        cases = json.dumps(record.cases)
        base = self._base(record.target, cases, record.request)
        values = (
            record.key,
            base.target_id,
            cases,
            base.text_id,
            base.packer.pack(record.request),
            call.reply,
            call.error,
            call.time,
            record.seconds,
            record.checksum,
        )
        insert = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        row = self.db.execute(insert, values).lastrowid
        self._expected_row += 1
        if row == self._expected_row:
            return call
        return self.find(record.key) or call

    def withdraw(self, reasons: Mapping[bytes, str]) -> None:
        """Makes failed calls of those under the keys, whose replies turned out to be no answers."""
        update = "UPDATE calls SET reply = NULL, error = ?, checksum = ? WHERE key = ?"
        with self.transaction():
            for key, reason in reasons.items():
                for record in list(self.records(key))[:1]:
                    failed = record._replace(call=Call(record.call.time, None, reason))
                    self.db.execute(update, (reason, failed.checksum, key))

    def records(self, key: bytes | None = None) -> Iterator[Record]:
        """All calls in the order they were stored, or those under one key."""
        if key:
            rows = self.db.execute(f"{SELECT_RECORDS} WHERE key = ? ORDER BY calls.id", (key,))
        else:
            rows = self.db.execute(f"{SELECT_RECORDS} ORDER BY calls.id")
        return map(record_from_row, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with databases.transaction(self.db):
                yield
        except BaseException:
            self._bases.clear()  # Their rows were rolled back.
            raise

    def _base(self, target: str, cases: str, request: bytes) -> _Base:
        if (target, cases) not in self._bases:
            if len(self._bases) >= _BASES_KEPT:
                oldest = next(iter(self._bases))
                del self._bases[oldest]
            base = _Base(self._text_id(target.encode()), self._text_id(request), Packer(request))
            self._bases[target, cases] = base
        return self._bases[target, cases]

    def _text_id(self, body: bytes) -> int:
        """Stores the text unless it is there already."""
        digest = hashlib.sha256(body).digest()
        self.db.execute("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?)", (digest, body))
        return int(self.db.execute("SELECT id FROM texts WHERE hash = ?", (digest,)).fetchone()[0])

    def arms(self, scope: str) -> dict[str, int]:
        """The arms that have been recorded in this scope, each with its wave."""
        return dict(self.db.execute("SELECT arm, wave FROM arms WHERE scope = ?", (scope,)))

    def waves(self, scope: str, arms: Iterable[str], *, record: bool) -> dict[str, int]:
        """The wave of each arm. Arms not seen before in this scope make up the next wave."""
        known = self.arms(scope)
        next_wave = max(known.values(), default=0) + 1
        waves = {arm: known.get(arm, next_wave) for arm in arms}
        if record:
            with self.transaction():
                rows = [(scope, arm, wave) for arm, wave in waves.items()]
                self.db.executemany("INSERT OR IGNORE INTO arms VALUES (?, ?, ?)", rows)
        return waves

    def batch_of_run(self, run: str, otherwise: str, resumable_for: float) -> str:
        """The batch of an unfinished run that began within that many seconds."""
        now = time.time()
        with self.transaction():
            expired = "DELETE FROM unfinished WHERE run = ? AND time < ?"
            self.db.execute(expired, (run, now - resumable_for))
            row = (run, otherwise, now)
            self.db.execute("INSERT OR IGNORE INTO unfinished VALUES (?, ?, ?)", row)
            query = "SELECT batch FROM unfinished WHERE run = ?"
            return str(self.db.execute(query, (run,)).fetchone()[0])

    def finish_batch(self, run: str) -> None:
        self.db.execute("DELETE FROM unfinished WHERE run = ?", (run,))

    def freeze(self, study: str, batch: str, plan: Frozen) -> None:
        row = (study, batch, plan.hash, plan.time, plan.analysis, b"".join(sorted(plan.trials)))
        self.db.execute("INSERT INTO frozen VALUES (?, ?, ?, ?, ?, ?)", row)

    def frozen(self, study: str, batch: str) -> Frozen | None:
        row = self.db.execute(
            "SELECT hash, time, analysis, trials FROM frozen WHERE study = ? AND batch = ?",
            (study, batch),
        ).fetchone()
        if row is None:
            return None
        plan_hash, frozen_at, analysis, joined = row
        starts = range(0, len(joined), KEY_BYTES)
        trials = frozenset(joined[start : start + KEY_BYTES] for start in starts)
        return Frozen(plan_hash, frozen_at, analysis, trials)


def new_batch() -> str:
    """A label under which nothing is stored."""
    return f"gate {uuid.uuid4().hex[:12]}"


def _make_folder_for(path: Path) -> None:
    try:
        databases.make_private_folder(path.parent)
    except OSError as error:
        raise InputError(
            f"cannot be created ({error.strerror}). Use a folder that you can write to.", place=path
        ) from None
