"""The routes for people."""

import asyncio
import json
from contextlib import closing
from datetime import UTC, datetime
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from samecase.service import accounts, exports, looking, recording, reviewing, trail
from samecase.service.access import COOKIE
from samecase.service.api import series_of, service_of
from samecase.service.marking import marked
from samecase.service.production import connect
from samecase.store.databases import transaction

router = APIRouter(include_in_schema=False)

Number = Annotated[int, Path(ge=1, lt=2**62)]
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samecase.service"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["when"] = lambda time: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M}"
_TEMPLATES.filters["from_json"] = lambda text: json.loads(text or "{}")
_DONE = (
    "decided",
    "override requested",
    "override granted",
    "override refused",
    "erased",
    "cleared",
)


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    service, user = service_of(request), getattr(request.state, "user", None)
    done = request.query_params.get("done")
    shared = {
        "user": user,
        "csrf": getattr(request.state, "csrf", ""),
        "demo": service.demo,
        "stopped": user and looking.why_not_scoring(service.db),
        "done": done if done in _DONE else None,
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(shared | values), status)


def _require(request: Request, *roles: str) -> accounts.User:
    user: accounts.User = request.state.user
    if user.role not in roles:
        raise HTTPException(403, f"This needs the role {' or '.join(roles)}.")
    return user


@router.get("/login")
async def login_form(request: Request) -> Response:
    return page(request, "login.html")


@router.post("/login")
async def login(request: Request) -> Response:
    service, form = service_of(request), request.state.form
    name, address = form.get("name", ""), request.client.host if request.client else ""
    if not service.throttle.admit(name, address):
        return page(
            request, "login.html", 429, problem="Too many attempts. Try again in 15 minutes."
        )
    stored = service.db.execute("SELECT password FROM users WHERE name = ?", (name,)).fetchone()
    if not await asyncio.to_thread(
        accounts.password_matches, form.get("password", ""), stored and stored[0]
    ):
        return page(request, "login.html", 401, problem="The name or the password is wrong.")
    service.throttle.forgive(name, address)
    response = RedirectResponse("/", 303)
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(
        COOKIE,
        accounts.start_session(service.db, name),
        httponly=True,
        samesite="lax",
        secure=secure,
    )
    return response


@router.post("/logout")
async def logout(request: Request) -> Response:
    accounts.end_session(service_of(request).db, request.cookies.get(COOKIE, ""))
    return RedirectResponse("/login", 303)


@router.get("/keys.js")
async def keys() -> Response:
    return Response(_TEMPLATES.get_template("keys.js").render(), media_type="text/javascript")


@router.get("/")
async def queue(
    request: Request,
    view: str = "open",
    job: str = "",
    q: str = "",
    after: Annotated[int, Query(ge=0, lt=2**62)] = 0,
) -> Response:
    db, view = service_of(request).db, view if view in reviewing.VIEWS else "open"
    rows = reviewing.queue(db, view, job, q, after)
    counts = dict(db.execute("SELECT state, count(*) FROM decisions GROUP BY state").fetchall())
    jobs = [
        row[0] for row in db.execute("SELECT DISTINCT job FROM decisions WHERE job != '' LIMIT 500")
    ]
    shown = {
        "rows": rows[: reviewing.PAGE],
        "more": len(rows) > reviewing.PAGE,
        "views": reviewing.VIEWS,
    }
    return page(
        request, "queue.html", 200, **shown, view=view, job=job, q=q, jobs=jobs, counts=counts
    )


@router.get("/candidates/{number}")
async def candidate(request: Request, number: Number) -> Response:
    return _candidate_page(request, number)


def _candidate_page(request: Request, number: int, status: int = 200, **values: Any) -> Response:
    service = service_of(request)
    row = reviewing.candidate(service.db, number)
    rationale, resume = marked(row["rationale"], row["resume"], row["job"])
    history = service.db.execute(
        "SELECT * FROM trail WHERE number = ? AND action != 'facts added' ORDER BY seq", (number,)
    )
    texts = {
        "rationale": rationale if row["score"] is not None else [(row["rationale"], "")],
        "resume": resume,
    }
    return page(
        request,
        "candidate.html",
        status,
        **texts,
        **values,
        row=row,
        history=history.fetchall(),
        scale=service.watch.scale,
        query=request.url.query.split("&done")[0],
    )


@router.post("/candidates/{number}")
async def decide(
    request: Request, number: Number, view: str = "open", job: str = "", q: str = ""
) -> Response:
    service, view = service_of(request), view if view in reviewing.VIEWS else "open"
    try:
        done = reviewing.decide(service, request.state.user, number, request.state.form)
    except HTTPException as refusal:
        return _candidate_page(
            request, number, refusal.status_code, problem=refusal.detail, typed=request.state.form
        )
    following = reviewing.queue(service.db, view, job, q, number, limit=1)
    path = f"/candidates/{following[0]['number']}" if following else "/"
    return RedirectResponse(
        f"{path}?{urlencode({'view': view, 'job': job, 'q': q, 'done': done})}", 303
    )


@router.get("/candidates/{number}/similar")
async def similar(request: Request, number: Number) -> Response:
    service = service_of(request)
    row, found = reviewing.candidate(service.db, number), service.neighbours.of(service.db, number)
    resumes = {
        other["number"]: reviewing.candidate(service.db, other["number"])["resume"]
        for side in found.values()
        for other, _ in side
    }
    return page(
        request, "similar.html", row=row, found=found, resumes=resumes, query=request.url.query
    )


@router.post("/candidates/{number}/erase")
async def erase(request: Request, number: Number) -> Response:
    recording.erase(service_of(request), _require(request, "admin").name, number)
    return RedirectResponse("/?done=erased", 303)


@router.get("/panel")
async def panel(request: Request) -> Response:
    _require(request, "senior", "admin")
    service = service_of(request)
    series, limit = await series_of(service), service.watch.limit
    charts = await asyncio.to_thread(
        lambda: {each.name: each.svg(limit) for each in series if each.points}
    )
    events = service.db.execute(
        """SELECT * FROM trail WHERE number IS NULL AND action IN ('stopped', 'cleared')
        ORDER BY seq DESC LIMIT 20"""
    )
    return page(
        request,
        "panel.html",
        series=series,
        charts=charts,
        limit=limit,
        events=events.fetchall(),
    )


@router.post("/panel/clear")
async def clear(request: Request) -> Response:
    user, reason = _require(request, "senior"), request.state.form.get("reason", "").strip()[:5000]
    if not reason:
        raise HTTPException(422, "Clearing the stop needs a reason.")
    if not looking.clear(service_of(request).db, user.name, reason):
        raise HTTPException(409, "There is no stop to clear.")
    return RedirectResponse("/panel?done=cleared", 303)


@router.get("/records")
async def records(request: Request) -> Response:
    _require(request, "admin")

    def check() -> tuple[str | None, tuple[int, str]]:
        with closing(connect(service_of(request).path)) as db:
            return trail.first_fault(trail.entries(db)), trail.head(db)

    fault, head = await asyncio.to_thread(check)
    return page(request, "records.html", fault=fault, head=head)


@router.get("/records/{file}")
async def export(request: Request, file: str) -> Response:
    user = _require(request, "admin")
    if file not in exports.FILES:
        raise HTTPException(404, "There is no such export.")

    def read() -> bytes:
        with closing(connect(service_of(request).path)) as db:
            with transaction(db):
                trail.append(db, user.name, "exported", file=file)
            return exports.exported(db, file)

    headers = {"Content-Disposition": f'attachment; filename="{file}"'}
    return Response(
        await asyncio.to_thread(read), headers=headers, media_type="application/octet-stream"
    )
