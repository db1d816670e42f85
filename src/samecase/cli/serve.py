import os
import socket
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from samecase.cli import options
from samecase.cli.options import option
from samecase.errors import InputError, require_extra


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
    import uvicorn

    from samecase.cli.output import say
    from samecase.service.app import create_app
    from samecase.service.demo import fill
    from samecase.service.looking import Watch
    from samecase.service.service import Proxy, Service
    from samecase.study.loading import load_study

    if not scale[0] < scale[1]:
        raise InputError("write the scale with the lowest number first.")
    if canary:
        load_study(canary)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot be listened on ({error.strerror}). Choose another.", place=f"{host}:{port}"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # A webhook's address is a secret, so it is not an argument.
        watch = Watch(scale, limit, os.environ.get("SAMECASE_WEBHOOK"))
        proxy = Proxy(proxy_header, proxy_address) if proxy_header else None
        path = Path(scratch, "demo.sqlite") if demo else database
        service = Service(path, watch, sample, proxy, canary, canary_hours, look_seconds, demo)
        for name, password in fill(service).items() if demo else ():
            say(f"Sign in as {name} with the password {password}")
        if not service.db.execute("SELECT 1 FROM users").fetchone():
            say("Nobody can sign in yet. Run: samecase access add-user NAME --role senior")
        say(f"Serving on http://{host}:{listener.getsockname()[1]}")
        # Forwarded addresses are not believed, since the proxy's own address is what is trusted.
        config = uvicorn.Config(
            create_app(service), log_level="warning", proxy_headers=False, ws="none"
        )
        uvicorn.Server(config).run([listener])
