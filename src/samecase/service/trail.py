"""Who did what, chained by hashes so that a changed or removed entry shows.

The chain holds only a salted hash of each entry's details, so those can be erased.
"""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

ERASED = "erased"
_LINKED = ("seq", "time", "actor", "action", "number", "detail_hash")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _link(previous: str, entry: Mapping[str, Any]) -> str:
    return _hash(json.dumps([previous, *(entry[key] for key in _LINKED)]))


def head(db: sqlite3.Connection) -> tuple[int, str]:
    """Kept elsewhere, the last entry's number and hash also show a trail cut short or rebuilt."""
    last = db.execute("SELECT seq, hash FROM trail ORDER BY seq DESC LIMIT 1").fetchone()
    return (last[0], last[1]) if last else (0, "")


def append(
    db: sqlite3.Connection, actor: str, action: str, number: int | None = None, **detail: Any
) -> None:
    """Call this inside the transaction that makes the change."""
    seq, previous = head(db)
    text = json.dumps(detail | {"salt": secrets.token_hex(8)})
    entry = dict(
        zip(_LINKED, (seq + 1, time.time(), actor, action, number, _hash(text)), strict=True)
    )
    db.execute(
        """INSERT INTO trail
        VALUES (:seq, :time, :actor, :action, :number, :detail, :detail_hash, :hash)""",
        entry | {"detail": text, "hash": _link(previous, entry)},
    )


def entries(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    return map(dict, db.execute("SELECT * FROM trail ORDER BY seq"))


def first_fault(trail: Iterable[Mapping[str, Any]]) -> str | None:
    previous, blanked = "", {}
    for entry in trail:
        detail = entry["detail"]
        if entry["hash"] != _link(previous, entry) or (
            detail is not None and _hash(detail) != entry["detail_hash"]
        ):
            return f"entry {entry['seq']} was changed, or one before it was removed"
        if detail is None:
            blanked[entry["number"]] = entry["seq"]
        elif entry["action"] == ERASED:
            blanked.pop(entry["number"], None)
        previous = entry["hash"]
    return f"entry {min(blanked.values())} was blanked without an erasure" if blanked else None
