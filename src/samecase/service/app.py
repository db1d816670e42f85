"""Puts the routes together, and keeps the monitor and the canary going beside them."""

import logging
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from samecase.errors import InputError
from samecase.service import api, looking, pages
from samecase.service.access import FOR_PROGRAMS, Access
from samecase.service.detecting import DAYS
from samecase.service.production import connect
from samecase.service.service import Service
from samecase.study.loading import load_study

_LOG = logging.getLogger("samecase")


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        looking.look(service.db, service.watch)
        service.neighbours.refresh(service.db)
        ending = threading.Event()
        for work in (_look, *([_canary] if service.canary else [])):
            threading.Thread(target=_repeat, args=(work, service, ending), daemon=True).start()
        yield
        ending.set()

    app = FastAPI(
        title="samecase",
        version=version("samecase"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.service = service
    app.include_router(api.router)
    app.include_router(pages.router)
    app.add_middleware(Access, service=service)
    for kind in (HTTPException, RequestValidationError, sqlite3.OperationalError):
        app.add_exception_handler(kind, _explain)
    bearer = {"token": {"type": "http", "scheme": "bearer"}}
    app.openapi().setdefault("components", {})["securitySchemes"] = bearer
    app.openapi()["security"] = [{"token": []}]
    return app


async def _explain(request: Request, error: Exception) -> Response:
    """Never with the input, which is applicants' text."""
    status, detail = 503, f"The database cannot be written ({error}). Nothing was saved."
    if isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        problems = (
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]
        )
        status, detail = 422, "; ".join(problems).encode(errors="replace").decode()
    if request.url.path.startswith(FOR_PROGRAMS):
        return JSONResponse({"detail": detail}, status)
    return pages.page(request, "base.html", status, problem=detail)


def _repeat(
    work: Callable[[Service, sqlite3.Connection], None], service: Service, ending: threading.Event
) -> None:
    with closing(connect(service.path)) as db:
        while not ending.wait(service.look_seconds):
            try:
                work(service, db)
            except Exception:
                # If looks keep failing, the state goes stale and guards stop scoring.
                _LOG.exception("The monitor failed, and will try again.")


def _look(service: Service, db: sqlite3.Connection) -> None:
    looking.look(db, service.watch)


def _canary(service: Service, db: sqlite3.Connection) -> None:
    """Runs the study as a gate when it is due, at an error rate shared by a year of runs."""
    from samecase.gate.running import gate_study

    last = db.execute("SELECT coalesce(max(time), 0) FROM canaries").fetchone()[0]
    if not service.canary or time.time() - last < 3600 * service.canary_hours:
        return
    started, limits = time.time(), []
    try:
        study = load_study(service.canary)
        alpha = looking.ALPHAS["counterfactual"] * service.canary_hours / 24 / DAYS
        analysis = study.spec.analysis.model_copy(update={"alpha": min(alpha, 0.01)})
        stricter = replace(study, spec=study.spec.model_copy(update={"analysis": analysis}))
        result = gate_study(stricter, None, {})
        limits = [each for each in result.limits if each.name in ("drift", "gap")]
        problem = result.broken
    except InputError as error:
        problem = str(error)
    drifts = [
        (each.estimate, each.low, each.high)
        for each in limits
        if each.name == "drift" and each.low is not None
    ]
    failed = ", ".join(each.label for each in limits if each.status == "fail")
    breach = f"Counterfactual consistency: the canary failed on {failed}." if failed else None
    worst = max(drifts, key=lambda drift: drift[0] or 0, default=(None, None, None))
    db.execute("INSERT INTO canaries VALUES (?, ?, ?, ?, ?, ?)", (started, *worst, breach, problem))
