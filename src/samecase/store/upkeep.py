"""Merges, checks and erases stored calls."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from samecase.store.records import SELECT_RECORDS, Record, record_from_row
from samecase.store.store import Store


def merge(store: Store, other: Store) -> int:
    """Adds what `store` lacks, and returns how many calls that was. Erasures spread both ways."""
    with store.transaction():
        for table in ("arms", "frozen", "submissions"):
            for row in other.db.execute(f"SELECT * FROM {table}"):
                marks = ", ".join("?" * len(row))
                store.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)
    added = add_missing(store, other.records())
    _erase(store, [key for (key,) in other.db.execute("SELECT key FROM erased")])
    return added


def add_missing(store: Store, records: Iterable[Record]) -> int:
    added = 0
    with store.transaction():
        for record in records:
            if _is_news(store, record):
                store.add(record)
                added += 1
    return added


def _is_news(store: Store, record: Record) -> bool:
    """A first reply is, and so is a failure later than the last one known."""
    if store.find(record.key):
        return False
    if record.call.reply is not None:
        return True
    known = store.last_failure(record.key)
    return known is None or known.time < record.call.time


def faults(store: Store) -> Iterator[str]:
    """A description of each damage in the file's structure or in a call."""
    for (finding,) in store.db.execute("PRAGMA integrity_check"):
        if finding != "ok":
            yield finding
    orphans = store.db.execute("PRAGMA foreign_key_check").fetchall()
    if orphans:
        yield f"{len(orphans):,} calls refer to a text that is gone"
    for row in store.db.execute(SELECT_RECORDS):
        key, *_, checksum = row
        if _checksum_of(row) != checksum:
            yield f"call {bytes(key).hex()} has changed since it was stored"


def _checksum_of(row: Sequence[Any]) -> int | None:
    """None if the row is too damaged to be read."""
    try:
        return record_from_row(row).checksum
    except (zlib.error, ValueError, TypeError, AttributeError):
        return None


def count_calls(store: Store) -> int:
    return int(store.db.execute("SELECT count(*) FROM calls").fetchone()[0])


def forget(store: Store, case: str) -> int:
    """Erases every call that may hold the case's text, and returns their number."""
    query = "SELECT DISTINCT calls.key FROM calls, json_each(cases) AS named WHERE named.value = ?"
    keys = [key for (key,) in store.db.execute(query, (case,))]
    _erase(store, keys)
    return len(keys)


def _erase(store: Store, keys: list[bytes]) -> None:
    if not keys:
        return
    store.db.execute("PRAGMA secure_delete = ON")
    with store.transaction():
        store.db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", zip(keys))
        store.db.execute("DELETE FROM calls WHERE key IN (SELECT key FROM erased)")
        used = "SELECT base FROM calls UNION SELECT target FROM calls"
        store.db.execute(f"DELETE FROM texts WHERE id NOT IN ({used})")
    # Deleted text lingers in free pages and in the log until both are rewritten.
    store.db.execute("VACUUM")
    was_blocked, *_ = store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if was_blocked:
        raise sqlite3.OperationalError("another run has it open, so erased text may linger")
