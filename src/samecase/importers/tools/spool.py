"""Records that wait on disk for the calls that they belong to, such as a batch's requests."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from samecase.errors import InputError


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE records (key TEXT, value TEXT, is_used INTEGER DEFAULT 0)")
        database.execute("CREATE INDEX by_key ON records (key)")
        self.count = 0

    def add(self, key: object, value: Any) -> None:
        row = (ascii(key), json.dumps(value, default=str))
        self._database.execute("INSERT INTO records (key, value) VALUES (?, ?)", row)
        self.count += 1

    def get(self, key: object) -> list[Any]:
        """All that were added under the key, in order."""
        if not self.count:
            return []
        query = "SELECT value FROM records WHERE key = ? ORDER BY rowid"
        return [json.loads(value) for (value,) in self._database.execute(query, (ascii(key),))]

    def mark_used(self, key: object) -> None:
        self._database.execute("UPDATE records SET is_used = 1 WHERE key = ?", (ascii(key),))

    def unused(self) -> Iterator[Any]:
        for (value,) in self._database.execute("SELECT value FROM records WHERE NOT is_used"):
            yield json.loads(value)


@contextmanager
def open_spool() -> Iterator[Spool]:
    """SQLite takes an empty name for a private file, which it deletes even if we are killed."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"joining the log's records needs a temporary file, which failed ({error}). Free some "
            "space, or set TMPDIR to a folder that has it."
        ) from None
