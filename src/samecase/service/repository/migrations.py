"""The tables of the service's database.

A file's format version is the number of migrations that it has had. To change the format, append a
migration, and never edit one that has been released.
"""

MIGRATIONS = (
    (
        # One row a candidate. `number` is ours and `id` is the caller's.
        """CREATE TABLE decisions (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
            time REAL NOT NULL, job TEXT NOT NULL, name TEXT NOT NULL, score REAL, advance INTEGER,
            served_model TEXT, sampled INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'open',
            version INTEGER NOT NULL DEFAULT 0, final INTEGER, reviewer TEXT, rating REAL,
            grade INTEGER, overridden INTEGER NOT NULL DEFAULT 0, hired INTEGER,
            qualified INTEGER)""",
        "CREATE INDEX by_state ON decisions (state, number)",
        "CREATE INDEX by_job ON decisions (job)",
        # The long texts are kept apart, so that the queue and the monitor read short rows.
        """CREATE TABLE documents (
            number INTEGER PRIMARY KEY, resume TEXT NOT NULL, rationale TEXT NOT NULL,
            rubric TEXT NOT NULL, signature BLOB NOT NULL)""",
        "CREATE VIRTUAL TABLE search USING fts5 (words, detail = none)",
        """CREATE TABLE demographics (
            number INTEGER NOT NULL, attribute TEXT NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (number, attribute)) WITHOUT ROWID""",
        """CREATE TABLE trail (
            seq INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
            number INTEGER, detail TEXT, detail_hash TEXT NOT NULL, hash TEXT NOT NULL)""",
        "CREATE INDEX trail_by_number ON trail (number)",
        # The trail only grows. The one change allowed is to blank an entry's details.
        """CREATE TRIGGER no_deletes BEFORE DELETE ON trail
            BEGIN SELECT raise(ABORT, 'add-only'); END""",
        """CREATE TRIGGER only_erasure BEFORE UPDATE ON trail
            WHEN new.detail IS NOT NULL OR new.hash != old.hash
            BEGIN SELECT raise(ABORT, 'add-only'); END""",
        # A single row: the key for keyed hashes, and the monitor's state.
        """CREATE TABLE status (
            secret BLOB NOT NULL, stopped TEXT, notified INTEGER NOT NULL DEFAULT 1,
            watching_after INTEGER NOT NULL DEFAULT 0, cleared REAL NOT NULL DEFAULT 0,
            looked REAL NOT NULL DEFAULT 0)""",
        "INSERT INTO status (secret) VALUES (randomblob(32))",
        """CREATE TABLE canaries (
            time REAL NOT NULL, drift REAL, low REAL, high REAL, breach TEXT, problem TEXT)""",
        "CREATE TABLE users (name TEXT PRIMARY KEY, role TEXT NOT NULL, password TEXT)",
        "CREATE TABLE sessions (hash TEXT PRIMARY KEY, name TEXT NOT NULL, expires REAL NOT NULL)",
        "CREATE TABLE tokens (name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE)",
    ),
)
