"""People, their sessions, and the tokens of programs. Only hashes are stored."""

import hashlib
import hmac
import re
import secrets
import sqlite3
import time
from dataclasses import dataclass

from samecase.errors import InputError, suggest
from samecase.service import trail
from samecase.store.databases import transaction

ROLES = ("reviewer", "senior", "admin")
SESSION_SECONDS = 12 * 3600
SHORTEST_PASSWORD = 12
_OPERATOR = "command line"


@dataclass(frozen=True)
class User:
    name: str
    role: str


def _scrypt(password: str, salt: str) -> str:
    given = password.encode(errors="replace")
    key = hashlib.scrypt(given, salt=salt.encode(), n=1 << 15, r=8, p=3, maxmem=64 << 20)
    return f"scrypt-15-8-3${salt}${key.hex()}"


def password_matches(password: str, stored: str | None) -> bool:
    """It takes as long for a name that does not exist."""
    return hmac.compare_digest(_scrypt(password, (stored or "$").split("$")[1]), stored or "")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,80}", name):
        raise InputError("write the name with letters, digits and . @ + - only.")


def add_user(db: sqlite3.Connection, name: str, role: str, password: str | None) -> None:
    """Adding a name again changes it and ends its sessions. No password means proxy only."""
    _check_name(name)
    if role not in ROLES:
        raise InputError(f'there is no role "{role}". {suggest(role, ROLES)}')
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise InputError(f"choose a password of at least {SHORTEST_PASSWORD} characters.")
    stored = password and _scrypt(password, secrets.token_hex(16))
    with transaction(db):
        db.execute("INSERT OR REPLACE INTO users VALUES (?, ?, ?)", (name, role, stored))
        db.execute("DELETE FROM sessions WHERE name = ?", (name,))
        trail.append(db, _OPERATOR, "user added", name=name, role=role)


def add_token(db: sqlite3.Connection, name: str) -> str:
    _check_name(name)
    token = f"samecase_{secrets.token_urlsafe(32)}"
    with transaction(db):
        db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?)", (name, _digest(token)))
        trail.append(db, _OPERATOR, "token added", name=name)
    return token


def revoke(db: sqlite3.Connection, name: str) -> None:
    with transaction(db):
        tables = ("users", "tokens", "sessions")
        if not sum(db.execute(f"DELETE FROM {t} WHERE name = ?", (name,)).rowcount for t in tables):
            raise InputError(f'there is no user or token "{name}".')
        trail.append(db, _OPERATOR, "access revoked", name=name)


def start_session(db: sqlite3.Connection, name: str) -> str:
    session, now = secrets.token_urlsafe(32), time.time()
    db.execute("DELETE FROM sessions WHERE expires < ?", (now,))
    db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?)", (_digest(session), name, now + SESSION_SECONDS)
    )
    return session


def end_session(db: sqlite3.Connection, session: str) -> None:
    db.execute("DELETE FROM sessions WHERE hash = ?", (_digest(session),))


def by_session(db: sqlite3.Connection, session: str) -> User | None:
    query = "SELECT name, role FROM sessions JOIN users USING (name) WHERE hash = ? AND expires > ?"
    row = db.execute(query, (_digest(session), time.time())).fetchone()
    return User(*row) if row else None


def by_name(db: sqlite3.Connection, name: str) -> User | None:
    row = db.execute("SELECT name, role FROM users WHERE name = ?", (name,)).fetchone()
    return User(*row) if row else None


def by_token(db: sqlite3.Connection, token: str) -> User | None:
    row = db.execute("SELECT name FROM tokens WHERE hash = ?", (_digest(token),)).fetchone()
    return User(f"token {row[0]}", "program") if row else None


class Throttle:
    """Counts attempts before they are checked, so that guessing in parallel gains nothing."""

    WINDOW = 900
    MOST = (5, 50)
    """For one name, and from one address."""

    def __init__(self) -> None:
        self._attempts: dict[tuple[int, str], list[float]] = {}

    def admit(self, name: str, address: str) -> bool:
        since = time.monotonic() - self.WINDOW
        self._attempts = {
            k: v for k, times in self._attempts.items() if (v := [t for t in times if t > since])
        }
        keys = list(enumerate((name[:80], address)))
        if any(len(self._attempts.get(key, ())) >= self.MOST[key[0]] for key in keys):
            return False
        for key in keys:
            self._attempts.setdefault(key, []).append(time.monotonic())
        return True

    def forgive(self, name: str, address: str) -> None:
        self._attempts.pop((0, name), None)
        del self._attempts.get((1, address), [])[-1:]
