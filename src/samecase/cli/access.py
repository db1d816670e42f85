import sys
from contextlib import closing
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
    from samecase.service import accounts
    from samecase.service.production import connect

    password = None
    if not proxy_only:
        password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    with closing(connect(database)) as db:
        accounts.add_user(db, name, role, password)


@access.command()
def add_token(name: str, database: Database = DATABASE) -> None:
    """Print a new API token, which is shown only now. It replaces one of the same name."""
    from samecase.service import accounts
    from samecase.service.production import connect

    with closing(connect(database)) as db:
        print(accounts.add_token(db, name))


@access.command()
def revoke(name: str, database: Database = DATABASE) -> None:
    """Remove a person or a token, at once."""
    from samecase.service import accounts
    from samecase.service.production import connect

    with closing(connect(database)) as db:
        accounts.revoke(db, name)
