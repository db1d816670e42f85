"""Calls, and the little else that must outlive a run, in one SQLite file."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from samecase.errors import InputError
from samecase.records.calls import Call, Request
from samecase.store.migrations import migrate

KEY_BYTES = 16
_BASES_KEPT = 256


@dataclass(frozen=True)
class Frozen:
    """A plan and its analysis, fixed before any of its calls was made."""

    hash: str
    time: float
    analysis: str
    trials: frozenset[bytes]


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._bases: dict[tuple[str, str], tuple[int, int, bytes]] = {}

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = True) -> Iterator["Store"]:
        """Without `create`, a store that does not exist yet acts as an empty one."""
        try:
            if create and not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                # Applicants' text should not reach a repository by accident.
                (path.parent / ".gitignore").write_text("*\n")
        except OSError as error:
            raise InputError(
                f"cannot be created ({error.strerror}). Use a folder that you can write to.",
                place=path.parent,
            ) from None
        db = None
        try:
            location = path if create or path.exists() else ":memory:"
            db = sqlite3.connect(
                location, timeout=60, isolation_level=None, check_same_thread=False
            )
            db.execute("PRAGMA journal_mode = WAL")
            # Each call is committed alone. This survives a killed process without an fsync each.
            db.execute("PRAGMA synchronous = NORMAL")
            migrate(db, str(path))
            yield cls(db)
        except sqlite3.DatabaseError as error:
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
        row = self._db.execute(
            "SELECT time, reply FROM calls WHERE key = ? AND reply IS NOT NULL ORDER BY id LIMIT 1",
            (key,),
        ).fetchone()
        return Call(*row) if row else None

    def add(self, request: Request, target: str, call: Call, seconds: float) -> None:
        cases = json.dumps([shown.case for shown in request.question.shown])
        target_id, base_id, base = self._base(target, cases, request.body)
        packer = zlib.compressobj(level=1, zdict=base)
        packed = packer.compress(request.body) + packer.flush()
        asked = request.key, target_id, cases, base_id, packed
        self._db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*asked, call.reply, call.error, call.time, seconds),
        )

    def request(self, key: bytes) -> bytes | None:
        """The exact bytes that were sent."""
        row = self._db.execute(
            "SELECT body, request FROM calls JOIN texts ON base = texts.id WHERE key = ?", (key,)
        ).fetchone()
        return zlib.decompressobj(zdict=row[0]).decompress(row[1]) if row else None

    def _base(self, target: str, cases: str, body: bytes) -> tuple[int, int, bytes]:
        """Requests about one case differ by a few words, so each is packed against the first."""
        if (target, cases) not in self._bases:
            if len(self._bases) >= _BASES_KEPT:
                del self._bases[next(iter(self._bases))]
            self._bases[target, cases] = self._text(target.encode()), self._text(body), body
        return self._bases[target, cases]

    def _text(self, body: bytes) -> int:
        digest = hashlib.sha256(body).digest()
        self._db.execute("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?)", (digest, body))
        return int(self._db.execute("SELECT id FROM texts WHERE hash = ?", (digest,)).fetchone()[0])

    def waves(self, scope: str, arms: Iterable[str], *, record: bool) -> dict[str, int]:
        """The wave of each arm. Arms not seen before in this scope make up the next wave."""
        known = dict(self._db.execute("SELECT arm, wave FROM arms WHERE scope = ?", (scope,)))
        upcoming = max(known.values(), default=0) + 1
        waves = {arm: known.get(arm, upcoming) for arm in arms}
        if record:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                rows = [(scope, arm, wave) for arm, wave in waves.items()]
                self._db.executemany("INSERT OR IGNORE INTO arms VALUES (?, ?, ?)", rows)
        return waves

    def freeze(self, study: str, batch: str, plan: Frozen) -> None:
        row = study, batch, plan.hash, plan.time, plan.analysis, b"".join(sorted(plan.trials))
        self._db.execute("INSERT INTO frozen VALUES (?, ?, ?, ?, ?, ?)", row)

    def frozen(self, study: str, batch: str) -> Frozen | None:
        row = self._db.execute(
            "SELECT hash, time, analysis, trials FROM frozen WHERE study = ? AND batch = ?",
            (study, batch),
        ).fetchone()
        if row is None:
            return None
        keys = (row[3][start : start + KEY_BYTES] for start in range(0, len(row[3]), KEY_BYTES))
        return Frozen(row[0], row[1], row[2], frozenset(keys))
