"""Stands before every route: nothing is open unless it is listed here."""

import hashlib
import hmac
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samecase.service import accounts
from samecase.service.service import Service

PUBLIC = ("/login", "/health")
FOR_PROGRAMS = ("/api/", "/metrics", "/openapi.json")
MAX_BODY_BYTES = 1 << 20
COOKIE = "samecase_session"
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Access:
    """Leaves the user, the CSRF token and any form in `request.state`."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return None
        request, body, unread = Request(scope, receive), bytearray(), True

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        async def replay() -> Message:
            nonlocal unread
            if not unread:
                return await receive()
            unread = False
            return {"type": "http.request", "body": bytes(body)}

        try:
            refusal = (
                self._identify(request) or await _read(request, body) or _check_form(request, body)
            )
        except ClientDisconnect:
            return None
        return await (refusal or self._app)(scope, replay, with_headers)

    def _identify(self, request: Request) -> Response | None:
        db, path, proxy = self._service.db, request.scope["path"], self._service.proxy
        if path in PUBLIC:
            return None
        if path.startswith(FOR_PROGRAMS):
            request.state.user = accounts.by_token(
                db, request.headers.get("authorization", "").removeprefix("Bearer ")
            )
            return (
                None
                if request.state.user
                else _refusal(401, "Send a valid token as Authorization: Bearer.")
            )
        proof = request.cookies.get(COOKIE, "")
        user = accounts.by_session(db, proof)
        if not user and proxy and request.client and request.client.host == proxy.address:
            user = accounts.by_name(db, proof := request.headers.get(proxy.header, ""))
        if not user:
            return RedirectResponse("/login", 303)
        request.state.user = user
        request.state.csrf = hmac.new(
            self._service.secret, f"csrf {proof}".encode(), hashlib.sha256
        ).hexdigest()
        return None


async def _read(request: Request, body: bytearray) -> Response | None:
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return _refusal(413, f"The request is over the limit of {MAX_BODY_BYTES >> 20} MB.")
    return None


def _check_form(request: Request, body: bytearray) -> Response | None:
    path = request.scope["path"]
    if request.method in ("GET", "HEAD") or path.startswith(FOR_PROGRAMS):
        return None
    request.state.form = form = dict(parse_qsl(body.decode(errors="replace")))
    from_elsewhere = request.headers.get("sec-fetch-site", "same-origin") not in (
        "same-origin",
        "none",
    )
    if from_elsewhere or (
        path not in PUBLIC
        and not hmac.compare_digest(form.get("csrf", "").encode(), request.state.csrf.encode())
    ):
        return _refusal(
            403, "The form did not come from this site. Reload the page and send it again."
        )
    return None


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
