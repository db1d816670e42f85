"""Signing in, and the session that follows."""

import asyncio
import secrets
import time

from samecase.service.accounts import passwords
from samecase.service.accounts.throttle import LoginThrottle
from samecase.service.accounts.users import hash_secret
from samecase.service.errors import WrongCredentials
from samecase.service.repository import Repository
from samecase.service.repository.records import User

SESSION_SECONDS = 12 * 3600


async def sign_in(
    repository: Repository, throttle: LoginThrottle, *, name: str, password: str, address: str
) -> str:
    """Returns a new session's secret. A hash that is out of date is replaced on the way."""
    throttle.count_attempt(name, address)
    stored = repository.accounts.password_hash(name)
    scrypt_in_use = repository.accounts.has_password_hash_with(passwords.SCRYPT_PREFIX)
    verification = await asyncio.to_thread(
        passwords.verify, password, stored, scrypt_in_use=scrypt_in_use
    )
    if stored is None or not verification.matches:
        raise WrongCredentials("The name or the password is wrong.")
    throttle.count_success(name, address)
    if verification.upgraded_hash:
        # The password may have been reset during the check, and that must not be undone.
        repository.accounts.replace_password_hash(name, old=stored, new=verification.upgraded_hash)
    return start_session(repository, name)


def start_session(repository: Repository, name: str) -> str:
    """Returns the secret for the user's cookie."""
    secret = secrets.token_urlsafe(32)
    now = time.time()
    repository.accounts.remove_expired_sessions(now)
    repository.accounts.add_session(hash_secret(secret), name, expires=now + SESSION_SECONDS)
    return secret


def end_session(repository: Repository, secret: str) -> None:
    repository.accounts.remove_session(hash_secret(secret))


def user_of_session(repository: Repository, secret: str) -> User | None:
    return repository.accounts.session_user(hash_secret(secret), time.time())
