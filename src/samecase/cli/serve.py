"""`samecase serve`."""

import os
import socket
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samecase.cli import options
from samecase.cli.options import option
from samecase.errors import InputError, require_extra

if TYPE_CHECKING:
    from samecase.service.config import ServiceConfig


def serve(
    database: options.Database = options.DATABASE,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, put TLS in front."),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = 8000,
    demo: Annotated[
        bool, typer.Option("--demo", help="Use made-up data, and keep nothing.")
    ] = False,
    scale: Annotated[
        tuple[float, float], typer.Option(metavar="LOW HIGH", help="The score's range.")
    ] = (1, 10),
    limit: Annotated[
        float, typer.Option(metavar="X", min=0, max=1, help="The largest gap or drift, as a share.")
    ] = 0.05,
    ratio_limit: Annotated[
        float,
        typer.Option(
            metavar="X", min=0, max=1, help="The lowest ratio of two groups' rates. 0 is no limit."
        ),
    ] = 0.8,
    sample: Annotated[
        float, typer.Option(metavar="X", min=0, max=1, help="The share drawn for labelling.")
    ] = 0.1,
    canary: Annotated[Path | None, option("STUDY", "A study to run on a schedule.")] = None,
    canary_hours: Annotated[
        float, typer.Option(metavar="X", min=0.01, help="Hours between its runs.")
    ] = 24,
    look_seconds: Annotated[
        float,
        typer.Option(metavar="X", min=0.05, max=60, help="Seconds between the monitor's looks."),
    ] = 10,
    proxy_header: Annotated[
        str | None, option("NAME", "Where a login proxy names the user.")
    ] = None,
    proxy_address: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The only address that may name users.")
    ] = "127.0.0.1",
) -> None:
    """Record live decisions, watch them, and let people review them."""
    require_extra("serve", "samecase serve")
    from samecase.service.config import LoginProxy, Scale, ServiceConfig
    from samecase.study.loading import load_study

    low, high = scale
    if not low < high:
        raise InputError("write the scale with the lowest number first.")
    if canary:
        # A mistake in the study is reported now, and not only on the panel after its first run.
        load_study(canary)
    config = ServiceConfig(
        scale=Scale(low, high),
        limit=limit,
        ratio_limit=ratio_limit,
        sample_rate=sample,
        look_seconds=look_seconds,
        # A webhook's address is a secret, so it is not an argument.
        webhook=os.environ.get("SAMECASE_WEBHOOK"),
        canary=canary,
        canary_hours=canary_hours,
        proxy=LoginProxy(proxy_header, proxy_address) if proxy_header else None,
        demo=demo,
    )
    with (
        _listen(host, port) as listener,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        if demo:
            database = Path(scratch, "demo.sqlite")
        _run_server(database, config, host, listener)


def _listen(host: str, port: int) -> socket.socket:
    """The socket is opened here, to explain a port in use and to learn which one 0 picked."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot be listened on ({error.strerror}). Choose another.", place=f"{host}:{port}"
        ) from None
    # Otherwise a small response can wait for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run_server(
    database: Path, config: "ServiceConfig", host: str, listener: socket.socket
) -> None:
    import uvicorn

    from samecase.cli.output import say
    from samecase.service import demo
    from samecase.service.repository import Repository
    from samecase.service.web.app import create_app

    repository = Repository(database)
    if config.demo:
        for name, password in demo.fill(repository, config).items():
            say(f"Sign in as {name} with the password {password}")
    if not repository.accounts.has_users():
        say("Nobody can sign in yet. Run: samecase access add-user NAME --role senior")
    say(f"Serving on http://{host}:{listener.getsockname()[1]}")
    app = create_app(repository, config)
    # Forwarded addresses are not believed, since the proxy's own address is what is trusted.
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none")
    )
    server.run([listener])
