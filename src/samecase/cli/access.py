"""`samecase access`: the accounts and API tokens of the service."""

import sys
from getpass import getpass
from typing import Annotated

import typer

from samecase.cli.options import DATABASE, Database

access = typer.Typer(help="Accounts and API tokens of the service.", no_args_is_help=True)


@access.command()
def add_user(
    name: str,
    role: Annotated[
        str, typer.Option(metavar="NAME", help="reviewer, senior or admin.")
    ] = "reviewer",
    proxy_only: Annotated[bool, typer.Option("--proxy-only", help="Set no password.")] = False,
    database: Database = DATABASE,
) -> None:
    """Add a person, or change one. The password is asked for, or read from standard input."""
    from samecase.service.accounts import users
    from samecase.service.repository import Repository

    password = None
    if not proxy_only:
        password = _read_password()
    with Repository(database) as repository:
        users.add_user(repository, name, role, password)


@access.command()
def add_token(name: str, database: Database = DATABASE) -> None:
    """Print a new API token, which is shown only now. It replaces one of the same name."""
    from samecase.service.accounts import users
    from samecase.service.repository import Repository

    with Repository(database) as repository:
        print(users.add_token(repository, name))


@access.command()
def revoke(name: str, database: Database = DATABASE) -> None:
    """Remove a person or a token, at once."""
    from samecase.service.accounts import users
    from samecase.service.repository import Repository

    with Repository(database) as repository:
        users.revoke(repository, name)


def _read_password() -> str:
    if sys.stdin.isatty():
        return getpass()
    return sys.stdin.readline().rstrip("\r\n")
