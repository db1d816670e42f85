"""Adds and removes users and tokens, and checks roles. Only hashes of secrets are stored."""

import hashlib
import re
import secrets

from samecase.errors import InputError, require_extra, suggest
from samecase.service.errors import NotAllowed
from samecase.service.repository import Repository
from samecase.service.repository.records import Role, User
from samecase.service.trail import Action

SHORTEST_PASSWORD = 12
_OPERATOR = "command line"
"""The actor in the trail for changes to accounts."""


def add_user(repository: Repository, name: str, role: str, password: str | None) -> None:
    """Adding a name again changes its role and password, and ends its sessions.

    A user without a password can come in only through a login proxy.
    """
    _check_name(name)
    user = User(name, _role_named(role))
    password_hash = None
    if password is not None:
        password_hash = _hash_new_password(password)
    with repository.transaction():
        repository.accounts.save_user(user, password_hash)
        repository.accounts.remove_sessions_of(name)
        repository.trail.append(_OPERATOR, Action.USER_ADDED, name=name, role=user.role)


def add_token(repository: Repository, name: str) -> str:
    """Returns a new API token, which replaces any of the same name."""
    _check_name(name)
    token = f"samecase_{secrets.token_urlsafe(32)}"
    with repository.transaction():
        repository.accounts.save_token(name, hash_secret(token))
        repository.trail.append(_OPERATOR, Action.TOKEN_ADDED, name=name)
    return token


def revoke(repository: Repository, name: str) -> None:
    with repository.transaction():
        if not repository.accounts.remove(name):
            raise InputError(f'there is no user or token "{name}".')
        repository.trail.append(_OPERATOR, Action.ACCESS_REVOKED, name=name)


def actor_of_token(repository: Repository, token: str) -> str | None:
    """What the trail calls the program with this token, or None if the token is not valid."""
    name = repository.accounts.token_name(hash_secret(token))
    if name is None:
        return None
    return f"token {name}"


def require_role(user: User, *roles: Role) -> None:
    if user.role not in roles:
        raise NotAllowed(f"This needs the role {' or '.join(roles)}.")


def hash_secret(secret: str) -> str:
    """For tokens and sessions. They are too long and random to guess, so a fast hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,80}", name):
        raise InputError("write the name with letters, digits and . @ + - only.")


def _role_named(name: str) -> Role:
    try:
        return Role(name)
    except ValueError:
        raise InputError(f'there is no role "{name}". {suggest(name, Role)}') from None


def _hash_new_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"choose a password of at least {SHORTEST_PASSWORD} characters.")
    # Imported here, so that all else in `samecase access` works without the extra.
    require_extra("serve", "setting a password")
    from samecase.service.accounts.passwords import hash_password

    return hash_password(password)
