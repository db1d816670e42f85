"""Hashes passwords with Argon2id, and still verifies the scrypt hashes that version 1.0.0 stored.

Hashing takes tens of milliseconds or more, by design, so keep it off the event loop.
"""

import hashlib
import hmac
import re
from dataclasses import dataclass

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

SCRYPT_PREFIX = "scrypt-"
_SCRYPT_HASH = re.compile(
    r"scrypt-(?P<log_n>\d+)-(?P<r>\d+)-(?P<p>\d+)\$(?P<salt>[^$]*)\$(?P<key>[0-9a-f]+)"
)
_SCRYPT_DECOY = "scrypt-15-8-3$decoy$0"
"""It costs as much to verify as a hash from version 1.0.0, and no password matches it."""
_SCRYPT_KEY_BYTES = 64
_SCRYPT_MOST_MEMORY = 1 << 30

_ARGON2 = PasswordHasher()


@dataclass(frozen=True)
class Verification:
    matches: bool
    upgraded_hash: str | None = None
    """A hash to store in place of one that matched but is out of date."""


def hash_password(password: str) -> str:
    return _ARGON2.hash(_encode(password))


def verify(password: str, stored: str | None, *, scrypt_in_use: bool) -> Verification:
    """Checks a password against a user's hash, which is None for a name that has none.

    The time taken must not tell whether a name exists. So each path runs Argon2 once, and also
    scrypt once for as long as any user still has such a hash (`scrypt_in_use`).
    """
    if stored is not None and stored.startswith(SCRYPT_PREFIX):
        upgraded_hash = hash_password(password)
        if _matches_scrypt(password, stored):
            return Verification(True, upgraded_hash)
        return Verification(False)

    if scrypt_in_use:
        _matches_scrypt(password, _SCRYPT_DECOY)
    if stored is None:
        hash_password(password)
        return Verification(False)
    return _verify_argon2(password, stored)


def _verify_argon2(password: str, stored: str) -> Verification:
    try:
        _ARGON2.verify(stored, _encode(password))
    except (VerificationError, InvalidHashError):
        return Verification(False)
    if _ARGON2.check_needs_rehash(stored):
        return Verification(True, hash_password(password))
    return Verification(True)


def _matches_scrypt(password: str, stored: str) -> bool:
    parts = _SCRYPT_HASH.fullmatch(stored)
    if parts is None:
        return False
    try:
        key = hashlib.scrypt(
            _encode(password),
            salt=parts["salt"].encode(),
            n=2 ** int(parts["log_n"]),
            r=int(parts["r"]),
            p=int(parts["p"]),
            maxmem=_SCRYPT_MOST_MEMORY,
            dklen=_SCRYPT_KEY_BYTES,
        )
    except (ValueError, TypeError):
        # The stored parameters are damaged: hashlib raises either for one that is out of range.
        return False
    return hmac.compare_digest(key.hex(), parts["key"])


def _encode(password: str) -> bytes:
    """Bytes that a terminal could not decode arrive as surrogates, which UTF-8 would refuse."""
    return password.encode(errors="replace")
