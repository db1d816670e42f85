"""What a study's store and the service's database have in common."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from samecase.errors import InputError

Migrations = Sequence[Sequence[str]]
"""A file's format version is the number of these that it has had, so only append to them."""


def make_private_folder(folder: Path) -> None:
    """Applicants' text should not reach a repository by accident."""
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_bytes(b"*\n")


def connect(location: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(location, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        _use_write_ahead_log(db)
        # A commit then survives a killed process, without an fsync for each.
        db.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock at once, commits at the end, and rolls back on an exception."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def migrate(db: sqlite3.Connection, migrations: Migrations, place: object) -> None:
    """Applies those of the migrations that the file has not had."""
    if _version(db) > len(migrations):
        raise InputError("was written by a newer samecase. Upgrade to open it.", place=place)
    if _version(db) == len(migrations):
        return
    with transaction(db):
        # Another process may have migrated while this one waited for the lock.
        for statements in migrations[_version(db) :]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(migrations)}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, which two runs that start together both want."""
    for attempts_left in reversed(range(50)):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not attempts_left or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.05)
