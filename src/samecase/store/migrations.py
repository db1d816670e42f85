"""The store's tables. The format version is the number of migrations applied; only append."""

MIGRATIONS = (
    (
        """CREATE TABLE texts (
            id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, body BLOB NOT NULL)""",
        """CREATE TABLE calls (
            id INTEGER PRIMARY KEY,
            key BLOB NOT NULL,
            target INTEGER NOT NULL REFERENCES texts,
            cases TEXT NOT NULL,
            base INTEGER NOT NULL REFERENCES texts,
            request BLOB NOT NULL,
            reply BLOB,
            error TEXT,
            time REAL NOT NULL,
            seconds REAL NOT NULL,
            checksum INTEGER NOT NULL)""",
        "CREATE INDEX calls_by_key ON calls (key)",
        "CREATE TABLE erased (key BLOB PRIMARY KEY) WITHOUT ROWID",
        """CREATE TABLE submissions (
            job TEXT NOT NULL, study TEXT NOT NULL, target TEXT NOT NULL, ended INTEGER NOT NULL,
            PRIMARY KEY (job, target))""",
        "CREATE TABLE unfinished (run TEXT PRIMARY KEY, batch TEXT NOT NULL, time REAL NOT NULL)",
        """CREATE TABLE arms (
            scope TEXT NOT NULL, arm TEXT NOT NULL, wave INTEGER NOT NULL,
            PRIMARY KEY (scope, arm))""",
        """CREATE TABLE frozen (
            study TEXT NOT NULL, batch TEXT NOT NULL, hash TEXT NOT NULL, time REAL NOT NULL,
            analysis TEXT NOT NULL, trials BLOB NOT NULL,
            PRIMARY KEY (study, batch))""",
    ),
)
